// One pane: what it asks, its screen, its tasks, its mode and pause.

import { agentList, stateBadge } from "./agents.js";
import { card } from "./card.js";
import { fullCost } from "./cost.js";
import { h } from "./dom.js";
import { closedNotes } from "./inbox.js";
import { modeEnd, pickMode } from "./modes.js";
import { clock, empty, icon, sentence, until, where, who } from "./parts.js";
import { pauseEnd, pauseOne } from "./pausing.js";
import { screenView } from "./screen.js";
import { addressOf, isLive, state } from "./state.js";
import { tasksOf } from "./tasks.js";

export function agentsView() {
  const address = state.route.pane;
  const pane = state.status?.panes.find((each) => addressOf(each) === address);
  const back = h("a.back.narrow-only", { href: "#agents" }, icon("back"), "Agents");
  const nothing = address
    ? empty("agents", "No such pane", "it has closed, or tmux was restarted. Pick another from the list")
    : empty("agents", "Pick an agent", "its screen, its tasks and its mode show here");
  return h(
    "div.split.agents",
    null,
    h("nav", { class: address && "wide-only", "aria-label": "Agents" }, agentList()),
    h("section.stack", { key: address, class: !address && "wide-only" }, address && back, pane ? paneView(pane) : nothing),
  );
}

function paneView(pane) {
  const address = addressOf(pane);
  const disabled = !isLive() || Boolean(pane.stale);
  return [
    h(
      "header.pane",
      null,
      h("div", null, h("h2", null, who(pane)), h("p.meta", null, where(pane))),
      h(
        "div.controls",
        null,
        stateBadge(pane),
        h("button.small.mode", { disabled, "aria-haspopup": "dialog", onclick: () => pickMode(pane) }, h("span.quiet", null, "Mode"), h("span", null, pane.mode)),
        pauseOne(pane, disabled),
      ),
    ),
    modeEnd(pane),
    pauseEnd(pane),
    pane.mode !== "off" && pane.unwatched && h("p.banner", null, sentence(pane.unwatched)),
    !pane.stale && screenView(),
    plan(pane),
    spending(pane),
    closedNotes(),
    state.questions.filter((each) => addressOf(each) === address).map((each) => card(each, true)),
    pane.agent && !pane.stale && tasksOf(pane),
  ];
}

function spending({ usage, quota }) {
  const plan = quota && `Its plan is ${Math.round(quota.used)}% used, ${until(quota.resets_at)}.`;
  return (usage || quota) && h("p.meta.spending", null, usage && `This conversation: ${fullCost(usage)}. `, plan);
}

/** What a rule will do, or else last did. */
function plan({ pending: [job], last_action: last }) {
  if (job) return h("p.meta", null, job.held ? `Held: ${job.action} (${job.held})` : `Next${job.due ? `, at ${clock(job.due)}` : ""}: ${job.action} (${job.rule})`);
  return last && h("p.meta.one-line", null, `Last, at ${clock(last.time)}: ${last.action}${last.rule ? ` (${last.rule})` : ""}`);
}
