"""Write the user's rules as one native file."""

from dataclasses import dataclass
from pathlib import Path

from herd_hooks.api.catalog import Catalog, file_name, name_of
from herd_hooks.api.editing import refuse
from herd_hooks.errors import HerdError
from herd_hooks.rules.files.assembly import Source
from herd_hooks.rules.files.writer import dump_model, dump_rule, to_json
from herd_hooks.rules.model import FileLimits, RuleFile
from herd_hooks.system.machine.places import config_dir


@dataclass(frozen=True)
class Export:
    text: str
    rule_ids: tuple[str, ...]
    notes: tuple[str, ...]


def export_rules(file: str | None = None) -> Export:
    """All of rules/ with its installed presets, or the one `file`, which may be a mode or a preset."""
    catalog = Catalog()
    name = file_name(file).lower() if file else "rules/"
    place = f"{config_dir()}/{name}".lower()
    problems = [each for each in catalog.loaded.problems if each.file.lower().startswith(place)]
    refuse(problems)
    sources = [source for source in catalog.sources if name_of(source).lower().startswith(name)]
    if file and not sources:
        raise HerdError(f"there is no {name}; `herd-hooks rules list --all` shows the files")
    notes = [str(problem) for problem in problems]
    if not file:
        others = [name_of(each) for each in catalog.sources if not each.is_builtin and each not in sources]
        notes += [f"{other} is not in this export; add --from {Path(other).with_suffix('')}" for other in others]
    head = sources[0].file if len(sources) == 1 else _joined(sources, notes)
    # Of a switch and a rule with one id, the first counts.
    rules = {rule.id: rule for source in reversed(sources) for rule in source.file.rules}
    ids = tuple(dict.fromkeys(rule.id for source in sources for rule in source.file.rules))
    data = dump_model(head.model_copy(update={"rules": (), "schema_url": None}))
    text = to_json({"version": 1, **data, "rules": [dump_rule(rules[each]) for each in ids]})
    return Export(f"{text}\n", ids, tuple(notes))


def _joined(sources: list[Source], notes: list[str]) -> RuleFile:
    each = {source.file.limits for source in sources if source.file.rules}
    if len(each) > 1:
        notes.append("the files have different limits, so the strictest now cover all; use --from to keep them apart")
    limits = FileLimits(
        max_actions_per_minute=min(filter(None, (limit.max_actions_per_minute for limit in each)), default=0),
        global_cooldown=max((limit.global_cooldown for limit in each), default=0),
    )
    include = dict.fromkeys(name for source in sources for name in source.file.include)
    return RuleFile(include=tuple(include), limits=limits)
