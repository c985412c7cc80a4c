"""The selected pane's screen."""

from contextlib import aclosing
from itertools import groupby

from rich.text import Text
from textual import work

from herd_hooks.client import following
from herd_hooks.errors import HerdError
from herd_hooks.ui.lines import Lines
from herd_hooks.ui.link import Link
from herd_hooks.ui.text import screen_rows


class LiveScreen(Lines):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self._link = link
        self._pane: str | None = None
        self._capture = ""
        self._rows: list[Text] = []

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._draw())

    def on_resize(self) -> None:
        self._draw()

    def follow(self, pane: str | None) -> None:
        if pane != self._pane:
            self._pane, self._capture, self.is_following = pane, "", True
            self._draw()
            self._stream(pane)

    def line_at(self, index: int) -> Text:
        return self._rows[index]

    @work(exclusive=True)
    async def _stream(self, pane: str | None) -> None:
        if pane is None:
            return
        try:
            async with aclosing(following.screens(self._link.socket, pane)) as screens:
                async for self._capture in screens:
                    self._draw()
        except HerdError as error:
            self._pane, self._capture = None, str(error)
            self._draw()

    def _draw(self) -> None:
        rows = screen_rows(self._capture, is_dark=self.app.current_theme.dark)
        if len(rows) >= self.size.height:
            # Full-screen agents leave a gap above their input box that would be all that fits.
            runs = groupby(rows, key=lambda row: not row.plain.strip())
            rows = [row for is_blank, run in runs for row in ([Text()] if is_blank else run)]
        self._rows = rows
        self.resize_to(max((row.cell_len for row in rows), default=0), len(rows))
