// Hand a task or a pasted list to an agent or to a project's pool. The check is always the project's own.

import { post } from "./api.js";
import { h } from "./dom.js";
import { baseName, count, paneName, sentence } from "./parts.js";
import { addressOf, draw, isLive, keyOf, notify, state } from "./state.js";
import { takesTasks } from "./task.js";
import { loadTasks } from "./work.js";

const ITEM = /^\s*(?:[-*+•]|\d+[.)])\s/m;

const toPane = (pane) => ({ label: paneName(pane), to: { host: pane.host ?? null, pane: pane.pane } });

function toPools(panes) {
  const pools = new Map(panes.filter((pane) => pane.project).map(({ host = null, project }) => [JSON.stringify([host, project]), { host, project }]));
  const names = [...pools.values()].map(({ project }) => baseName(project));
  const name = (project) => (names.indexOf(baseName(project)) === names.lastIndexOf(baseName(project)) ? baseName(project) : project);
  return [...pools.values()].map((to) => ({ label: `Any agent of ${name(to.project)}${to.host ? ` on ${to.host}` : ""}`, to }));
}

async function send(form, { label, to }, isList) {
  const text = state.drafts.get(form) ?? "";
  state.sending.add(form);
  state.refusals.delete(form);
  draw();
  try {
    const { queue } = await post("send", { ...to, text, is_list: isList });
    if (state.drafts.get(form) === text) state.drafts.delete(form);
    for (const { id } of queue) state.sentHere.add(keyOf({ host: to.host, id }));
    notify(`${count(queue.length, "task")} queued for ${label.replace(/^Any/, "any")}`);
    loadTasks(to.host);
  } catch (error) {
    state.refusals.set(form, error.message);
  }
  state.sending.delete(form);
  draw();
}

/** For this pane or, without one, with a choice among all pools and agents. */
export function taskForm(pane) {
  const form = pane ? addressOf(pane) : "any";
  const agents = state.status.panes.filter(takesTasks);
  const targets = pane ? [toPane(pane)] : [...toPools(agents), ...agents.map(toPane)];
  const valueOf = (target) => JSON.stringify(target.to);
  // What the person has chosen is never replaced by another when it goes.
  const target = pane || (targets.length > 0 && !state.target && toPools(agents).length === 1) ? targets[0] : targets.find((each) => valueOf(each) === state.target);
  const text = state.drafts.get(form) ?? "";
  const isList = ITEM.test(text);
  const steady = { disabled: !isLive() || state.sending.has(form) || !target, "data-steady": `${target && valueOf(target)} ${isList}` };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat && !steady.disabled && !isList) send(form, target, false);
  };
  const redrawing = (change) => (event) => {
    change(event.target.value);
    draw();
  };
  const keep = (typed) => {
    state.drafts.set(form, typed);
    state.isAdding ||= !pane; // or the form would fold away when the first task shows
  };
  const option = (each) => h("option", { key: valueOf(each), value: valueOf(each), selected: each === target }, each.label);
  const label = "A task, or a list with one task for each item";
  return h(
    "div.adding",
    null,
    h("textarea", { id: "task-text", rows: 2, value: text, placeholder: label, "aria-label": label, onkeydown, oninput: redrawing(keep) }),
    !pane &&
      h(
        "select",
        { "aria-label": "Who takes it", onchange: redrawing((chosen) => (state.target = chosen)) },
        !target && h("option", { selected: true, disabled: true }, targets.length ? "Choose who takes it…" : "No agent runs"),
        targets.map(option),
      ),
    state.refusals.has(form) && h("p.banner", { role: "alert", "data-tone": "error" }, h("span", null, sentence(state.refusals.get(form)))),
    h(
      "div.pair",
      null,
      isList && h("button.as-one", { ...steady, onclick: () => send(form, target, false) }, "As one task"),
      h("button.primary", { ...steady, onclick: () => send(form, target, isList) }, isList ? "Queue the list" : "Queue"),
    ),
    h("p.meta", null, "If the project has a check, that must pass before a task counts."),
  );
}
