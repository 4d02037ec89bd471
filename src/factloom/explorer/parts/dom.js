// Elements are made here alone, and a string always becomes text, never markup.

export const h = (tag, ...rest) => make(tag, (name) => document.createElement(name), rest);
export const svg = (tag, ...rest) =>
  make(tag, (name) => document.createElementNS("http://www.w3.org/2000/svg", name), rest);

/** `tag` may carry classes, as in "p.note". A plain object before the children holds attributes. */
function make(tag, create, rest) {
  const [name, ...classes] = tag.split(".");
  const element = create(name);
  if (classes.length) element.classList.add(...classes);
  if (rest[0]?.constructor === Object) set(element, rest.shift());
  return fill(element, rest);
}

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  return element;
}

/** Replace an element's children. Lists are flattened, and `false` and `null` are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}
