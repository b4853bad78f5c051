// What the page says of an incident.
import { counted } from "tragap/html";

export const LINK_WORDS = { wrong: "wrong link", kind: "wrong kind", bridge: "right bridge" };
export const OBJECT_WORDS = { missed: "missed", merged: "merged", extra: "extra" };

export const framesOf = ({ first, last }) => (first === last ? `${first}` : `${first} to ${last}`);
export const placeOf = (incident) =>
  ["z", "y", "x"].flatMap((axis) => (axis in incident ? [`${axis} ${incident[axis]}`] : [])).join(", ");

const during = ({ first, last }) =>
  first === last ? `in frame ${first}` : `in frames ${first} to ${last} (${counted(last - first + 1, "frame")})`;
const between = ({ first, last }) => `between frames ${first} and ${last}`;

const STORIES = {
  missed: (i) =>
    `misses true cell ${i.truthLabel}${i.missedTracks > 1 ? " and then its offspring" : ""} ${during(i)}, and so its links too.`,
  merged: (i) =>
    `has one object for several cells ${during(i)}, and so loses their links. One of them is true cell ${i.truthLabel}.`,
  extra: (i) => `has an object, ${i.resultLabel}, that detects no true cell ${during(i)}.`,
  bridge: (i) =>
    `rightly links true cell ${i.truthLabel} from frame ${i.first} to ${i.last}, across frames in which it does not ` +
    "detect the cell. TRA charges for that link all the same.",
  "missed division": (i) =>
    `misses a division ${between(i)}: it does not link the mother to a daughter, or takes a daughter for the mother.`,
  "false division": (i) => `divides a cell ${between(i)}, in a way that the truth does not.`,
  swap: (i) =>
    i.kind === "ed"
      ? `links cells that the truth does not link, ${between(i)}.`
      : `lacks the link into true cell ${i.truthLabel} ${between(i)}, next to a link that TRA counts as wrong.`,
  "broken link": (i) =>
    i.kind === "ea"
      ? `loses true cell ${i.truthLabel} ${between(i)}: the truth has a link, and it has none.`
      : `links true cell ${i.truthLabel} ${between(i)}, but only one side starts a new track there.`,
};

export const storyOf = (incident) => `${incident.entry.tracker} ${STORIES[incident.cause](incident)}`;

/** How the baseline fares on a tracker's incident, or the trackers on the baseline's. */
export function othersOf({ entry, spared, partly }) {
  if (entry.baseline) {
    if (spared.length) return "no such error in the baseline";
    return partly.length ? "the baseline errs in part of it" : "the baseline errs here too";
  }
  if (!entry.rivals.length) return "";
  if (!spared.length) return partly.length ? "all err in part of it" : "all err here too";
  return `no such error in ${spared.length === 1 ? spared[0].tracker : `${spared.length} trackers`}`;
}

const quoted = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export function commandFor({ dataset, movie, entry, number }, output) {
  const options = { dataset: dataset.name, movie, segmentation: entry.segmentation, tracker: entry.tracker };
  const words = Object.entries(options).map(([name, value]) => `--${name}=${quoted(value)}`);
  return `tragap view ${quoted(output)} ${words.join(" ")} --incident=${number}`;
}
