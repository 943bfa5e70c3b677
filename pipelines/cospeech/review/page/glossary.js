// The glossary's dialog.

import { $ } from "./chart.js";
import { make } from "./dom.js";

let terms = [];

const propose = (glossary) =>
  $("glossary").dispatchEvent(new CustomEvent("propose", { detail: glossary }));

export function showGlossary(glossary) {
  terms = glossary;
  const items = terms.map((one) => {
    const remove = make("button", { ariaLabel: `Remove ${one.term}` }, "Remove");
    remove.onclick = () => {
      $("term").focus();
      propose(terms.filter((other) => other !== one));
    };
    const uses = [one.say, one.translation && `translated as ${one.translation}`];
    const use = make("span", {}, uses.filter(Boolean).join(" · "));
    return make("li", {}, make("b", {}, one.term), use, remove);
  });
  $("terms").replaceChildren(...items);
}

export function openGlossary(term = "", say = "") {
  [$("term").value, $("term-say").value, $("term-mistake").textContent] = [term, say, ""];
  $("glossary").showModal();
  if (term) $("term-say").focus();
}

$("new-term").onsubmit = (event) => {
  event.preventDefault();
  const [term, say] = [$("term").value.trim(), $("term-say").value.trim()];
  const old = terms.find((one) => one.term === term);
  propose([...terms.filter((one) => one !== old), { ...old, term, say }]);
};
