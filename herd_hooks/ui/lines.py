"""A scrolling view of many lines that draws only those in sight."""

from abc import abstractmethod

from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip


class Lines(ScrollView, can_focus=True):
    """It stays at its last line until it is scrolled up, and again once it is scrolled back."""

    is_following = True

    @abstractmethod
    def line_at(self, index: int) -> Text:
        """Called only for the lines in sight."""

    def resize_to(self, width: int, count: int, *, dropped: int = 0) -> None:
        """`dropped` lines have gone from the top; what is being read stays in place."""
        is_following, top = self.is_following, self.scroll_y - dropped
        self.virtual_size = Size(width, count)
        self.scroll_to(y=self.max_scroll_y if is_following else max(0, top), animate=False, immediate=True, force=True)
        self.is_following = is_following
        self.call_after_refresh(self._keep_following)
        self.refresh()

    def on_resize(self) -> None:
        self._keep_following()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.is_following = new_value >= self.max_scroll_y

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        width, style = self.scrollable_content_region.width, self.rich_style
        if top + y >= self.virtual_size.height:
            return Strip.blank(width, style)
        strip = Strip(self.line_at(top + y).render(self.app.console))
        return strip.apply_style(style).crop_extend(left, left + width, style)

    def _keep_following(self) -> None:
        if self.is_following:
            self.scroll_to(y=self.max_scroll_y, animate=False, immediate=True, force=True)
