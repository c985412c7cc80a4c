"""The Textual app."""

from contextlib import suppress
from functools import partial

from textual import events, work
from textual.app import App

from herd_hooks.errors import HerdError
from herd_hooks.ui.colours import DARK_COLOURS, LIGHT_COLOURS
from herd_hooks.ui.dialogs import Confirm
from herd_hooks.ui.link import Link
from herd_hooks.ui.page import PAGES
from herd_hooks.ui.panes.answering import SecondAsking
from herd_hooks.ui.panes.page import PanesPage
from herd_hooks.ui.presets import PresetsPage
from herd_hooks.ui.rules.editor import RuleEditor
from herd_hooks.ui.rules.page import RulesPage
from herd_hooks.ui.settings import SettingsPage
from herd_hooks.ui.tester import TesterPage

_DARK, _LIGHT = "textual-dark", "textual-light"


class Dashboard(App[None]):
    TITLE = "herd-hooks"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, link: Link, *, popup: bool = False, is_light: bool = False, view: str = "all") -> None:
        super().__init__()
        self.link = link
        self.theme = _LIGHT if is_light else _DARK
        self.animation_level = "none"
        self.ansi_theme_dark, self.ansi_theme_light = DARK_COLOURS, LIGHT_COLOURS
        self.HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]
        self.VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-tall")]
        self.add_mode(PanesPage.NAME, partial(PanesPage, link, popup=popup, view=view))
        for page in (RulesPage, PresetsPage, TesterPage, SettingsPage):
            self.add_mode(page.NAME, partial(page, link))

    def on_mount(self) -> None:
        self.switch_mode(PanesPage.NAME)

    def on_key(self, key: events.Key) -> None:
        """Here, and not on a screen: a key that began on one screen can end at the bindings of the next."""
        if isinstance(self.screen, PanesPage | SecondAsking) and self.screen.refuses(key):
            key.prevent_default()

    def action_swap_theme(self) -> None:
        self.theme = _LIGHT if self.current_theme.dark else _DARK
        self._remember_theme("dark" if self.current_theme.dark else "light")

    async def action_quit(self) -> None:
        screens: list[object] = []
        for page in PAGES:
            with suppress(KeyError):  # it has not been opened
                screens += self.get_screen_stack(page)
        if any(isinstance(screen, RuleEditor | SettingsPage) and screen.is_unsaved for screen in screens):
            question = Confirm("Quit", "Some changes are not saved. Quit and lose them?")
            self.push_screen(question, lambda is_sure: self.exit() if is_sure else None)
        else:
            self.exit()

    @work(thread=True)
    def _remember_theme(self, name: str) -> None:
        with suppress(HerdError):
            self.link.tmux.run("set-option", "-g", "@herd-theme", name)
