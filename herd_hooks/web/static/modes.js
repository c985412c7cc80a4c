// Choose a mode, and how widely it applies.

import { get } from "./api.js";
import { h } from "./dom.js";
import { who } from "./parts.js";
import { act, addressOf, draw, state, tell } from "./state.js";

const SCOPES = ["pane", "window", "session", "server"];
const LASTING = { "For good": null, "1 hour": 3600, "8 hours": 8 * 3600 };

export async function pickMode(pane) {
  try {
    const { modes } = await get("modes", { pane: addressOf(pane) });
    state.picker = { pane, modes, mode: pane.mode, scope: "pane", seconds: null };
    draw();
    document.querySelector("dialog").showModal();
    document.querySelector("dialog :checked").focus();
  } catch (error) {
    tell(error.message, "bad");
  }
}

export function modePicker() {
  const { picker } = state;
  if (!picker) return null;
  const close = () => document.querySelector("dialog").close();
  const onclose = () => {
    state.picker = null;
    draw();
  };
  const set = () => {
    const { scope, mode, seconds } = picker;
    close();
    act("mode", { pane: addressOf(picker.pane), scope, mode, seconds }, `The ${scope} ${mode ? `is now in mode ${mode}` : "inherits its mode again"}`);
  };
  const radio = (name, value) => h("input", { type: "radio", name, checked: picker[name] === value, onchange: () => void (picker[name] = value) });
  const mode = (value, title, description) =>
    h("label", null, radio("mode", value), h("span", null, h("strong", null, title), h("small", null, description)));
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
      "div.segments",
      { role: "radiogroup", "aria-label": "For how long" },
      Object.entries(LASTING).map(([label, seconds]) => h("label", null, radio("seconds", seconds), label)),
    ),
    h("div.pair", null, h("button", { onclick: close }, "Cancel"), h("button.primary", { onclick: set }, "Set mode")),
  );
}
