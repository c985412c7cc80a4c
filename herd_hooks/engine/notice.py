"""A message for the person, about one pane."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    pane: str | None
    session: str | None
    window: str | None
    rule: str | None
    text: str

    @property
    def title(self) -> str:
        """Such as `herd-hooks: work:api %3`; plain `herd-hooks` for a notice about no pane."""
        place = ":".join(filter(None, (self.session, self.window)))
        where = " ".join(filter(None, (place, self.pane)))
        return f"herd-hooks: {where}" if where else "herd-hooks"
