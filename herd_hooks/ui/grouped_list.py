"""A list under headings whose highlight stays on its item when the rows change."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import OptionList
from textual.widgets.option_list import Option

Row = tuple[str | None, Text]  # a heading has no key


class GroupedList(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]

    _rows: Sequence[Row] = ()

    @property
    def key(self) -> str | None:
        return None if self.highlighted is None else self._rows[self.highlighted][0]

    def show(self, rows: Sequence[Row], select: str | None = None) -> None:
        wanted, place, top, before = select or self.key, self.highlighted or 0, self.scroll_y, self._rows
        keys, self._rows = [key for key, _ in rows], rows
        if keys == [key for key, _ in before]:
            for index, ((_, old), (_, new)) in enumerate(zip(before, rows, strict=True)):
                if old != new:
                    self.replace_option_prompt_at_index(index, new)
        else:
            self.set_options(Option(text, id=key, disabled=key is None) for key, text in rows)
            self.scroll_to(y=top, animate=False, immediate=True)
        items = [index for index, key in enumerate(keys) if key]
        nearest = min(items, key=lambda index: abs(index - place), default=None)
        self.highlighted = keys.index(wanted) if wanted and wanted in keys else nearest

    def scroll_to_highlight(self, top: bool = False) -> None:
        super().scroll_to_highlight(top)
        if self.highlighted == 1:
            self.scroll_home(animate=False, immediate=True)  # or the first heading could never be seen again
