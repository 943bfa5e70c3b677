// Shortcuts, and the dialog that lists them.

import { $ } from "./chart.js";
import { make } from "./dom.js";

const SHOWN_AS = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
// The keys that each kind of control needs for itself.
const TAKEN = [
  ["textarea, select, input:not([type=radio])", /^(?!Escape$|Ctrl\+s$)/],
  ["[type=radio]", /^(Arrow|Enter)/],
  ["button", /^( |Enter)$/],
];

function chord({ key, ctrlKey, metaKey, shiftKey }) {
  const name = key.length === 1 ? key.toLowerCase() : key;
  return ctrlKey || metaKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${name}` : name;
}

const shown = (key) => SHOWN_AS[key] ?? key.replace(/\b[a-z]$/, (letter) => letter.toUpperCase());

// Each shortcut is [what it does, {key: action}]. A key with no action is some control's own.
export function bindKeys(shortcuts) {
  const actions = new Map(shortcuts.flatMap(([, keys]) => Object.entries(keys)));
  $("key-list").append(
    ...shortcuts.flatMap(([title, keys]) => [
      make("dt", {}, ...Object.keys(keys).map((key) => make("kbd", {}, shown(key)))),
      make("dd", {}, title),
    ]),
  );
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.altKey || event.isComposing) return;
    const key = chord(event);
    const taken = TAKEN.some(([control, keys]) => event.target.matches(control) && keys.test(key));
    if (taken || !actions.get(key) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    actions.get(key)();
  });
}
