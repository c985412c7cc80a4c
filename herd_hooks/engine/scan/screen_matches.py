"""Occurrences of `output` rules in a pane that repaints: what is on the screen more often than before."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

from herd_hooks.engine.scan.pattern_time import Timed
from herd_hooks.engine.scan.stream_matches import RuleMatch, occurrences
from herd_hooks.rules.mode import ActiveRule, Mode

# A capture can show half a frame, so text must stay away this long before its return is news.
FORGET_AFTER = 1.5
# A repaint may draw a line anew before it wipes the old one, or pause in between. Neither lasts this long.
_REPAINT = 0.5


class ScreenScanner:
    def __init__(self, timed: Timed) -> None:
        self._timed = timed
        self.has_candidates = False  # a rule may match the last screen, or what has only just left it
        self._given_up: set[tuple[str, str]] = set()  # rules and the lines that they were too slow for
        self._lines: frozenset[str] = frozenset()
        self._known: dict[tuple[str, str], int] = {}
        self._missing_since: dict[tuple[str, str], float] = {}
        self._doubled_since: dict[tuple[str, str], float] = {}
        self._seen_last: tuple[float, Counter[tuple[str, str]]] | None = None  # by the last scan, if it was quiet

    def scan(
        self, mode: Mode, lines: Sequence[str], now: float, *, quiet: bool, only: Collection[ActiveRule] | None = None
    ) -> list[RuleMatch]:
        """Rules that are not in `only` take what is there as old."""
        text = "\n".join(lines).replace("\xa0", " ")
        lines = text.split("\n")
        if self._seen_last and now >= self._seen_last[0] + _REPAINT:
            self._known, self._missing_since = dict(self._seen_last[1]), {}
        doubled: dict[tuple[str, str], float] = {}
        new_lines = [line for line in lines if line not in self._lines]
        counts: Counter[tuple[str, str]] = Counter()
        rule_matches: list[RuleMatch] = []
        given_up: set[tuple[str, str]] = set()
        unsure: set[str] = set()
        open_rows: set[int] = set()  # an earlier rule's match there may still grow, so later rules wait
        candidates = [active for active in mode.prefilter.candidates(text) if active.rule.on == "output"]
        for active in sorted(candidates, key=mode.rank.__getitem__):
            if active.matcher is None:
                continue
            for row, piece in [(0, text)] if active.spans_lines else enumerate(lines):
                if self._given_up and (active.id, piece) in self._given_up:
                    given_up.add((active.id, piece))
                    continue
                try:
                    for match in occurrences(self._timed, active, piece):
                        key = (active.id, match[0].strip())
                        is_wanted = only is None or active in only
                        may_grow = active.can_grow and match.end() == len(piece) and piece not in self._lines
                        must_wait = row in open_rows or (may_grow and not (quiet or active.spans_lines))
                        if is_wanted and must_wait and key not in self._known:
                            open_rows.update([row] if active.stops else ())
                            continue
                        if is_wanted and piece in self._lines and counts[key] >= self._known.get(key, 0) > 0:
                            doubled[key] = self._doubled_since.get(key, now)
                            if not quiet and now < doubled[key] + _REPAINT:
                                continue
                        counts[key] += 1
                        if not is_wanted or counts[key] <= self._known.get(key, 0):
                            continue
                        if not active.matcher.is_anchored and any(seen.rule is active for seen in rule_matches):
                            continue
                        context = "\n".join([piece, *new_lines])
                        if found := self._timed(active, partial(active.matcher.confirm, match, context)):
                            last_row = row + piece.count("\n", 0, match.end() - 1)
                            rule_matches.append(RuleMatch(active, found, piece, last_row, context))
                except TimeoutError:
                    unsure.add(active.id)
                    if piece not in self._lines:  # or it would count as new whenever a search of it succeeds
                        given_up.add((active.id, piece))
        if unsure:  # what could not be searched for has not gone away
            counts |= Counter({key: count for key, count in self._known.items() if key[0] in unsure})
        self._given_up = given_up
        self._lines, self._doubled_since = frozenset(lines), doubled
        self._remember(counts, now, quiet)
        self.has_candidates = bool(candidates or self._known)
        return rule_matches

    def pass_over(self, mode: Mode, lines: Sequence[str]) -> bool:
        """Take a screen as seen if no rule can match it. False if it needs a `scan`."""
        text = "\n".join(lines).replace("\xa0", " ")
        if any(active.rule.on == "output" for active in mode.prefilter.candidates(text)):
            return False
        self._lines = frozenset(text.split("\n"))
        return True

    def _remember(self, counts: Counter[tuple[str, str]], now: float, quiet: bool) -> None:
        is_same = self._seen_last is not None and self._seen_last[1] == counts
        self._seen_last = (self._seen_last if is_same else (now, counts)) if quiet else None
        for key in self._known.keys() | counts.keys():
            is_missing = counts[key] < self._known.get(key, 0)
            if is_missing and now - self._missing_since.setdefault(key, now) < FORGET_AFTER:
                continue
            self._missing_since.pop(key, None)
            if counts[key]:
                self._known[key] = counts[key]
            else:
                del self._known[key]
