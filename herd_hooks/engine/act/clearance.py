"""What may be typed where. Every keystroke of every rule and person is cleared here first."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from herd_hooks.engine.act.protections import binds, heed_protections, strictest
from herd_hooks.engine.observe.prompts import lead_up
from herd_hooks.engine.observe.states import PERSON_TYPING, person_used
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import HookDialog, Pane
from herd_hooks.engine.state.records import Job, Question
from herd_hooks.guard.commands import judge, judge_readings
from herd_hooks.guard.danger import asks_for_password, find_danger
from herd_hooks.guard.edits import judge_edit
from herd_hooks.guard.verdict import Judgement, Policy
from herd_hooks.rules.model import PLAIN_NO, Rule, Selector
from herd_hooks.rules.steps import LITERAL, AskStep, ChooseStep, FillStep, KeysStep, RunStep, Step, TextStep, TmuxStep
from herd_hooks.screen.model import Dialog
from herd_hooks.screen.plain import is_question

NEEDS_MENU = "`choose` needs a recognised agent's menu; use `text` or `keys`"
_TYPED_AFTER_QUESTION = re.compile(r"[?\])]:? ?(\w+)$", re.ASCII)
# A person's answer is cleared as this rule's would be. The guard has had its say at the door.
PERSONS_RULE = Rule.model_construct(id="", on="prompt", do=(), unguarded=True)


@dataclass(frozen=True, slots=True)
class Blocker:
    """One that `passes` holds the action back; any other blocks it."""

    reason: str
    passes: bool = False
    until: float | None = None
    notify_every: float | None = None  # for a cap, of which the person must hear


def find_denied_command(ctx: Context, pane: Pane, steps: tuple[Step, ...]) -> Blocker | None:
    """For steps that hold what an LLM wrote."""
    policy = policy_of(ctx, pane)
    for step in steps:
        match step:
            case KeysStep(keys):
                texts = ["".join(key[1:] if key.startswith(LITERAL) else "\n" for key in keys)]
            case RunStep(argv):
                texts = [shlex.join(argv)]
            case _:
                texts = list(step.args) if step.types or isinstance(step, TmuxStep) else []
        for text in texts:
            # After a `!`, agents run the rest of a message in a shell.
            if (judgement := judge(text.lstrip("! "), policy)).verdict == "deny":
                return Blocker(f"the guard denies what the LLM wrote: {judgement.reason}")
    return None


def find_block(ctx: Context, pane: Pane, rule: Rule, step: Step) -> Blocker | None:
    """Blockers that come from what the pane holds and from the guard."""
    if reason := _wrong_program(pane, rule):
        return Blocker(reason)
    if isinstance(step, FillStep) and not (pane.reading.dialog and pane.reading.dialog.field):
        return Blocker("no dialog has an empty field for a text")
    if pane.view.interface is None and pane.reading.dialog:
        is_persons_choice = rule is PERSONS_RULE and isinstance(step, ChooseStep)
        return None if is_persons_choice else Blocker(f"{pane.view.agent} shows a dialog; answer it at the pane")
    if pane.view.interface is None:
        return _at_plain_program(pane, rule, step)
    if pane.reading.dialog:
        return _at_dialog(ctx, pane, rule, step, pane.reading.dialog)
    if isinstance(step, ChooseStep):
        return Blocker("there is no menu to choose from")
    if pane.reading.input_box is None:
        return Blocker("the agent shows no input box", passes=True)
    if pane.reading.input_box.content == "draft":
        return Blocker("there is a draft in the input box", passes=True)
    return None


def find_passing_blocker(pane: Pane, job: Job) -> Blocker | None:
    """Blockers that come from tmux and from the person. All of them pass."""
    is_rules, mode = job.by == "rule", pane.mode
    if is_rules and job.rule and not pane.facts.paused and (mode is None or mode.dry_run or not mode.rules):
        return Blocker("the mode has changed", passes=True)
    return find_keyboard_blocker(pane, is_persons=not is_rules)


def find_keyboard_blocker(pane: Pane, *, is_persons: bool) -> Blocker | None:
    facts, is_rules = pane.facts, not is_persons
    for is_there, reason in (
        (is_rules and facts.paused, "actions are paused"),
        (facts.in_mode, "the pane is in copy mode"),
        (facts.synchronized, "the window's panes are synchronized"),
        (facts.input_off, "the pane's input is turned off"),
        (is_rules and person_used(pane, PERSON_TYPING), "a person is typing in the pane"),
        (not pane.view.is_steady, "the screen is being drawn"),
    ):
        if is_there:
            return Blocker(reason, passes=True)
    return None


def wrong_pane(ctx: Context, pane: Pane, panes: Selector) -> str | None:
    """Why a rule's `panes` do not fit."""
    facts = pane.facts
    if panes.agent and not (pane.view.agent and _fits(pane.view.agent.lower(), panes.agent)):
        return f"it is for the agent {' or '.join(panes.agent)}" if pane.view.agent else "the pane holds no agent"
    for key, value, globs in (
        ("session", facts.session, panes.session),
        ("window", facts.window, panes.window),
        ("path", facts.path, panes.path and ctx.config.expand(panes.path)),
    ):
        if globs and not _fits(value, globs):
            return f"`panes.{key}` does not fit {value!r}"
    if panes.command and not pane.runs(panes.command):
        return f"`panes.command` does not fit {facts.command!r}"
    return None


def _fits(value: str, globs: tuple[str, ...]) -> bool:
    return any(fnmatchcase(value, glob) for glob in globs)


def _wrong_program(pane: Pane, rule: Rule) -> str | None:
    facts, program = pane.facts, pane.facts.program
    is_named = pane.runs(tuple(glob for glob in rule.panes.command if glob.strip("*?")))
    if facts.dead:
        return "the pane is dead"
    if facts.hides_input or asks_for_password(pane.reading.prompt):
        return "the pane is asking for a password"
    if program.kind == "viewer":
        return "the pane shows herd-hooks itself"
    if _is_only_watched(pane, rule) and not is_named:
        return f'{pane.view.agent} is only watched; to allow it, add "panes": {{"agent": "{pane.view.agent}"}}'
    if is_named or pane.view.agent:
        return None
    fix = f'to allow it, add "panes": {{"command": "{program.name}"}}'
    if program.kind == "shell":
        return f"the pane is an idle shell; {fix}"
    if facts.alternate:
        return f"{program.name} is a full-screen program; {fix}"
    if program.kind == "relay" and rule.on != "prompt":
        return f"{program.name} gets only `prompt` rules; {fix}"
    return None


def _is_only_watched(pane: Pane, rule: Rule) -> bool:
    """Text could answer a dialog that went unseen, so the person must have named an agent that has no interface."""
    agent = pane.view.agent
    if not agent or pane.view.interface or pane.facts.agent_option or rule is PERSONS_RULE:
        return False
    return not _fits(agent.lower(), tuple(glob for glob in rule.panes.agent if glob.strip("*?")))


def _at_plain_program(pane: Pane, rule: Rule, step: Step) -> Blocker | None:
    if isinstance(step, ChooseStep):
        return Blocker(NEEDS_MENU)
    line = pane.reading.prompt
    is_answer = rule.on == "prompt" or is_question(line) or pane.status.state == "needs-input"
    if is_answer and not rule.unguarded and (danger := find_danger(lead_up(pane))):
        return Blocker(f'the question follows the danger word "{danger}"')
    if _has_half_an_answer(pane):
        return Blocker("someone has begun to answer", passes=True)
    return None


def _has_half_an_answer(pane: Pane) -> bool:
    incident, line, settled = pane.memory.incidents.get("prompt"), pane.reading.prompt, pane.trail.settled
    if incident is None or incident.answered is not None:
        return False
    matched = [text.strip() for text in incident.fired.values()]
    if is_question(settled) and len(line.strip()) > len(settled) and all(text in settled for text in matched):
        return True
    # Typed before we first looked: a lone word after the question, unless the rule expects it there.
    typed = _TYPED_AFTER_QUESTION.search(line[-80:])
    if typed is None or any(text.endswith(typed[0]) for text in matched):
        return False
    return is_question(line[: -len(typed[1])])


def _at_dialog(ctx: Context, pane: Pane, rule: Rule, step: Step, dialog: Dialog) -> Blocker | None:
    if isinstance(step, TextStep | AskStep):
        for_person = "another dialog has opened, and text is never typed into one"
        reason = for_person if rule is PERSONS_RULE else "text is never typed into a dialog; use `choose`"
        return Blocker(reason, passes=rule.on != "prompt")
    if isinstance(dialog, HookDialog) and dialog.is_approved and rule is not PERSONS_RULE:
        return Blocker("its hook has approved this already, so no key follows")
    if not rule.unguarded:
        judgement = judge_dialog(ctx, pane, dialog)
        is_no = dialog.kind in ("permission", "edit") and declines(dialog, step)
        is_kept = (judgement.verdict == "deny" or binds(judgement, rule)) and not is_no
        if (rule.needs_allow and judgement.verdict != "allow") or is_kept:
            return Blocker(f"the guard says {judgement.verdict}: {judgement.reason}")
    if isinstance(step, ChooseStep) and find_option([each.label for each in dialog.options], step.labels) is None:
        return Blocker(f"no single option is labelled {' or '.join(map(repr, step.labels))}")
    if dialog.was_moved and rule is not PERSONS_RULE and (rule.needs_allow or isinstance(step, ChooseStep)):
        return Blocker("someone has moved the highlight")
    if not dialog.has_focus:
        return Blocker("a draft has the keyboard, not the dialog", passes=True)
    return None


def with_plain_no(dialog: Dialog | None, step: Step) -> Step:
    """Turn the choice `<no>` into the step that declines this dialog."""
    if dialog is None or step != ChooseStep((PLAIN_NO,)):
        return step
    needs_text = dialog.field is not None and dialog.field.at == dialog.no and not dialog.field.may_be_empty
    return KeysStep(("Escape",)) if dialog.no is None or needs_text else ChooseStep((dialog.options[dialog.no].label,))


def declines(dialog: Dialog, step: Step) -> bool:
    if isinstance(step, ChooseStep) and dialog.no is not None:
        return find_option([each.label for each in dialog.options], step.labels) == dialog.no
    return step == KeysStep(("Escape",))


def policy_of(ctx: Context, pane: Pane) -> Policy:
    safe_writes = pane.mode is not None and pane.mode.safe_writes
    return ctx.config.policy_for(pane.facts.path, pane.facts.checkout, safe_writes=safe_writes)


def judge_question(ctx: Context, pane: Pane, question: Question) -> Judgement:
    if question.stop:
        return Judgement("ask", "only you can mend this")
    if question.kind == "closing":
        return Judgement("ask", "the agent asks this in its own words")
    if question.kind == "ask":
        return Judgement("ask", "a rule asks this")
    if pane.reading.dialog:
        return judge_dialog(ctx, pane, pane.reading.dialog)
    if danger := find_danger(lead_up(pane)):
        return Judgement("deny", f'the question follows the danger word "{danger}"')
    return Judgement("ask", "only a person can judge a plain prompt")


def judge_dialog(ctx: Context, pane: Pane, dialog: Dialog, policy: Policy | None = None) -> Judgement:
    """The strictest verdict over the screen and what hooks have reported, by the pane's policy or another."""
    policy = policy or policy_of(ctx, pane)
    if not isinstance(dialog, HookDialog):
        return _judge_alone(ctx, pane, dialog, policy)
    judgements = [_judge_alone(ctx, pane, each, policy) for each in (dialog, *dialog.rivals)]
    if dialog.objection:
        judgements.append(Judgement("ask", dialog.objection))
    return strictest(judgements)


def _judge_alone(ctx: Context, pane: Pane, dialog: Dialog, policy: Policy) -> Judgement:
    judgement = ctx.config.heed_broken(_judge_subject(ctx, pane, dialog, policy))
    return heed_protections(pane, dialog, judgement, policy, edited_path(pane, dialog))


def _judge_subject(ctx: Context, pane: Pane, dialog: Dialog, policy: Policy) -> Judgement:
    if dialog.kind == "permission":
        judgement = pane.cached(judge_readings, dialog.readings, policy)
        if judgement.verdict != "deny" and (dialog.truncated or not dialog.readings):
            return Judgement("deny", "the command is not visible from end to end")
        return judgement
    if dialog.kind == "unknown" and (danger := find_danger(dialog.text)):
        return Judgement("deny", f'the dialog holds the danger word "{danger}"')
    if dialog.kind not in ("edit", "trust"):
        return Judgement("ask", f"only a person can judge a dialog of the kind `{dialog.kind}`")
    if dialog.kind == "trust":
        folders = ctx.config.expand(ctx.config.settings.trusted_folders)
        shown = [dialog.subject] if dialog.subject.startswith("/") else []
        if all(any(_is_within(path, folder) for folder in folders) for path in (pane.facts.path, *shown)):
            return Judgement("allow", "the folder is in `trusted_folders`")
        return Judgement("ask", "the folder is not in `trusted_folders`")
    path = edited_path(pane, dialog)
    judgement = judge_edit(path, pane.facts.path) if path else Judgement("ask", "the file's path is not visible whole")
    if dialog.may_remove_file and judgement.verdict != "deny":
        return Judgement("ask", "the patch may delete or move a file")
    return judgement


def _is_within(path: str, folder: str) -> bool:
    path, folder = posixpath.normpath(path), folder.rstrip("/")
    return bool(folder) and (fnmatchcase(path, folder) or fnmatchcase(path, f"{folder}/*"))


def edited_path(pane: Pane, dialog: Dialog) -> str | None:
    subject = dialog.subject
    if dialog.kind != "edit" or dialog.truncated or not subject or re.search(r"^~|…|\.\.\.|\n", subject):
        return None
    return posixpath.normpath(posixpath.join(pane.facts.path, subject))


def find_option(options: Sequence[str], labels: tuple[str, ...]) -> int | None:
    """A label must fit the whole option, so "Yes" is never "Yes, and don't ask again". `*` stands for any text."""
    for label in labels:
        pattern = re.compile(".*".join(map(re.escape, plain_label(label).split("*"))))
        fitting = [number for number, option in enumerate(options) if pattern.fullmatch(plain_label(option))]
        if len(fitting) == 1:
            return fitting[0]
    return None


def plain_label(label: str) -> str:
    return " ".join(label.replace("’", "'").lower().split())
