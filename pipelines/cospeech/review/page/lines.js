// The list of lines. A row is built again only when its line has changed.

import { $, clock } from "./chart.js";
import { count, make, remarks } from "./dom.js";

const list = $("lines");
let state;
let rows = new Map(); // by id: the element, and the JSON that it shows
let shown = []; // the lines, as listed
let selected;

export const neighbour = (step) => shown[shown.findIndex(({ id }) => id === selected) + step];

export function nextNoted() {
  const noted = shown.filter((line) => line.notes.length);
  return noted[(noted.findIndex(({ id }) => id === selected) + 1) % noted.length];
}

function row(line) {
  const words = line.words.flatMap(({ text, apex_s }) => [
    apex_s === null ? text : make("mark", {}, text),
    " ",
  ]);
  const speaker = line.speaker && make("span", { className: "speaker" }, `${line.speaker} `);
  const element = make(
    "div",
    { className: "row", id: `line-${line.id}`, role: "option", ariaSelected: "false" },
    make("span", { className: "time" }, clock(line.start_s, 1)),
    make(
      "div",
      {},
      make("p", { lang: state.lang, dir: "auto" }, speaker, ...(words.length ? words : [line.text])),
      state.source_lang &&
        make("p", { className: "source", lang: state.source_lang, dir: "auto" }, line.source_text),
      ...remarks(line.notes),
    ),
    make(
      "span",
      { className: "rate" },
      `${line.rate.toFixed(2)}×`,
      line.change && make("span", { className: "badge" }, line.change),
    ),
  );
  element.onclick = () => choose(line);
  element.ondblclick = () => list.dispatchEvent(new Event("hear"));
  return element;
}

const choose = (line) => line && list.dispatchEvent(new CustomEvent("choose", { detail: line.id }));

function groups() {
  const wanted = $("find").value.trim().toLowerCase();
  const found = state.lines.filter((line) =>
    [line.id, line.text, line.source_text, line.speaker ?? ""].some((text) =>
      text.toLowerCase().includes(wanted),
    ),
  );
  const noted = found.filter((line) => line.notes.length).sort((a, b) => b.urgent - a.urgent);
  if ($("order").value === "time" || !noted.length) return [[count(found.length, "line"), found]];
  const others = found.filter((line) => !line.notes.length);
  const first = [`Need attention · ${noted.length}`, noted];
  return others.length ? [first, [`Other lines · ${others.length}`, others]] : [first];
}

function arrange() {
  const listed = groups();
  shown = listed.flatMap(([, lines]) => lines);
  const elements = listed.flatMap(([title, lines]) => [
    make("div", { className: "group", role: "presentation" }, title),
    ...lines.map(({ id }) => rows.get(id).element),
  ]);
  // Rows that stay are not touched, so they keep their layout and the list its place.
  const kept = new Set(elements);
  for (const child of [...list.children]) if (!kept.has(child)) child.remove();
  let next = list.firstChild;
  for (const element of elements) {
    if (element === next) next = next.nextSibling;
    else list.insertBefore(element, next);
  }
}

// Returns the line that is listed first.
export function showLines(newState) {
  state = newState;
  rows = new Map(
    state.lines.map((line) => {
      const [json, old] = [JSON.stringify(line), rows.get(line.id)];
      return [line.id, old?.json === json ? old : { json, element: row(line) }];
    }),
  );
  arrange();
  return shown[0];
}

export function markSelected(id) {
  rows.get(selected)?.element.setAttribute("aria-selected", "false");
  selected = id;
  const { element } = rows.get(id);
  element.ariaSelected = "true";
  list.setAttribute("aria-activedescendant", element.id);
  if (!element.isConnected) return;
  // Only the list scrolls. Rows out of view have a guessed height, so it looks again once drawn.
  const reveal = () => {
    if (selected !== id) return;
    const [inner, outer] = [element.getBoundingClientRect(), list.getBoundingClientRect()];
    const above = inner.top - outer.top - 28;
    list.scrollTop += Math.min(above, Math.max(0, inner.bottom - outer.bottom));
  };
  reveal();
  requestAnimationFrame(() => requestAnimationFrame(reveal));
}

$("find").oninput = $("order").onchange = arrange;
$("find").onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  choose(shown[0]);
  list.focus();
};
list.onkeydown = (event) => {
  const line = {
    ArrowDown: () => neighbour(1),
    ArrowUp: () => neighbour(-1),
    PageDown: () => neighbour(10) ?? shown.at(-1),
    PageUp: () => neighbour(-10) ?? shown[0],
    Home: () => shown[0],
    End: () => shown.at(-1),
  }[event.key];
  if (!line) return;
  event.preventDefault();
  choose(line());
};
