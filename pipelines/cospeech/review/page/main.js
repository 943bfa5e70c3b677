// The review page: joins its parts to each other, and to the server.

import { $, seek, setTimeline, showSlot, startChart, zoom } from "./chart.js";
import * as form from "./form.js";
import { openGlossary, showGlossary } from "./glossary.js";
import { showHeader, showStatus } from "./header.js";
import { bindKeys } from "./keys.js";
import { markSelected, neighbour, nextNoted, showLines } from "./lines.js";
import { ask } from "./server.js";
import { cue, hear, loadPlayer, player, switchTrack, togglePlay } from "./transport.js";

const SKIP_S = 2;

let state;
let line; // the selected one
let busy = false;

const lineOf = (id) => state.lines.find((one) => one.id === id);
const fetchState = async () => (await ask("state")).json();

function show(newState) {
  state = newState;
  showHeader(state);
  showStatus(state);
  showGlossary(state.glossary);
  setTimeline(state.timeline);
  loadPlayer(state);
  const first = showLines(state);
  return lineOf(line?.id ?? location.hash.slice(1)) ?? first;
}

function select(chosen) {
  line = chosen;
  markSelected(line.id);
  history.replaceState(null, "", `#${line.id}`); // a reload comes back to it
  form.showLine(state, line);
  showSlot(line.slot);
}

function goTo(chosen) {
  if (!chosen) return;
  const playing = !player.paused;
  select(chosen);
  cue(line);
  if (playing) hear(line);
}

// Resolves to whether the server did it. If not, `where` says why.
async function act(name, doing, { where = "trouble", done, ...fields } = {}) {
  if (busy) return false;
  busy = true;
  showStatus(state, doing);
  $("trouble").textContent = $(where).textContent = "";
  try {
    const answer = await ask("action", { name, revision: state.revision, ...fields });
    const newState = await answer.json();
    done?.();
    select(show(newState));
    return true;
  } catch (error) {
    if (error.stale) select(show(await fetchState()));
    $(where).textContent = error.message;
    return false;
  } finally {
    busy = false;
    showStatus(state);
  }
}

async function speak() {
  const [{ id }, change] = [line, form.change()];
  if (change) {
    if (!busy) cue(line);
    // Whatever is typed while it is being spoken stays in the form.
    const done = () => form.change(id) === change && form.forget(id);
    const fields = { lines: { [id]: change }, where: "mistake", done };
    if (!(await act("revise", `Speaking line ${id}…`, fields)) || line.id !== id) return;
    $("dub").click();
  }
  hear(line);
}

// Undo or redo, and show a line that it changed.
async function travel(name, doing) {
  if ($(name).ariaDisabled === "true") return;
  const before = new Map(state.lines.map((one) => [one.id, JSON.stringify(one)]));
  if (!(await act(name, doing))) return;
  const changed = state.lines.filter((one) => before.get(one.id) !== JSON.stringify(one));
  if (!changed.includes(line)) goTo(changed.find((one) => one.change === "edited") ?? changed[0]);
}

const undo = () => travel("undo", "Undoing…");
const redo = () => travel("redo", "Redoing…");
const showKeys = () => $("keys").showModal();
const settleOffer = async (name, doing) => (await act(name, doing)) && $("lines").focus();

async function exportDub() {
  if (!(await act("export", "Exporting…")) || !form.unspokenIds().length) return;
  const ids = form.unspokenIds().join(", ");
  $("trouble").textContent = `Exported without what is typed and not yet spoken in line ${ids}.`;
}

function wire() {
  $("undo").onclick = undo;
  $("redo").onclick = redo;
  $("export").onclick = exportDub;
  $("show-keys").onclick = showKeys;
  $("show-glossary").onclick = () => openGlossary();
  $("everywhere").onclick = () => openGlossary(form.chosenWord(), $("say").value);
  $("restore").onclick = () => settleOffer("restore", "Speaking the edited lines…");
  $("discard").onclick = () => settleOffer("discard", "Discarding…");
  $("line").onsubmit = (event) => {
    event.preventDefault();
    speak();
  };
  $("lines").addEventListener("choose", ({ detail }) => goTo(lineOf(detail)));
  $("lines").addEventListener("hear", () => hear(line));
  $("chart").addEventListener("pick", ({ detail: time }) => {
    const under = state.lines.find(({ start_s, end_s }) => start_s <= time && time <= end_s);
    if (under) select(under);
  });
  $("glossary").addEventListener("propose", async ({ detail: glossary }) => {
    const fields = { glossary, where: "term-mistake" };
    if (await act("revise", "Speaking the lines with that term…", fields)) $("new-term").reset();
  });
  player.addEventListener("error", ({ detail }) => ($("trouble").textContent = detail));
  addEventListener("beforeunload", (event) => form.unspokenIds().length && event.preventDefault());
  bindKeys([
    ["Play or pause", { " ": togglePlay }],
    ["Switch between the original and the dub", { o: switchTrack }],
    ["Play the line. If it was changed, speak it first", { Enter: speak }],
    ["Next and previous line", { j: () => goTo(neighbour(1)), k: () => goTo(neighbour(-1)) }],
    ["Next line that needs attention", { n: () => goTo(nextNoted()) }],
    ["Select the line that is playing", { l: () => select(lineAt(player.currentTime)) }],
    ["Edit the text", { e: () => $("text").focus() }],
    ["Choose a word with the arrows, then Tab to its stroke", { w: form.focusWords }],
    ["Back to the list of lines", { Escape: () => $("lines").focus() }],
    ["Find a line", { "/": () => $("find").select() }],
    [
      "Seek",
      {
        ArrowLeft: () => seek(player.currentTime - SKIP_S),
        ArrowRight: () => seek(player.currentTime + SKIP_S),
      },
    ],
    ["Zoom the timeline", { "+": () => zoom(0.5), "-": () => zoom(2) }],
    ["Glossary", { g: () => openGlossary() }],
    ["Undo", { u: undo, "Ctrl+z": undo }],
    ["Redo", { r: redo, "Ctrl+Shift+z": redo }],
    ["Export", { "Ctrl+s": exportDub }],
    ["This list", { "?": showKeys }],
  ]);
}

const lineAt = (time) => state.lines.find(({ end_s }) => time <= end_s) ?? state.lines.at(-1);

try {
  const first = show(await fetchState());
  startChart(player);
  goTo(first);
  wire();
  $(state.offer ? "restore" : "lines").focus({ preventScroll: true });
} catch (error) {
  $("trouble").textContent = error.message;
  throw error;
}
