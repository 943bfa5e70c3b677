// The form for one line. What is typed and not yet spoken stays with its line.

import { $, clock } from "./chart.js";
import { make, remarks } from "./dom.js";

const EDGES = /^[\p{P}\s]+|[\p{P}\s]+$/gu;

const unspoken = new Map(); // by line id: the fields that differ, as the server takes them
let state;
let line;
let place = 0; // of the chosen word

export const change = (id = line.id) => unspoken.get(id);
export const unspokenIds = () => [...unspoken.keys()];
export const forget = (id) => unspoken.delete(id);
export const chosenWord = () => bare(line.words[place]);

const bare = (word) => word?.text.replace(EDGES, "") ?? "";
const spokenPin = (word) => (word.pinned ? word.apex_s : "free");
const pin = (at) => (at in (change()?.pins ?? {}) ? change().pins[at] : spokenPin(line.words[at]));
const pronunciations = () => change()?.pronunciations ?? line.pronunciations;
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function sayingOf(word) {
  const term = bare(word).toLowerCase();
  return Object.entries(pronunciations()).find(([key]) => key.toLowerCase() === term);
}

function set(field, value, spoken) {
  const fields = { ...change(), [field]: value };
  if (same(value, spoken)) delete fields[field];
  if (Object.keys(fields).length) unspoken.set(line.id, fields);
  else unspoken.delete(line.id);
  showChange();
}

function showChange() {
  $("speak").textContent = change() ? "Speak and play" : "Play line";
  $("revert").hidden = !change();
  $("words-stale").hidden = !($("word-fields").disabled = change()?.text !== undefined);
  line.words.forEach((word, at) => {
    const { classList } = $("words").children[at];
    classList.toggle("accented", (pin(at) === "free" ? word.apex_s : pin(at)) !== null);
    classList.toggle("pinned", pin(at) !== "free");
    classList.toggle("respelt", Boolean(sayingOf(word)));
  });
}

function showWord() {
  const word = line.words[place];
  $("word-fields").hidden = !word;
  if (!word) return;
  for (const name of document.querySelectorAll(".chosen")) name.textContent = bare(word);
  const near = (a, b) => typeof a === "number" && Math.abs(a - b) < 0.002;
  const { start_s, end_s } = line.slot;
  const strokes = state.timeline.strokes
    .filter(([, , apex]) => (apex >= start_s && apex <= end_s) || near(pin(place), apex))
    .map(([, , apex, , hand]) => {
      const owner = line.words.find(({ apex_s }) => near(apex_s, apex));
      const title = `${clock(apex, 2)} · ${hand} hand${owner ? ` · has “${bare(owner)}”` : ""}`;
      return new Option(title, apex, false, near(pin(place), apex));
    });
  const now = word.pinned || word.apex_s === null ? "" : ` · now at ${clock(word.apex_s, 2)}`;
  $("stroke").replaceChildren(
    new Option(`Automatic${now}`, '"free"'),
    new Option("No stroke", "null", false, pin(place) === null),
    ...strokes,
  );
  $("say").value = sayingOf(word)?.[1] ?? "";
}

function showVoices() {
  const groups = state.voices.map(([label, names]) =>
    make("optgroup", { label }, ...names.map((name) => new Option(name, name))),
  );
  $("voice").replaceChildren(...groups);
}

export function showLine(newState, newLine) {
  if (newLine.id !== line?.id || place >= newLine.words.length) place = 0;
  const voicesChanged = !same(newState.voices, state?.voices);
  [state, line] = [newState, newLine];
  if (voicesChanged) showVoices();
  const typed = { ...line, slot: line.cue, ...change() };
  $("line-title").textContent = [`Line ${line.id}`, line.speaker].filter(Boolean).join(" · ");
  $("line-facts").textContent =
    `${clock(line.start_s, 1)} – ${clock(line.end_s, 1)} · ${line.rate.toFixed(2)}×`;
  $("line-notes").replaceChildren(...remarks(line.notes));
  $("source-field").hidden = !state.source_lang && line.source_text === line.text;
  $("source").textContent = line.source_text;
  [$("source").lang, $("text").lang] = [state.source_lang ?? state.lang, state.lang];
  for (const field of ["text", "speed", "voice"]) $(field).value = typed[field] ?? "";
  [$("start").value, $("end").value] = [typed.slot.start_s ?? "", typed.slot.end_s ?? ""];
  const hadFocus = $("words").contains(document.activeElement);
  const chips = line.words.map(({ text }, at) => {
    const radio = make("input", { type: "radio", name: "word", value: at, checked: at === place });
    return make("label", {}, radio, text);
  });
  $("words").replaceChildren(...chips);
  if (hadFocus) focusWords();
  $("mistake").textContent = "";
  showWord();
  showChange();
}

export const focusWords = () => $("words").querySelector(":checked")?.focus();

// An empty field is sent as it is, for the server to name.
const number = (id) => ($(id).value === "" ? "" : $(id).valueAsNumber);

$("text").oninput = () => set("text", $("text").value.trim().replace(/\s+/g, " "), line.text);
$("voice").oninput = () => set("voice", $("voice").value, line.voice);
$("speed").oninput = () => set("speed", number("speed"), line.speed);
$("start").oninput = $("end").oninput = () =>
  set("slot", { start_s: number("start"), end_s: number("end") }, line.cue);
$("words").onchange = ({ target }) => {
  place = Number(target.value);
  showWord();
};
$("stroke").oninput = () => {
  const pins = { ...change()?.pins, [place]: JSON.parse($("stroke").value) };
  if (pins[place] === spokenPin(line.words[place])) delete pins[place];
  set("pins", pins, {});
};
$("say").oninput = () => {
  const [term, say] = [sayingOf(line.words[place])?.[0] ?? chosenWord(), $("say").value.trim()];
  const all = { ...pronunciations(), [term]: say };
  if (!say) delete all[term];
  set("pronunciations", all, line.pronunciations);
};
$("revert").onclick = () => {
  forget(line.id);
  showLine(state, line);
  $("speak").focus();
};
$("line").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing || event.target.matches("button")) return;
  event.preventDefault();
  $("line").requestSubmit();
};
