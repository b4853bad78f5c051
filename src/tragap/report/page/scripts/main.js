// Brings the page to life. Its tables, sentences and plots can be read without any of this.
import { showIncidents } from "tragap/incidents";
import { offerPlots } from "tragap/save";
import { equipTables } from "tragap/tables";
import { equipTabs } from "tragap/tabs";

document.documentElement.classList.add("scripted");
equipTabs();
equipTables();
offerPlots();

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});

await showIncidents(document.getElementById("incident-browser"));
