// Views describe elements with `h`, and `patch` makes the document match. An element that keeps its key stays, and
// with it the focus, a selection and the scroll position. A string only ever becomes a text node.

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = ["value", "checked", "selected"];
// Controls, direction marks and whatever draws nothing, but for line ends, tabs and the joiners inside an emoji.
// The emoji is matched and passed over, since Safari before 16.4 cannot parse a lookbehind.
const UNSEEN = /\p{Extended_Pictographic}\ufe0f?\u200d?|((?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/gu;
const drawn = new WeakMap();
const described = new WeakSet(); // so that no object from another host's JSON can pass for an element

/** `name` is such as "button.primary". `key` and `style` are special, and "onclick" and its like are handlers. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const { key, ...rest } = attributes ?? {};
  rest.class = [...classes, rest.class].filter(Boolean).join(" ") || null;
  const kept = children.flat(Infinity).filter((child) => child || child === 0);
  const spelt = kept.flatMap((child) => (described.has(child) ? child : spell(String(child), UNSEEN)));
  const element = { tag, key: `${name} ${key ?? ""}`, attributes: rest, children: spelt };
  described.add(element);
  return element;
}

/** The text's parts, with a visible label for each character that the global `pattern` captures. */
export function spell(text, pattern) {
  const label = (character) => `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  const parts = [];
  let from = 0;
  for (const { 1: character, index } of text.matchAll(pattern)) {
    if (!character) continue;
    parts.push(text.slice(from, index), h("span.unseen", null, label(character)));
    from = index + character.length;
  }
  return [...parts, text.slice(from)];
}

export function patch(parent, children) {
  const old = new Map();
  for (const node of parent.childNodes) {
    const key = drawn.get(node)?.key;
    old.get(key)?.push(node) ?? old.set(key, [node]);
  }
  const nodes = children.map((child) => old.get(child.key)?.shift() ?? create(child));
  for (const node of [...old.values()].flat()) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, at) => {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    update(node, children[at]);
  });
}

function create({ tag }) {
  if (!tag) return document.createTextNode("");
  return ["svg", "path"].includes(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function update(node, wanted) {
  if (!wanted.tag) {
    if (node.data !== wanted) node.data = wanted;
    return;
  }
  const before = drawn.get(node);
  if (before === wanted) return;
  const had = before?.attributes ?? {};
  for (const name of Object.keys({ ...had, ...wanted.attributes })) {
    const value = wanted.attributes[name];
    if (name.startsWith("on") || PROPERTIES.includes(name)) {
      if (node[name] !== value) node[name] = value;
    } else if (name === "style") {
      for (const each of Object.keys({ ...had.style, ...value })) node.style[each] = value?.[each] ?? "";
    } else if (value !== had[name]) {
      if (value == null || value === false) node.removeAttribute(name);
      else node.setAttribute(name, value === true ? "" : value);
    }
  }
  drawn.set(node, wanted);
  patch(node, wanted.children);
}
