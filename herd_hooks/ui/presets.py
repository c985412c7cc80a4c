"""Browse and install presets."""

from collections.abc import Iterator
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import OptionList, Static

from herd_hooks import api
from herd_hooks.engine.config import OFF
from herd_hooks.system.config.loading import load_config
from herd_hooks.ui.dialogs import Confirm, Dialog
from herd_hooks.ui.grouped_list import GroupedList
from herd_hooks.ui.link import Link
from herd_hooks.ui.page import BACK, COMMON_KEYS, Page
from herd_hooks.ui.rules.summary import describe_rule
from herd_hooks.ui.text import facts, plain


class PresetsPage(Page):
    NAME = "presets"
    ABOUT = "An installed preset is in force in every mode but off. A mode may also include a preset itself."
    AUTO_FOCUS = "GroupedList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "install", "Install or uninstall", tooltip="Install the preset after asking, or uninstall it"),
        Binding("m", "in_mode", "In one mode", tooltip="Put the preset into one mode, or take it out"),
        BACK,
        *COMMON_KEYS,
    ]

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._presets: dict[str, api.Preset] = {}
        self._list, self._about = GroupedList(classes="box side"), Static()
        self._details = VerticalScroll(self._about, classes="box details")

    def body(self) -> ComposeResult:
        self._list.border_title, self._list.border_subtitle = "Presets", "✓ installed · ○ in a mode"
        yield Horizontal(self._list, self._details)

    @work
    async def on_screen_resume(self) -> None:
        async with self.in_turn:
            self._presets = {preset.name: preset for preset in await self.attempt(api.list_presets) or ()}
            self._list.show([(name, _label(preset)) for name, preset in self._presets.items()])
            self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        if preset := self._presets.get(self._list.key or ""):
            self._details.border_title = plain(preset.name)
            self._about.update(Group(*_describe(preset)))
            self._details.scroll_home()

    @work
    async def action_install(self) -> None:
        if preset := self._presets.get(self._list.key or ""):
            done = f"{'Uninstalled' if preset.is_installed else 'Installed'} {preset.name}"
            await self._toggle(preset, None, preset.is_installed, done)

    @work(exclusive=True, group="dialog")
    async def action_in_mode(self) -> None:
        preset = self._presets.get(self._list.key or "")
        if preset is None or not (loaded := await self.attempt(load_config)):
            return
        modes = {name: mode.description for name, mode in sorted(loaded.config.modes.items()) if name != OFF}
        if mode := await self.app.push_screen_wait(_ModeChoice(preset, modes)):
            is_in = mode in preset.modes
            done = f"Took {preset.name} out of {mode}" if is_in else f"Put {preset.name} into {mode}"
            await self._toggle(preset, mode, is_in, done)

    async def _toggle(self, preset: api.Preset, mode: str | None, is_in: bool, done: str) -> None:
        where = f"`{mode}`" if mode else "every mode but off"
        question = Confirm("Install", f"Put `{preset.name}` in force in {where}? {preset.description}")
        if is_in or await question.ask(self):
            apply = api.uninstall_preset if is_in else api.install_preset
            async with self.in_turn:
                if change := await self.attempt(lambda: apply(preset.name, mode=mode)):
                    self.report(done, change)
            self.on_screen_resume()


class _ModeChoice(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,space", "choose", "Put in or take out", priority=True)]

    def __init__(self, preset: api.Preset, modes: dict[str, str]) -> None:
        super().__init__(f"{preset.name} in one mode")
        self._rows = [
            (name, plain("○ " if name in preset.modes else "  ", "green") + plain(f"{name:<9} ", "bold") + plain(text))
            for name, text in modes.items()
        ]

    def body(self) -> ComposeResult:
        yield GroupedList()

    def on_mount(self) -> None:
        self.query_one(GroupedList).show(self._rows)

    @on(OptionList.OptionSelected)
    def action_choose(self) -> None:
        self.dismiss(self.query_one(GroupedList).key)


def _label(preset: api.Preset) -> Text:
    return plain(" ✓ " if preset.is_installed else " ○ " if preset.modes else "   ", "green") + plain(preset.name)


def _describe(preset: api.Preset) -> Iterator[RenderableType]:
    yield plain(preset.description or "No description.")
    yield plain("")
    yield facts(
        [
            ("installed", "yes, so it is in every mode but off" if preset.is_installed else "no"),
            ("part of", ", ".join(preset.modes)),
            ("file", not preset.is_builtin and preset.path),
        ]
    )
    for rule in preset.rules:
        yield plain("")
        yield plain(rule.id, "bold cyan") + plain("" if rule.enabled else " off", "dim italic")
        if rule.description:
            yield plain(rule.description)
        yield facts(describe_rule(rule))
