"""A recording with tmux's screen after each of its frames, played to the engine on the virtual clock."""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from herd_hooks.engine import effects, events
from herd_hooks.engine.facts import Program
from herd_hooks.screen.model import Capture
from herd_hooks.screen.styles import strip_styles
from herd_hooks.tools.recording.asciicast import MARKER, OUTPUT, read_cast
from herd_hooks.tools.recording.stage import open_stage
from tests.support.simulation import PlainPane, Simulation

_HELD_AT_MARKER = 1.5
_LONGEST_PAUSE = 3
_SHORTEST_FRAME = 0.015


class Frame(NamedTuple):
    pause: float  # before it
    data: bytes
    screen: Capture


@cache
def film_of(path):
    """Writes that follow each other closely make one frame, since a capture for each would take long."""
    cast, frames, before, pause, data = read_cast(path), [], 0, 0, b""
    with open_stage(cast.size) as stage:
        for event, following in pairwise([*cast.events, None]):
            stage.play(event)
            pause, before = pause + event.at - before + _HELD_AT_MARKER * (event.kind == MARKER), event.at
            data += event.data.encode() if event.kind == OUTPUT else b""
            goes_on = following and following.kind == OUTPUT and following.at - event.at < _SHORTEST_FRAME
            if data and not goes_on:
                frames.append(Frame(min(pause, _LONGEST_PAUSE), data, stage.capture(styled=True).capture))
                pause, data = 0, b""
    return frames


class FilmPane(PlainPane):
    screen = Capture("\n", 80, 24, (0, 0), True)

    def capture(self):
        return self.screen

    def play(self, frames):
        for frame in frames:
            self.simulation.wait(frame.pause)
            self.screen = frame.screen
            self.simulation.feed(events.Output(self.id, frame.data))


class Screening(Simulation):
    """It answers with a glance where the daemon would, and notes when each new state or dialog is known."""

    def __init__(self, *rules, **config):
        super().__init__(*rules, **config)
        self.glances, self.known = 0, []

    def film_pane(self, agent):
        return self.pane(FilmPane, program=Program("1/1", agent, agent=agent))

    def _ask_tmux(self, effect):
        if isinstance(effect, effects.TakeCapture) and effect.may_glance:
            self.glances, screen = self.glances + 1, self.panes[effect.pane].capture()
            self.feed(events.Glanced(effect.pane, replace(screen, text=strip_styles(screen.text))))
            return
        super()._ask_tmux(effect)
        view = self.engine._panes[effect.pane].view
        shown = (view.reading.state, view.reading.dialog and view.reading.dialog.subject)
        if view.is_steady and [shown] != [each for _, each in self.known[-1:]]:
            self.known.append((self.steady, shown))
