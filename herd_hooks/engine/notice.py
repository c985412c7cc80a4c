"""A message for the person, about one pane."""

from dataclasses import dataclass

from herd_hooks.text.naming import folder_label, pane_label, window_label


@dataclass(frozen=True)
class Notice:
    pane: str | None
    session: str | None
    window: str | None
    rule: str | None
    text: str
    index: str | None = None
    agent: str | None = None
    folder: str | None = None
    branch: str | None = None
    about: str | None = None  # as in the log's `notify` event
    question: str | None = None  # the id of the one that it announces
    quotes_pane: bool = True  # the text may hold what a pane has printed, or a task

    @property
    def title(self) -> str:
        """Such as `herd-hooks: claude in shop (fix-cart), work:2 %3`; plain `herd-hooks` for one about no pane."""
        if self.folder and self.index:
            program = self.agent or self.window or ""
            folder, window = folder_label(self.folder, self.branch), window_label(self.session or "", self.index)
            # A phone or a status line has little room for saying it twice.
            where = pane_label("" if self.text.startswith(f"{program} ") else program, folder, window, self.pane or "")
        else:
            where = pane_label("", "", ":".join(filter(None, (self.session, self.window))), self.pane or "")
        return f"herd-hooks: {where}" if where else "herd-hooks"
