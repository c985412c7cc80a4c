"""The protections that an agent has of its own, which no approval of ours may take away: its rules and its sandbox."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from herd_hooks.engine.state.pane import Pane
from herd_hooks.guard.commands import simple_commands
from herd_hooks.guard.paths import is_secret
from herd_hooks.guard.secrets import redact
from herd_hooks.guard.verdict import Judgement, Policy, SimpleCommand
from herd_hooks.rules.agent_rules.model import AgentRule, AgentRules
from herd_hooks.rules.model import Rule
from herd_hooks.screen.model import Dialog

_RESERVED = "a rule or hook in the agent's own settings says to ask you; remove it there to allow this"
_MAY_BE_HOOKED = "your own hook in the agent's settings may have asked for this dialog, which would not say so"
_UNKNOWN_FOLDER = "the agent has not shown in which folder it works, so its project is not known"
_LEAVES_SANDBOX = "a yes runs the project's code outside the agent's sandbox"


class Reserved(Judgement):
    """The person has kept the dialog for themselves, or may have."""


class Escape(Judgement):
    """A yes would give more than the agent's sandbox does."""


def binds(judgement: Judgement, rule: Rule) -> bool:
    """Whether a rule that needs no `allow` is barred from a yes too. One that names the command may let it out."""
    return isinstance(judgement, Reserved) or (isinstance(judgement, Escape) and rule.scope != "subject")


def strictest(judgements: Iterable[Judgement]) -> Judgement:
    def rank(each: Judgement) -> tuple[bool, ...]:
        return each.verdict == "deny", isinstance(each, Reserved), isinstance(each, Escape), each.verdict == "ask"

    return max(judgements, key=rank)


def heed_protections(pane: Pane, dialog: Dialog, judgement: Judgement, policy: Policy, edited: str | None) -> Judgement:
    """Make the guard's judgement of a command or an edit as strict as the agent's own protections are."""
    if dialog.kind not in ("permission", "edit") or judgement.verdict == "deny":
        return judgement
    reserved = _find_rule(pane, dialog, policy, edited) or _find_doubt(pane, dialog, judgement, policy)
    return reserved or _find_escape(pane, dialog, judgement, policy) or judgement


def _find_rule(pane: Pane, dialog: Dialog, policy: Policy, edited: str | None) -> Reserved | None:
    rules = pane.facts.agent_rules
    if dialog.kind == "permission":
        rule = pane.cached(_rule_for_command, rules, dialog.readings, policy) if rules.rules else None
    else:
        rule = rules.for_path("edit", edited) if edited else None
    if rule is None:
        return Reserved("ask", _RESERVED) if dialog.is_reserved else None
    says = "denies this" if rule.decision == "deny" else "says to ask you"
    return Reserved(rule.decision, redact(f"`{rule.text[:100]}` in the agent's own settings ({rule.source}) {says}"))


def _find_doubt(pane: Pane, dialog: Dialog, judgement: Judgement, policy: Policy) -> Reserved | None:
    rules, profile = pane.facts.agent_rules, pane.view.interface
    if rules.unreadable:
        return Reserved("ask", redact(f"the agent's own rules are not known: {rules.unreadable}; mend that file"))
    if not pane.facts.is_path_certain:
        return Reserved("ask", _UNKNOWN_FOLDER)
    if dialog.folder and dialog.folder != pane.facts.path:
        return Reserved("ask", redact(f"it would run in {dialog.folder}, not in the agent's folder"))
    if profile and not profile.permissions.names_hooks and is_hooked(pane, dialog.kind) and judgement.own_list != "all":
        advice = _how_to_allow(pane, policy) if dialog.kind == "permission" else "change its matcher to allow edits"
        return Reserved("ask", f"{_MAY_BE_HOOKED}; {advice}" if judgement.verdict == "allow" else judgement.reason)
    return None


def is_hooked(pane: Pane, kind: str) -> bool:
    """Whether one of the person's own hooks sees each call of a dialog's kind first."""
    return ("command" if kind == "permission" else kind) in pane.facts.agent_rules.hooked


def _find_escape(pane: Pane, dialog: Dialog, judgement: Judgement, policy: Policy) -> Escape | None:
    profile = pane.view.interface
    may_leave = dialog.kind == "permission" and profile is not None and profile.permissions.leaves_sandbox
    if (dialog.widens_sandbox or may_leave) and judgement.verdict == "ask":
        return Escape("ask", judgement.reason)
    if dialog.widens_sandbox:
        return Escape("ask", "a yes widens or leaves the sandbox")
    if may_leave and (
        judgement.runs_project_code or (judgement.runs_git_hooks and _may_meet_hooks(pane, dialog, policy))
    ):
        return Escape("ask", f"{_LEAVES_SANDBOX}; {_how_to_allow(pane, policy)}")
    return None


def _may_meet_hooks(pane: Pane, dialog: Dialog, policy: Policy) -> bool:
    """Only the pane's own repository is known to have no git hooks, and another folder may be another repository."""
    checkout = pane.facts.checkout
    return checkout.may_have_git_hooks or any(
        each.folder not in (pane.facts.path, checkout.root) or any(word.startswith("-C") for word in each.forms[0])
        for each in commands_in(dialog.readings, policy)
    )


def _how_to_allow(pane: Pane, policy: Policy) -> str:
    if policy.project_roots:
        return f"to allow this command for good, run `herd-hooks answer {pane.id} yes --always`"
    return "to allow this command for good, add it to guard.allow in settings.json"


def commands_in(readings: tuple[str, ...], policy: Policy) -> tuple[SimpleCommand, ...]:
    """The simple commands in every way to read a command line."""
    return tuple(dict.fromkeys(each for text in readings for each in simple_commands(text, policy)))


def _rule_for_command(rules: AgentRules, readings: tuple[str, ...], policy: Policy) -> AgentRule | None:
    """The strictest rule that any part of the command meets, as written, unwrapped or in another spelling."""
    # The guard knows which of a folder's secrets a search would reach, so it need not be asked about every time.
    for_trees = replace(rules, rules=tuple(rule for rule in rules.rules if _bars_search(rule)))

    def met(command: SimpleCommand) -> Iterator[AgentRule | None]:
        yield from map(rules.for_command, command.forms[:-1])
        yield rules.for_command(command.forms[-1], command.other_spellings)
        yield from (rules.for_path("read", path) for path in command.reads)
        yield from (for_trees.for_path("read", path, is_tree=True) for path in command.trees)
        yield from (rules.for_path("edit", path) for path in command.writes)
        for path in command.rewrites:
            yield rules.for_path("edit", path) or for_trees.for_rewrite(path, command.suffixes)

    found = [rule for each in commands_in(readings, policy) for rule in met(each)]
    found += [rule for text in readings if (rule := rules.for_command(text.split())) and rule.globs]
    return min(filter(None, found), key=lambda rule: rule.decision != "deny", default=None)


def _bars_search(rule: AgentRule) -> bool:
    are_secrets = [is_secret(each.replace("*", "a")) or is_secret(each.replace("*", "")) for each in rule.globs]
    return not (rule.is_absent or (are_secrets and all(are_secrets)))
