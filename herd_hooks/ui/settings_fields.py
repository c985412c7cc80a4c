"""The fields of the settings page."""

from collections.abc import Iterable
from dataclasses import replace

from herd_hooks.api.editing import with_changes
from herd_hooks.rules.settings import LlmSettings, NtfySettings, Settings, TelegramSettings
from herd_hooks.rules.values import Model
from herd_hooks.ui.codecs import COMMAS, NUMBER, SWITCH, WORDS
from herd_hooks.ui.fields import Field, value_at

NO_PROVIDER = "none"
_SECONDS = replace(NUMBER)  # its default is shown with the unit
_OPTIONAL: dict[str, type[Model]] = {
    "llm": LlmSettings,
    "notify.ntfy": NtfySettings,
    "notify.telegram": TelegramSettings,
}

_SECTIONS = {
    "Modes": (Field("default_mode", "Default mode", "The mode of a pane without @herd-mode or a project's mode."),),
    "Limits": (
        Field("max_actions_per_minute", "Actions per minute", "Typing in all panes together; 0 lifts it.", NUMBER),
        Field("global_cooldown", "Global cooldown", "The least time between typing in any two panes.", _SECONDS),
        Field("min_confidence", "Least confidence", "State and stall rules need this much, from 0 to 100.", NUMBER),
        Field("stall_after", "Stalled after", "How long an agent sits at an empty input box: 120, or 2m.", _SECONDS),
        Field("nudge_cooldown", "Nudge cooldown", "The least time between nudges in a pane.", _SECONDS),
        Field("max_nudges", "Most nudges", "Nudges in a row that bring no new work.", NUMBER),
        Field("away_after", "Away after", "When overnight refuses a permission that nobody has answered.", _SECONDS),
        Field("check_timeout", "Check timeout", "When a task's check is stopped, and has failed.", _SECONDS),
        Field("max_repeats", "Most repeats", "Approvals of one command in a row; 0 lifts it.", NUMBER),
    ),
    "LLM": (
        Field(
            "llm.provider",
            "Provider",
            "Who answers `llm` rules. They are sent the pane's text.",
            default=NO_PROVIDER,
            choices=(NO_PROVIDER, "openai", "anthropic", "command"),
        ),
        Field("llm.model", "Model", "The model's name; openai and anthropic need one."),
        Field("llm.base_url", "Base URL", "For a local or compatible server.", default="the provider's"),
        Field("llm.api_key_env", "Key variable", "The name of the variable with the key, never the key itself."),
        Field("llm.command", "Command", "For the command provider, such as: claude -p", WORDS),
        Field("llm.timeout", "Time limit", "For one call.", _SECONDS),
        Field("llm.max_calls_per_hour", "Calls per hour", "In all panes together.", NUMBER),
    ),
    "Notifications": (
        Field("notify.tmux", "tmux message", "In the status line of each client.", SWITCH),
        Field("notify.bell", "Bell", "Ring the terminal's bell.", SWITCH),
        Field("notify.desktop", "Desktop", "A desktop notification.", SWITCH),
        Field("notify.webhook", "Webhook", "A URL that each notification is posted to."),
        Field("notify.apprise", "Apprise", "Apprise URLs, with spaces between; needs the apprise extra.", WORDS),
        Field("notify_done_after", "Long turn", "The end of a turn at least this long is notified.", _SECONDS),
        Field("remind_after", "Remind after", "When an open question is notified again; 0 turns that off.", _SECONDS),
    ),
    "ntfy": (
        Field("notify.ntfy.topic", "Topic", "`herd-hooks phone` makes a secret one. Empty turns pushes off."),
        Field(
            "notify.ntfy.server",
            "Server",
            "An ntfy server's URL. ntfy.sh is public, and passes each push on to Google.",
        ),
        Field("notify.ntfy.token_env", "Token variable", "The name of the variable with the token, never the token."),
        Field(
            "notify.ntfy.answers", "Yes and No", "Buttons on a push. Whoever can read the topic can press them.", SWITCH
        ),
        Field("notify.ntfy.page", "Page", "The URL that a tap opens, without the page's token."),
    ),
    "Telegram": (
        Field("notify.telegram.chat", "Chat", "`herd-hooks phone --telegram` pairs one. Empty turns it off.", NUMBER),
        Field("notify.telegram.server", "Server", "Telegram's Bot API server, or a local one."),
        Field("notify.telegram.token_env", "Token variable", "With the bot's token. Empty uses the stored token."),
    ),
    "Recovery": (
        Field("first_retry", "First retry", "The wait after an error; it doubles with each failure.", _SECONDS),
        Field("longest_retry", "Longest retry", "Where that doubling stops.", _SECONDS),
        Field("reset_margin", "Reset margin", "The extra wait after a usage limit resets.", _SECONDS),
        Field("stagger", "Stagger", "The time between resuming two panes.", _SECONDS),
        Field("restore", "Lost agents", "Ask in the inbox, bring them back, or not.", choices=("ask", "auto", "off")),
    ),
    "Usage": (
        Field("budget", "Budget", "Dollars that all agents may spend in 24 hours.", NUMBER, default="none"),
        Field("quota_reserve", "Quota reserve", "The percentage of a plan's window that is kept for you.", NUMBER),
    ),
    "Guard": (
        Field("guard.allow", "Also allow", "Commands, with commas between.", COMMAS),
        Field("guard.allow_exact", "Allow exactly", "Whole commands, each in quotes.", WORDS),
        Field("guard.deny", "Also deny", "Commands, with commas between.", COMMAS),
        Field("trusted_folders", "Trusted folders", "Where an agent's trust dialog may be accepted.", COMMAS),
    ),
    "Markers": (
        Field("finished_markers", "Finished", "Words by which an agent says that it is done.", COMMAS),
        Field("waiting_markers", "Waiting", "Words by which it says that it waits for you.", COMMAS),
        Field("marker_lines", "Lines searched", "How many last lines may hold a marker.", NUMBER),
        Field("waiting_grace", "Waiting grace", "How long a pane may wait for input before it stalls.", _SECONDS),
        Field("signal_dir", "Signal folder", "Where `signal` actions also write their files."),
    ),
    "Log": (Field("keep_history", "Keep history", "How long the log keeps an event, such as 90d.", _SECONDS),),
}


def _defaults(model: type[Model]) -> dict[str, object]:
    return {name: each.default for name, each in model.model_fields.items() if not each.is_required()}


def sections(modes: Iterable[str]) -> dict[str, list[Field]]:
    """With the defaults that the model has."""
    defaults = with_changes(Settings().model_dump(), {key: _defaults(model) for key, model in _OPTIONAL.items()})

    def complete(field: Field) -> Field:
        value = value_at(defaults, field.key)
        shown = "" if value is None else field.codec.show(value)
        unit = "s" if field.codec is _SECONDS else ""
        choices = tuple(modes) if field.key == "default_mode" else field.choices
        return replace(field, default=field.default or shown + unit, choices=choices)

    return {title: [complete(field) for field in fields] for title, fields in _SECTIONS.items()}
