// Building elements. Strings become text nodes, so a script's markup is never parsed.

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const remarks = (notes) =>
  notes.map(({ title, message }) =>
    make("p", { className: "note" }, make("b", {}, title), " ", message),
  );

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
