// One dataset at a time in each section. A choice carries over to the other sections that have that dataset.
export function equipTabs() {
  const groups = [...document.querySelectorAll(".tabs")];
  for (const group of groups) {
    const tabs = tabsOf(group);
    select(group, tabs[0]);
    for (const tab of tabs) {
      tab.addEventListener("click", () => {
        const { top } = tab.getBoundingClientRect();
        for (const other of groups) {
          const same = tabsOf(other).find((each) => each.dataset.name === tab.dataset.name);
          if (same) select(other, same);
        }
        scrollBy(0, tab.getBoundingClientRect().top - top); // the sections above have changed their height
      });
    }
  }
}

const tabsOf = (group) => [...group.querySelectorAll(":scope > .choices > button")];

function select(group, chosen) {
  const panels = group.querySelectorAll(":scope > .panel");
  tabsOf(group).forEach((tab, place) => {
    tab.setAttribute("aria-pressed", tab === chosen);
    panels[place].classList.toggle("away", tab !== chosen);
  });
}
