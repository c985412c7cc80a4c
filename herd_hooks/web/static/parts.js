// Small pieces that several views share.

import { h, spell } from "./dom.js";
import { addressOf, now, state } from "./state.js";

const ICONS = {
  tasks: "m4 6.5 1.5 1.5L8 5m-4 7.5L5.5 14 8 11m4-4.5h8m-8 6h8m-8 6h8M5 18.5h2",
  plus: "M12 5v14M5 12h14",
  inbox: "M3 13h5l2 3h4l2-3h5M6 5h12l3 8v6H3v-6z",
  agents: "M3 5h18v14H3zM7 10l3 2.5L7 15m6 0h4",
  report: "M4 6h9m3 0h4M4 12h4m3 0h9M4 18h11m3 0h2",
  pause: "M9 6v12m6-12v12",
  play: "M8 5v14l11-7z",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  back: "m14 6-6 6 6 6",
  next: "m10 6 6 6-6 6",
  warning: "M12 4 2.5 20h19zM12 10v4m0 3v.01",
  shield: "M12 3 5 6v6c0 4 3 7.5 7 9 4-1.5 7-5 7-9V6z",
};
// Its words, and the tone that colours it.
const STATES = {
  starting: ["Starting", "working"],
  working: ["Working", "working"],
  completing: ["Completing", "working"],
  "needs-input": ["Waiting", "waiting"],
  "ready-for-review": ["To review", "finished"],
  finished: ["Finished", "finished"],
  completed: ["Completed", "finished"],
  idle: ["Idle", "idle"],
  stalled: ["Stalled", "limited"],
  "rate-limited": ["Rate-limited", "limited"],
  error: ["Error", "error"],
  exited: ["Exited", "idle"],
  stale: ["Out of reach", "unknown"],
};

export const icon = (name) => h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));
export const stateLook = (name) => (Object.hasOwn(STATES, name) ? STATES[name] : ["Unknown", "unknown"]);
export const paneLink = (pane) => `#${new URLSearchParams({ pane: addressOf(pane) })}`;
export const baseName = (folder) => folder?.replace(/\/+$/, "").split("/").pop() || folder;
export const program = (pane) => pane.agent ?? pane.command ?? "a program";
const windowLabel = (pane) => `${pane.session}:${pane.index?.split(".")[0] ?? ""} ${pane.pane}`;
/** Unless tmux has only named it after its program. */
export const windowName = (pane) => ![pane.agent, pane.command].includes(pane.window) && pane.window;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const age = (since) => (since ? duration((now() - Date.parse(since)) / 1000) : "");
export const clock = (time) => new Date(time).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" });

/** Such as "until 17:30", or "until Thu 01:30" on another day. */
export function until(time) {
  const isToday = new Date(time).toDateString() === new Date(now()).toDateString();
  return `until ${isToday ? "" : `${new Date(time).toLocaleDateString([], { weekday: "short" })} `}${clock(time)}`;
}

export function duration(seconds) {
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m` : `${Math.max(0, Math.floor(seconds))}s`;
}

/** Such as "claude in shop on build". */
export function who(pane) {
  const folder = pane.folder && [h("span.quiet", null, " in "), h("bdi", null, baseName(pane.folder))];
  return [h("bdi", null, program(pane)), folder, onHost(pane)];
}

/** As plain text that tells it from the other agents, such as "claude checkout in shop". */
export function paneName(pane) {
  const project = baseName(pane.project ?? pane.folder);
  const isTwin = (other) => addressOf(other) !== addressOf(pane) && ["host", "agent", "window", "project"].every((key) => other[key] === pane[key]);
  const name = pane.window !== project && !state.status?.panes.some(isTwin) && windowName(pane);
  return `${program(pane)} ${name || pane.pane} in ${project}${pane.host ? ` on ${pane.host}` : ""}`;
}

export const onHost = ({ host }) => host && [h("span.quiet", null, " on "), host];

export function where(pane, { hasWindow = true } = {}) {
  const name = hasWindow && pane.window !== baseName(pane.folder) && windowName(pane);
  return [name && [h("bdi.window", null, name), " · "], pane.branch && pane.branch !== (hasWindow ? name : pane.window) && [h("bdi", null, pane.branch), " · "], h("bdi", null, windowLabel(pane))];
}

/** In the order in which a shell reads it. Lines are numbered, so that a wrapped one is not taken for two. */
export function command(text) {
  const lines = String(text).split("\n").map((line) => h("span.line", null, spell(line, /((?! )[\p{Zs}\u2800])/gu)));
  return h("code.command", { class: lines.length > 1 && "numbered" }, lines);
}

/** A message of herd-hooks itself, with its `commands` and `settings` set off. */
export const withCode = (text) => text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", null, part) : part));

/** Likewise, and as a sentence. A host's name keeps its case. */
export function sentence(text) {
  const names = ["herd-hooks", "tmux", "ssh", ...(state.status?.hosts ?? []).map((host) => host.name)];
  const capitalised = names.includes(text.split(/[ :']/)[0]) ? text : text.replace(/^./, (first) => first.toUpperCase());
  return withCode(/[.!?]$/.test(text) ? capitalised : `${capitalised}.`);
}

export function empty(name, title, advice) {
  return h("div.empty", null, icon(name), h("h2", null, title), h("p", null, sentence(advice)));
}

/** A text box with its button. Enter makes a new line, unless `isOneLine` or Ctrl or Cmd is held. */
export function composer({ id, label, button, text, isOneLine, disabled, meaning, onInput, onSend }) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !(isOneLine || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) event.target.nextSibling.click();
  };
  const box = { id, rows: 1, value: text, placeholder: label, "aria-label": label, autocapitalize: isOneLine && "off" };
  return h(
    "div.composer",
    null,
    h("textarea", { ...box, onkeydown, oninput: (event) => onInput(event.target.value) }),
    h("button.primary", { disabled, "data-steady": meaning, onclick: onSend }, button),
  );
}
