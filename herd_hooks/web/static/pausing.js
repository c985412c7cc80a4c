// Pause and resume, and say which panes the daemon holds paused.

import { h } from "./dom.js";
import { count, icon, until } from "./parts.js";
import { act, addressOf, isLive, state } from "./state.js";

const watched = () => state.status?.panes.filter((pane) => !pane.stale && pane.mode !== "off") ?? [];
const isAllPaused = () => watched().length > 0 && watched().every((pane) => pane.paused);

/** Of one pane or, without an address, of all. */
function setPaused(address, paused) {
  const concerned = () => (address ? state.status.panes.filter((pane) => addressOf(pane) === address) : watched());
  const others = () => concerned().filter((pane) => pane.paused !== paused);
  return act("pause", { pane: address, paused }, {
    hasHappened: () => others().length === 0,
    done: `${paused ? "Rules are paused" : "Rules act again"} ${address ? "here" : "in every pane"}`,
    notDone: () => `${others().map(addressOf).join(", ")}: still ${paused ? "not paused" : "paused"}. Look for @herd-paused in tmux's window and session options`,
  });
}

export function pauseAll() {
  const paused = !isAllPaused();
  // A notice covers it, and may go under a finger.
  const attributes = { class: !paused && "paused", disabled: !isLive(), "data-steady": `${paused} ${Boolean(state.toast)}` };
  return h("button.small.pause-all", { ...attributes, onclick: () => setPaused(null, paused) }, icon(paused ? "pause" : "play"), paused ? "Pause all" : "Resume all");
}

export function pauseOne(pane, disabled) {
  const attributes = { disabled, class: pane.paused && "paused", "data-steady": String(pane.paused), onclick: () => setPaused(addressOf(pane), !pane.paused) };
  return h("button.small.pause", attributes, icon(pane.paused ? "play" : "pause"), pane.paused ? "Resume" : "Pause");
}

/** When the pause of this pane, or else of its server, ends. */
export function pauseEnd(pane) {
  const timed = state.status.timed.filter((each) => each.option === "@herd-paused" && (each.host ?? null) === (pane.host ?? null));
  const change = timed.find((each) => each.target === pane.pane) ?? timed.find((each) => each.scope === "server");
  return pane.paused && change?.value === "1" && h("p.meta", null, `The ${change.scope} is paused ${until(change.until)}.`);
}

export function pauseBanner(isHostAway) {
  const banner = (heading, text, button) => h("p.banner.pause-note", null, icon("pause"), h("span", null, h("strong", null, heading), " ", text), button);
  if (isAllPaused()) return banner("Paused.", `No rule types${isHostAway ? " on the hosts within reach" : ""}, and the tasks wait. Your answers still go.`);
  const agents = watched().filter((pane) => pane.agent);
  const paused = agents.filter((pane) => pane.paused).length;
  const others = watched().filter((pane) => pane.paused).length - paused;
  const resume = h("button.small", { "data-steady": "resume", onclick: () => setPaused(null, false) }, "Resume all");
  const which = [paused > 0 && `${paused} of ${count(agents.length, "agent")}`, others > 0 && count(others, "other pane")];
  return paused + others > 0 && banner("Paused:", `${which.filter(Boolean).join(", and ")}.`, resume);
}
