// What surrounds every view: the tabs, the connection, warnings and notices. Or else the form that asks for the token.

import { h } from "./dom.js";
import { inboxView } from "./inbox.js";
import { modePicker } from "./modes.js";
import { agentsView } from "./pane.js";
import { count, icon, sentence, withCode } from "./parts.js";
import { pauseAll, pauseBanner } from "./pausing.js";
import { reportView } from "./report.js";
import { isLive, notify, state } from "./state.js";
import { tasksView } from "./tasks.js";
import { allTasks, hasEndedBadly } from "./work.js";

const VIEWS = { tasks: ["Tasks", tasksView], inbox: ["Inbox", inboxView], agents: ["Agents", agentsView], report: ["Report", reportView] };
const MOST_HOSTS = 2;
const LINKS = { connecting: "Connecting", live: "Live", down: "No daemon", lost: "Offline" };

export function title() {
  const waiting = isLive() && state.questions.length;
  return `${waiting ? `(${waiting}) ` : ["down", "lost"].includes(state.link) ? `${LINKS[state.link]} · ` : ""}herd-hooks`;
}

export function frame({ onToken, onSignOut }) {
  if (state.link === "locked") return [lock(onToken)];
  const [name, view] = VIEWS[state.route.view] ?? ["herd-hooks", () => null];
  const isKnown = state.status || state.route.view === "report";
  return [
    h(
      "header.top",
      null,
      h("img", { src: "icon.svg", alt: "" }),
      h("h1", { tabindex: -1 }, h("span.wide-only", null, "herd-hooks"), h("span.narrow-only", null, name)),
      h("nav.tabs", { "aria-label": "Views" }, Object.keys(VIEWS).map(tab)),
      h("span.link", { "data-link": state.link }, LINKS[state.link]),
      pauseAll(),
    ),
    h("div.banners", { role: "alert" }, banners()),
    h("main", { class: !isLive() && state.route.view !== "report" && "stale" }, isKnown && view()),
    h("footer", null, h("button.plain", { onclick: onSignOut }, "Sign out on this device")),
    h("div.toasts", { role: "status" }, state.toast && toast(state.toast)),
    h("div.for-readers", { "aria-live": "polite" }, state.announcement),
    modePicker(),
  ];
}

function tab(view) {
  const number = view === "inbox" ? state.questions.length : view === "tasks" && allTasks().filter(hasEndedBadly).length;
  const waiting = number > 0 && h("span.count", { class: view === "tasks" && "bad" }, number);
  return h("a", { href: `#${view}`, "aria-current": state.route.view === view && "page" }, icon(view), VIEWS[view][0], waiting);
}

function banners() {
  const banner = (heading, text) =>
    h("p.banner", { "data-tone": "error" }, icon("warning"), h("span", null, h("strong", null, heading), " ", sentence(text)));
  if (state.link === "down") return banner("The daemon is not running, so no rule acts.", "start it with `herd-hooks start`. This page reconnects by itself");
  if (state.link === "lost") return banner("The connection is lost, so this is out of date.", state.trouble || "check your network, and that `herd-hooks web` runs. This page keeps trying");
  const hosts = state.status?.hosts ?? [];
  const away = hosts.filter((host) => !host.reachable);
  return [
    isLive() && pauseBanner(away.length > 0),
    state.status?.problems.slice(0, 3).map((problem) => banner("Something is wrong.", problem)),
    away.slice(0, MOST_HOSTS).map((host) => banner(`${host.name} cannot be reached, so its questions and tasks are missing.`, host.reason)),
    away.length > MOST_HOSTS && banner(`${count(away.length - MOST_HOSTS, "more host")} cannot be reached.`, "`herd-hooks hosts` lists them"),
    hosts.flatMap((host) => host.unsettled).map((what) => banner("Not known yet:", `whether ${what} arrived. You get a notification when the host is back`)),
  ];
}

function toast({ text, kind }) {
  const dismiss = h("button.square", { "aria-label": "Dismiss", "data-steady": text, onclick: () => notify(null) }, icon("close"));
  return h("p.toast", { class: kind }, icon(kind === "good" ? "check" : "warning"), h("span", null, withCode(text)), kind === "bad" && dismiss);
}

function lock(onToken) {
  const onsubmit = (event) => {
    event.preventDefault();
    onToken(event.target.querySelector("input").value);
  };
  return h(
    "main.lock",
    null,
    h(
      "form.card",
      { onsubmit },
      h("img", { src: "icon.svg", alt: "" }),
      h("h1", null, "Sign in to herd-hooks"),
      h("p.quiet", null, sentence("scan the code that `herd-hooks web` prints, or paste its address here. This device will remember it")),
      h("div", { role: "alert" }, state.trouble && h("p.banner", { "data-tone": "error" }, h("span", null, sentence(state.trouble)))),
      h("input", { type: "password", autocomplete: "off", required: true, "aria-label": "Address or token", placeholder: "Address or token" }),
      h("button.primary", null, "Sign in"),
    ),
  );
}
