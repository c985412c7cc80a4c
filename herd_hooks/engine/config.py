"""Everything that the engine is told by files."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from herd_hooks.guard.allow_list import AllowList
from herd_hooks.guard.verdict import Judgement, Policy
from herd_hooks.rules.mode import Mode
from herd_hooks.rules.prefilter import Prefilter
from herd_hooks.rules.settings import Settings
from herd_hooks.screen.profile import Profile

OFF = "off"
FALLBACK_MODE = "watch"


@dataclass(frozen=True)
class Config:
    """`modes` has lower-case names and always holds `off` and `watch`; `profiles` always holds `generic`.

    `broken` names the files that have an error, as paths within the config folder.
    """

    settings: Settings
    modes: Mapping[str, Mode]
    profiles: Mapping[str, Profile]
    allow_list: AllowList
    home: str = "~"
    broken: tuple[str, ...] = ()

    def expand(self, paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(self.home + path[1:] if path == "~" or path.startswith("~/") else path for path in paths)

    def mode_name(self, option: str) -> str:
        return (option or self.settings.default_mode).lower()

    def mode(self, option: str) -> Mode:
        """The mode for a value of `@herd-mode`."""
        return self.modes.get(self.mode_name(option)) or self.modes[FALLBACK_MODE]

    def profile(self, agent: str) -> Profile:
        return self.profiles.get(agent.lower()) or self.profiles["generic"]

    def doubt(self, judgement: Judgement) -> Judgement:
        """Take back an `allow` while the settings are broken: the edit that broke them may deny just this."""
        if judgement.verdict == "allow" and "settings.json" in self.broken:
            return Judgement("ask", "nothing is allowed until settings.json is mended")
        return judgement

    @cached_property
    def policy(self) -> Policy:
        return Policy(self.settings.guard.allow, self.settings.guard.deny, built_in=self.allow_list)

    @cached_property
    def wake_words(self) -> dict[str, Prefilter[str]]:
        """For each profile, the words that suggest that a dialog is being drawn."""
        return {
            profile.name: Prefilter((word, frozenset([word])) for word in profile.wake)
            for profile in self.profiles.values()
        }
