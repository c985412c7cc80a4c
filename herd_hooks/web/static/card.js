// One question, and answering it.

import { post } from "./api.js";
import { h } from "./dom.js";
import { age, baseName, command, composer, icon, paneLink, program, sentence, where, who } from "./parts.js";
import { draw, isLive, keyOf, state, tell } from "./state.js";

const JUDGED = ["permission", "edit", "trust"];
const WITHOUT_DIALOG = ["prompt", "ask", "closing"];
const VERDICTS = { allow: "The guard allows it", ask: "The guard leaves it to you", deny: "The guard denies it" };

function begunAt(question) {
  if (!state.cards.has(keyOf(question))) state.cards.set(keyOf(question), { text: "" });
  return state.cards.get(keyOf(question));
}

async function answer(question, reply, words) {
  const begun = begunAt(question);
  Object.assign(begun, { isBusy: true, confirming: null });
  draw();
  try {
    await post("answer", { host: question.host, question: question.id, ...reply });
    Object.assign(begun, { isAnswered: true, text: "" });
    tell(`${words} went to ${program(question)}${reply.always ? ", and the command is allowed from now on" : ""}`);
  } catch (error) {
    if (error.needsForce) begun.confirming = { reply, words, reason: error.message };
    else tell(`${program(question)}: ${error.message}`, "bad"); // not on the card, which may be gone
  }
  begun.isBusy = false;
  draw();
  if (begun.confirming) document.getElementById(`cancel-${keyOf(question)}`)?.focus();
}

/** With `isInPane` it stands below its pane's screen, which says who asks. */
export function card(question, isInPane = false) {
  const [key, begun] = [keyOf(question), begunAt(question)];
  const { text, subject, options, verdict, truncated } = question;
  const steady = {
    disabled: !isLive() || Boolean(begun.isBusy || begun.isAnswered),
    "data-steady": JSON.stringify([text, subject, options, verdict, truncated]),
  };
  const classes = [verdict === "deny" && "denied", state.route.question === question.id && "linked"];
  const about = { "aria-labelledby": `who-${key} text-${key}`, "aria-busy": String(Boolean(begun.isBusy)) };
  return h(
    isInPane ? "article.card.question.in-pane" : "article.card.question",
    { key, id: `question-${key}`, class: classes.filter(Boolean).join(" "), tabindex: -1, ...about },
    h(
      "header",
      null,
      h(
        "div",
        null,
        h("h2", { id: `who-${key}` }, isInPane ? "Waiting for you" : who(question)),
        h("p.meta", null, !isInPane && [where(question), " · "], h("span.waited", null, age(question.since))),
      ),
      !isInPane && h("a.button.small", { href: paneLink(question) }, "Screen", icon("next")),
    ),
    h("p.asks", { id: `text-${key}` }, text),
    subject && command(subject),
    truncated && JUDGED.includes(question.kind) && remark("deny", "warning", "This is not all of it", "the screen does not show it whole"),
    (JUDGED.includes(question.kind) || verdict === "deny") &&
      remark(verdict, verdict === "deny" ? "warning" : "shield", VERDICTS[verdict], question.reason),
    begun.confirming ? secondAsking(question, begun, steady) : choices(question, begun, steady),
  );
}

function remark(tone, name, title, reason) {
  return h("p.verdict", { "data-tone": tone }, icon(name), h("span", null, h("strong", null, title), reason && `: ${reason}`));
}

function choices(question, begun, steady) {
  const isDialog = !WITHOUT_DIALOG.includes(question.kind);
  const button = (name, title, detail, reply) =>
    h(
      name,
      { key: title, ...steady, onclick: () => answer(question, reply, reply.option ? `“${title}”` : reply.yes ? "Yes" : "No") },
      h("span", null, title),
      detail && detail !== title && h("small", null, detail),
    );
  const others = question.options.filter((label) => ![question.yes, question.no, question.text_option].includes(label));
  const id = `reply-${keyOf(question)}`;
  const explain = () => {
    begun.isExplaining = true;
    draw();
    document.getElementById(id).focus();
  };
  const reply = (label, title, words, fields) =>
    composer({
      id,
      label,
      button: title,
      text: begun.text,
      isOneLine: ["prompt", "ask"].includes(question.kind),
      disabled: steady.disabled,
      meaning: steady["data-steady"],
      onInput: (text) => (begun.text = text),
      onSend: () => answer(question, { ...fields, text: begun.text }, words),
    });
  const no = (question.no || isDialog) && button("button.no", question.no || question.yes ? "No" : "Dismiss", question.no ?? "presses Escape", { yes: false });
  const yes = question.yes && button(question.needs_force ? "button.yes.risky" : "button.yes.primary", "Yes", question.yes, { yes: true });
  const pair = (yes || no) && h("div.pair", null, no, yes);
  return h(
    "div.choices",
    null,
    yes && pair,
    question.takes_always &&
      button("button.option.always", "Always in this project", `Yes, and allow just this command in ${baseName(question.project)}`, { yes: true, always: true }),
    others.map((label) => button("button.option", label, null, { option: label })),
    question.takes_text && reply(question.text_option ?? "Type a reply", "Send", "Your reply", {}),
    !yes && pair,
    isDialog && !question.takes_text &&
      (begun.isExplaining
        ? reply("What should it do instead?", "Send no", "No, with your reason,", { yes: false })
        : h("button.plain", { onclick: explain }, "No, and say why…")),
    !isDialog && !question.options.length && !question.takes_text && h("p.quiet", null, "This one can only be answered at the pane."),
  );
}

function secondAsking(question, begun, steady) {
  const { reply, words, reason } = begun.confirming;
  const cancel = () => {
    begun.confirming = null;
    draw();
    document.getElementById(`question-${keyOf(question)}`).focus();
  };
  return h(
    "div.confirm",
    { role: "alert", onkeydown: (event) => event.key === "Escape" && cancel() || undefined },
    h("p", null, h("strong", null, `Send ${words} all the same?`), h("span.for-readers", null, sentence(reason))),
    // Cancel takes the place of Yes, so that tapping twice approves nothing.
    h(
      "div.pair",
      null,
      h("button.danger", { ...steady, onclick: () => answer(question, { ...reply, force: true }, words) }, "Send anyway"),
      h("button.cancel", { id: `cancel-${keyOf(question)}`, onclick: cancel }, "Cancel"),
    ),
  );
}
