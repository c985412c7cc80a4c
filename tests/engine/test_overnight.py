"""The mode `overnight` keeps a night going, within every limit of the safe defaults."""

import pytest

from herd_hooks.engine.facts import Checkout
from herd_hooks.screen.offers import is_mere_offer
from tests.engine.act.test_protections import CodexPane, claudes
from tests.engine.observe.test_stops import DONE, FULL, LOGIN, causes, stopped_at
from tests.support.simulation import Simulation

COMMIT = "git add -A && git commit -m 'Add coupons'"
NO_HOOKS = Checkout("/srv/shop", "/srv/shop", may_have_git_hooks=False)


def night(**settings):
    return Simulation(default_mode="overnight", **settings)


@pytest.mark.parametrize(
    ("mode", "command", "picked"),
    [
        ("overnight", COMMIT, ["Yes"]),
        ("overnight", "mkdir -p src/coupons", ["Yes"]),
        ("overnight", "npm test", ["Yes"]),
        ("overnight", "git push", []),
        ("overnight", "git commit --amend -m a", []),
        ("overnight", "rm cart.js", []),
        ("watch:overnight", COMMIT, []),
        ("edit", COMMIT, []),
    ],
)
def test_it_alone_approves_safe_writes(mode, command, picked):
    agent = Simulation(default_mode=mode).agent()
    agent.ask_to_run(command, then=5)
    assert agent.picked == picked


def test_it_heeds_the_agents_own_rules():
    agent = night().agent(agent_rules=claudes(ask=["Bash(git commit:*)"]))
    agent.ask_to_run(COMMIT, then=5)
    assert agent.picked == []


@pytest.mark.parametrize(
    ("checkout", "command", "allow", "is_approved"),
    [
        (NO_HOOKS, COMMIT, [], True),
        (Checkout("/srv/shop", "/srv/shop"), COMMIT, [], False),
        (Checkout("/srv/shop", "/srv/shop"), COMMIT, ["git commit"], True),
        (NO_HOOKS, "git -C vendor commit -m a", [], False),
        (NO_HOOKS, "cd vendor && git commit -m a", [], False),
    ],
)
def test_a_commit_leaves_the_sandbox_only_without_hooks(checkout, command, allow, is_approved):
    agent = night(guard={"allow": allow}).pane(CodexPane, checkout=checkout)
    agent.ask_to_run(command, then=5)
    assert bool(agent.picked) == is_approved


@pytest.mark.parametrize(("command", "bars_hooks"), [(COMMIT, True), ("git status", False)])
def test_the_hooks_are_looked_for_again_just_before_the_yes(command, bars_hooks):
    simulation, sends = night(), []
    agent, ask_tmux = simulation.pane(CodexPane, checkout=NO_HOOKS), simulation._ask_tmux
    simulation._ask_tmux = lambda effect: (sends.append(getattr(effect, "reach", None)), ask_tmux(effect))
    agent.ask_to_run(command, then=5)
    assert [each.bars_git_hooks for each in sends if each] == [bars_hooks]


def test_it_refuses_what_nobody_answers_and_goes_on_before_the_queue():
    simulation = night()
    agent = simulation.agent()
    agent.draw(2, is_working=True)
    simulation.send(agent, "the next task")
    agent.ask_to_run("rm -rf build", then=590)
    assert agent.picked == []
    agent.replies.append(DONE)
    agent.draw(30, is_working=False)
    assert agent.picked == ["No"]
    assert [each[:14] for each in agent.messages] == ["Nobody is here", "the next task"]
    assert simulation.entries("answered", "by", "approves", "subject") == [("rule", False, "rm -rf build")]


def test_a_question_of_the_agents_is_never_refused():
    agent = night().agent()
    agent.ask([" Which database should the cart use?"], ("Postgres", "SQLite", "No"), then=2000)
    assert agent.typed == []


@pytest.mark.parametrize(("label", "picked"), [("No", ["No"]), ("<no>", ["No"]), ("Yes", [])])
def test_any_rule_may_say_no_to_a_denied_command(label, picked):
    rule = {"id": "mine", "on": "prompt", "dialogs": ["permission"], "do": [{"choose": [label]}]}
    agent = Simulation(rule).agent()
    agent.ask_to_run("rm -rf /", then=5)
    assert agent.picked == picked


def test_it_compacts_and_goes_on_once_that_is_done():
    simulation, agent = stopped_at(FULL, default_mode="overnight")
    simulation.wait(120)
    assert agent.messages == ["/compact"]
    agent.say("  ⎿  Compacted", then=5)
    assert (agent.messages, simulation.entries("asked")) == (["/compact", "continue"], [])


def test_a_context_that_stays_full_is_left_to_the_person():
    simulation, agent = stopped_at(FULL, default_mode="overnight")
    agent.say(FULL)
    agent.replies.extend([FULL] * 20)
    simulation.wait(300)
    assert (agent.messages, causes(simulation)) == (["/compact"] * 4, [("stopped", "context")])


def test_a_login_is_left_to_the_person():
    simulation, agent = stopped_at(LOGIN, default_mode="overnight")
    assert (agent.typed, causes(simulation)) == ([], [("stopped", "login")])


@pytest.mark.parametrize(
    ("mode", "question", "messages"),
    [
        ("overnight", "Would you like me to also update the README?", ["the next task"]),
        ("overnight", "Should I use Postgres or SQLite?", []),
        ("drive", "Would you like me to also update the README?", []),
    ],
)
def test_only_here_the_queue_goes_on_after_an_offer(mode, question, messages):
    simulation, agent = stopped_at(f"{DONE} {question}", default_mode=mode)
    simulation.send(agent, "the next task")
    simulation.wait(5)
    assert (agent.messages, bool(causes(simulation))) == (messages, not messages)


@pytest.mark.parametrize(
    ("reply", "is_offer"),
    [
        ("The coupons are implemented. Want me to open a pull request?", True),
        ("I added coupons to the cart.\n\nWould you like me to add a test as well?", True),
        ("Done. Let me know if you'd like me to update the docs.", True),
        ("I could not fix it. Would you like me to also look at the docs?", False),
        ("3 tests still fail. Would you like me to also fix those?", False),
        ("The plan is ready. Would you like me to proceed?", False),
        ("The plan is done. Shall I implement it?", False),
        ("I found two tables. Should I also drop the old one?", False),
        ("Done. Which port does staging use? Would you like me to also add a test?", False),
        ("Done. Would you like me to:\n1. Push\n2. Wait", False),
        ("Would you like me to also update the README?", False),
        ("", False),
    ],
)
def test_an_offer_is_told_from_a_question(reply, is_offer):
    assert is_mere_offer(reply, ()) == is_offer
