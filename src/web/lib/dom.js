// Elements are built from nodes and text, never from markup.

function nodesOf(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

function setProperty(element, name, value) {
  if (value === undefined || value === null) return;
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name.startsWith("--")) element.style.setProperty(name, value);
  else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
  else element.setAttribute(name, value);
}

function furnish(element, classes, rest) {
  const properties = rest[0] && rest[0].constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) setProperty(element, name, value);
  if (classes.length) element.classList.add(...classes);
  element.append(...nodesOf(rest));
  return element;
}

/**
 * @template {string} S
 * @typedef {S extends `${infer Tag}.${string}` ? ElementOf<Tag> :
 *     S extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[S] : HTMLElement} ElementOf
 */

/**
 * @template {string} S
 * @param {S} selector A tag and its classes, as in "p.hint".
 * @param {...*} rest An optional object of attributes, `onEVENT` listeners and `--variables`, then children.
 *     Arrays are flattened; null, false and "" are left out.
 * @returns {ElementOf<S>}
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag), classes, rest);
}

/**
 * As `h`, for SVG.
 * @param {string} selector
 * @param {...*} rest
 * @returns {SVGElement}
 */
export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {...*} children As for `h`.
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...nodesOf(children));
}

/**
 * As `fill`, for live updates: a child that looks the same is kept, and the focus stays where it was.
 * @param {Element} parent
 * @param {Element[]} children Each with a `data-key`.
 */
export function reconcile(parent, children) {
  const keyOf = (child) => child.dataset.key;
  const buttonsOf = (child) => [...child.querySelectorAll("a, button")];
  const old = new Map([...parent.children].map((child) => [keyOf(child), child]));
  const focused = [...old.values()].find((child) => child.contains(document.activeElement));
  const place = focused ? buttonsOf(focused).indexOf(document.activeElement) : -1;
  const wanted = children.map((child) => (child.isEqualNode(old.get(keyOf(child))) ? old.get(keyOf(child)) : child));
  for (const child of old.values()) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] || null);
  });
  const heir = focused && wanted.find((child) => keyOf(child) === keyOf(focused));
  if (heir && buttonsOf(heir)[place]) buttonsOf(heir)[place].focus({ preventScroll: true });
}
