// Markup as tagged templates. Whatever is put into one stays text.
import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const rounded = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
