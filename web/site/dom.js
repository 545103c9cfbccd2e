// Small helpers for the page's elements. Text from a log enters the page only as text nodes, never as markup.

export const byId = id => document.getElementById(id);

// Make an element. Children that are strings become text nodes.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
