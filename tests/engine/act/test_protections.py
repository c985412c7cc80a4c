"""No rule takes away what the agent protects by itself: the person's rules in its settings, and its sandbox."""

import json
from dataclasses import replace

import pytest

from herd_hooks.engine import effects, events
from herd_hooks.engine.facts import Program
from herd_hooks.rules.agent_rules.formats import Anchors, Source, read_rules
from herd_hooks.rules.agent_rules.model import AgentRules
from herd_hooks.screen.model import Capture
from tests.support.simulation import AgentPane, Simulation

SAYS_YES = {"id": "yes", "on": "prompt", "dialogs": ["permission"], "do": [{"choose": ["Yes", "Yes, proceed"]}]}
DASHES = "╌" * 80


def claudes(**permissions):
    content = json.dumps({"permissions": permissions}).encode()
    return read_rules(
        "claude", [Source("/home/me/.claude/settings.json", content)], Anchors("/home/me", ("/srv/shop",))
    )


class CodexPane(AgentPane):
    def __init__(self, simulation, pane_id, **facts):
        super().__init__(simulation, pane_id, **facts)
        self.change(program=Program("1/1", "codex", agent="codex"))

    def ask_to_run(self, command, then=0.0, reason="Check it"):
        header = ["  Would you like to run the following command?", "", f"  Reason: {reason}", "", f"  $ {command}", ""]
        self.ask(header, ("Yes, proceed", "No, and tell Codex what to do differently"), then)

    def capture(self):
        rows = ["• Running.", ""]
        if self.menu:
            options = [f"{' ›'[at == self.highlight]} {at + 1}. {text}" for at, text in enumerate(self.menu[1])]
            rows += [*self.menu[0], *options, "", "  Press enter to confirm or esc to cancel"]
        return Capture("\n".join(rows) + "\n" * 20, self.width, 40, (0, len(rows)), False)


def reason_of(simulation):
    [question] = simulation.engine.questions()
    return question["reason"]


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("npm test", "ask"),
        ("npm run lint && npm test", "ask"),
        ("CI=1 timeout 60 npm test", "ask"),
        ("bash -c 'npm test'", "ask"),
        ("npm t", "ask"),
        ("bash -c 'npm run test --silent'", "ask"),
        ("bash -c 'cat private/x'", "deny"),
        ("cd private && head x", "deny"),
        ("wc -l < private/x", "deny"),
        ("cat */x", "deny"),
        ("grep -r name .", "deny"),
        ("grep -r name src", None),
        ("npm run lint", None),
        ("echo npm test", None),
    ],
)
def test_the_agents_rules_hold_for_each_unwrapped_command_and_path(command, verdict):
    simulation = Simulation(default_mode="auto")
    pane = simulation.agent(agent_rules=claudes(ask=["Bash(npm test)"], deny=["Read(./private/**)", "Read(.env*)"]))
    pane.ask_to_run(command, then=3)
    asked = [(each["verdict"], each["takes_always"]) for each in simulation.engine.questions()]
    assert (asked, pane.picked) == (([(verdict, False)], []) if verdict else ([], ["Yes"]))


@pytest.mark.parametrize(("name", "picked"), [("cart.js", []), ("shop.js", ["Yes"])])
def test_they_hold_for_an_edit(name, picked):
    simulation = Simulation(default_mode="edit")
    pane = simulation.agent(agent_rules=claudes(ask=["Edit(./cart.js)"]))
    header = [" Edit file", f" {name}", DASHES, " 1 +let total", DASHES, f" Do you want to make this edit to {name}?"]
    pane.ask(header, ("Yes", "No"), then=3)
    assert pane.picked == picked


@pytest.mark.parametrize(("label", "picked"), [("Yes", []), ("No", ["No"])])
def test_any_rule_may_only_decline_what_the_person_has_kept(label, picked):
    simulation = Simulation(SAYS_YES | {"do": [{"choose": [label]}]}, guard={"allow": ["npm test"]})
    pane = simulation.agent(agent_rules=claudes(ask=["Bash(npm *)"]))
    pane.ask_to_run("npm test", then=3)
    assert pane.picked == picked


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({"agent_rules": AgentRules(unreadable="a.json cannot be read")}, "a.json cannot be read"),
        ({"is_path_certain": False}, "in which folder it works"),
    ],
)
def test_a_doubt_is_left_to_the_person(facts, reason):
    simulation = Simulation(default_mode="auto")
    pane = simulation.agent(**facts)
    pane.ask_to_run("ls", then=3)
    assert (pane.picked, reason in reason_of(simulation)) == ([], True)


@pytest.mark.parametrize("hooked", [frozenset(), frozenset({"command"})])
def test_our_hook_approves_nothing_unseen_that_the_persons_hook_may_ask_about(hooked):
    simulation = Simulation(default_mode="auto")
    pane = simulation.agent(agent_rules=replace(claudes(), hooked=hooked))
    pane.draw(1, is_working=True)
    call = events.Call("permission", "npm test", "/srv/shop", can_approve=True)
    simulation.feed(events.Hooked(pane.id, "1/1", call, "ticket", 3))
    simulation.wait(4)
    assert [bool(each.error) for each in simulation.results["ticket"]] == [bool(hooked)]


@pytest.mark.parametrize(
    ("command", "settings", "is_approved"),
    [
        ("git status", {}, True),
        ("npm test", {}, False),
        ("ls && bash -c 'make test'", {}, False),
        ("npm test", {"guard": {"allow": ["npm test"]}}, True),
        ("npm test && pytest", {"guard": {"allow": ["npm test"]}}, False),
        ("npm test", {"guard": {"allow_exact": ["npm test"]}}, True),
    ],
)
def test_only_the_persons_own_list_lets_project_code_out_of_codexs_sandbox(command, settings, is_approved):
    simulation = Simulation(default_mode="auto", **settings)
    pane = simulation.pane(CodexPane)
    pane.ask_to_run(command, then=3)
    assert pane.picked == ["Yes, proceed"] * is_approved
    for question in simulation.engine.questions():
        assert (
            f"outside the agent's sandbox; to allow this command for good, run `herd-hooks answer {pane.id}"
            in (question["reason"])
        )
        assert question["takes_always"]


@pytest.mark.parametrize(("more", "picked"), [({}, []), ({"scope": "subject", "match": {"exact": "make it"}}, [1])])
def test_a_rule_leaves_the_sandbox_only_for_a_command_that_it_names(more, picked):
    simulation = Simulation(SAYS_YES | more)
    pane = simulation.pane(CodexPane)
    pane.ask_to_run("make it", then=3)
    assert len(pane.picked) == len(picked)


@pytest.mark.parametrize("words", ["`ls` requires approval by policy", "`ls` requires approval: it is slow"])
def test_codexs_dialog_names_a_rule(words):
    simulation = Simulation(default_mode="auto")
    pane = simulation.pane(CodexPane)
    pane.ask_to_run("ls", then=3, reason=words)
    assert (pane.picked, "own settings" in reason_of(simulation)) == ([], True)


def test_the_default_mode_approves_what_was_allowed_for_good_and_nothing_else():
    simulation = Simulation(projects={"/srv/shop": {"guard": {"allow": ["make"], "allow_exact": ["npm run seed"]}}})
    commands = ("npm run seed", "npm run seed && ls", "npm test", "make")
    panes = [simulation.agent() for _ in commands] + [simulation.agent(path="/srv/other")]
    for pane, command in zip(panes, [*commands, commands[0]], strict=True):
        pane.ask_to_run(command, then=3)
    assert [pane.picked for pane in panes] == [["Yes"], [], [], [], []]
    assert simulation.reasons("blocked") == []


def test_a_task_that_a_hung_agent_never_reads_is_given_back():
    class Hung(Simulation):
        def _ask_tmux(self, effect):
            if isinstance(effect, effects.Send) and effect.take_back:
                self.feed(events.Sent(effect.pane, "taken-back", "it was not read"))
            else:
                super()._ask_tmux(effect)

    simulation = Hung()
    pane = simulation.agent()
    pane.change(program=replace(pane.facts.program, has_shell_behind=True))
    pane.draw(3)
    simulation.send(pane, "touch oops")
    simulation.wait(60)
    assert (pane.typed, simulation.entries("sent", "ok", "reason")) == ([], [(False, "it was not read")])
    assert simulation.engine.status()[0]["queued"] == 0
    assert any("it was not read" in notice for notice in simulation.notices)


@pytest.mark.parametrize(
    ("command", "is_approved"),
    [
        *((each, False) for each in ("touch db/a", "cd db && mkdir -p a/b", "bash -c 'touch src/../db/a'")),
        *((each, False) for each in ("ruff format db", "black db/a.py", "npx prettier --write .", "npm run format")),
        *((each, False) for each in ("find db -name '*.py' | xargs black", "ruff format")),
        *((each, False) for each in ("cp a db", "sed -i s/a/b/ db/a", "ls | tee db/a", "mv db old")),
        *((each, True) for each in ("touch src/a", "ruff format src", "ruff format --check .", "cat db/a", "npm ci")),
        *((each, True) for each in ("git add db", "cp db/a src", "sed -i s/a/b/ src/a", "npm test")),
    ],
)
def test_a_rule_on_edits_holds_for_what_a_command_writes(command, is_approved):
    simulation = Simulation(default_mode="overnight", guard={"allow": ["cp", "sed", "tee", "mv"]})
    pane = simulation.agent(agent_rules=claudes(ask=["Edit(./db/**)"]))
    pane.ask_to_run(command, then=3)
    assert pane.picked == ["Yes"] * is_approved
    assert is_approved or "Edit(./db/**)" in reason_of(simulation)


@pytest.mark.parametrize(("command", "picked"), [("ruff format .", ["Yes"]), ("npx prettier --write .", [])])
def test_a_formatter_meets_only_the_rules_on_its_kinds_of_file(command, picked):
    rules = claudes(deny=["Edit(package-lock.json)", "Edit(.env*)"])
    pane = Simulation(default_mode="overnight").agent(agent_rules=rules)
    pane.ask_to_run(command, then=3)
    assert pane.picked == picked


@pytest.mark.parametrize(
    ("command", "picked"),
    [
        *((each, []) for each in ("echo a > db/a", "cd db; ls >> a", "sh -c 'ls &> db/a'", "ls > a && npm test")),
        ("cat db/a > b", ["Yes"]),
    ],
)
def test_they_bind_a_rule_that_says_yes_to_a_redirection(command, picked):
    pane = Simulation(SAYS_YES).agent(agent_rules=claudes(ask=["Edit(./db/**)", "Bash(npm test)"]))
    pane.ask_to_run(command, then=3)
    assert pane.picked == picked
