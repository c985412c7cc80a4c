"""The channels. Each key of `notify` in the settings names a module here, imported only once the key is set."""

from importlib import import_module

from herd_hooks.notify.channel import Channel
from herd_hooks.rules.settings import NotifySettings
from herd_hooks.system.tmux.batch import Batches


def wanted_channels(settings: NotifySettings) -> dict[str, object]:
    """The setting of each channel that is on, by its name. A list has a channel for each item, as in `apprise[0]`."""
    wanted: dict[str, object] = {"tmux": (settings.tmux, settings.bell)} if settings.tmux or settings.bell else {}
    for key, setting in settings:
        if isinstance(setting, tuple):
            wanted |= {f"{key}[{setting.index(each)}]": each for each in setting}
        elif setting and key not in ("tmux", "bell"):
            wanted[key] = setting
    return wanted


def open_channel(name: str, setting: object, batches: Batches) -> Channel:
    """Make the `CHANNEL` of the module that `name` stands for. Only tmux's needs more than its setting."""
    kind = import_module(f"{__name__}.{name.partition('[')[0]}").CHANNEL
    channel: Channel = kind(setting, batches) if name == "tmux" else kind(setting)
    return channel
