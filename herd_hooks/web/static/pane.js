// One pane: what it asks, its screen, its queue, its mode and pause.

import { agentList, stateBadge } from "./agents.js";
import { card } from "./card.js";
import { h } from "./dom.js";
import { closedNotes } from "./inbox.js";
import { modeEnd, pickMode } from "./modes.js";
import { clock, composer, empty, icon, sentence, where, who } from "./parts.js";
import { pauseEnd, pauseOne } from "./pausing.js";
import { screenView } from "./screen.js";
import { act, addressOf, draw, isLive, keyOf, state } from "./state.js";

export function agentsView() {
  const address = state.route.pane;
  const pane = state.status?.panes.find((each) => addressOf(each) === address);
  const back = h("a.back.narrow-only", { href: "#agents" }, icon("back"), "Agents");
  const nothing = address
    ? empty("agents", "No such pane", "it has closed, or tmux was restarted. Pick another from the list")
    : empty("agents", "Pick an agent", "its screen, its queue and its mode show here");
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
    closedNotes(),
    state.questions.filter((each) => addressOf(each) === address).map((each) => card(each, true)),
    pane.agent && !pane.stale && queue(address),
  ];
}

/** What a rule will do, or else last did. */
function plan({ pending: [job], last_action: last }) {
  if (job) return h("p.meta", null, job.held ? `Held: ${job.action} (${job.held})` : `Next${job.due ? `, at ${clock(job.due)}` : ""}: ${job.action} (${job.rule})`);
  return last && h("p.meta", null, `Last, at ${clock(last.time)}: ${last.action}${last.rule ? ` (${last.rule})` : ""}`);
}

const outcome = (done) => ({ hasHappened: () => true, done });

function queue(address) {
  const messages = state.status.queue.filter((each) => addressOf(each) === address);
  const held = messages[0]?.held;
  const disabled = !isLive() || state.sending.has(address);
  const send = async () => {
    const text = state.drafts.get(address) ?? "";
    state.sending.add(address);
    draw();
    if ((await act("send", { pane: address, text }, outcome("Queued"))) && state.drafts.get(address) === text) state.drafts.delete(address);
    state.sending.delete(address);
    draw();
  };
  const item = (message) => {
    const remove = () => act("dequeue", { host: message.host, ids: [message.id] }, outcome("Removed from the queue"));
    const button = { disabled, "data-steady": message.id, "aria-label": `Remove message ${message.place}`, onclick: remove };
    return h("li", { key: keyOf(message) }, h("span.place", null, message.place), h("p", null, message.text), h("button.square", button, icon("close")));
  };
  const rearm = () => act("rearm", { pane: address }, outcome("The queue goes on"));
  return h(
    "section.card.queue",
    null,
    h("header", null, h("div", null, h("h2", null, "Queue"), h("p.meta", null, "One message goes each time that the agent ends a turn."))),
    held && h("p.banner", null, h("span", null, "Held: ", held.replace(/[,;]( or)? run `herd-hooks rearm`/, ""), "."), held.includes("rearm") && h("button.small", { disabled, "data-steady": held, onclick: rearm }, "Go on")),
    messages.length > 0 && h("ol", null, messages.map(item)),
    composer({
      id: "message",
      label: "Its next message",
      button: "Queue",
      text: state.drafts.get(address) ?? "",
      disabled,
      onInput: (text) => state.drafts.set(address, text),
      onSend: send,
    }),
  );
}
