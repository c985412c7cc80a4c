// All that the page shows. Whoever changes it calls `draw`.

import { post } from "./api.js";

export const state = {
  link: "connecting", // or "live"; "down" without the daemon; "lost" without the server; "locked" without a token
  trouble: "",
  route: { view: "inbox" },
  status: null,
  questions: [],
  clockAhead: 0, // of the server's, in ms
  cards: new Map(), // by question: what the person has begun there
  closed: new Map(), // by question: those that are told of although they have closed
  drafts: new Map(), // by pane
  sending: new Set(),
  screen: null,
  isWrapped: matchMedia("(max-width: 899px)").matches,
  picker: null,
  report: { seconds: 12 * 3600 },
  toast: null,
  announcement: "",
};

let drawer, toastTimer;

export const drawWith = (draw) => (drawer = draw);
export const draw = () => drawer();
export const isLive = () => state.link === "live";
export const isAway = (host) => state.status?.hosts?.some((each) => each.name === host && !each.reachable);
export const now = () => Date.now() - state.clockAhead;

/** Ids are unique only within a host. */
export const addressOf = ({ host, pane }) => (host ? `${host}/${pane}` : pane);
export const keyOf = ({ host, id }) => `${host ?? ""}/${id}`;

export function tell(text, kind = "good") {
  state.toast = text && { text, kind };
  clearTimeout(toastTimer);
  if (text) toastTimer = setTimeout(tell, kind === "bad" ? 15_000 : 4000);
  draw();
}

/** Post, and tell how it went. Returns whether it worked. */
export async function act(path, body, done) {
  try {
    await post(path, body);
    tell(done);
    return true;
  } catch (error) {
    tell(error.message, "bad");
    return false;
  }
}
