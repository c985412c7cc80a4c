"""Pairing, answers and commands, through a real daemon and a stand-in for Telegram."""

import json
import re
import stat
import subprocess

from tests.e2e.test_queue import PILOT, SCRIPT
from tests.support.herd import QUESTION, YES, Herd, until
from tests.support.ssh import command_of
from tests.support.telegram_server import PERSON, STRANGER, TOKEN, telegram_server

TELL = YES | {"do": [{"notify": "it asks"}]}


def pair(herd, bot):
    argv = ["herd-hooks", "-S", herd.socket, "phone", "--telegram", "--server", bot.url]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(argv, env=herd.environment, text=True, **pipes) as pairing:
        try:
            pairing.stdin.write(f" {TOKEN}\r\n"), pairing.stdin.close()
            said = ""
            while not (code := re.search(r"\?start=(\w+)", said)):
                said += next(pairing.stdout)
            bot.say("/start", user=STRANGER), bot.say(code[1], chat={"id": -100, "type": "group"})
            bot.say(f"/start {code[1]}")
            assert pairing.wait(30) == 0
        finally:
            pairing.kill()
    return said


def test_a_paired_chat_steers_this_host_and_answers_a_linked_one(herd):
    with telegram_server() as bot, Herd() as far:
        far.start(TELL)
        herd.write("agents/pilot.json", PILOT)
        herd.settings(hosts={"far": {"command": command_of(far), "socket": far.socket}})
        herd.start()
        assert "Telegram can read" in pair(herd, bot)
        settings = json.loads((herd.config / "settings.json").read_text())
        assert settings["notify"] == {"telegram": {"chat": PERSON, "server": bot.url}}

        asker = far.program(f"ask({QUESTION!r}); ask('Again: ')")
        message = bot.shows("Continue?")
        bot.press(message, "Yes"), bot.press(message, "No")
        assert (asker.reads(), message["text"].startswith("far: ")) == (["y"], True)
        assert far.logs("answered")["by"] == "telegram"

        agent = herd.program(SCRIPT)
        herd.tmux("set", "-pt", agent.id, "@herd-agent", "pilot")
        agent.reaches(agent="pilot", state="working")
        for command in ("/pause", "/send !rm -rf .", "/send --check 'touch ran' tidy up", "/status"):
            bot.say(command)
        assert f"{agent.id}: working, paused, 1 queued" in bot.shows("pilot in")["text"]
        assert bot.showing("Paused every pane here, and on far.") and bot.showing("a chat runs none")
        bot.say("/resume")
        herd.open()
        assert agent.reads() == ["--check 'touch ran' tidy up"]

        assert {each["chat"]["id"] for each in bot.messages.values()} == {PERSON}
        (holder,) = (path for path in herd.home.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes())
        assert (holder.name, stat.S_IMODE(holder.stat().st_mode)) == ("telegram-token", 0o600)
        herd.cli("phone", "--off").check_returncode()
        assert until(lambda: not holder.exists()) and asker.lines == ["y"]
