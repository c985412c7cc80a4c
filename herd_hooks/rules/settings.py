"""settings.json."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from herd_hooks.rules.values import Duration, Model
from herd_hooks.text.naming import HOST_NAME

MAX_HOSTS = 200
_LONGEST_PATH, _DEEPEST_PATH = 4096, 100
_VARIABLE = "^[A-Za-z_][A-Za-z0-9_]{0,63}$"

_Dollars = Annotated[float, Field(ge=0, le=1e6, strict=True)]
_Budget = Annotated[float, Field(gt=0, le=1e6, strict=True, description="dollars in the last 24 hours, such as 20")]


class LlmSettings(Model):
    provider: Literal["openai", "anthropic", "command"]
    model: str = ""
    base_url: str | None = Field(default=None, pattern="^https?://")
    api_key_env: str | None = Field(default=None, pattern=_VARIABLE)
    command: tuple[str, ...] = ()
    timeout: Duration = Field(default=30, gt=0)
    max_calls_per_hour: int = Field(default=60, ge=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.provider == "command" and not self.command:
            raise ValueError('the `command` provider needs `command`; add one such as ["claude", "-p"]')
        if self.provider != "command" and not self.model:
            raise ValueError(f"the `{self.provider}` provider needs `model`; add the model's name")
        return self


class GuardSettings(Model):
    allow: tuple[str, ...] = ()
    allow_exact: tuple[str, ...] = Field(default=(), description="Whole commands, each allowed just as it is written.")
    deny: tuple[str, ...] = ()


class Price(Model):
    """Dollars for a million tokens. Cached ones cost as much as other input, unless they have a price of their own."""

    input: _Dollars
    output: _Dollars
    cache_read: _Dollars | None = None
    cache_write: _Dollars | None = None

    def cost_of(self, fresh: int, output: int, cache_read: int, cache_write: int) -> float:
        read, write = (self.input if each is None else each for each in (self.cache_read, self.cache_write))
        return (fresh * self.input + output * self.output + cache_read * read + cache_write * write) / 1e6


class ProjectSettings(Model):
    mode: str | None = Field(default=None, min_length=1)
    check: str | None = Field(
        default=None, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$", max_length=8000, description="a command such as npm test"
    )
    budget: _Budget | None = None
    guard: GuardSettings = Field(default_factory=GuardSettings)


def _check_project_key(key: str) -> str:
    if len(key) > _LONGEST_PATH or key.count("/") > _DEEPEST_PATH:
        limits = f"{_LONGEST_PATH:,} characters and {_DEEPEST_PATH} levels"
        raise ValueError(f'a project\'s folder may have {limits}; write one such as "~/shop"')
    if not key.strip().startswith(("/", "~", "*")) or "\0" in key:
        raise ValueError(f'a project is named by its folder\'s full path, not {key!r:.60}; write one such as "~/shop"')
    return key


class NtfySettings(Model):
    server: str = Field(
        default="https://ntfy.sh", pattern=r"^https?://[^\s?#@]+$", description="a URL such as https://ntfy.example.com"
    )
    # ntfy allows 64 characters, and the reply topic takes three more.
    topic: str = Field(pattern=r"^[-_A-Za-z0-9]{1,61}$", description="up to 61 letters, digits, - and _")
    token_env: str | None = Field(
        default=None, pattern=_VARIABLE, description="a variable's name, not the token itself"
    )
    answers: bool = False
    page: str | None = Field(default=None, pattern=r"^https?://[^\s?#]+$", description="a URL without the page's token")

    @property
    def is_public(self) -> bool:
        """Whether the server is ntfy's own, which strangers run and which passes each message on to Google."""
        return re.match(r"https?://(?:[^/]*\.)?ntfy\.sh\.?(?:[:/]|$)", self.server, re.IGNORECASE) is not None


class TelegramSettings(Model):
    chat: int = Field(gt=0, description="the id of your private chat with the bot; a group's is refused")
    token_env: str | None = Field(
        default=None, pattern=_VARIABLE, description="a variable's name, not the token itself"
    )
    server: str = Field(
        default="https://api.telegram.org", pattern=r"^https?://[^\s?#@]+$", description="the URL of a Bot API server"
    )


class NotifySettings(Model):
    tmux: bool = True
    bell: bool = True
    desktop: bool = False
    webhook: str | None = Field(default=None, pattern="^https?://")
    apprise: tuple[str, ...] = ()
    ntfy: NtfySettings | None = None
    telegram: TelegramSettings | None = None

    @property
    def holds_secret(self) -> bool:
        """A topic can press Yes, and a service's URL holds its token."""
        return bool(self.ntfy or self.webhook or self.apprise)


class HostSettings(Model):
    ssh: str | None = Field(
        default=None,
        pattern=r"^[^\s\x00-\x1f-][^\s\x00-\x1f]*$",
        max_length=255,
        description="a destination such as me@build; options belong in ~/.ssh/config",
    )
    command: str = Field(
        default="herd-hooks",
        pattern=r"^[^\x00-\x1f]+$",
        max_length=4000,
        description="one line that starts herd-hooks there",
    )
    socket: str | None = Field(
        default=None,
        pattern=r"^[^\x00-\x1f]+$",
        max_length=1000,
        description="the path or the name of tmux's socket there",
    )


def check_host_name(name: str) -> str:
    if not re.fullmatch(HOST_NAME, name):
        raise ValueError(f"{name!r:.60} cannot name a host; use up to 32 letters, digits, -, _ and ., as in build-2")
    return name


class Settings(Model):
    schema_url: str | None = Field(default=None, alias="$schema")
    version: Literal[1] = 1
    default_mode: str = "recover"
    max_actions_per_minute: int = Field(default=60, ge=0)
    global_cooldown: Duration = 0
    stall_after: Duration = Field(default=120, gt=0)
    waiting_grace: Duration = 120
    nudge_cooldown: Duration = 120
    max_nudges: int = Field(default=3, ge=0)
    max_repeats: int = Field(default=20, ge=0)
    notify_done_after: Duration | None = 60
    remind_after: Duration = 600
    away_after: Duration = Field(default=600, gt=0)
    min_confidence: int = Field(default=60, ge=0, le=100)
    marker_lines: int = Field(default=8, ge=1, le=200)
    finished_markers: tuple[str, ...] = ("finished", "complete", "done")
    waiting_markers: tuple[str, ...] = ("waiting for input", "need your input")
    first_retry: Duration = Field(default=15, gt=0)
    longest_retry: Duration = Field(default=900, gt=0)
    reset_margin: Duration = 30
    stagger: Duration = 10
    restore: Literal["ask", "auto", "off"] = "ask"
    check_timeout: Duration = Field(default=1800, gt=0)
    trusted_folders: tuple[str, ...] = ()
    keep_history: Duration = Field(default=90 * 86_400, gt=0)
    budget: _Budget | None = None
    quota_reserve: float = Field(default=0, ge=0, lt=100, strict=True, description="a percentage, such as 20")
    prices: dict[str, Price] = Field(default_factory=dict, description="Dollars for a million tokens, by model.")
    signal_dir: str | None = None
    guard: GuardSettings = Field(default_factory=GuardSettings)
    projects: dict[Annotated[str, AfterValidator(_check_project_key)], ProjectSettings] = Field(
        default_factory=dict, description="The keys are globs on a folder."
    )
    notify: NotifySettings = Field(default_factory=NotifySettings)
    llm: LlmSettings | None = None
    hosts: dict[Annotated[str, AfterValidator(check_host_name)], HostSettings] = Field(
        default_factory=dict, max_length=MAX_HOSTS, description="The other tmux servers in this one's inbox, by name."
    )

    @property
    def has_budget(self) -> bool:
        return self.budget is not None or any(each.budget is not None for each in self.projects.values())

    @model_validator(mode="before")
    @classmethod
    def _drop_retired(cls, data: Any) -> Any:
        """Earlier releases stored `heed_ask_rules`. The agents' own rules are now always heeded."""
        return {key: each for key, each in data.items() if key != "heed_ask_rules"} if isinstance(data, dict) else data
