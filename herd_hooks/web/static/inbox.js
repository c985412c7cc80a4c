// The open questions, and notes on those that closed while the person had them in hand.

import { agentList } from "./agents.js";
import { get } from "./api.js";
import { card } from "./card.js";
import { h } from "./dom.js";
import { clock, command, count, empty, icon, program, sentence, stateLook } from "./parts.js";
import { draw, isAway, isLive, keyOf, state } from "./state.js";

const ANSWERERS = {
  rule: "by a rule",
  cli: "from the command line",
  dashboard: "in the dashboard",
  web: "on this page",
  ntfy: "from a push",
  telegram: "in Telegram",
  script: "by a script",
};

export function takeQuestions(questions) {
  const [before, open] = [state.questions, questions].map((list) => new Set(list.map(keyOf)));
  for (const question of state.questions) {
    if (!open.has(keyOf(question)) && (state.cards.get(keyOf(question))?.text || state.route.question === question.id)) {
      noteClosed(question);
    }
  }
  for (const question of questions) {
    state.closed.delete(keyOf(question));
    if (question.id === state.route.question) state.closed.delete(keyOf({ id: question.id })); // a link names no host
    if (!before.has(keyOf(question))) state.announcement = `${program(question)} asks: ${(question.kind !== "stopped" && question.subject) || question.text}`;
  }
  for (const [key, begun] of state.cards) {
    if (!open.has(key) && !state.closed.has(key) && !begun.isBusy) state.cards.delete(key);
  }
  state.questions = questions;
}

/** Go to the question that a push has linked to, once it is known whether that is open. */
export function showLinked() {
  const { route } = state;
  if (!route.question || route.wasShown || !isLive()) return;
  route.wasShown = true;
  const linked = state.questions.find((each) => each.id === route.question);
  if (!linked) noteClosed({ host: null, id: route.question });
  draw();
  const element = document.getElementById(`question-${keyOf(linked ?? { id: route.question })}`);
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "start" });
}

async function noteClosed({ host, id, kind, subject }) {
  const note = { host, subject: kind === "stopped" ? "" : subject };
  state.closed.set(keyOf({ host, id }), note);
  note.ending = (await get("ending", { host, question: id }).catch(() => ({}))).ending;
  draw();
}

function howItClosed(ending) {
  const mayBeAway = state.status?.hosts?.some((host) => !host.reachable);
  if (!ending) return `It was answered, or the pane has moved on${mayBeAway ? ", or else its host is out of reach" : ""}.`;
  const when = `at ${clock(ending.time)}`;
  if (ending.by === "pane" && ending.reason) return `It went ${when}: ${ending.reason}.`;
  return `It was answered ${ANSWERERS[ending.by] ?? "at the pane"} ${when}${ending.answer ? `: ${ending.answer}` : "."}`;
}

function headline({ host, ending }, begun) {
  if (begun?.isBusy) return ["Your text is on its way", howItClosed(ending)];
  if (begun?.failure?.isPartial) return ["Your No has arrived, but not your reason", sentence(begun.failure.message.replace(/^.*?its reason: /, ""))];
  if (isAway(host) && !ending) return ["That question is out of reach", `It comes back with ${host}, if it is still open.`];
  return ["That question has closed", [howItClosed(ending), begun?.failure && [" ", sentence(begun.failure.message)]]];
}

export function closedNotes() {
  return [...state.closed].map(([key, { host, subject, ending }]) => {
    const begun = state.cards.get(key);
    const dismiss = () => state.closed.delete(key) && draw();
    if (begun?.isAnswered || (begun?.isBusy && !(begun.text && ending))) return null;
    const [heading, detail] = headline({ host, ending }, begun);
    return h(
      "article.card.closed",
      { key, id: `question-${key}`, class: begun?.failure && "failed", tabindex: -1, role: "status" },
      h(
        "header",
        null,
        h("div", null, h("h2", null, heading), h("p.meta", null, detail)),
        !begun?.isBusy && h("button.square", { "aria-label": "Dismiss this note", onclick: dismiss }, icon("close")),
      ),
      (subject ?? ending?.subject) && ending?.kind !== "stopped" && command(subject ?? ending.subject),
      begun?.text && [!begun.isBusy && h("p.meta", null, "This was not sent:"), h("p.asks", null, begun.text)],
    );
  });
}

function nothingWaits() {
  if (!isLive()) return empty("inbox", "No questions are known", "they show here as soon as the page is live again");
  const working = state.status.panes.filter((pane) => pane.agent && stateLook(pane.state)[1] === "working").length;
  const busy = working ? `${count(working, "agent")} at work. ` : "";
  const isWhole = state.status.hosts.every((host) => host.reachable);
  return empty(isWhole ? "check" : "inbox", isWhole ? "Nothing waits for you" : "Nothing waits on the hosts within reach", `${busy}A question shows here as soon as it is asked.`);
}

export function inboxView() {
  return h(
    "div.split.inbox",
    null,
    h("section.stack", { "aria-label": "Questions" }, closedNotes(), state.questions.map((each) => card(each)), !state.questions.length && nothingWaits()),
    h("aside.wide-only", { "aria-label": "Agents" }, agentList()),
  );
}
