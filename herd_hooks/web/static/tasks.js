// The tasks of all hosts: what has gone wrong first, then what runs, waits and has ended.

import { taskForm } from "./adding.js";
import { budgets, LIST_PRICES, totalCost } from "./cost.js";
import { h } from "./dom.js";
import { count, empty, icon, withCode } from "./parts.js";
import { addressOf, draw, keyOf, state } from "./state.js";
import { hold, outcomeLook, paneOf, taskRow } from "./task.js";
import { allTasks, hasEndedBadly } from "./work.js";

const TALLIED = ["passed", "done", "failed", "dropped", "running", "waiting"];
const AT_FIRST = 30;
const latestFirst = (one, other) => Date.parse(other.ended ?? other.queued) - Date.parse(one.ended ?? one.queued);

/** Those that have gone wrong, run, wait and have ended otherwise. */
export function sorted(tasks) {
  const line = (each) => `${each.host ?? ""} ${each.pane ?? each.project}`;
  const queue = [...(state.status?.queue ?? [])].sort((one, other) => line(one).localeCompare(line(other)) || one.place - other.place);
  const order = new Map(queue.map((each, at) => [keyOf(each), at]));
  const having = (...outcomes) => tasks.filter((task) => outcomes.includes(task.outcome));
  return {
    "Failed or dropped": tasks.filter(hasEndedBadly).sort(latestFirst),
    Running: having("running"),
    Waiting: having("waiting").sort((one, other) => (order.get(keyOf(one)) ?? -1) - (order.get(keyOf(other)) ?? -1)),
    Ended: having("passed", "done", "removed").sort(latestFirst),
  };
}

/** A long list is cut until the person asks for the rest, since the page is drawn every second. */
function list(name, tasks, options) {
  const most = state.listed.get(name) ?? AT_FIRST;
  const more = () => state.listed.set(name, 4 * most) && draw();
  const rest = tasks.length > most && h("li", { key: "more" }, h("button.plain", { onclick: more }, `Show more of the other ${tasks.length - most}`));
  return h("ul.card.rows.tasks", null, tasks.slice(0, most).map((task) => taskRow(task, options)), rest);
}

/** The first task of each queue or pool says what holds it. */
const holds = (queue, options) => queue.filter((each) => each.place === 1 && each.held).map((each) => hold(each, options));

export function tally(title, tasks, { hasPrices = true } = {}) {
  const counted = TALLIED.map((name) => [name, tasks.filter((task) => task.outcome === name).length]).filter(([, number]) => number);
  const { amount, caveat } = totalCost(tasks.filter((task) => task.began && (task.ended || task.usage)).map((task) => task.usage), "task");
  const badge = ([name, number]) => h("span.badge", { "data-tone": outcomeLook(name)[1] }, `${number} ${name}`);
  return [
    h("header", null, h("h2", null, title), amount && h("strong.cost", null, amount)),
    h("p.tally", null, counted.map(badge)),
    amount && (caveat || hasPrices) && h("p.meta", null, caveat && `The sum is ${caveat}. `, hasPrices && LIST_PRICES),
  ];
}

function troubles() {
  const failed = [...state.tasks].filter(([, { error }]) => error && state.link === "live");
  return failed.map(([host, { error }]) => h("p.banner", { "data-tone": "error" }, h("span", null, `The tasks${host ? ` of ${host}` : ""} could not be read, so they may be missing or out of date: `, withCode(error))));
}

export function tasksView() {
  const tasks = allTasks();
  const group = ([name, some]) =>
    some.length > 0 && h("section.stack.group", { key: name }, h("h2.label", null, name), name === "Waiting" && holds(state.status.queue), list(name, some));
  const waiting = state.questions.length;
  const summary = [tasks.length > 0 && tally("In the last 24 hours", tasks), budgets()].filter(Boolean);
  const isAdding = state.isAdding || (state.tasks.has(null) && !tasks.length);
  const add = () => {
    state.isAdding = true;
    draw();
    document.getElementById("task-text").focus();
  };
  return h(
    "div.split.work",
    null,
    h(
      "aside.stack",
      null,
      waiting > 0 && h("a.banner", { href: "#inbox" }, icon("inbox"), h("span", null, h("strong", null, count(waiting, "question")), waiting === 1 ? " waits for you" : " wait for you"), icon("next")),
      summary.length > 0 && h("section.card.summary", null, summary),
      !isAdding && h("button.add.narrow-only", { onclick: add }, icon("plus"), "Add tasks"),
      h("section.card", { key: "adding", class: !isAdding && "wide-only" }, h("h2", null, "Add tasks"), taskForm()),
    ),
    h(
      "section.stack",
      { "aria-label": "Tasks" },
      troubles(),
      Object.entries(sorted(tasks)).map(group),
      state.tasks.get(null)?.rows && !tasks.length && empty("tasks", "No tasks", "each one that you add shows here with its outcome. The report has those of earlier days"),
    ),
  );
}

/** One agent's tasks, below its screen. */
export function tasksOf(pane) {
  const address = addressOf(pane);
  const own = Object.values(sorted(allTasks().filter((task) => paneOf(task) === pane))).flat();
  return h(
    "section.stack.queue",
    null,
    h("section.card", null, h("h2", null, "Its tasks"), taskForm(pane)),
    troubles(),
    holds(state.status.queue.filter((each) => addressOf(each) === address), { hasPlace: false }),
    own.length > 0 && list(address, own, { hasPlace: false }),
  );
}
