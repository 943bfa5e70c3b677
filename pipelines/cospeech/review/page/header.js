// What the top of the page says: the dub's state, and an earlier review's edits.

import { $ } from "./chart.js";
import { count, make, remarks } from "./dom.js";

function standing(state) {
  if (state.unexported_lines) return `${count(state.unexported_lines, "line")} not exported`;
  if (state.unexported_glossary) return "The glossary is not exported";
  return state.exports ? `Exported to ${state.name}` : "No edits";
}

// While the server works, `doing` says on what.
export function showStatus(state, doing) {
  document.body.toggleAttribute("data-busy", Boolean(doing));
  $("status").textContent = doing ?? standing(state);
  // Not `disabled`, which would drop the keyboard's focus.
  $("undo").ariaDisabled = Boolean(doing) || !state.can_undo;
  $("redo").ariaDisabled = Boolean(doing) || !state.can_redo;
  $("export").ariaDisabled = Boolean(doing);
}

export function showHeader(state) {
  document.title = `${state.name} · cospeech review`;
  $("name").textContent = state.name;
  $("remarks").replaceChildren(...remarks(state.notes));
  $("offer").hidden = !state.offer;
  if (!state.offer) return;
  $("offer-stale").hidden = !state.offer.stale;
  $("offer-edits").replaceChildren(...state.offer.edits.map((edit) => make("li", {}, edit)));
}
