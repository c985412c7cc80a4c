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
    """`openai` (any compatible server, such as llama.cpp or Ollama), `anthropic` or `command`."""
    model: str = ""
    """The model's name. The provider `command` needs none."""
    base_url: str | None = Field(default=None, pattern="^https?://")
    """Another server than the vendor's. A local one needs no key."""
    api_key_env: str | None = Field(default=None, pattern=_VARIABLE)
    """The daemon's variable that holds the key. At the vendor's own URL, the default is `OPENAI_API_KEY` or
    `ANTHROPIC_API_KEY`."""
    command: tuple[str, ...] = ()
    """A program such as `["claude", "-p"]`. It runs without a shell, reads the prompt and prints the reply."""
    timeout: Duration = Field(default=30, gt=0)
    """The limit for a whole call, with its retries. A command is then killed with its process group."""
    max_calls_per_hour: int = Field(default=60, ge=1)
    """The limit for all panes together."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.provider == "command" and not self.command:
            raise ValueError('the `command` provider needs `command`; add one such as ["claude", "-p"]')
        if self.provider != "command" and not self.model:
            raise ValueError(f"the `{self.provider}` provider needs `model`; add the model's name")
        return self


class GuardSettings(Model):
    allow: tuple[str, ...] = ()
    """Commands to allow, by their first words. Each word is a glob."""
    allow_exact: tuple[str, ...] = Field(default=(), description="Whole commands, each allowed just as it is written.")
    """Whole commands to allow, each just as it is written. `answer --always` adds to this list."""
    deny: tuple[str, ...] = ()
    """Commands to deny, written as in `allow`."""


class Price(Model):
    """Dollars for a million tokens. Cached ones cost as much as other input, unless they have a price of their own."""

    input: _Dollars
    """Input that is not cached."""
    output: _Dollars
    """Output, with reasoning."""
    cache_read: _Dollars | None = None
    """Input that is read from the cache."""
    cache_write: _Dollars | None = None
    """Input that is written to the cache."""

    def cost_of(self, fresh: int, output: int, cache_read: int, cache_write: int) -> float:
        read, write = (self.input if each is None else each for each in (self.cache_read, self.cache_write))
        return (fresh * self.input + output * self.output + cache_read * read + cache_write * write) / 1e6


class ProjectSettings(Model):
    mode: str | None = Field(default=None, min_length=1)
    """The mode of its panes, unless `@herd-mode` is set."""
    check: str | None = Field(
        default=None, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$", max_length=8000, description="a command such as npm test"
    )
    """The command that proves each of its tasks, such as `npm test`."""
    budget: _Budget | None = None
    """The dollars that its agents may spend in 24 hours."""
    guard: GuardSettings = Field(default_factory=GuardSettings)
    """Its own lists, which add to those in `guard`."""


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
    """The ntfy server."""
    # ntfy allows 64 characters, and the reply topic takes three more.
    topic: str = Field(pattern=r"^[-_A-Za-z0-9]{1,61}$", description="up to 61 letters, digits, - and _")
    """The topic, which several hosts can share. Buttons post to this name plus `-re`."""
    token_env: str | None = Field(
        default=None, pattern=_VARIABLE, description="a variable's name, not the token itself"
    )
    """The daemon's variable that holds an access token."""
    answers: bool = False
    """Whether pushes have buttons."""
    page: str | None = Field(default=None, pattern=r"^https?://[^\s?#]+$", description="a URL without the page's token")
    """Where your phone reaches `herd-hooks web`. A push then links to its question."""

    @property
    def is_public(self) -> bool:
        """Whether the server is ntfy's own, which strangers run and which passes each message on to Google."""
        return re.match(r"https?://(?:[^/]*\.)?ntfy\.sh\.?(?:[:/]|$)", self.server, re.IGNORECASE) is not None


class TelegramSettings(Model):
    chat: int = Field(gt=0, description="the id of your private chat with the bot; a group's is refused")
    """The id of your private chat, which pairing finds."""
    token_env: str | None = Field(
        default=None, pattern=_VARIABLE, description="a variable's name, not the token itself"
    )
    """The daemon's variable that holds the bot's token. Without it, the file `telegram-token` does."""
    server: str = Field(
        default="https://api.telegram.org", pattern=r"^https?://[^\s?#@]+$", description="the URL of a Bot API server"
    )
    """Telegram's Bot API server, or a local one."""


class NotifySettings(Model):
    tmux: bool = True
    """Show a message in each attached client. tmux 3.2 shows it only in the latest one."""
    bell: bool = True
    """Ring the terminal's bell."""
    desktop: bool = False
    """Notify through `notify-send` or `osascript`."""
    webhook: str | None = Field(default=None, pattern="^https?://")
    """POST JSON to this URL."""
    apprise: tuple[str, ...] = ()
    """Notify these Apprise URLs. This needs the extra `apprise`."""
    ntfy: NtfySettings | None = None
    """Push to your phone. `herd-hooks phone` writes this."""
    telegram: TelegramSettings | None = None
    """Write to a chat. `herd-hooks phone --telegram` writes this."""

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
    """The destination that you give ssh. Without it, the entry is another tmux server on this machine."""
    command: str = Field(
        default="herd-hooks",
        pattern=r"^[^\x00-\x1f]+$",
        max_length=4000,
        description="one line that starts herd-hooks there",
    )
    """What starts herd-hooks in the host's shell, such as `docker exec -i box herd-hooks`."""
    socket: str | None = Field(
        default=None,
        pattern=r"^[^\x00-\x1f]+$",
        max_length=1000,
        description="the path or the name of tmux's socket there",
    )
    """The path or name of tmux's socket there, if it is not the default one."""


def check_host_name(name: str) -> str:
    if not re.fullmatch(HOST_NAME, name):
        raise ValueError(f"{name!r:.60} cannot name a host; use up to 32 letters, digits, -, _ and ., as in build-2")
    return name


class Settings(Model):
    schema_url: str | None = Field(default=None, alias="$schema")
    version: Literal[1] = 1
    default_mode: str = "recover"
    """The mode of a pane that has no `@herd-mode` and no project with a `mode`."""
    max_actions_per_minute: int = Field(default=60, ge=0)
    """The most typing steps in a minute, over all panes. 0 means no limit."""
    global_cooldown: Duration = 0
    """The least time between any two typing steps."""
    stall_after: Duration = Field(default=120, gt=0)
    """How long a pane must do nothing before it is `stalled`."""
    waiting_grace: Duration = 120
    """How long a plain program must wait at a question before `stall` rules apply."""
    nudge_cooldown: Duration = 120
    """The least time between two nudges in a pane."""
    max_nudges: int = Field(default=3, ge=0)
    """How often an agent is nudged before you are notified instead. New work starts the count again, but the reply
    to a nudge does not."""
    max_repeats: int = Field(default=20, ge=0)
    """How often in a row rules approve one command before it is left to you. 0 means no limit."""
    notify_done_after: Duration | None = 60
    """You are notified when a turn that took at least this long ends. `null` turns that off."""
    remind_after: Duration = 600
    """When you are first reminded of an open question. 0 turns reminders off."""
    away_after: Duration = Field(default=600, gt=0)
    """How long a permission waits for you before `overnight` refuses it."""
    min_confidence: int = Field(default=60, ge=0, le=100)
    """`state` and `stall` rules skip a state that is less sure than this percentage."""
    marker_lines: int = Field(default=8, ge=1, le=200)
    """How many of a plain program's last lines are searched for markers."""
    finished_markers: tuple[str, ...] = ("finished", "complete", "done")
    """Whole words that make a plain program `finished`. In an agent's reply, only the words that you have added
    count."""
    waiting_markers: tuple[str, ...] = ("waiting for input", "need your input")
    """Whole words that make a plain program `needs-input`."""
    first_retry: Duration = Field(default=15, gt=0)
    """The wait after an agent's error. It doubles with each failure, and up to 30% is taken off at random."""
    longest_retry: Duration = Field(default=900, gt=0)
    """The longest that this wait becomes."""
    reset_margin: Duration = 30
    """How much longer to wait after a usage limit has reset."""
    stagger: Duration = 10
    """The time between agents that resume after a limit, or that are restored."""
    restore: Literal["ask", "auto", "off"] = "ask"
    """What becomes of lost agents: `ask` in the inbox, bring them back (`auto`), or `off`."""
    check_timeout: Duration = Field(default=1800, gt=0)
    """How long a task's check may run before it is killed and counts as failed."""
    trusted_folders: tuple[str, ...] = ()
    """Globs for the preset `trust`. Folders inside them count too."""
    keep_history: Duration = Field(default=90 * 86_400, gt=0)
    """How long the store keeps an event, or a task that has ended."""
    budget: _Budget | None = None
    """The dollars that all agents together may spend in 24 hours."""
    quota_reserve: float = Field(default=0, ge=0, lt=100, strict=True, description="a percentage, such as 20")
    """The percentage of a plan's usage window that is kept for you."""
    prices: dict[str, Price] = Field(default_factory=dict, description="Dollars for a million tokens, by model.")
    """Your own prices, by the model's name."""
    signal_dir: str | None = None
    """A folder in which each signal is also written as JAT's file."""
    guard: GuardSettings = Field(default_factory=GuardSettings)
    """Your additions to the guard's lists."""
    projects: dict[Annotated[str, AfterValidator(_check_project_key)], ProjectSettings] = Field(
        default_factory=dict, description="The keys are globs on a folder."
    )
    """Settings for some folders. Each key is a glob on a folder."""
    notify: NotifySettings = Field(default_factory=NotifySettings)
    """The channels through which you are notified."""
    llm: LlmSettings | None = None
    """The provider for rules that ask an LLM."""
    hosts: dict[Annotated[str, AfterValidator(check_host_name)], HostSettings] = Field(
        default_factory=dict, max_length=MAX_HOSTS, description="The other tmux servers in this one's inbox, by name."
    )
    """The other hosts in this inbox, by name. `herd-hooks hosts add` writes this."""

    @property
    def has_budget(self) -> bool:
        return self.budget is not None or any(each.budget is not None for each in self.projects.values())

    @model_validator(mode="before")
    @classmethod
    def _drop_retired(cls, data: Any) -> Any:
        """Earlier releases stored `heed_ask_rules`. The agents' own rules are now always heeded."""
        return {key: each for key, each in data.items() if key != "heed_ask_rules"} if isinstance(data, dict) else data
