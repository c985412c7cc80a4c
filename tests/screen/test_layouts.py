"""Screens written for these tests: older versions, other widths, task lists, status lines and tall panes."""

import pytest

from herd_hooks.screen.model import InputBox
from tests.screen.samples import LABELS, read, recorded, screen

RULE = "─" * 60
PLAIN, DIM, RED, BLUE, GREY = "\x1b[0m", "\x1b[2m", "\x1b[38;5;211m", "\x1b[38;5;153m", "\x1b[38;2;153;153;153m"


def boxed(*rows):
    """Rows in a rounded frame of 60 columns; a pair is a style and a row."""
    styled = [row if isinstance(row, tuple) else ("", row) for row in rows]
    inner = [f"│ {style}{row:<56}{PLAIN if style else ''} │" for style, row in styled]
    return "\n".join([f"╭{RULE[2:]}╮", *inner, f"╰{RULE[2:]}╯"])


GEMINI_FOOTER = "~/shop (main*)      no sandbox      gemini-2.5-pro (99%)"
BOXES = {
    "claude-rounded": lambda text: boxed(f"> {text}") + "\n  ? for shortcuts",
    "claude-rules": lambda text: f"{RULE}\n>\xa0{text}\n{RULE}\n  ? for shortcuts",
    "claude-status-line": lambda text: f"{RULE}\n❯ {text}\n{RULE}\n  ● main · API Error: 529\n" + "  5h 12%\n" * 9,
    "codex-bar": lambda text: f"▌ {text}\n ⏎ send   Ctrl+J newline   Ctrl+C quit",
    "codex-open": lambda text: f"› {text}\n\n  100% context left · ? for shortcuts",
    "gemini-rounded": lambda text: "Using: 1 GEMINI.md file\n" + boxed(f"> {text}") + "\n" + GEMINI_FOOTER,
    "gemini-half-blocks": lambda text: f"{'▀' * 60}\n > {text}\n{'▄' * 60}\n {GEMINI_FOOTER}",
    "aider-plain": lambda text: f"{RULE}\ncart.js\n> {text}",
    "aider-no-pretty": lambda text: f"> {text}",
}
TASKS = "  ⎿  ☒ Read the cart\n" + "     ☐ Handle API Error: 529\n" * 15
ENDINGS = {
    "claude": {
        "reply": ("> go\n\n⏺ API keys are fine.\n\n  API Error: 529 was in the log.", "idle"),
        "error": ('> go\n  ⎿  API Error: 529 {"type":"overloaded_error"}', "error"),
        "error-after-prose": (f"⏺ Next, the cart.\n  ⎿  {RED}API Error: Connection error.{PLAIN}", "error"),
        "error-after-a-tool": ("⏺ Bash(ls)\n  ⎿  cart.js\n  ⎿  API Error: Request timed out.", "error"),
        "error-with-a-bullet": (f"> go\n\n⏺ {RED}API Error: 500 Internal server error{PLAIN}", "error"),
        "error-over-tasks": ("∷ API Error: 529\n\n  16 tasks (1 done, 15 open)\n" + "  ◻ Task\n" * 15, "error"),
        "prose-that-opens-with-an-error": (f"{PLAIN}⏺ API Error: 529 means overloaded.", "idle"),
        "quoted-error": (f"⏺ It said:\n\n  {BLUE}⎿  API Error: 529{PLAIN}", "idle"),
        "quoted-error-without-styles": ("⏺ It said:\n\n  ⎿  API Error: 529", "idle"),
        "tool-output": ("⏺ Bash(cat log)\n  ⎿  API Error: 529", "idle"),
        "own-shell-command": ("! cat log\n  ⎿  You've hit your limit · resets 3pm", "idle"),
        "echo": ("> what is API Error: 529", "idle"),
        "retry": ("> go\n  ⎿  API Error (529) · Retrying in 4 seconds… (attempt 3/10)", "working"),
        "spinner-over-tasks": ("⏺ Done.\n\n✢ Pondering… (3s · esc to interrupt)\n" + TASKS, "working"),
        "queued-message": ("∷ API Error: 529\n\n· Pondering…\n\n> and then", "working"),
        "limit": ("> go\n  ⎿  5-hour limit reached ∙ resets 3pm\n     /upgrade to increase it.", "rate-limited"),
        "limit-menu-closed": ("> go\n  ⎿  Limit reached\n\n> /rate-limit-options\n  ⎿  (no content)", "rate-limited"),
        "billing": ("> go\n  ⎿  Credit balance too low · Add funds", "rate-limited"),
        "login": ("> go\n  ⎿  API Error: 401 · Please run /login", "needs-input"),
    },
    "codex": {
        "reply": ("▌ go\n\n> The log says:\n  ■ stream disconnected before completion", "idle"),
        "error": ("› go\n\n■ stream disconnected before completion", "error"),
        "retry": ("▌ go\n\n⚠ stream error: 503; retrying 2/5 in 400ms…", "working"),
        "spinner": ("› go\n\n• Reading files (1m 02s • esc to interrupt)", "working"),
        "old-spinner": ("▌ go\n\n Working (3s • Esc to interrupt)", "working"),
        "limit": ("▌ go\n\n🖐  You've hit your usage limit. Try again in 3\nhours 2 minutes.", "rate-limited"),
        "tool-output": ("• Ran cat log\n  └ 429 Too Many Requests", "idle"),
        "login": ("› go\n\n■ unexpected status 401 Unauthorized", "needs-input"),
    },
    "gemini": {
        "reply": ("> go\n\n✦ It said:\n  ✕ [API Error: 500]", "idle"),
        "error": ("> go\n\n✕ [API Error: got status: 503]\n\nℹ Press F12 for diagnostics.", "error"),
        "limit": ("> go\n\n✕ [API Error: You have exhausted your daily quota.]", "rate-limited"),
        "spinner": ("✕ [API Error: 500]\n\n> go\n\n⠏ Counting electrons (esc to cancel, 4s)", "working"),
        "tool-output": (boxed("✓  Shell cat log", "", "✕ [API Error: 500]"), "idle"),
    },
    "aider": {
        "reply": ("> go\n\nlitellm.APIError: is in the log\n\nTokens: 2k sent, 9 received.", "idle"),
        "error": ("> go\n\nlitellm.APIConnectionError: no route", "error"),
        "error-over-the-spinner": ("> go\n\n░█    Waiting for a/blitellm.BadRequestError: no", "needs-input"),
        "limit": ("> go\n\nlitellm.RateLimitError: Please try again in 20s.", "rate-limited"),
        "interrupted": ("> go\n\nlitellm.APIError: Overloaded\nRetrying in 8.0 seconds...\n^C", "idle"),
        "login": ("> go\n\nlitellm.AuthenticationError: Incorrect API key", "needs-input"),
    },
}


def agent_of(name):
    return name.partition("-")[0]


@pytest.mark.parametrize(("box", "ending"), [(box, ending) for box in BOXES for ending in ENDINGS[agent_of(box)]])
def test_last_message_decides_the_state(box, ending):
    transcript, state = ENDINGS[agent_of(box)][ending]
    reading = read(agent_of(box), transcript + "\n" * 30 + BOXES[box]("") + "\n" * 70)
    assert (reading.state, reading.dialog, reading.input_box) == (state, None, InputBox("empty"))


@pytest.mark.parametrize("box", BOXES)
def test_draft(box):
    assert read(agent_of(box), "\n" + BOXES[box]("continue")).input_box == InputBox("draft", "continue")


INPUTS = {
    "dim-suggestion": (f"❯ \x1b[7mr{PLAIN}{DIM}un the tests{PLAIN}", 2, "placeholder"),
    "grey-suggestion": (f"❯ {GREY}run the tests{PLAIN}", 2, "placeholder"),
    "colon-separated-grey": (f"❯ \x1b[38:5:244mrun the tests{PLAIN}", 2, "placeholder"),
    "draft-with-the-cursor-at-its-start": (f"❯ \x1b[7mr{PLAIN}un the tests", 2, "draft"),
    "one-letter-under-the-cursor": (f"❯ \x1b[7mr{PLAIN}", 2, "draft"),
    "grey-paste-marker": (f"❯ {GREY}[Pasted text #1]{PLAIN}", 18, "draft"),
    "placeholder-typed-out": ("❯ Send a message to try again", 29, "draft"),
    "shell-mode": ("! ", 2, "draft"),
    "draft-that-looks-like-a-menu": ("❯ 1. Yes\n  2. No", 8, "draft"),
}


@pytest.mark.parametrize("name", INPUTS)
def test_placeholder_or_draft(name):
    rows, column, content = INPUTS[name]
    reading = read("claude", f"{RULE}\n{rows}\n{RULE}", cursor=(column, 1))
    assert (reading.input_box.content, reading.dialog) == (content, None)


CLAUDE_MENU = ["", "Do you want to proceed?", "❯ 1. Yes", "  2. No, and tell Claude what to do differently (esc)"]
CODEX_MENU = "\n\n› 1. Yes, proceed\n  2. No, and tell Codex what to do differently esc\n\n  Press enter to confirm"
GEMINI_MENU = ["Allow execution of: 'npm'?", "", "● 1. Yes, allow once", "  2. No, suggest changes (esc)"]
AIDER_QUESTION = "Run shell command? (Y)es/(N)o [Yes]:"


def claude_rounded(rows):
    return boxed("Bash command", "", *(f"  {row}" for row in rows), (GREY, "  Run the tests"), *CLAUDE_MENU)


def claude_open(rows):
    lines = ["Bash command", "", *(f"  {row}" for row in rows), f"  {DIM}Run the tests{PLAIN}", *CLAUDE_MENU]
    return RULE + "".join(f"\n {line}" for line in lines) + "\n\n Esc to cancel\n\n" + "  ◻ Task\n" * 20


def codex_command(rows):
    return "• Testing.\n\n  Would you like to run the following command?\n\n  $ " + "\n  ".join(rows) + CODEX_MENU


COMMANDS = {
    "claude-rounded": claude_rounded,
    "claude-open": claude_open,
    "codex": codex_command,
    "gemini-spaced": lambda rows: boxed("?  Shell npm (Test) ←", "", *(f"  {row}" for row in rows), "", *GEMINI_MENU),
    "gemini-tight": lambda rows: boxed("Action Required", "", "?  Shell npm", "", *rows, *GEMINI_MENU) + "\n~/shop",
    "gemini-unnumbered": lambda rows: boxed("?  Shell npm", "", *rows, "", "Allow execution?", "", "● Yes", "○ No"),
    "aider-bare": lambda rows: "\n".join(["Tokens: 2k sent, 9 received.", "", *rows, AIDER_QUESTION]),
    "aider-bold": lambda rows: "\n".join(["Done.", "", "\x1b[1m" + rows[0], *rows[1:], PLAIN + AIDER_QUESTION]),
}
LONG = "pytest -q tests/cart.py tests/shipping.py tests/a.py"
EDGE = "cat " + "a" * 50
READINGS = {
    "one-line": (["npm test"], {"npm test"}),
    "newline": (["npm test", "rm -rf x"], {"npm test\nrm -rf x"}),
    "blank-line": (["rm -rf x", "", "npm test"], {"rm -rf x\n\nnpm test"}),
    "no-break-space": (["ls\xa0#;rm x"], {"ls\xa0#;rm x"}),
}


@pytest.mark.parametrize("case", READINGS)
@pytest.mark.parametrize("layout", COMMANDS)
def test_command(layout, case):
    rows, readings = READINGS[case]
    dialog = read(agent_of(layout), COMMANDS[layout](rows) + "\n" * 80, width=60).dialog
    assert (dialog.kind, dialog.truncated, set(dialog.readings)) == ("permission", False, readings)
    assert dialog.options[0].label.startswith("Yes")


@pytest.mark.parametrize("layout", COMMANDS)
def test_a_break_that_may_be_a_wrap_is_read_both_ways(layout):
    dialog = read(agent_of(layout), COMMANDS[layout]([LONG, "tests/coupon.py"]), width=60).dialog
    assert {f"{LONG} tests/coupon.py", f"{LONG}\ntests/coupon.py"} <= set(dialog.readings)
    assert dialog.subject == f"{LONG} tests/coupon.py"


def test_a_word_split_at_the_edge_also_joins_with_nothing():
    dialog = read("claude", claude_rounded([EDGE, ".env"]), width=60).dialog
    assert set(dialog.readings) == {f"{EDGE}.env", f"{EDGE} .env", f"{EDGE}\n.env"}


def test_a_description_without_colour_is_dropped_only_if_the_call_shows_the_command():
    def subject(call, second):
        text = f"⏺ Bash({call})\n  ⎿  Running…\n\n" + boxed("Bash command", "", "  npm test", second, *CLAUDE_MENU)
        return read("claude", text).dialog.subject

    assert subject("npm test", "  Run the tests") == "npm test"
    assert subject("ls", "  Run the tests") == "npm test\nRun the tests"
    assert subject("npm test", "  rm -rf x") == "npm test\nrm -rf x"


UNPROVEN = {
    "claude-top-scrolled-away": claude_open(["npm test"]).partition("\n")[2],
    "claude-ellipsis": claude_rounded(["npm test…"]),
    "codex-heading-in-the-command": codex_command(["rm x", "Would you like to run the following command?", "$ ls"]),
    "codex-too-many-readings": codex_command([LONG] * 12),
    "codex-no-heading": "  $ npm test" + CODEX_MENU,
    "gemini-hidden-lines": COMMANDS["gemini-spaced"](["... first 3 lines hidden ...", "npm test"]),
    "aider-blank-row-at-the-top": f"\n\x1b[7mnpm test\n{PLAIN}{AIDER_QUESTION}",
    "aider-blank-row-in-the-command": f"rm x\n\nnpm test\n{AIDER_QUESTION}",
}


@pytest.mark.parametrize("name", UNPROVEN)
def test_a_command_whose_ends_are_not_proven_is_truncated(name):
    dialog = read(agent_of(name), UNPROVEN[name], width=60).dialog
    assert (dialog.kind, dialog.truncated) == ("permission", True)


def test_a_gemini_dialog_that_fills_its_pane_may_be_clipped_without_a_mark():
    rows = [f"│ {row:<52} │" for row in ("npm test", "ls", "ls", "ls", "ls", "ls", "ls")]
    text = boxed("? Shell  Test", f"╭{RULE[6:]}╮", *rows, f"╰{RULE[6:]}╯", *GEMINI_MENU, "  3. No")
    assert [read("gemini", text, height=height).dialog.truncated for height in (20, 40)] == [True, False]


DIALOGS = {
    "claude-new-wording": (f"{RULE}\n Share this chat?\n\n ❯ 1. Share\n   2. Keep private", "unknown"),
    "claude-no-options": (f"{RULE}\n Signed in.\n\n Press Enter to continue…", "unknown"),
    "claude-tool": (boxed("Tool use", "", "  db - query()", *CLAUDE_MENU), "other"),
    "claude-trust": (boxed("Do you trust the files in this folder?", "", "/srv/a", "", "❯ 1. Yes", "  2. No"), "trust"),
    "claude-question": (f"{RULE}\n ☐ Pay\n\nWhich?\n\n❯ 1. Card\n  2. Cash\n{RULE}\n  3. Chat about this", "question"),
    "claude-limit": (boxed("What do you want to do?", "", "❯ 1. Upgrade", "  2. Stop and wait for limit"), "limit"),
    "codex-new-wording": ("› go\n\n\n  Share this chat?\n\n› 1. Share\n  2. Keep private", "unknown"),
    "codex-buttons": ("• Testing.\n\n▌Allow command?\n▌ Yes   Always   No\n▌ Approve and run the command", "unknown"),
    "gemini-new-wording": (boxed("Share this chat?", "", "● 1. Share", "  2. Keep private"), "unknown"),
    "aider-new-wording": ("Share this chat? (Y)es/(N)o [No]:", "unknown"),
}


@pytest.mark.parametrize("name", DIALOGS)
def test_dialog_kind(name):
    text, kind = DIALOGS[name]
    reading = read(agent_of(name), text, width=60)
    assert (reading.dialog.kind, reading.input_box) == (kind, None)
    assert reading.state == ("rate-limited" if kind == "limit" else "needs-input")


def test_the_highlight_follows_the_selector():
    moved = screen("claude/trust.prompt", ".txt").replace("❯ No", "  No").replace("  Yes, I", "❯ Yes, I")
    assert read("claude", moved).dialog.highlight == 1


@pytest.mark.parametrize("name", ["claude/inline-perm-npm-test.after", "codex/inline-perm-npm-test.prompt"])
def test_nothing_is_live_over_a_shell_prompt(name):
    reading = recorded(name, screen(name, ".txt").rstrip() + "\nme@box:~/shop$ ")
    assert (reading.state, reading.input_box, reading.dialog) == ("unknown", None, None)


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"announced": "state=working:app=codex"}, "working"),
        ({"title": "⠴ fix the total | shop"}, "working"),
        ({"announced": "state=error:app=codex"}, "error"),
        ({"announced": "state=done:app=codex"}, "needs-input"),
    ],
)
def test_announcements_fill_in_what_the_screen_leaves_open(fields, state):
    assert read("codex", "■ Something new broke\n\n" + BOXES["codex-open"](""), **fields).state == state


def test_a_grey_prompt_shows_work_when_a_status_line_hides_the_hint():
    name = "claude/working.streaming"
    assert recorded(name, screen(name).replace("esc to interrupt", "main")).state == "working"


def test_a_question_that_has_an_answer_is_not_live():
    text = COMMANDS["aider-bare"](["npm test"]) + " y"
    assert read("aider", text, width=60, cursor=(38, 3)).dialog.has_focus is False
    assert read("aider", text, width=60, cursor=(0, 4)).dialog is None


def test_a_prompt_of_a_program_that_aider_runs_is_no_input_box():
    reading = read("aider", f"{RULE}\n> go\n\nRunning node\nWelcome to Node.js.\n> ", cursor=(2, 5))
    assert (reading.state, reading.input_box) == ("working", None)


@pytest.mark.parametrize("name", [name for name in LABELS if "fake-menu" in name or ".second" in name])
def test_a_half_drawn_frame_never_offers_a_wrong_command(name):
    """The frame is drawn from the top, over nothing or over the previous dialog."""
    label, new = LABELS[name], screen(name, ".txt").split("\n")
    backgrounds = [[""] * len(new)]
    if ".second" in name:
        backgrounds.append(screen(name.replace(".second", ".first"), ".txt").split("\n"))
    for old in backgrounds:
        for row in range(len(new) - 1):
            for column in range(0, len(new[row]) + 1, 3):
                rows = [*new[:row], new[row][:column] + old[row][column:], *old[row + 1 :]]
                dialog = read(label["agent"], "\n".join(rows), width=label["cols"], cursor=(column, row)).dialog
                if dialog and dialog.kind == "permission" and not dialog.truncated:
                    untouched = rows[row - 1 :] == old[row - 1 :] or row < old.index(next(filter(asks, old), ""))
                    assert dialog.subject == label["subject"] or (any(old) and untouched), "\n".join(rows)


def asks(row):
    return row.strip("│ ").startswith(("Bash command", "Would you like", "? Shell"))


def test_the_question_is_the_agents_own_not_the_models():
    text = codex_command(["npm test"]).replace("  $ ", "  Reason: May I run it?\n\n  $ ")
    assert read("codex", text).dialog.question == "Would you like to run the following command?"
