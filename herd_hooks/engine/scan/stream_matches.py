"""Occurrences of `output` rules in the bytes of an ordinary pane.

A piece is text between two line ends or cursor jumps. It is matched when it is complete or has been quiet,
so the result does not depend on how the bytes were split. The same match on the same row is a repaint.
While one rule's verdict is open, the others' matches wait with it, or they would act out of order.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from herd_hooks.engine.scan.pattern_time import Timed
from herd_hooks.rules.matching import Found
from herd_hooks.rules.mode import ActiveRule, Mode
from herd_hooks.rules.patterns import Match, Pattern
from herd_hooks.stream.decoder import CLEAR, RETURN, UP
from herd_hooks.stream.ring import Ring

MAX_PIECE = 16_384
MAX_BURST = 16_384
LOOK_BACK = 4_096
_BLOCK_LINES = 32
_REMEMBERED = 512
_BREAKS = re.compile(f"([{RETURN}{UP}{CLEAR}])")
_LINE_ENDS = re.compile(f"[{RETURN}{UP}{CLEAR}]*\n[{RETURN}]*|[{RETURN}{UP}{CLEAR}]+")


@dataclass(frozen=True, slots=True)
class RuleMatch:
    rule: ActiveRule
    found: Found
    line: str
    row: int
    context: str = ""


class StreamScanner:
    def __init__(self, timed: Timed) -> None:
        self.ring = Ring(MAX_BURST + LOOK_BACK)
        self.rule_matches: list[RuleMatch] = []  # those that are ready to be taken
        self._held: list[RuleMatch] = []
        self.piece = ""  # the last one, still open
        self.row = 0
        self.wipes = 0
        self.scanned = 0
        self._timed = timed
        self._piece_rules: list[ActiveRule] = []
        self._used_in_piece: dict[str, int] = {}
        self._seen: dict[tuple[str, str, int], None] = {}
        self._burst_start = self._judged = 0
        self._needing_context: list[tuple[ActiveRule, Match, int]] = []
        self._spanning: dict[ActiveRule, int] = {}  # the position at which each rule's words were last seen
        self._used_in_ring: dict[str, int] = {}

    @property
    def awaits_quiet(self) -> bool:
        return bool(self._piece_rules or self._needing_context or self._spanning)

    def take(self) -> list[RuleMatch]:
        rule_matches, self.rule_matches = self.rule_matches, []
        return rule_matches

    def undecided(self) -> list[ActiveRule]:
        """The rules that may yet turn out to match the open line."""
        rules = [active for active, _, row in self._needing_context if row == self.row]
        rules += [seen.rule for seen in self._held if seen.row == self.row]
        rules += self._spanning if self._judged < self.ring.end else ()
        return rules + [active for active in self._piece_rules if self._fresh_matches(active, self.piece)]

    def catch_up(self, added: Mode, position: int) -> None:
        """Match text again, for rules that were not in force when it came."""
        again = StreamScanner(self._timed)
        again.ring.append(text := self.ring.since(position))
        again.scan(added, text)
        again.judge_burst()
        self.rule_matches += again.rule_matches

    def skip(self) -> None:
        """Leave all that has come so far unmatched."""
        self.scanned = self._burst_start = self._judged = self.ring.end
        self.piece, self._piece_rules, self._used_in_piece = "", [], {}
        self._needing_context, self._spanning = [], {}
        self._release()

    def begin_burst(self) -> None:
        self._burst_start = self.ring.end

    def scan(self, mode: Mode, fresh: str) -> list[ActiveRule]:
        """Match `fresh`, the ring's unscanned text. Returns the `prompt` rules that it could match."""
        self.scanned = self.ring.end
        text = self.piece + fresh
        cut = max(text.rfind("\n"), text.rfind(RETURN), text.rfind(UP), text.rfind(CLEAR)) + 1
        if len(text) - cut > MAX_PIECE:
            text += RETURN
            cut = len(text)
        whole, self.piece = text[:cut], text[cut:]
        candidates = mode.prefilter.candidates(text)
        by_line = []
        for active in candidates:
            if active.rule.on == "output" and active.spans_lines:
                self._spanning[active] = self.ring.end
            elif active.rule.on == "output":
                by_line.append(active)
        if whole and by_line:
            self._scan_lines(mode, whole)
        elif whole:
            self._advance(whole)
        self._piece_rules = by_line if self.piece else []
        if self.ring.end - self._judged > MAX_BURST:
            self.judge_burst()
        elif self._held and not (self._needing_context or self._spanning):
            self._release()
        return [active for active in candidates if active.rule.on == "prompt"] if candidates else candidates

    def settle(self, *, for_good: bool) -> None:
        """The pane is quiet. A match that ends with the open piece could still grow, so it waits for `for_good`."""
        growing = (active for active in self._piece_rules if active.can_grow and not for_good)
        if not any(
            match.end() == len(self.piece) for each in growing for match in self._fresh_matches(each, self.piece)
        ):
            self._match_piece(self._piece_rules, self.piece)
        self.judge_burst(open_ended=not for_good)
        if for_good:
            self._piece_rules = []

    def judge_burst(self, *, open_ended: bool = False) -> None:
        may_grow = False
        if self._needing_context or self._spanning:
            burst = as_lines(self.ring.since(max(self._burst_start, self._judged - LOOK_BACK)))
            waiting, self._needing_context = self._needing_context, []
            for active, match, row in waiting:
                self._confirm(active, match, match.string, row, f"{match.string}\n{burst}")
            for active in list(self._spanning):
                may_grow |= self._match_across_lines(active, open_ended)
        self._judged = self.ring.end
        if not may_grow:
            self._release()

    def _release(self) -> None:
        self.rule_matches += self._held
        self._held = []

    def _advance(self, text: str) -> None:
        self.row += text.count("\n") - (text.count(UP) if UP in text else 0)
        if CLEAR in text:
            self.wipes += text.count(CLEAR)
            self._seen.clear()
        self._used_in_piece.clear()

    def _scan_lines(self, mode: Mode, whole: str) -> None:
        lines = whole.split("\n")
        last = len(lines) - 1
        for start in range(0, len(lines), _BLOCK_LINES):
            block = lines[start : start + _BLOCK_LINES]
            joined = "\n".join(block)
            if not _line_rules(mode, joined):
                self._advance(joined + "\n" * (start + len(block) <= last))
                continue
            for number, line in enumerate(block, start):
                rules = _line_rules(mode, line)
                for position, part in enumerate(_BREAKS.split(line)):
                    if position % 2:
                        self._advance(part)
                    elif part:
                        self._match_piece(rules, part)
                if number < last:
                    self._advance("\n")

    def _match_piece(self, rules: Iterable[ActiveRule], piece: str) -> None:
        for active in rules:
            for match in self._fresh_matches(active, piece):
                self._used_in_piece[active.id] = match.end()
                if (key := (active.id, match[0], self.row)) in self._seen:
                    continue
                self._seen[key] = None
                if len(self._seen) > _REMEMBERED:
                    del self._seen[next(iter(self._seen))]
                if active.matcher and active.matcher.needs_context:
                    if active.matcher.is_anchored or all(active is not other for other, *_ in self._needing_context):
                        self._needing_context.append((active, match, self.row))
                else:
                    self._confirm(active, match, piece, self.row, piece)

    def _fresh_matches(self, active: ActiveRule, piece: str) -> list[Match]:
        return self._occurrences(active, piece, self._used_in_piece.get(active.id, 0))

    def _match_across_lines(self, active: ActiveRule, open_ended: bool) -> bool:
        """True if a match could still grow."""
        used = self._used_in_ring.get(active.id, 0)
        raw = self.ring.since(max(used, self._judged - LOOK_BACK))
        text = as_lines(raw)
        for match in self._occurrences(active, text, 0):
            if open_ended and match.end() == len(text) and not text.endswith("\n"):
                return True
            self._used_in_ring[active.id] = self.ring.end - len(raw) + _raw_position(raw, match.end())
            last_line = text[text.rfind("\n", 0, match.end() - 1) + 1 :].partition("\n")[0]
            self._confirm(active, match, last_line, self.row - text.count("\n", match.end() - 1), text)
        if self._spanning[active] <= max(self.ring.end - LOOK_BACK, self._used_in_ring.get(active.id, 0)):
            del self._spanning[active]
        return False

    def _occurrences(self, active: ActiveRule, text: str, start: int) -> list[Match]:
        try:
            return occurrences(self._timed, active, text, start)
        except TimeoutError:
            return []

    def _confirm(self, active: ActiveRule, match: Match, line: str, row: int, context: str) -> None:
        with suppress(TimeoutError):
            if active.matcher and (found := self._timed(active, partial(active.matcher.confirm, match, context))):
                self._held.append(RuleMatch(active, found, line, row, context if active.matcher.question else ""))


def occurrences(timed: Timed, active: ActiveRule, text: str, start: int = 0) -> list[Match]:
    """The matches of a rule's anchors that are not empty and do not overlap, in order. Raises TimeoutError."""
    anchors = active.matcher.anchors if active.matcher else ()
    matches = timed(active, partial(_find_all, anchors, text))
    apart: list[Match] = []
    for match in sorted(matches, key=Match.start) if len(anchors) > 1 else matches:
        if match.start() >= (apart[-1].end() if apart else start):
            apart.append(match)
    return apart


def _find_all(anchors: Iterable[Pattern], text: str, limit: float) -> list[Match]:
    return [match for each in anchors for match in each.finditer(text, concurrent=False, timeout=limit) if match[0]]


def _line_rules(mode: Mode, text: str) -> list[ActiveRule]:
    return [rule for rule in mode.prefilter.candidates(text) if rule.rule.on == "output" and not rule.spans_lines]


def as_lines(text: str) -> str:
    return _LINE_ENDS.sub("\n", text)


def _raw_position(raw: str, position: int) -> int:
    """Where a position in `as_lines(raw)` lies in `raw`."""
    for line_end in _LINE_ENDS.finditer(raw):
        if line_end.start() >= position:
            break
        position += len(line_end[0]) - 1
    return position
