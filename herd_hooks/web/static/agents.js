// The agents, by host and project.

import { briefCost } from "./cost.js";
import { h } from "./dom.js";
import { age, baseName, count, empty, paneLink, program, stateLook, where, windowName } from "./parts.js";
import { addressOf, state } from "./state.js";

const asks = (pane) => state.questions.find((each) => addressOf(each) === addressOf(pane));

export function stateBadge(pane) {
  const question = asks(pane);
  const [words, tone] = pane.mode === "off" ? ["Not watched", "unknown"] : stateLook(question ? "needs-input" : pane.state);
  return h("span.badge", { "data-tone": tone }, words, " ", h("span.age", null, age(question?.since ?? pane.since)));
}

const pausedBadge = (pane) => pane.paused && h("span.badge.is-paused", { "data-tone": "waiting" }, "Paused");

function row(pane) {
  const question = asks(pane);
  const name = windowName(pane);
  const command = question?.kind !== "stopped" && question?.subject;
  const news = question ? command || question.text : (pane.question ?? pane.last_message);
  const tags = [pane.mode, pane.queued > 0 && `${pane.queued} queued`, briefCost(pane.usage), pane.unread && "unread"];
  return h(
    "li",
    { key: addressOf(pane) },
    h(
      "a.row",
      { href: paneLink(pane), "aria-current": state.route.pane === addressOf(pane) && "true" },
      h("span.first", null, h("span.name", null, h("strong", null, program(pane)), name && [" ", h("bdi", null, name)]), pausedBadge(pane), stateBadge(pane)),
      h("span.meta", null, where(pane, { hasWindow: false }), " · ", tags.filter(Boolean).join(" · ")),
      news && h("span.news", { class: command && "literal" }, news),
    ),
  );
}

/** In a fixed order, so that no row moves when a state changes. */
export function agentList() {
  const projects = new Map();
  const others = [];
  for (const pane of state.status?.panes ?? []) {
    const [host, folder] = [pane.host, pane.project ?? pane.folder];
    const key = JSON.stringify([host ?? "", baseName(folder), folder]);
    if (!(pane.agent || pane.needs_person)) others.push(pane);
    else if (projects.has(key)) projects.get(key).panes.push(pane);
    else projects.set(key, { key, host, folder, panes: [pane] });
  }
  const names = [...projects.values()].map(({ host, folder }) => `${host}/${baseName(folder)}`);
  const isUnique = (name) => names.indexOf(name) === names.lastIndexOf(name);
  const heading = (host, folder) => (isUnique(`${host}/${baseName(folder)}`) ? baseName(folder) : folder) || "no folder";
  const group = ({ key, host, folder, panes }) =>
    h(
      "section.project",
      { key },
      h("h2.label", { title: folder }, h("bdi", null, heading(host, folder)), host && h("span.quiet", null, ` on ${host}`)),
      h("ul.card.rows", null, panes.map(row)),
    );
  return h(
    "div.stack",
    null,
    [...projects.keys()].sort().map((key) => group(projects.get(key))),
    !projects.size && empty("agents", "No agents", "start one in a tmux pane, and it shows here. `herd-hooks doctor` tells why one is missed"),
    others.length > 0 &&
      h("details.project", null, h("summary.label", null, count(others.length, "other pane")), h("ul.card.rows", null, others.map(row))),
  );
}
