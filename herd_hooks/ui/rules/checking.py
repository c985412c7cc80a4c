"""Check the text of one rule as a save would, and try it on its examples and a sample."""

from dataclasses import dataclass, field
from datetime import datetime

from herd_hooks.api.editing import parse_text
from herd_hooks.engine.config import Config
from herd_hooks.engine.trial import Trial, Verdict, failed_examples
from herd_hooks.errors import HerdError
from herd_hooks.rules.files.problem import errors_in
from herd_hooks.rules.files.reader import read_rules
from herd_hooks.rules.model import Rule
from herd_hooks.system.machine.clock import local_zone


@dataclass(frozen=True)
class Checked:
    """Without a `rule`, the first of the `problems` is why. Each has its line, or 0."""

    rule: Rule | None = None
    is_native: bool = True
    problems: list[tuple[int, str]] = field(default_factory=list)


def read_rule(text: str) -> Checked:
    try:
        data = parse_text("line", text).data
    except HerdError as error:
        return Checked(problems=[(0, str(error).replace("line:", "line ", 1))])
    if not isinstance(data, dict) or not data:
        return Checked(problems=[(0, 'a rule is one object; write {"id": ..., "match": ..., "do": [...]}')])
    reading = read_rules("the rule", f"[{text}\n]".encode(errors="replace"))
    problems = [(each.line, each.message) for each in errors_in(reading.problems) or reading.problems]
    if not reading.file or not reading.file.rules:
        return Checked(problems=problems)
    rule = reading.file.rules[0]
    return Checked(rule, reading.formats[rule.id] == "native", problems)


def try_rule(config: Config, rule: Rule, sample: str) -> tuple[list[str], Verdict | None]:
    """The examples that fail, and the verdict of the rule's pattern on the sample."""
    now = datetime.now(local_zone())
    verdict = Trial.of_text(config, sample, now).judge(rule, pattern_only=True) if sample else None
    return list(failed_examples(config, rule, now)), verdict
