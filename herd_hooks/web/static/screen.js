// A pane's live screen. Its colours arrive as numbers.

import { follow } from "./api.js";
import { h } from "./dom.js";
import { sentence } from "./parts.js";
import { draw, state } from "./state.js";

const ONLY_DRAWN = /^[\s\u2500-\u259f]+$/;
const FILLER = /([\u2500-\u259f]{8,}| {8,})/; // which wrapping shortens, so that it takes no rows of its own
let stop;

/** Follow this pane's screen, or none. */
export function followScreen(pane) {
  if (state.screen?.pane === pane) return;
  stop?.();
  const screen = (state.screen = pane ? { pane, rows: [] } : null);
  const onEvent = ({ rows, error }) => {
    const element = document.querySelector(".screen");
    const isAtEnd = !element || element.scrollHeight - element.scrollTop - element.clientHeight < 24;
    Object.assign(screen, { error }, rows && { rows: rows.map(row) });
    draw();
    if (isAtEnd) element?.scrollTo({ top: element.scrollHeight });
  };
  const onLost = (error) => error?.status && onEvent({ error: error.message });
  stop = pane ? follow("screen", { pane }, onEvent, onLost) : null;
}

function row(runs) {
  const rgb = (colour) => colour && `rgb(${colour.map(Number)})`;
  const text = runs.map((run) => run.text).join("");
  const isRule = ONLY_DRAWN.test(text) && Boolean(text.trim());
  const part = (words, at) => (at % 2 ? [words.slice(0, 6), h("span.filler", null, words.slice(6))] : words);
  const span = (run) => {
    const looks = ["bold", "dim", "underlined"].filter((look) => run[look]).join(" ");
    return h("span", { class: looks, style: { color: rgb(run.colour), backgroundColor: rgb(run.ground) } }, isRule ? run.text : run.text.split(FILLER).map(part));
  };
  return h("div", { class: isRule ? "rule" : !text.trim() && "blank" }, runs.map(span));
}

export function screenView() {
  const toggle = () => {
    state.isWrapped = !state.isWrapped;
    draw();
  };
  return h(
    "section.terminal",
    null,
    h("header", null, h("h2", null, "Screen"), h("button", { "aria-pressed": String(state.isWrapped), onclick: toggle }, "Wrap lines")),
    state.screen?.error && h("p", { role: "status" }, sentence(state.screen.error)),
    h("div.screen", { class: state.isWrapped && "wrapped", tabindex: 0, role: "group", "aria-label": "The pane's screen" }, state.screen?.rows),
  );
}
