// What each agent did, with timelines on one scale.

import { get } from "./api.js";
import { dollars, fullCost, LIST_PRICES, totalCost } from "./cost.js";
import { h } from "./dom.js";
import { baseName, clock, count, duration, empty, onHost, stateLook, where, who, withCode } from "./parts.js";
import { draw, state } from "./state.js";
import { taskRow } from "./task.js";
import { sorted, tally } from "./tasks.js";

const PERIODS = { "1 hour": 3600, "12 hours": 12 * 3600, "24 hours": 24 * 3600, All: null };
const LEGEND = { working: "Working", waiting: "Waiting for you", finished: "Finished", idle: "Idle", limited: "Limited or stalled", error: "Error" };
const SLICES = 400;
const LISTED = 4;
const TASKS_LISTED = 25;

export async function loadReport() {
  const { report } = state;
  if (report.isLoading) return;
  report.isLoading = true;
  try {
    // Built once: it is long, and the page is drawn every second.
    const whole = joined(await get("report", { seconds: report.seconds }));
    report.body = [whole.missed.map((words) => h("p.banner", null, h("span", null, withCode(words)))), body(whole)];
  } catch (error) {
    report.body = empty("warning", "The report did not load", error.message);
  }
  report.isLoading = false;
  draw();
}

export function reportView() {
  const period = ([label, seconds]) => {
    const onchange = () => {
      state.report = { seconds };
      draw();
      loadReport();
    };
    return h("label", null, h("input", { type: "radio", name: "period", checked: state.report.seconds === seconds, onchange }), label);
  };
  return h(
    "div.stack.report",
    null,
    h("div.segments", { role: "radiogroup", "aria-label": "Period" }, Object.entries(PERIODS).map(period)),
    state.report.body ?? h("p.empty", { role: "status" }, "Reading the log…"),
  );
}

/** Every host's panes, on a scale that holds them all. */
function joined({ remote, missed, ...own }) {
  const reports = [own];
  for (const [host, report] of Object.entries(remote)) {
    try {
      const named = (list) => list.map((each) => ({ ...each, host }));
      const tagged = { ...report, tasks: named(report.tasks ?? []), projects: named(report.projects ?? []), panes: named(report.panes), unwatched: named(report.unwatched) };
      body(tagged); // nothing has checked its shape, and a bad one must not hide the others
      reports.push(tagged);
    } catch {
      missed[host] = "its report is malformed; check its herd-hooks";
    }
  }
  const all = (part) => reports.flatMap((report) => report[part]);
  const moments = [...all("since"), ...all("until")].map(Date.parse).filter(Number.isFinite);
  const [since, until] = [Math.min, Math.max].map((end) => moments.length && new Date(end(...moments)).toISOString());
  const needed_you = all("needed_you").sort((one, other) => other.count - one.count);
  const notes = Object.entries(missed).map(([host, reason]) => `This leaves out ${host}: ${reason.replace(/^.*nothing was done: /, "")}.`);
  return { since, until, tasks: all("tasks"), projects: all("projects"), panes: all("panes"), unwatched: all("unwatched"), needed_you, missed: notes };
}

function body(report) {
  if (!report.panes.length && !report.tasks.length) return empty("report", "Nothing to report", "no agent ran in this time. Choose a longer one");
  const sum = (part) => report.panes.reduce((total, pane) => total + part(pane), 0);
  const cost = totalCost(report.projects.map((each) => each.usage), "agent");
  const figure = (value, label) => h("div.card", null, h("dt", null, label), h("dd", null, value));
  const gaps = report.unwatched.map((gap) => `${gap.host ? `${gap.host}, ` : ""}${moment(gap.start, report)} for ${duration(gap.seconds)}: ${gap.reason}`);
  const needed = report.needed_you.map((each) => [literal(each.subject), aside(`×${each.count}, ${duration(each.waited)}`)]);
  return h(
    "div.stack",
    null,
    taskList(report.tasks),
    h(
      "dl.figures",
      null,
      figure(duration(sum((pane) => pane.seconds.working ?? 0)), "Worked"),
      figure(duration(sum((pane) => pane.waited)), "Waited for you"),
      figure(sum((pane) => pane.approved.reduce((total, each) => total + each.count, 0)), "Approved by rules"),
      figure(cost.amount ?? "unknown", "Cost"),
    ),
    cost.amount && costs(report, cost.caveat),
    waits(report.panes),
    h("ul.legend", { "aria-hidden": "true" }, Object.entries(LEGEND).map(([tone, words]) => h("li", { "data-tone": tone }, words))),
    report.panes.map((pane) => block(pane, report)),
    needed.length + gaps.length > 0 && h("section.card", null, h("dl.facts", null, fact("Most often needed you", needed), fact("Not watched", gaps))),
  );
}

function taskList(tasks) {
  const rows = Object.values(sorted(tasks)).flat().map((task) => taskRow(task, { hasActions: false }));
  const rest = rows.length > TASKS_LISTED && h("details", null, h("summary.label", null, `${rows.length - TASKS_LISTED} more`), h("ul.card.rows.tasks", null, rows.slice(TASKS_LISTED)));
  return rows.length > 0 && [h("section.card.summary", null, tally("Tasks", tasks, { hasPrices: false })), h("ul.card.rows.tasks", null, rows.slice(0, TASKS_LISTED)), rest];
}

/** By project. */
function costs({ projects }, caveat) {
  const ranked = projects.filter((each) => each.usage.cost != null).sort((one, other) => other.usage.cost - one.usage.cost);
  const row = (each) =>
    h(
      "li",
      { "data-tone": "finished" },
      h("span", null, h("bdi", null, baseName(each.project)), onHost(each)),
      h("strong", null, dollars(each.usage.cost)),
      h("span.bar", { style: { width: `${(100 * each.usage.cost) / ranked[0].usage.cost}%` } }),
    );
  return h("section.card.costs", null, h("h2", null, "Cost by project"), h("ol.meters", null, ranked.map(row)), h("p.meta", null, caveat && `The total is ${caveat}. `, LIST_PRICES));
}

/** Each agent's total wait for the person, the longest first. */
function waits(panes) {
  const waited = panes.filter((pane) => pane.waited >= 1).sort((one, other) => other.waited - one.waited);
  const row = (pane) =>
    h(
      "li",
      null,
      h("span", null, who(pane), h("span.meta", null, where(pane))),
      h("strong", null, duration(pane.waited)),
      h("span.bar", { style: { width: `${(100 * pane.waited) / waited[0].waited}%` } }),
    );
  return waited.length > 0 && h("section.card.waits", null, h("h2", null, "Who waited longest for you"), h("ol.meters", null, waited.map(row)));
}

const literal = (text) => h("code.literal", null, text);
const aside = (text) => h("span.quiet", null, ` ${text}`);
const times = (each) => each.count > 1 && aside(`×${each.count}`);

function moment(time, { since, until }) {
  const isLong = Date.parse(until) - Date.parse(since) > 86_400_000;
  return (isLong ? `${new Date(time).toLocaleDateString([], { month: "short", day: "numeric" })} ` : "") + clock(time);
}

function fact(name, items) {
  const list = (some) => h("ul", null, some.map((item) => h("li", null, item)));
  const rest = items.slice(LISTED);
  const more = rest.length > 0 && h("details", null, h("summary", null, `${rest.length} more`), list(rest));
  return items.length > 0 && [h("dt", null, name), h("dd", null, list(items.slice(0, LISTED)), more)];
}

function block(pane, report) {
  const [words, tone] = pane.ended ? ["Ended", "unknown"] : stateLook(pane.state);
  const spent = Object.entries(pane.seconds).filter(([, seconds]) => seconds >= 1).sort((one, other) => other[1] - one[1]);
  const left = (each) => [each.kind === "stopped" ? withCode(each.text) : literal(each.subject), aside(each.outcome === "open" ? `still open, ${duration(each.waited)}` : `${each.outcome} after ${duration(each.waited)}`)];
  return h(
    "article.card",
    null,
    h("header", null, h("div", null, h("h2", null, who(pane)), h("p.meta", null, where(pane))), h("span.badge", { "data-tone": tone }, words)),
    timeline(pane, report),
    h(
      "dl.facts",
      null,
      fact("Time", spent.length ? [spent.map(([name, seconds]) => `${stateLook(name)[0].toLowerCase()} ${duration(seconds)}`).join(", ")] : []),
      fact("Cost", pane.usage ? [fullCost(pane.usage)] : []),
      fact("Waited", pane.waited >= 1 ? [`${duration(pane.waited)} for you, in all`] : []),
      fact("Left to you", pane.left_to_you.map(left)),
      fact("Approved", pane.approved.map((each) => [literal(each.subject), times(each)])),
      fact("Refused", (pane.refused ?? []).map((each) => [literal(each.subject), times(each)])),
      fact("Resumed by", pane.resumed.map((each) => [each.rule, times(each)])),
      fact("Typed by", pane.typed.map((each) => [each.rule, times(each)])),
      fact("Queue", report.tasks.length ? [] : pane.queue.map((each) => [each.text, aside(each.outcome)])),
      fact("Trouble", pane.troubles.map((each) => [withCode(each.text), times(each)])),
      fact("Last words", pane.last_words ? [[`“${pane.last_words}”`, aside(`after ${count(pane.turns.length, "turn")}`)]] : []),
    ),
  );
}

/** In slices, so that a week of short spans stays a few elements. Waits and errors are drawn last, and so always show. */
function timeline(pane, report) {
  const [start, end] = [report.since, report.until].map(Date.parse);
  const slice = (time) => ((Date.parse(time) - start) / Math.max(1, end - start)) * SLICES;
  const tones = Array(SLICES).fill(null);
  const paint = (spans, toneOf) => spans.forEach((span) => tones.fill(toneOf(span), Math.floor(slice(span.start)), Math.ceil(slice(span.end))));
  // A prompt that a rule answers is part of the work.
  paint(pane.timeline, (span) => stateLook(span.state === "needs-input" ? "working" : span.state)[1]);
  paint(pane.waits, () => "waiting");
  paint(pane.timeline.filter((span) => span.state === "error"), () => "error");
  const runs = [];
  for (const tone of tones) {
    if (runs.at(-1)?.tone === tone) runs.at(-1).slices += 1;
    else runs.push({ tone, slices: 1 });
  }
  return h(
    "div.timeline",
    { role: "img", "aria-label": `Timeline. It waited ${duration(pane.waited)} for you.` },
    h("div.spans", null, runs.map(({ tone, slices }) => h("span", { "data-tone": tone, title: LEGEND[tone], style: { flexGrow: slices } }))),
    h("div.axis", null, [start, (start + end) / 2, end].map((time) => h("span", null, moment(time, report)))),
  );
}
