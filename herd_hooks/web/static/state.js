// All that the page shows. Whoever changes it calls `draw`.

import { post } from "./api.js";

const SHOWS_WITHIN = 3000;

export const state = {
  link: "connecting", // or "live"; "down" without the daemon; "lost" without the server; "locked" without a token
  trouble: "",
  route: { view: "inbox" },
  status: null,
  questions: [],
  clockAhead: 0, // of the server's, in ms
  cards: new Map(), // by question: what the person has begun there
  closed: new Map(), // by question: those that keep a note although they have closed
  tasks: new Map(), // by host: its `rows`, and the `error` of the last reading
  sentHere: new Set(), // the tasks whose failure gets a notice
  drafts: new Map(), // by form
  sending: new Set(), // the forms and tasks that wait for a reply
  refusals: new Map(), // by form or task
  target: null, // who is to take new tasks
  isAdding: false,
  listed: new Map(), // by list: how many of its tasks show
  screen: null,
  isWrapped: matchMedia("(max-width: 899px)").matches,
  picker: null,
  report: { seconds: 12 * 3600 },
  toast: null,
  announcement: "",
};

/** Drop all that came from the server or was typed here. */
export function forget() {
  Object.assign(state, { status: null, questions: [], tasks: new Map(), picker: null, toast: null, announcement: "", report: { seconds: state.report.seconds } });
  for (const each of [state.cards, state.closed, state.drafts, state.refusals, state.sentHere]) each.clear();
}

let drawer, toastTimer;

export const drawWith = (draw) => (drawer = draw);
export const draw = () => drawer();
export const isLive = () => state.link === "live";
export const isAway = (host) => state.status?.hosts?.some((each) => each.name === host && !each.reachable);
export const now = () => Date.now() - state.clockAhead;

/** Ids are unique only within a host. */
export const addressOf = ({ host, pane }) => (host ? `${host}/${pane}` : pane);
export const keyOf = ({ host, id }) => `${host ?? ""}/${id}`;

export function notify(text, kind = "good") {
  state.toast = text && { text, kind };
  clearTimeout(toastTimer);
  if (text) toastTimer = setTimeout(notify, kind === "bad" ? 15_000 : 4000);
  draw();
}

async function comesTrue(condition) {
  const deadline = Date.now() + SHOWS_WITHIN;
  while (state.status && !condition() && Date.now() < deadline) await new Promise((resolve) => setTimeout(resolve, 50));
  return Boolean(state.status && condition());
}

/** Post, and say `done` only once the daemon's status shows that it has happened. */
export async function act(path, body, { hasHappened, done, notDone }) {
  try {
    await post(path, body);
    if (await comesTrue(hasHappened)) notify(done);
    else if (state.status) notify(isLive() ? notDone() : "It is not known whether that took effect, as the page is not live", "bad");
  } catch (error) {
    notify(error.message, "bad");
  }
}
