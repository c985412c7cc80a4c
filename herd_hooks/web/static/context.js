// What a question is about: the agent's last words, and the diff or plan of its dialog.

import { h } from "./dom.js";

const CHANGE = /^\s*(?:\d+\s*)?([-+])/;

/** Text of a pane or a program, row by row. In a diff, the rows that it adds and removes are coloured. */
export function excerpt(text, label, { isDiff = false, isProse = false, showsEnd = false } = {}) {
  const tone = (row) => isDiff && { "+": "added", "-": "removed" }[CHANGE.exec(row)?.[1]];
  const rows = text.split("\n").map((row) => h("span.line", { class: tone(row) }, row));
  return h("div.excerpt", { class: isProse ? "prose" : showsEnd && "from-end", tabindex: 0, role: "group", "aria-label": label }, h("div", null, rows));
}

const squeezed = (text) => text.replace(/\s+/g, "");
const letters = (text) => text.replace(/\P{L}+/gu, "");

/** The words without the rows that make up the question, which has them on one line and with plain apostrophes. */
function besides(question, words) {
  const start = letters(words).lastIndexOf(letters(question));
  if (start < 0) return words;
  const end = start + letters(question).length;
  let to = 0;
  const isOutside = (row) => {
    const from = to;
    to += letters(row).length;
    return from < start || to > end || to === start || from === end;
  };
  return words.split("\n").filter(isOutside).join("\n").trim();
}

export function context({ kind, text, subject, last_words: said, dialog_text: shown }) {
  const words = said && kind === "closing" ? besides(text, said) : said;
  const isDiff = kind === "edit";
  const part = (label, body) => h("figure", null, h("figcaption.meta", null, label), excerpt(body, label, { isDiff, isProse: !isDiff }));
  const isShort = words && !words.includes("\n") && words.length < 200;
  const isEcho = !words || squeezed(words) === squeezed(text) || (isShort && subject && words.includes(subject)); // such as "Update(cart.js)"
  return [
    !isEcho && (isShort ? h("p.said", null, h("span.quiet", null, "Its last words: "), words) : part("Its last words", words)),
    shown && part(`The ${isDiff ? "edit" : "plan"}, as far as its screen shows it`, shown),
  ];
}
