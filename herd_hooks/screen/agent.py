"""An agent's screen to its state.

The live part of the screen decides: a dialog, else the input box. Then come the signs of work, and last the
agent's final message. A title or an announced state only fills in what the screen leaves open.
"""

from dataclasses import replace
from datetime import datetime

from herd_hooks.screen.dialog import Found, find_dialog, find_overflowing, find_unfocused, find_unreadable
from herd_hooks.screen.endings import length_of_sleep
from herd_hooks.screen.input_box import Box, find_box
from herd_hooks.screen.limits import Failure, Known, limited, read_failure, read_limit, read_reset_time
from herd_hooks.screen.menuless import find_menuless, find_silent_command
from herd_hooks.screen.messages import Ending, read_conversation, read_ending, role_of
from herd_hooks.screen.model import Capture, Dialog, Limit, Reading
from herd_hooks.screen.page import Page, context
from herd_hooks.screen.panels import find_panel
from herd_hooks.screen.profile import Cover, Profile
from herd_hooks.screen.questions import find_prompt, find_question
from herd_hooks.screen.slash_commands import chosen_completion

_COVERED_ROWS = 2  # the transcript's last rows, over which an agent draws that more lies below
_ROWS_WITHOUT_A_BOX = 6
_SCROLLED_BACK = Cover.model_validate({"shows": [], "reason": "its transcript is scrolled back"})
_OTHER_COMMAND = Cover.model_validate({"shows": [], "reason": "Enter would pick another command from its list"})


def read_agent(profile: Profile, capture: Capture, now: datetime) -> Reading:
    page = Page(capture, profile.margins)
    box = None
    if not page.rows:
        reading = Reading("starting", 70, "nothing is drawn yet")
    elif not profile.has_interface:
        reading = Reading("unknown", 0, "the profile describes no interface")
    else:
        box, found = _live_parts(profile, page)
        if profile.wordings.shell.match(page.rows[-1]) and not (box and box.end == len(page.rows)):
            box, reading = None, Reading("unknown", 30, "a shell's prompt follows the agent's output")
        elif found:
            reading = _in_dialog(profile, page, found, now)
        elif covered := _under_cover(profile, page, box):
            box, reading = None, covered
        elif box:
            reading = _at_box(profile, page, box, now)
        else:
            reading = _without_box(profile, page)
        if reading.state in ("idle", "rate-limited") or reading.is_unexplained:  # where a limit may still hold
            end = found.top if found else box.top if box else 0
            reading = reading._replace(conversation=read_conversation(profile, page, end))
    transcript = page.lines[: box.top] if box else page.lines
    return reading._replace(lines=page.lines, transcript=transcript, input_box=box.content if box else None)


def read_saved(profile: Profile, text: str, now: datetime) -> Reading:
    """A saved screen, or a bare banner, which is read as the agent's last message."""
    reading = read_agent(profile, Capture(text), now)
    has_menu = reading.dialog and reading.dialog.options
    if reading.input_box or has_menu or reading.is_covered or reading.state == "starting":
        return reading
    message = "\n".join(reading.lines).strip("\n")
    failure = read_failure(profile, message, now)
    if failure is None:
        return reading._replace(last_message=reading.last_message or message, limit=read_limit(profile, message, now))
    if reading.state == "working" and failure.limit.kind != "human":
        return reading
    return _failed(failure, 80, message)._replace(lines=reading.lines, transcript=reading.lines)


def _failed(failure: Failure, confidence: int, last: str) -> Reading:
    state, reason, limit, is_unplaced, cause = failure
    return Reading(state, confidence, reason, last_message=last, limit=limit, is_unplaced=is_unplaced, cause=cause)


def _live_parts(profile: Profile, page: Page) -> tuple[Box | None, Found | None]:
    if profile.questions:
        box = find_prompt(profile, page)
        return box, None if box else find_question(profile, profile.questions, page)
    if profile.panels and (panel := find_panel(profile, profile.panels, page)):
        return None, panel
    if menuless := find_menuless(profile, page):
        return None, menuless
    box = find_box(profile, page)
    if box is None:
        return None, find_dialog(profile, page, 0) or find_unreadable(profile, page) or find_overflowing(profile, page)
    # Without a frame, what looks like a box may be a menu's selected row, or an echo over a menu.
    typing = page.capture.cursor_visible and page.cursor_within(box.row, box.end)
    found = find_dialog(profile, page, box.end if box.framed or typing else box.row)
    if found and found.numbered:
        return None, found
    if profile.menus.draft_keeps_focus and box.content.content == "draft":
        return box, find_unfocused(profile, page, box.top)
    return box, None


def _foot(page: Page, box: Box | None) -> str:
    """The transcript's last rows, and all below them."""
    end, count = (box.top, _COVERED_ROWS) if box else (len(page.rows), _ROWS_WITHOUT_A_BOX)
    over = [row for row in page.rows[:end] if row][-count:]
    return "\n".join([*over, *page.rows[end:]])


def _under_cover(profile: Profile, page: Page, box: Box | None) -> Reading | None:
    shown = _foot(page, box)
    scrolled = _SCROLLED_BACK if box and page.is_scrolled_back else None
    cover = next((cover for cover in profile.covers if cover.shows.search(shown)), scrolled)
    if box and box.content.text.startswith("/") and (chosen := chosen_completion(profile, page, box.row)) is not None:
        cover = None if chosen == box.content.text else _OTHER_COMMAND
    if cover is None:
        return None
    if cover.asks or profile.announced.blocked.search(page.capture.announced):
        dialog = Dialog("unknown", "a question waits out of view", cover.reason, truncated=True)
        return Reading("needs-input", 80, cover.reason, dialog=dialog, is_covered=True)
    if box and _shows_work(profile, page, box):
        return Reading("working", 90, "the agent shows that it is working", is_covered=True)
    return Reading("unknown", 50, cover.reason, is_covered=True)


def _footer(page: Page, box: Box) -> str:
    return " ".join(" ".join(page.rows[box.end :]).split())


def _shows_work(profile: Profile, page: Page, box: Box) -> bool:
    return bool((box.shape and box.shape.working) or profile.input.working.search(_footer(page, box)))


def _by_its_error(profile: Profile, found: Found, now: datetime) -> Dialog:
    """A menu that offers another try is a limit's if it names a reset, and the person's if no try can help."""
    failure = read_failure(profile, found.head, now)
    if (failure and failure.state == "rate-limited") or read_reset_time(profile, found.head, now):
        return replace(found.dialog, kind="limit")
    return replace(found.dialog, kind="other") if failure and failure.state == "needs-input" else found.dialog


def _in_dialog(profile: Profile, page: Page, found: Found, now: datetime) -> Reading:
    dialog = _by_its_error(profile, found, now) if found.dialog.kind == "error" else found.dialog
    last = read_ending(profile, page, found.top).last.text
    if dialog.kind == "limit":
        own = read_limit(profile, found.head, now)
        own = own if own.kind != "none" else Limit("wait", "usage", read_reset_time(profile, found.head, now))
        limits = (own, read_limit(profile, last, now))
        limit = next((limit for limit in limits if limit.reset_at or limit.kind == "human"), own)
        return Reading("rate-limited", 95, limited(limit).reason, dialog=dialog, last_message=last, limit=limit)
    if dialog.kind == "error":
        return Reading("error", 95, "a menu asks what to do about an error", dialog=dialog, last_message=last)
    if dialog.kind == "unknown":
        return Reading("needs-input", 70, "a dialog of no known wording is open", dialog=dialog, last_message=last)
    return Reading("needs-input", 95, f"a dialog asks: {dialog.question}", dialog=dialog, last_message=last)


def _at_box(profile: Profile, page: Page, box: Box, now: datetime) -> Reading:
    ending = read_ending(profile, page, box.top)
    last = ending.last.text if ending.last.role != "user" else ""
    if profile.input.starting.search(_footer(page, box)):
        return Reading("starting", 90, "the agent shows that it is loading")
    if silent := find_silent_command(profile, page, ending.last.row, box.row):
        if silent.asks:
            return Reading("needs-input", 90, silent.dialog.question, dialog=silent.dialog)
        return Reading("working", 90, "a command runs, and prints nothing", dialog_if_lasting=silent.dialog)
    if ending.spinning or _shows_work(profile, page, box):
        return Reading("working", 95, "the agent shows that it is working", last_message=last)
    title, announced = page.capture.title, page.capture.announced
    has_failed = profile.announced.error.search(announced) is not None
    says_working = profile.announced.working.search(announced) or profile.title.working.search(title)
    known: Known = "error" if has_failed else "stop" if ending.last.stops and not says_working else None
    # A toast repeats the error, and may hide the one in the transcript.
    has_replied = ending.last.role == "reply" and not ending.last.is_headless
    toast = "" if has_replied else "\n".join(page.toast.values()).strip()
    is_final = not (says_working or box.busy)
    in_toast = read_failure(profile, toast, now, is_final=is_final) if toast else None
    if failure := in_toast or _failure(profile, ending, _footer(page, box), now, known, is_final):
        return _failed(failure, 90, last)
    if box.busy:
        return Reading("working", 80, "the prompt sign is grey", last_message=last)
    if says_working:
        return Reading("working", 70, "the agent announces that it is working", last_message=last)
    if has_failed and ending.last.role != "notice" and read_conversation(profile, page, box.top).marks:
        reason = "the agent announces that its turn has failed"
        return Reading("needs-input", 70, reason, last_message=last, is_unexplained=True)
    if profile.announced.blocked.search(announced):
        return Reading("idle", 50, "the input box shows, but the agent announces a question", last_message=last)
    scheduled = profile.input.scheduled.search("\n".join(page.rows[: box.top]))
    sleep = length_of_sleep(scheduled.groupdict().get("every") or "") if scheduled else 0
    has_more = bool(scheduled or profile.input.background.search(_foot(page, box)))
    reason = "the input box is waiting"
    return Reading("idle", 90, reason, last_message=last, has_background_work=has_more, sleeps_for=sleep)


def _failure(
    profile: Profile, ending: Ending, footer: str, now: datetime, known: Known, is_final: bool
) -> Failure | None:
    last = ending.last
    failure = read_failure(profile, last.text, now, known, is_final=is_final) if last.role == "notice" else None
    if profile.wordings.lifted.search(footer):
        return read_failure(profile, footer, now)
    if (failure is None or failure.limit.kind == "wait") and (armed := profile.wordings.automatic.search(footer)):
        resumes_at = read_limit(profile, footer[armed.start() :], now).resumes_at
        failure = limited(Limit("none", "automatic", resumes_at=failure.limit.reset_at if failure else resumes_at))
    elif failure and failure.limit.cause == "automatic" and ending.before.role in ("notice", "result"):
        # The banner before it also names the zone.
        earlier = read_limit(profile, ending.before.text, now)
        resumes_at = earlier.reset_at or failure.limit.resumes_at or earlier.resumes_at
        failure = limited(replace(failure.limit, resumes_at=resumes_at))
    return failure


def _without_box(profile: Profile, page: Page) -> Reading:
    end = len(page.rows)
    ending = read_ending(profile, page, end)
    title, announced = page.capture.title, page.capture.announced
    if ending.spinning:
        return Reading("working", 85, "the agent shows that it is working")
    if profile.announced.blocked.search(announced) or profile.title.blocked.search(title):
        text = context(page.rows, end)
        dialog = Dialog("unknown", "", text, truncated=True)
        return Reading("needs-input", 60, "the agent announces a question that cannot be read", dialog=dialog)
    if profile.questions:
        scrolled = page.capture.height is not None and end >= page.capture.height - 1
        if scrolled or any(role_of(profile, page, row) in ("user", "closing") for row in range(end)):
            return Reading("working", 75, "the prompt has not come back")
        return Reading("starting" if page.cursor else "unknown", 50, "there has been no prompt yet")
    if profile.announced.working.search(announced):
        return Reading("working", 70, "the agent announces that it is working")
    return Reading("unknown", 20, "neither an input box nor a dialog is on the screen", is_unreadable=True)
