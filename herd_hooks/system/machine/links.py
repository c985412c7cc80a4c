"""Judge again what is about to be approved, by where its paths really lead: the guard reads no link or worktree."""

import glob
import os
from collections.abc import Iterable, Iterator
from itertools import islice

from herd_hooks.engine.effects import Reach, Send
from herd_hooks.engine.facts import PaneFacts
from herd_hooks.guard.edits import judge_edit
from herd_hooks.guard.paths import is_private, is_secret
from herd_hooks.guard.verdict import Judgement, Policy, quoted
from herd_hooks.system.machine.checkouts import find_checkout
from herd_hooks.text.printable import without_surrogates

_MOST_MATCHES = 1000  # of one glob


def judge_real_paths(request: Send) -> Judgement:
    """It reads the disk, so it belongs in a thread."""
    facts = request.facts
    if request.edit is not None:
        path = _real(request.edit, facts)
        if rule := facts.agent_rules.for_path("edit", path):
            return Judgement(rule.decision, f"the file is a link to one that a rule in {rule.source} is about")
        return judge_edit(path, _real(facts.path, facts))
    objection = next(_objections(request.reach, facts), None) if request.reach else None
    return Judgement("ask", objection) if objection else Judgement("allow", "no link leads elsewhere")


def _real(path: str, facts: PaneFacts) -> str:
    if facts.raw_path:
        path = os.path.join(os.fsdecode(facts.raw_path), os.path.relpath(path, facts.path))  # noqa: PTH118
    return without_surrogates(os.path.realpath(path))


def _objections(reach: Reach, facts: PaneFacts) -> Iterator[str]:
    policy, is_spelt_plainly = reach.policy, facts.raw_path is None
    if (
        reach.bars_git_hooks
        and find_checkout(os.fsdecode(facts.raw_path or facts.path), with_hooks=True).may_have_git_hooks
    ):
        yield "the repository has a git hook now, which a yes would run outside the agent's sandbox"
    for folder in dict.fromkeys(each.folder for each in reach.commands if each.folder != facts.path):
        real = _real(folder, facts)
        if is_spelt_plainly and policy.is_in_project(folder) and not policy.is_in_project(real):
            yield f"{quoted(folder)} is a link that leads out of the project"
        if _denied_in(real, policy) - set(policy.denied_in(folder)):
            yield f"{quoted(folder)} belongs to a project that has a `deny` of its own"
    for path, real in _links((path for each in reach.commands for path in (*each.reads, *each.trees)), facts):
        # A project may itself lie among a person's settings, as `~/.config/nvim` does.
        if is_secret(real) or (is_private(real) and not (policy.is_in_project(real) and is_private(facts.path))):
            yield f"{quoted(path)} is a link to a file that may hold secrets"
        if rule := facts.agent_rules.for_path("read", real):
            yield f"{quoted(path)} is a link to a file that a rule in {rule.source} is about"
    for path, real in _links((path for each in reach.commands for path in (*each.writes, *each.rewrites)), facts):
        if objection := _why_not_written(path, real, policy, facts):
            yield f"{quoted(path)} leads through a link, and {objection}"
    for path, real in _links((path for each in reach.commands for path in each.code), facts):
        real_roots = [_real(root, facts) for root in policy.project_roots or (facts.path,)]
        if policy.is_in_project(path) and not policy.are_within([real], real_roots):
            yield f"{quoted(path)} leads through a link to code outside the project"


def _links(patterns: Iterable[str], facts: PaneFacts) -> Iterator[tuple[str, str]]:
    """Each path that the globs name and that leads elsewhere, with where it leads."""
    for pattern in dict.fromkeys(patterns):
        for path in {pattern, *islice(glob.iglob(pattern), _MOST_MATCHES)}:  # noqa: PTH207
            if (real := _real(path, facts)) != path:
                yield without_surrogates(path), real


def _why_not_written(path: str, real: str, policy: Policy, facts: PaneFacts) -> str | None:
    """Why a write to `path` may not land in `real`, which is judged as an edit."""
    if rule := facts.agent_rules.for_path("edit", real):
        return f"a rule in {rule.source} is about the file"
    roots = [root for root in policy.project_roots if policy.are_within([path], [root])]
    if not roots:
        return None  # only the person's own list allows a write outside the project
    root = min(roots, key=len)
    real_root = _real(root, facts)
    if real == real_root + path.removeprefix(root):
        return None  # the link is above the project
    judgement = judge_edit(real, real_root)
    return None if judgement.verdict == "allow" else judgement.reason


def _denied_in(folder: str, policy: Policy) -> set[str]:
    """Also what the project denies of which the folder is a worktree."""
    if policy.deny_in is None:
        return set()
    checkout = find_checkout(folder)
    return {*policy.deny_in(folder), *policy.deny_in(checkout.main + folder.removeprefix(checkout.root))}
