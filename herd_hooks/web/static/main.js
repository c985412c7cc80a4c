// Start the page: follow the address bar and the server, and draw.

import { follow, signIn, signOut, token } from "./api.js";
import { h, patch } from "./dom.js";
import { frame, title } from "./frame.js";
import { showLinked, takeQuestions } from "./inbox.js";
import { loadReport } from "./report.js";
import { followScreen } from "./screen.js";
import { draw, drawWith, forget, isLive, notify, state } from "./state.js";
import { guardPresses, noting } from "./steady.js";
import { allTasks, followTasks, loadTasks } from "./work.js";

const WRONG_TOKEN = "that token is wrong, or has been replaced";
const otherTabs = new BroadcastChannel("herd-hooks");
const SIGN_IN_AGAIN_AFTER = 2000;
let stopFollowing = null;
let nextSignIn;

function onEvent({ status, now, questions, down, task_news: news }) {
  if (news) return loadTasks(news.host);
  const wasLive = isLive();
  if (status) Object.assign(state, { status, link: "live", trouble: "", clockAhead: Date.now() - now * 1000 });
  if (down) state.link = "down";
  else takeQuestions(questions ?? status.questions);
  if (status) followTasks({ all: !wasLive });
  draw();
  showLinked();
}

function onLost(error) {
  if (error?.isWrongToken && error.bearer === token()) {
    signOut();
    return lock(error.bearer ? WRONG_TOKEN : "");
  }
  Object.assign(state, { link: "lost", trouble: error?.status ? error.message : "" });
  draw();
}

function disconnect() {
  stopFollowing?.();
  stopFollowing = null;
  state.link = "connecting";
  followScreen(undefined);
}

function connect() {
  disconnect();
  if (!token()) return lock("");
  stopFollowing = follow("events", {}, onEvent, onLost);
  otherTabs.postMessage("connected");
  followView();
}

function lock(trouble) {
  disconnect();
  forget();
  Object.assign(state, { link: "locked", trouble });
  draw();
}

function leave() {
  signOut();
  lock("");
}

function onSignOut() {
  otherTabs.postMessage("signed out");
  leave();
}

/** A link keeps its token until the server has taken or refused it, so that a reload can try again. */
async function onToken(text) {
  clearTimeout(nextSignIn);
  const error = await signIn(text).catch((error) => error);
  if (error && !error.isWrongToken && !error.isNoToken) {
    nextSignIn = setTimeout(onToken, SIGN_IN_AGAIN_AFTER, text);
    return lock(`${error.message}. This page keeps trying`);
  }
  const given = new URLSearchParams(location.hash.slice(1));
  if (given.has("token")) {
    given.delete("token");
    history.replaceState(null, "", location.pathname + (String(given) && `#${given}`));
  }
  if (error && !token()) lock(error.isWrongToken ? WRONG_TOKEN : error.message);
  else connect();
}

function followView() {
  if (stopFollowing) followScreen(state.route.pane);
  if (stopFollowing && state.route.view === "report") loadReport();
  draw();
  showLinked();
}

function onAddress(event) {
  const given = new URLSearchParams(location.hash.slice(1));
  const [offered, pane, question] = ["token", "pane", "question"].map((name) => given.get(name) || undefined);
  const view = pane ? "agents" : question ? "inbox" : ["tasks", "inbox", "agents", "report"].find((name) => given.has(name));
  state.route = { view, pane, question };
  if (offered) return onToken(offered);
  if (!event) return connect();
  scrollTo(0, 0);
  followView();
}

/** An address that names no view opens on the tasks if there are any. That is decided once, so nothing jumps later. */
function chooseView() {
  if (state.tasks.has(null)) state.route.view ??= allTasks().length || state.status.queue.length ? "tasks" : "inbox";
}

drawWith(() => {
  chooseView();
  const hadFocus = document.activeElement;
  noting(() => patch(document.getElementById("app"), h("div", null, frame({ onToken, onSignOut })).children));
  document.title = title();
  // Never on to the next card's button, where a second Enter would answer it.
  if (hadFocus && !hadFocus.isConnected) document.querySelector("h1").focus({ preventScroll: true });
});
guardPresses(() => notify("That moved or changed just now, so the press did not count. Look again.", "held"));
addEventListener("hashchange", onAddress);
// A phone freezes a page that is not shown, so what it holds may be old.
document.addEventListener("visibilitychange", () => document.hidden || state.link === "locked" || connect());
otherTabs.onmessage = ({ data }) => {
  if (data === "signed out") leave();
  // A browser allows six connections to a server, and each push opens another tab.
  else if (document.hidden && stopFollowing) disconnect();
};
setInterval(() => (stopFollowing && !token() ? lock("") : document.hidden || draw()), 1000);
setInterval(() => !document.hidden && stopFollowing && state.route.view === "report" && loadReport(), 30_000);
// A cost can arrive after its task has ended.
setInterval(() => !document.hidden && isLive() && state.route.view === "tasks" && followTasks({ all: true }), 15_000);
onAddress();
