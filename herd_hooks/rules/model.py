"""The native rule format. JAT's and herd's files are read into it too."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, JsonValue, field_validator, model_validator

from herd_hooks.rules.keys import check_key
from herd_hooks.rules.patterns import Pattern, compile_pattern
from herd_hooks.rules.tmux_actions import split_command, typed_keys
from herd_hooks.rules.values import (
    MAX_NESTING,
    MAX_RULES_PER_FILE,
    MAX_TEXT_LENGTH,
    STATES,
    Duration,
    Model,
    OneOrMore,
    State,
    parse_duration,
)

Trigger = Literal["output", "prompt", "state", "stall", "exit"]
TurnEnding = Literal["done", "asking", "interrupted", "background", "drifted", "unbegun"]
ActionKind = Literal["text", "keys", "choose", "wait", "tmux", "run", "signal", "ask", "notify", "log"]
DialogKind = Literal["permission", "edit", "trust", "plan", "question", "limit", "error", "other", "unknown"]
Cause = Literal["login", "context"]
Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]

PATTERN_MODES = ("regex", "contains", "exact", "starts_with", "ends_with")
ACTION_KINDS: tuple[ActionKind, ...] = get_args(ActionKind)
PLAIN_NO = "<no>"  # for `choose`: however the agent words its plain No, or else Escape
TYPING_KINDS = frozenset({"text", "keys", "choose", "ask"})


class Matcher(Model):
    """One pattern, a combination of matchers, or a question for an LLM."""

    regex: str | None = None
    contains: str | None = None
    exact: str | None = None
    starts_with: str | None = None
    ends_with: str | None = None
    case_sensitive: bool = False
    all: Annotated[tuple["Matcher", ...], Field(min_length=1, max_length=100)] | None = None
    any: Annotated[tuple["Matcher", ...], Field(min_length=1, max_length=100)] | None = None
    not_: "Matcher | None" = Field(default=None, alias="not")
    llm: Annotated[Text, Field(min_length=1)] | None = None

    @property
    def children(self) -> tuple["Matcher", ...]:
        return self.all or self.any or ((self.not_,) if self.not_ else ())

    @property
    def depth(self) -> int:
        return 1 + max((child.depth for child in self.children), default=0)

    @property
    def pattern(self) -> Pattern | None:
        for mode in PATTERN_MODES:
            if (value := getattr(self, mode)) is not None:
                return compile_pattern(mode, value, self.case_sensitive)
        return None

    @property
    def questions(self) -> list[str]:
        return [self.llm] if self.llm else [question for child in self.children for question in child.questions]

    @property
    def group_names(self) -> set[str]:
        return set(self.pattern.groupindex if self.pattern else ()).union(*(each.group_names for each in self.children))

    @model_validator(mode="after")
    def _check(self) -> Self:
        kinds = (*PATTERN_MODES, "all", "any", "not_", "llm")
        if sum(getattr(self, kind) is not None for kind in kinds) != 1:
            names = ", ".join(kind.rstrip("_") for kind in kinds)
            raise ValueError(f"a matcher takes exactly one of {names}; combine several with `all` or `any`")
        if self.pattern is None and self.case_sensitive:
            raise ValueError("`case_sensitive` belongs beside a pattern; move it there")
        if self.depth > MAX_NESTING:
            raise ValueError(f"matchers may nest {MAX_NESTING} deep; flatten them")
        if len(self.questions) > 1 or (self.questions and not (self.llm or self.all)):
            raise ValueError("a rule takes one `llm`, alone or inside `all`; use a second rule for another")
        return self


class Choice(Model):
    label: Text
    value: Text


class Question(Model):
    """A tmux menu. The value that the person picks is typed; without options they type their own."""

    question: Text
    options: tuple[Choice, ...] = Field(default=(), max_length=20)


class Action(Model):
    text: Text | None = None
    keys: Annotated[OneOrMore, Field(min_length=1, max_length=100)] | None = None
    choose: Annotated[OneOrMore, Field(min_length=1)] | None = None
    wait: Literal["backoff", "reset", "idle"] | Duration | None = None
    tmux: Text | tuple[Text, ...] | None = None
    run: Annotated[tuple[Text, ...], Field(min_length=1)] | None = None
    signal: State | None = None
    data: dict[str, JsonValue] | None = None
    ask: Question | None = None
    notify: Text | None = None
    log: Text | None = None

    @property
    def kind(self) -> ActionKind:
        return next(kind for kind in ACTION_KINDS if getattr(self, kind) is not None)

    @property
    def types(self) -> bool:
        return self.kind in TYPING_KINDS or (self.tmux is not None and typed_keys(self.tmux) is not None)

    @field_validator("wait", mode="before")
    @classmethod
    def _check_wait(cls, value: Any) -> Any:
        return value if value in (None, "backoff", "reset", "idle") else parse_duration(value)

    @field_validator("run", mode="before")
    @classmethod
    def _check_run(cls, value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError('`run` starts no shell; give a list such as ["make", "test"]')
        return value

    @field_validator("signal", mode="before")
    @classmethod
    def _check_signal(cls, value: Any) -> Any:
        if value is not None and value not in STATES:
            raise ValueError(f"{value!r} is not a state; use one of {', '.join(STATES)}")
        return value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in ACTION_KINDS) != 1:
            raise ValueError(f"an action takes exactly one of {', '.join(ACTION_KINDS)}; list several in `do`")
        if self.data is not None and self.signal is None:
            raise ValueError("`data` belongs beside `signal`; remove it")
        for key in self.keys or ():
            check_key(key)
        if self.tmux is not None:
            split_command(self.tmux)
            typed_keys(self.tmux)
        return self


class Selector(Model):
    """Globs. A pane must fit every key that is given, and any one of that key's globs."""

    session: OneOrMore = ()
    window: OneOrMore = ()
    agent: OneOrMore = ()
    command: OneOrMore = ()
    path: OneOrMore = ()


class Examples(Model):
    match: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    agent: str | None = Field(default=None, description="Read the examples as this agent's screen.")


class Rule(Model):
    id: str = Field(min_length=1, max_length=200)
    name: str = ""
    description: str = ""
    category: str = "custom"
    enabled: bool = True
    on: Trigger = "output"
    match: Matcher | None = None
    scope: Literal["screen", "buffer", "subject"] = "screen"
    panes: Selector = Field(default_factory=Selector)
    states: tuple[State, ...] = ()
    dialogs: tuple[DialogKind | Literal["none"], ...] = Field(default=(), description="Only at these kinds of dialog.")
    limit: tuple[Literal["wait", "human", "automatic"], ...] = Field(default=(), description="Only at these limits.")
    endings: tuple[TurnEnding, ...] = Field(default=(), description="Only after an agent's turn has ended so.")
    causes: tuple[Cause, ...] = Field(default=(), description="Only if an agent has stopped for one of these.")
    after: Literal["away_after"] | Duration = Field(
        default=0, description="How long the prompt or state must have lasted."
    )
    unless_watched: bool = Field(default=False, description="Skip the pane that the person is looking at.")
    do: tuple[Action, ...] = Field(min_length=1, max_length=50)
    priority: int = 50
    stop: bool | None = None
    cooldown: Duration = 0
    cooldown_group: str = Field(default="", description="Rules in one group share their cooldown in a pane.")
    max_per_hour: int | None = Field(default=None, ge=1)
    max_per_pane: int | None = Field(default=None, ge=1)
    max_per_task: int | None = Field(
        default=None, ge=1, description="Firings in a pane until its next task, or until you type there."
    )
    pass_when_limited: bool = Field(default=False, description="Let the next rule type while this one is held back.")
    lenient_templates: bool = Field(default=False, description="Unknown names stay; unmatched groups are empty.")
    needs_allow: bool | Literal["exact"] = Field(
        default=False, description="Answer a dialog only if the guard allows its subject; `exact`: by `allow_exact`."
    )
    unguarded: bool = False
    examples: Examples = Field(default_factory=Examples)

    @property
    def types(self) -> bool:
        return any(action.types for action in self.do)

    @field_validator("after", mode="before")
    @classmethod
    def _check_after(cls, value: Any) -> Any:
        return value if value == "away_after" else parse_duration(value)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.on == "output" and self.match is None:
            raise ValueError('an `output` rule needs `match`; add one such as {"contains": "failed"}')
        if self.on == "prompt" and self.match is None and not set(self.dialogs) - {"none"}:
            raise ValueError('a `prompt` rule needs `match` or `dialogs`; add one such as {"contains": "[y/n]"}')
        if self.on == "state" and not self.states:
            raise ValueError('a `state` rule needs `states`; add a list such as ["error"]')
        if self.on not in ("state", "stall") and self.scope == "buffer":
            raise ValueError("this `scope` is for `state` and `stall` rules; remove it")
        if self.on != "prompt" and self.scope == "subject":
            raise ValueError('this `scope` is for `prompt` rules; set "on": "prompt"')
        if self.on == "output" and self.after:
            raise ValueError('`after` is not for `output` rules; begin `do` with {"wait": ...} instead')
        if self.needs_allow and self.unguarded:
            raise ValueError("`needs_allow` and `unguarded` contradict each other; remove one")
        return self


class FileLimits(Model):
    """Limits on the typing of one file's rules together, over all panes."""

    max_actions_per_minute: int = Field(default=0, ge=0)
    global_cooldown: Duration = 0


class RuleFile(Model):
    schema_url: str | None = Field(default=None, alias="$schema")
    version: Literal[1] = 1
    description: str = ""
    include: tuple[str, ...] = Field(default=(), description="Presets whose rules join this file's.")
    dry_run: bool = Field(default=False, description="In a mode: log actions instead of doing them.")
    safe_writes: bool = Field(default=False, description="The guard also allows writes that lose nothing.")
    skip_offers: bool = Field(default=False, description="A turn that ends with a mere offer counts as done.")
    limits: FileLimits = Field(default_factory=FileLimits)
    rules: tuple[Rule, ...] = Field(default=(), max_length=MAX_RULES_PER_FILE)
