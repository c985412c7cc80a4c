import json
import shlex

from herd_hooks import api
from herd_hooks.client import control
from tests.support.herd import needs, shares_daemon, until

AGENT = """
from herd_hooks.tools.demo import pretend_agent
tty.setraw(0)
screen = pretend_agent.Screen()
for number, command in enumerate({commands!r}):
    note(line=pretend_agent.ask(screen, f"Step {{number}}.", command))
    screen.show("● Done.", "", "─", "❯ ", "─", "  esc to interrupt")
    wait_for()
"""
SEED = "npm run seed"


def agent(herd, folder, *commands):
    root = repr(api.__file__.rpartition("/herd_hooks/")[0])
    pane = herd.program(f"sys.path.append({root})" + AGENT.format(commands=commands), "new-window", "-c", folder)
    herd.tmux("set", "-pt", pane.id, "@herd-agent", "claude")
    return pane


@needs("git")
def test_always_in_a_worktree_teaches_the_project_that_a_link_names(herd):
    shop, tree = herd.home / "shop", herd.home / "fix"
    git = ("git", "-C", shop, "-c", "user.name=t", "-c", "user.email=t@example.com")
    shop.mkdir()
    for words in (["init"], ["commit", "--allow-empty", "-m", "start"], ["worktree", "add", tree]):
        herd.run(*git, *words).check_returncode()
    (herd.home / "link").symlink_to(shop)
    settings = herd.write("settings.json", '{"projects": {"~/link": {"mode": "auto"}}} // mine')
    herd.start()
    pane = agent(herd, tree, SEED, SEED, f"{SEED} --all")
    (question,) = until(lambda: api.list_questions(socket=herd.socket))
    assert 'projects["~/link"].guard.allow' in question["reason"]

    good = settings.read_text()
    herd.write("settings.json", good + "\n{")
    refused = herd.cli("answer", question["id"], "yes", "--always")
    assert (refused.returncode, "no key was sent" in refused.stderr, pane.lines) == (1, True, [])
    herd.write("settings.json", good)
    until(lambda: api.list_questions(socket=herd.socket)[0]["takes_always"] and not herd.status()["problems"])

    assert str(shop) in herd.cli("answer", question["id"], "yes", "--always").stdout
    assert settings.read_text().endswith("// mine")
    assert herd.cli("guard", "--in", "~/link", "--", SEED).returncode == 0
    herd.open()
    until(lambda: [each for each in api.list_questions(socket=herd.socket) if each["subject"] == f"{SEED} --all"])
    assert pane.lines == ["Yes", "Yes"]


@shares_daemon
def test_a_projects_mode_follows_a_cd_and_yields_to_the_option(herd):
    for name in ("work", "private"):
        (herd.home / name).mkdir()
    herd.settings(projects={"~/work": {"mode": "watch:auto"}, "~/private": {"mode": "off"}})
    herd.start()
    pane = herd.pane("exec sh", "new-window", "-c", herd.home / "private")
    pane.reaches(mode="off")
    until(lambda: control.refresh(herd.socket) or pane.format("#{pane_pipe}") == "0")
    assert json.loads(herd.cli("mode", "-t", pane.id, "--json").stdout)["mode"] == "off"
    pane.type(f"cd {shlex.quote(str(herd.home / 'work'))}", "Enter")
    until(lambda: pane.format("#{b:pane_current_path}") == "work")
    control.refresh(herd.socket)
    pane.reaches(mode="watch:auto", attached=True)
    assert "* watch:auto" in herd.cli("mode", "-t", pane.id).stdout
    herd.cli("mode", "watch:drive", "-t", pane.id)
    pane.reaches(mode="watch:drive")


def test_a_person_can_answer_in_a_preview(herd):
    herd.tmux("set", "-g", "@herd-mode", "watch:auto")
    herd.start()
    pane = agent(herd, herd.home, "npm test")
    pane.logs("skip", "it would choose")
    assert pane.lines == []
    assert (herd.cli("answer", pane.id, "yes").returncode, pane.reads()) == (0, ["Yes"])
