"""Everything that the engine is told by files."""

import glob
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from herd_hooks.engine.facts import Checkout
from herd_hooks.errors import HerdError
from herd_hooks.guard.allow_list import AllowList
from herd_hooks.guard.verdict import Judgement, LocalList, Policy
from herd_hooks.rules.mode import Mode
from herd_hooks.rules.prefilter import Prefilter
from herd_hooks.rules.projects import Membership, Project, is_within, memberships
from herd_hooks.rules.settings import Settings
from herd_hooks.screen.profile import Profile

OFF = "off"
FALLBACK_MODE = "watch"
PREVIEW = "watch:"  # before a mode's name, it makes a mode that only logs what that one would do

_NO_CHECKOUT = Checkout()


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
    projects: tuple[Project, ...] = ()

    def expand(self, paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(self.home + path[1:] if path == "~" or path.startswith("~/") else path for path in paths)

    def mode_name(self, option: str, folder: str = "", checkout: Checkout = _NO_CHECKOUT) -> str:
        """`@herd-mode` beats the nearest project that has a mode, which beats `default_mode`."""
        of_projects = (each.project.settings.mode for each in self.memberships(folder, checkout))
        return (option or next(filter(None, of_projects), self.settings.default_mode)).lower()

    def mode(self, option: str, folder: str = "", checkout: Checkout = _NO_CHECKOUT) -> Mode:
        """The mode for a value of `@herd-mode`, in a folder."""
        return self._selectable.get(self.mode_name(option, folder, checkout)) or self.modes[FALLBACK_MODE]

    def check_for(self, folder: str, checkout: Checkout) -> str | None:
        """The check of the nearest project that has one."""
        return next(filter(None, (each.project.settings.check for each in self.memberships(folder, checkout))), None)

    def has_mode(self, name: str) -> bool:
        return name.lower() in self._selectable

    def check_mode(self, name: str | None) -> None:
        if name and not self.has_mode(name):
            raise HerdError(f"no mode {name!r}; use one of {', '.join(sorted(self.modes))}")

    def memberships(self, folder: str, checkout: Checkout) -> list[Membership]:
        """The projects that hold a folder, the nearest first. Here and below, a folder is a real path."""
        return self._memberships(folder, checkout.root, checkout.main) if self.projects else []

    def project_root(self, folder: str, checkout: Checkout) -> str | None:
        """The folder whose allow list learns what the person allows here; None in a home folder or above it.

        It is the nearer of the project and the repository, so that `~/work/*` does not learn for all that it holds.
        """
        roots = [checkout.main, folder]
        for nearest in self.memberships(folder, checkout)[:1]:
            is_own_tree = nearest.project.names(nearest.root) and is_within(nearest.root, checkout.root)
            roots.insert(0 if is_own_tree or is_within(nearest.root, checkout.main) else 1, nearest.root)
        return next((root for root in roots if root.startswith("/") and not is_within(self.home, root)), None)

    def project_key(self, root: str) -> str:
        """The key in `projects` for just this folder: the one that is there, or else a new one."""
        short = f"~{root[len(self.home) :]}" if is_within(root, self.home) and self.home != "/" else root
        # A key is read without the spaces at its end.
        new = glob.escape(short if short == short.rstrip() else f"{short}/")
        return self._keys(root) or new

    def policy_for(self, folder: str, checkout: Checkout, *, safe_writes: bool = False) -> Policy:
        """The lists of the settings and of every project that holds the folder. A deny in any of them wins."""
        return self._policies(folder, checkout, safe_writes)

    def _make_policy(self, folder: str, checkout: Checkout, safe_writes: bool) -> Policy:
        held, root = self.memberships(folder, checkout), self.project_root(folder, checkout)
        guards = [self.settings.guard, *(each.project.settings.guard for each in held)]
        return Policy(
            self.settings.guard.allow,
            tuple(entry for guard in guards for entry in guard.deny),
            built_in=self.allow_list,
            exact=tuple(entry.strip() for guard in guards for entry in guard.allow_exact),
            local=tuple(LocalList((each.root, each.twin), each.project.settings.guard.allow) for each in held),
            folder=folder,
            home=self.home,
            project=self.project_key(root) if root else "",
            project_roots=(root, checkout.root or root) if root else (),
            secret_files=checkout.secret_files,
            allows_safe_writes=safe_writes,
            deny_in=self._denied_in if any(each.settings.guard.deny for each in self.projects) else None,
        )

    def _denied_in(self, folder: str) -> tuple[str, ...]:
        return tuple(
            entry for each in self.memberships(folder, _NO_CHECKOUT) for entry in each.project.settings.guard.deny
        )

    def profile(self, agent: str) -> Profile:
        return self.profiles.get(agent.lower()) or self.profiles["generic"]

    def heed_broken(self, judgement: Judgement) -> Judgement:
        """Take back an `allow` while the settings are broken: the edit that broke them may deny just this."""
        if judgement.verdict == "allow" and "settings.json" in self.broken:
            return Judgement("ask", "nothing is allowed until settings.json is mended")
        return judgement

    @cached_property
    def _memberships(self) -> Callable[[str, str, str], list[Membership]]:
        return lru_cache(maxsize=1024)(partial(memberships, self.projects))

    @cached_property
    def _policies(self) -> Callable[[str, Checkout, bool], Policy]:
        return lru_cache(maxsize=1024)(self._make_policy)

    @cached_property
    def _keys(self) -> Callable[[str], str]:
        return lru_cache(maxsize=1024)(lambda root: next((each.key for each in self.projects if each.names(root)), ""))

    @cached_property
    def _selectable(self) -> dict[str, Mode]:
        """`modes`, and the preview of each."""
        previews = (
            replace(mode, name=PREVIEW + name, dry_run=True, description=f"Log what {name} would do.")
            for name, mode in self.modes.items()
            if name not in (OFF, FALLBACK_MODE)
        )
        return {**{mode.name: mode for mode in previews}, **self.modes}

    @cached_property
    def wake_words(self) -> dict[str, Prefilter[str]]:
        """For each profile, the words that suggest that a dialog is being drawn. They are too few for RE2 to pay."""
        return {
            profile.name: Prefilter(((word, frozenset([word])) for word in profile.wake), use_re2=False)
            for profile in self.profiles.values()
        }


def allowing(policy: Policy, command: str) -> Policy:
    """The policy as it would be with an entry in `guard.allow_exact`."""
    return replace(policy, exact=(*policy.exact, command.strip()))
