import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from herd_hooks.engine.effects import Menu
from herd_hooks.system.tmux import menus
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import Tmux, TmuxError
from tests.support.clients import bare_client
from tests.support.herd import until

OPTIONS = (("Staging", "stage"), ("Production", "prod"))
AWKWARD = "Fetch a%20b, with +%Y ## #{pid}?"


@pytest.fixture
def ask(herd, monkeypatch):
    """Opens a menu in the background, and gives its future."""
    monkeypatch.setattr(menus, "PERSON_TYPING", 0)
    monkeypatch.setattr(menus, "MENU_LASTS", 30)
    monkeypatch.setattr(menus, "_TRY_EVERY", 0.05)
    batches = Batches(tmux := Tmux(herd.socket), tmux.server())
    with ThreadPoolExecutor() as pool:
        yield lambda *about: pool.submit(asyncio.run, menus.ask(batches, Menu("%0", "token", *about)))


def attach_small(herd, width, height):
    viewer = herd.attach()
    viewer("resize-window", "-x", width, "-y", height)
    until(lambda: herd.tmux("list-clients", "-F", "#{client_height}") == str(height))
    return viewer


def noted(monkeypatch, name):
    """The results of that function, as they come."""
    results, real = [], getattr(menus, name)

    async def noting(*arguments):
        results.append(await real(*arguments))
        return results[-1]

    monkeypatch.setattr(menus, name, noting)
    return results


def shown(viewer, text):
    return until(lambda: text in (screen := viewer("capture-pane", "-p")) and screen)


@pytest.mark.parametrize("filler", ["It is built. ", "构建已经完成。"], ids=["narrow", "wide"])
def test_a_long_question_keeps_its_start_and_end_in_a_small_terminal(herd, ask, filler):
    viewer = attach_small(herd, 50, 12)
    answer = ask(f"Listen: {filler * 100} Whither?", (*OPTIONS, ("far " * 50, "far")))
    screen = shown(viewer, "far far")
    assert all(text in screen for text in ("Listen:", "Whither?", "Staging"))
    viewer("send-keys", "2")
    assert answer.result() == "prod"


def test_options_that_do_not_fit_are_on_the_next_page(herd, ask):
    viewer = attach_small(herd, 60, 8)
    answer = ask(AWKWARD, tuple((f"option {letter}", letter) for letter in "abcdefgh"))
    assert AWKWARD in shown(viewer, "More")
    viewer("send-keys", "0")
    shown(viewer, "option h")
    viewer("send-keys", "3")
    assert answer.result() == "h"


@pytest.mark.parametrize("height", [6, 7, 12, 50])
@pytest.mark.parametrize("count", [1, 4, 60])
def test_the_pages_fit_and_hold_each_option_once(height, count):
    menu, first, labels = Menu("%0", "t", "word " * 400, tuple((f"o{n}", "") for n in range(count))), 0, []
    while first < count:
        arguments, first = menus.lay_out(menu, 20, height, first)
        rows = arguments[3::3]
        assert len(rows) + 2 <= height
        assert max(map(len, rows)) + 8 <= 20
        labels += [row.strip() for row in rows if row.startswith(" o")]
    assert labels == [label for label, _ in menu.options]


@pytest.mark.parametrize("options", [OPTIONS, ()], ids=["menu", "typed"])
def test_a_popup_stays_and_the_question_follows_it(herd, ask, options, monkeypatch):
    viewer, tries = herd.attach(), noted(monkeypatch, "_is_covered")
    herd.tmux("bind", "-n", "C-p", "display-popup", "-E", "echo a-popup; read line")
    viewer("send-keys", "C-p")
    shown(viewer, "a-popup")
    answer = ask(AWKWARD, options)
    assert until(lambda: tries)[0] is True
    viewer("send-keys", "Enter")
    shown(viewer, AWKWARD)
    viewer("send-keys", "1", "Enter")
    assert answer.result() == ("stage" if options else "1")


def test_the_persons_own_prompt_is_not_taken_for_a_no(herd, ask, monkeypatch):
    if Tmux(herd.socket).server().version < (3, 3):
        pytest.skip("3.2 does not wait for a prompt")
    viewer, tries = herd.attach(), noted(monkeypatch, "_is_covered")
    herd.tmux("bind", "-n", "C-p", "command-prompt", "-I", "half a command")
    viewer("send-keys", "C-p")
    shown(viewer, "half a command")
    answer = ask("Where to?", ())
    until(lambda: len(tries) > 1)
    viewer("send-keys", "C-c")
    shown(viewer, "Where to?")
    viewer("send-keys", "C-c")
    assert answer.result() is None


def test_a_control_client_is_passed_over(herd, ask):
    with bare_client(herd, "-CC", "attach"), pytest.raises(TmuxError, match="nobody is attached who can"):
        ask("Where to?", OPTIONS).result()
