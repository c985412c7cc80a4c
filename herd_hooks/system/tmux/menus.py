"""Put a rule's `ask` to the person, as a menu or on the command line."""

import asyncio
import contextlib
import textwrap
import time

from herd_hooks.engine.effects import Menu
from herd_hooks.engine.observe.states import PERSON_TYPING
from herd_hooks.rules.templates import without_controls
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import TmuxError, as_label, as_text, command
from herd_hooks.system.tmux.people import Client, list_clients
from herd_hooks.text.printable import shorten

MENU_LASTS = 3600
TYPED_ANSWER_LASTS = 300
_TRY_EVERY = 1
_BORDER_ROWS, _BORDER_AND_KEY = 2, 10
_SMALLEST_WIDTH, _SMALLEST_HEIGHT = 20, 6
_WIDEST_LINE = 100
_MOST_QUESTION_ROWS = 10
_NEXT_PAGE = "more"


class _NotShownError(Exception):
    """A popup or another prompt was in the way, or the client has gone."""


async def ask(batches: Batches, menu: Menu) -> str | None:
    """The value that the person picked or typed, or None if they closed the menu.

    It opens only in a pause, or their next key would answer it.
    """
    deadline, in_use_at = time.monotonic() + MENU_LASTS, float("-inf")
    while time.monotonic() < deadline:
        client = await _latest_client(batches)
        if await _is_covered(batches, client):
            in_use_at = time.monotonic()  # tmux does not count keys in a popup as activity
        elif min(time.time() - client.activity, time.monotonic() - in_use_at) >= PERSON_TYPING:
            with contextlib.suppress(_NotShownError):
                return await (_pick if menu.options else _type)(batches, menu, client)
            in_use_at = time.monotonic()
        await asyncio.sleep(_TRY_EVERY)
    raise TmuxError("for an hour, typing, a popup or a prompt left no room for the menu")


async def _latest_client(batches: Batches) -> Client:
    able = [client for client in await list_clients(batches) if not (client.is_control or client.is_read_only)]
    if not able:
        raise TmuxError("nobody is attached who can answer a menu")
    client = max(able, key=lambda each: each.activity)
    if client.width < _SMALLEST_WIDTH or client.height < _SMALLEST_HEIGHT:
        raise TmuxError("the terminal is too small for a menu; enlarge it")
    return client


async def _is_covered(batches: Batches, client: Client) -> bool:
    """No format tells of a popup, and command-prompt would close it. Under one, a malformed menu is no error."""
    return bool(await batches.run(f"{command('display-menu', '-c', client.name, 'x')} ; display -p covered"))


async def _show(batches: Batches, client: Client, *opening: str) -> None:
    """Return once it has closed. tmux returns alike from what it never showed, but has then drawn nothing."""
    written = "list-clients -F '#{client_name} #{client_written}'"
    listed = await batches.run(f"{written} ; {command(*opening)} ; {written}", limit=MENU_LASTS)
    if len({line for line in listed.splitlines() if line.startswith(f"{client.name} ")}) < 2:
        raise _NotShownError


async def _pick(batches: Batches, menu: Menu, client: Client) -> str | None:
    first = 0
    while True:
        arguments, after = lay_out(menu, client.width, client.height, first)
        try:
            await _show(batches, client, "display-menu", "-c", client.name, "-t", menu.pane, *arguments)
        except asyncio.CancelledError:  # the question has closed
            await batches.run(command("display-popup", "-C", "-c", client.name))
            raise
        if (picked := await _take_answer(batches, menu)) != _NEXT_PAGE:
            return menu.options[int(picked)][1] if picked.isdigit() and int(picked) < len(menu.options) else None
        first = after % len(menu.options)


def lay_out(menu: Menu, width: int, height: int, first: int) -> tuple[list[str], int]:
    """display-menu's arguments for the page that begins with the option `first`, and the option after that page."""

    def choice(label: str, key: str, answer: object) -> tuple[str, str, str]:
        shown = as_label(shorten(label, _characters_in(width - _BORDER_AND_KEY, label)))
        return f" {shown}", key, f"set -pt {menu.pane} @herd-answer '{menu.token} {answer}'"

    question, rows = without_controls(menu.question), height - _BORDER_ROWS
    title, lines = f"{menu.pane} {question}", []
    line_length = _characters_in(min(width - _BORDER_AND_KEY, _WIDEST_LINE), title)
    if len(title) > line_length:
        most = min(max(rows - len(menu.options), rows // 2), _MOST_QUESTION_ROWS)
        title, lines = menu.pane, textwrap.wrap(question, line_length)
        if len(lines) > most:  # the end of a question is what is asked
            lines[most // 2 - 1 : most // 2 - most] = [shorten(f"{lines[most // 2 - 1]} …", line_length)]
    room = rows - len(lines)
    is_paged = len(menu.options) > room
    page = menu.options[first : first + room - is_paged]
    items = [(f"- {as_label(line)}", "", "") for line in lines]  # a dash makes a row that cannot be picked
    for place, (label, _) in enumerate(page):
        items.append(choice(without_controls(label), str(place + 1) if place < 9 else "", first + place))
    if is_paged:
        items.append(choice("More", "0", _NEXT_PAGE))
    return ["-T", f" {as_label(title)} ", "--", *(part for item in items for part in item)], first + len(page)


def _characters_in(columns: int, text: str) -> int:
    """tmux and the terminal may differ on a character's width, so any beyond Latin is given two columns.

    So is `#`, which 3.2 measures before it halves them.
    """
    return max(columns - text.count("#") if max(text, default="") < "\u0300" else 0, columns // 2)


async def _type(batches: Batches, menu: Menu, client: Client) -> str | None:
    question = f"{menu.pane} {without_controls(menu.question)}"
    if len(question) > (length := _characters_in(client.width * 3 // 4, question)):  # the answer needs room too
        question = f"{question[: length // 2]}…{question[-(length // 2 - 1) :]}"
    is_old = batches.server.version < (3, 3)
    prompt = question.replace("#", "##").replace("%", "%%") if is_old else as_text(question)
    # command-prompt would replace the `%` of a pane's id with the answer.
    target = (await batches.run(f"display -pt {menu.pane} '#{{window_id}}.#{{pane_index}}'")).strip()
    template = f'set -pt {target} @herd-answer "{menu.token} %%%"'
    prompt = prompt.replace(",", "#{a:44}")  # a comma would start a second prompt
    opening = ("command-prompt", "-t", client.name, "-p", prompt, template)
    if not is_old:
        await _show(batches, client, *opening)
        return await _take_answer(batches, menu) or None
    # On 3.2 it returns before the person has answered, and nothing tells that they dismissed it.
    await batches.run(command(*opening))
    for _ in range(TYPED_ANSWER_LASTS):
        await asyncio.sleep(1)
        if answer := await _take_answer(batches, menu):
            return answer
    raise TmuxError(f"no answer was typed within {TYPED_ANSWER_LASTS // 60} minutes")


async def _take_answer(batches: Batches, menu: Menu) -> str:
    """The token keeps a late answer to an earlier menu from counting for this one."""
    said = await batches.run(f"show -pqvt {menu.pane} @herd-answer ; set -pqut {menu.pane} @herd-answer")
    return without_controls(said.rstrip("\n").partition(f"{menu.token} ")[2])
