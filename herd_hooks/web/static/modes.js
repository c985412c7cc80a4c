// Choose a mode, how widely it applies and for how long. What is shown afterwards is read back from the pane's host.

import { get, post } from "./api.js";
import { h } from "./dom.js";
import { until, who } from "./parts.js";
import { addressOf, draw, isLive, notify, now, state } from "./state.js";

const SCOPES = ["pane", "window", "session", "server"];
const LASTING = { "For good": null, "1 hour": 3600, "8 hours": 8 * 3600 };
const AS_SET = "as set";
let known = {}; // `timed` is the change for a while that gives the pane on view its mode

async function readMode(address) {
  const asked = known;
  const reply = await get("modes", { pane: address });
  if (known === asked && known.address === address) known.timed = reply.timed;
  return reply;
}

/** Only tmux can tell whether a window's or a session's change is the one in force, so ask whenever either may differ. */
export function modeEnd(pane) {
  const [address, stamp] = [addressOf(pane), JSON.stringify([addressOf(pane), pane.mode, state.status.timed])];
  if (known.stamp !== stamp && isLive() && !pane.stale) {
    known = { address, stamp };
    if (state.status.timed.length) readMode(address).then(draw, () => (known.stamp = null));
  }
  const timed = known.address === address && known.timed;
  return timed && h("p.meta.mode-end", null, `The ${timed.scope} is in mode ${timed.value ?? pane.mode} ${until(timed.until)}.`);
}

export async function pickMode(pane) {
  try {
    const { mode, modes, timed } = await readMode(addressOf(pane));
    state.picker = { pane, modes, mode, timed, scope: timed?.scope ?? "pane", seconds: timed ? AS_SET : null };
    draw();
    document.querySelector("dialog")?.showModal();
    document.querySelector("dialog :checked")?.focus();
  } catch (error) {
    notify(error.message, "bad");
  }
}

async function setMode({ pane, scope, mode, seconds, timed }) {
  const address = addressOf(pane);
  const left = seconds === AS_SET ? Math.max(1, Math.round((Date.parse(timed.until) - now()) / 1000)) : seconds;
  try {
    const done = await post("mode", { pane: address, scope, mode, seconds: left });
    const inForce = (await readMode(address).catch(() => done)).mode;
    const said = `The ${scope} ${done.mode ? `is now in mode ${done.mode}` : "inherits its mode"}${done.timed ? ` ${until(done.timed.until)}` : ""}`;
    if (done.mode && inForce !== done.mode) notify(`${said}, but this pane stays in ${inForce}, which is set more narrowly`, "bad");
    else notify(done.mode || !inForce ? said : `${said}. This pane is in ${inForce}`);
  } catch (error) {
    notify(error.message, "bad");
  }
}

/** It closes as soon as its pane is out of reach. */
export function modePicker() {
  const isOurs = (pane) => addressOf(pane) === addressOf(state.picker.pane) && !pane.stale;
  if (state.picker && !(isLive() && state.status.panes.some(isOurs))) state.picker = null;
  const { picker } = state;
  if (!picker) return null;
  const close = () => document.querySelector("dialog").close();
  const onclose = () => {
    state.picker = null;
    draw();
  };
  const set = () => {
    close();
    setMode(picker);
  };
  const radio = (name, value) => h("input", { type: "radio", name, checked: picker[name] === value, onchange: () => void (picker[name] = value) });
  const mode = (value, title, description) =>
    h("label", null, radio("mode", value), h("span", null, h("strong", null, title), h("small", null, description)));
  const asSet = picker.timed && h("label.as-set", null, radio("seconds", AS_SET), until(picker.timed.until).replace("u", "U"));
  return h(
    "dialog",
    { "aria-labelledby": "picker-title", onclose },
    h("h2", { id: "picker-title" }, "Mode of ", who(picker.pane)),
    h(
      "div.modes",
      { role: "radiogroup", "aria-label": "Mode" },
      Object.entries(picker.modes).sort().map(([name, description]) => mode(name, name, description)),
      mode(null, "Inherit", "Unset it here, so that the wider one applies."),
    ),
    h("div.segments.scopes", { role: "radiogroup", "aria-label": "For the" }, SCOPES.map((scope) => h("label", null, radio("scope", scope), scope))),
    h(
      "div.segments.lasting",
      { role: "radiogroup", "aria-label": "For how long" },
      asSet,
      Object.entries(LASTING).map(([label, seconds]) => h("label", null, radio("seconds", seconds), label)),
    ),
    h("div.pair", null, h("button", { onclick: close }, "Cancel"), h("button.primary", { onclick: set }, "Set mode")),
  );
}
