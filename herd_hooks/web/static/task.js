// One task: its outcome, tries, check output and cost, and what can be done with it.

import { post } from "./api.js";
import { excerpt } from "./context.js";
import { briefCost } from "./cost.js";
import { h } from "./dom.js";
import { age, baseName, clock, count, duration, onHost, paneLink, paneName, sentence, withCode } from "./parts.js";
import { act, addressOf, draw, isLive, keyOf, notify, state } from "./state.js";
import { findTask, hasEndedBadly, loadTasks } from "./work.js";

const OUTCOMES = {
  passed: ["Passed", "working"],
  done: ["Done, unchecked", "finished"],
  failed: ["Failed", "error"],
  dropped: ["Dropped", "error"],
  running: ["Running", "limited"],
  waiting: ["Waiting", "idle"],
  removed: ["Removed", "idle"],
};
const AFTER_REMOVAL = { running: ", but its agent was not interrupted", failed: ", and no longer holds its queue" };
const LONG_TEXT = 160;

export const outcomeLook = (name) => (Object.hasOwn(OUTCOMES, name) ? OUTCOMES[name] : ["Unknown", "unknown"]);
export const takesTasks = (pane) => pane.agent && !pane.stale && pane.mode !== "off" && pane.state !== "exited";
const queued = (task) => state.status?.queue.find((each) => keyOf(each) === keyOf(task));

/** A pane's id is used again after tmux restarts, so a task is that pane's only if it works in the same place. */
export function paneOf(task) {
  const isThere = (pane) => !task.folder || `${pane.folder}/`.startsWith(`${task.folder}/`);
  return task.pane && state.status?.panes.find((pane) => addressOf(pane) === addressOf(task) && pane.agent && isThere(pane));
}

/** Ask, read the task again, and say what it is now. */
async function order(task, path, fields, describe) {
  state.sending.add(keyOf(task));
  state.refusals.delete(keyOf(task));
  draw();
  try {
    await post(path, { host: task.host, ids: [task.id], ...fields });
    await loadTasks(task.host);
    const now = findTask(task);
    notify(now ? describe(now) : "The task is off the list");
    if (path === "retry") state.sentHere.add(keyOf(task));
  } catch (error) {
    if (path === "retry") state.refusals.set(keyOf(task), error.message.replace(/; name another with -t$/, "").replace(task.id, "this task"));
    else notify(error.message, "bad");
    loadTasks(task.host);
  }
  state.sending.delete(keyOf(task));
  draw();
}

const isNow = (task) => `The task is ${outcomeLook(task.outcome)[0].toLowerCase()}`;

function actions(task) {
  const disabled = !isLive() || state.sending.has(keyOf(task));
  const button = (name, label, onclick) => h(name, { key: label, disabled, "data-steady": `${task.id} ${task.outcome}`, onclick }, label);
  const retry = (pane) => () => order(task, "retry", { pane }, (now) => `${isNow(now)} again`);
  const remove = () =>
    order(task, task.outcome === "dropped" ? "forget" : "dequeue", {}, (now) => isNow(now) + (AFTER_REMOVAL[task.outcome] ?? ""));
  const refusal = state.refusals.get(keyOf(task));
  const others = refusal ? state.status.panes.filter((pane) => takesTasks(pane) && (pane.host ?? null) === task.host) : [];
  const buttons = [
    hasEndedBadly(task) && button("button.small.retry", "Retry", retry(null)),
    queued(task)?.place > 1 && button("button.small.to-front", "Move to front", () => order(task, "front", {}, (now) => (now.outcome === "waiting" ? "The task goes next" : isNow(now)))),
    (["waiting", "running", "dropped"].includes(task.outcome) || paneOf(task)?.task?.id === task.id) && button("button.small.remove", "Remove", remove),
    others.map((pane) => button("button.small.retry-with", `Retry with ${paneName(pane)}`, retry(pane.pane))),
  ];
  return [refusal && hasEndedBadly(task) && h("p.banner", { role: "alert" }, h("span", null, sentence(refusal))), buttons.some((each) => each?.tag) && h("div.actions", null, buttons)];
}

/** What holds a queue, with the way to end that. */
export function hold(first, { hasPlace = true } = {}) {
  const { held, host, pane } = first;
  const { reason, command, question } = first.hold ?? { reason: held }; // a host on an earlier release sends only words
  const address = addressOf({ host, pane });
  const isOver = () => !state.status.queue.some((each) => addressOf(each) === address && each.held === held);
  const rearm = () => act("rearm", { pane: address }, { hasHappened: isOver, done: "The queue goes on", notDone: () => "The queue is still held" });
  return h(
    "p.banner.held",
    { key: `${address} ${first.project}`, class: !(question || command) && "routine" },
    h("span", null, hasPlace && [h("strong", null, pane ? place(first) : [first.project ? ["The pool of ", baseName(first.project)] : "A lost agent", onHost(first)]), ": "], hasPlace ? withCode(`${reason}.`) : sentence(reason)),
    question && h("a.button.small", { href: `#question=${question}` }, "Answer"),
    command === "restore" && h("a.button.small", { href: "#inbox" }, "Inbox"),
    pane && command === "rearm" && h("button.small", { disabled: !isLive(), "data-steady": held, onclick: rearm }, "Go on"),
  );
}

function place(task) {
  const pane = paneOf(task);
  if (pane) return h("a", { href: paneLink(pane) }, paneName(pane));
  const folder = baseName(task.folder ?? task.project);
  return [task.pane ? [task.pane, folder && " in "] : "any agent of ", h("bdi", null, folder), onHost(task)];
}

function figures(task) {
  const tries = task.check && task.tries > 0 && `${task.tries} of ${task.max_tries} ${task.max_tries === 1 ? "try" : "tries"}`;
  const time = task.outcome === "running" ? age(task.began) : task.began && duration(task.seconds);
  const cost = task.began && (briefCost(task.usage) || (task.ended && "cost unknown"));
  return [tries, time, cost, task.commits?.length > 0 && count(task.commits.length, "commit"), task.ended && clock(task.ended)].filter(Boolean);
}

function evidence(task) {
  const commits = task.commits ?? [];
  const sharing = task.shared_with?.length > 0 && h("p.meta", null, `${task.shared_with.join(", ")} worked in the same checkout, and may have made one of these.`);
  return [
    task.check && h("p.meta", null, "Check: ", h("code.literal", null, task.check)),
    task.output && excerpt(task.output, "The end of the check's output", { showsEnd: true }),
    task.last_words && h("p.said", null, h("span.quiet", null, "Its last words: "), task.last_words),
    commits.length > 0 && [h("ul.commits", null, commits.map((each) => h("li", null, h("code.quiet", null, String(each.id).slice(0, 7)), " ", each.subject))), sharing],
  ].filter(Boolean);
}

/** What is amiss with a task that has begun. */
function hitch(task) {
  const isUnattended = isLive() && !state.status.panes.some((pane) => pane.agent && addressOf(pane) === addressOf(task));
  return isUnattended ? "its agent is lost; the inbox can restore it" : task.reason && `its last check failed (${task.reason})`;
}

export function taskRow(task, { hasPlace = true, hasActions = true } = {}) {
  const current = paneOf(task)?.task;
  const [words, tone] = task.outcome === "running" && current?.id === task.id && current.state === "checking" ? ["Checking", "limited"] : outcomeLook(task.outcome);
  const isLong = task.text.length > LONG_TEXT || task.text.includes("\n");
  const title = isLong ? `${task.text.split("\n")[0].slice(0, LONG_TEXT)} …` : task.text;
  const isOpen = hasEndedBadly(task) || Boolean(task.output);
  const folded = [isLong && h("p.asks.said", null, task.text), ...(isOpen ? [] : evidence(task))].filter(Boolean);
  const reason = task.outcome === "running" ? hitch(task) : task.reason;
  const about = [hasPlace && place(task), ...figures(task)].filter(Boolean);
  return h(
    "li.task",
    { key: keyOf(task), "data-outcome": task.outcome },
    h("div.first", null, h("p.text", null, title), h("span.badge", { "data-tone": tone }, words)),
    about.length > 0 && h("p.meta", null, about.map((each, at) => [h("span.fact", null, each, at < about.length - 1 && " ·"), " "])),
    reason && task.outcome !== "passed" && h("p.reason", null, sentence(reason)),
    isOpen && evidence(task),
    folded.length > 0 && h("details", null, h("summary", null, isOpen ? "The whole task" : "Details"), h("div", null, folded)),
    hasActions && actions(task),
  );
}
