// One question, and answering it.

import { post } from "./api.js";
import { context, excerpt } from "./context.js";
import { h } from "./dom.js";
import { age, baseName, command, composer, icon, onHost, paneLink, program, sentence, where, who, withCode } from "./parts.js";
import { draw, isLive, keyOf, notify, state } from "./state.js";

const JUDGED = ["permission", "edit", "trust"];
const WITHOUT_DIALOG = ["prompt", "ask", "closing", "stopped"];
const VERDICTS = { allow: "The guard allows it", ask: "The guard leaves it to you", deny: "The guard denies it" };

const CAUSES = { task: "A task has failed", budget: "The budget is spent", "over-budget": "Interrupted", lost: "Lost with tmux", died: "It has died", login: "It needs a login", context: "Its context is full" };
const causeOf = ({ cause }) => (Object.hasOwn(CAUSES, cause) ? CAUSES[cause] : "Stopped");

function begunAt(question) {
  if (!state.cards.has(keyOf(question))) state.cards.set(keyOf(question), { text: "" });
  return state.cards.get(keyOf(question));
}

async function answer(question, reply, words) {
  const begun = begunAt(question);
  Object.assign(begun, { isBusy: true, confirming: null, failure: null });
  draw();
  try {
    await post("answer", { host: question.host, question: question.id, ...reply });
    Object.assign(begun, { isAnswered: true, text: "" });
    const isRemedy = question.kind === "stopped" && reply.option;
    notify(isRemedy ? `The daemon has your answer, ${words}` : `${words} went to ${program(question)}${reply.always ? ", and the project allows the command from now on" : ""}`);
  } catch (error) {
    if (error.needsForce) begun.confirming = { reply, words, reason: error.message };
    else {
      begun.failure = error; // the card may be gone, and then its note shows this
      if (!error.isPartial) notify(`${program(question)}: ${error.message}`, "bad");
    }
  }
  begun.isBusy = false;
  showAsking(question);
}

function showAsking(question) {
  draw();
  document.getElementById(`cancel-${keyOf(question)}`)?.focus();
}

/** A button takes along what was typed. Where the answer cannot carry it, the person is asked first. */
function press(question, reply, words) {
  const begun = begunAt(question);
  if (!begun.text.trim()) return answer(question, reply, words);
  if (question.kind === "closing") return answer(question, { ...reply, text: begun.text }, `${words}, with your text,`);
  if (reply.yes === false && !WITHOUT_DIALOG.includes(question.kind)) return answer(question, { ...reply, text: begun.text }, "No, with your reason,");
  begun.confirming = { reply, words, dropsText: true };
  showAsking(question);
}

/** With `isInPane` it stands below its pane's screen, which says who asks. */
export function card(question, isInPane = false) {
  const [key, begun] = [keyOf(question), begunAt(question)];
  const { text, subject, options, verdict, truncated } = question;
  const [isStop, hasPane] = [question.kind === "stopped", !isInPane && Boolean(question.pane)];
  const steady = {
    disabled: !isLive() || Boolean(begun.isBusy || begun.isAnswered),
    "data-steady": JSON.stringify([text, subject, options, verdict, truncated, question.dialog_text]),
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
        h("h2", { id: `who-${key}` }, isInPane ? "Waiting for you" : question.pane || question.agent ? who(question) : ["herd-hooks", onHost(question)]),
        h("p.meta", null, hasPane && [where(question), " · "], h("span.waited", null, age(question.since))),
      ),
      hasPane && h("a.button.small", { href: paneLink(question) }, "Screen", icon("next")),
    ),
    isStop && h("p.cause", null, icon("warning"), causeOf(question)),
    question.kind === "closing" && context(question),
    h("p.asks", { id: `text-${key}` }, isStop ? sentence(text) : text),
    subject && (question.cause === "task" ? excerpt(subject, "Details", { showsEnd: true }) : isStop ? h("p.asks.said.quiet", null, withCode(subject)) : command(subject)),
    question.kind !== "closing" && context(question),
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
      { key: title, ...steady, onclick: () => press(question, reply, reply.option ? `“${title}”` : reply.yes ? "Yes" : "No") },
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
    question.kind === "stopped"
      ? others.length > 0 && h("div.remedies", null, others.map((label, at) => button(at || label === "Dismiss" ? "button" : "button.primary", label, null, { option: label })))
      : others.map((label) => button("button.option", label, null, { option: label })),
    question.takes_text && reply(question.text_option ?? "Type a reply", "Send", "Your reply", {}),
    !yes && pair,
    isDialog && !question.takes_text &&
      (begun.isExplaining
        ? reply("What should it do instead?", "Send no", "No, with your reason,", { yes: false })
        : h("button.plain", { disabled: steady.disabled, onclick: explain }, "No, and say why…")),
    !isDialog && !question.options.length && !question.takes_text && question.pane && h("p.quiet", null, "This one can only be answered at the pane."),
  );
}

function secondAsking(question, begun, steady) {
  const { reply, words, reason, dropsText } = begun.confirming;
  const cancel = () => {
    begun.confirming = null;
    draw();
    document.getElementById(`question-${keyOf(question)}`).focus();
  };
  return h(
    "div.confirm",
    { role: "alert", onkeydown: (event) => event.key === "Escape" && cancel() || undefined },
    dropsText
      ? [h("p", null, h("strong", null, `${words} cannot take your text along.`), ` Send ${words} without it?`), h("p.asks", null, begun.text)]
      : h("p", null, h("strong", null, `Send ${words} all the same?`), h("span.for-readers", null, sentence(reason))),
    // Cancel takes the place of Yes, so that tapping twice approves nothing.
    h(
      "div.pair",
      null,
      h("button.danger", { ...steady, onclick: () => answer(question, { ...reply, force: !dropsText }, words) }, "Send anyway"),
      h("button.cancel", { id: `cancel-${keyOf(question)}`, onclick: cancel }, "Cancel"),
    ),
  );
}
