"""The row of keys at the foot of a screen."""

from textual.widgets import Footer


class KeyFooter(Footer):
    """Textual builds its footer anew at each change of focus, which in a form is most of a keypress's time."""

    _shown: object = None

    def __init__(self) -> None:
        super().__init__(compact=True)

    async def recompose(self) -> None:
        keys = [(each.binding, each.enabled) for each in self.screen.active_bindings.values() if each.binding.show]
        if keys != self._shown or not self.children:
            self._shown = keys
            await super().recompose()
