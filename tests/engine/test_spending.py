"""`budget` and `quota_reserve` in the engine, with a pretend count of usage."""

import json

import pytest

from herd_hooks.engine import events
from herd_hooks.engine.facts import Checkout
from herd_hooks.engine.usage import Accounts, Bill, Count, Spent, Window
from herd_hooks.system.machine.places import shipped_dir
from tests.support.simulation import NOON, Simulation


class Night(Simulation):
    """Counts once a second, as the daemon's meter would."""

    def __init__(self, **settings):
        super().__init__(**settings)
        self.spent, self.windows, self.unpriced, self.is_counting = {}, (), (), True
        self.feed(events.Counted({}, Accounts()))
        self.count()

    def count(self):
        self.later(1, self.count)
        if not self.is_counting:
            return
        subjects = {pane: self.engine.usage_subject(pane) for pane in self.panes}
        counts = {
            pane: Count(each.conversation.id, None, self.steady, "plan", Bill(output=1))
            for pane, each in subjects.items()
            if each
        }
        bills = {folder: Bill(priced=cost, unpriced=self.unpriced) for folder, cost in self.spent.items()}
        spent = tuple(Spent(folder, Checkout(), bill) for folder, bill in bills.items())
        self.feed(events.Counted(counts, Accounts({"plan": self.windows}, spent)))

    def restart(self, *args, **options):
        super().restart(*args, **options)
        self.feed(events.Counted({}, Accounts()))

    def send(self, pane, text, then=5):
        super().send(pane, text, task_id=f"m{len(self.tasks):08x}")
        self.wait(then)

    def spend(self, dollars, folder="/srv/shop"):
        self.spent[folder] = dollars
        self.wait(3)

    def stopped(self):
        return [each for each in self.engine.questions() if each["kind"] == "stopped"]


def test_a_spent_budget_holds_tasks_and_asks_once_for_all_panes():
    night = Night(budget=1)
    panes = [night.agent(), night.agent()]
    night.spend(1.05)
    for pane in panes:
        night.send(pane, "Mend the cart")
    (question,) = night.stopped()
    assert "$1.05 of $1.00" in question["text"]
    assert [pane.typed for pane in panes] == [[], []]
    assert all("budget is spent" in each["held"] for each in night.engine.queue())
    night.spend(0.4)  # a day has passed
    night.wait(3)
    assert (night.stopped(), [pane.messages for pane in panes]) == ([], [["Mend the cart"]] * 2)


def test_the_answer_allows_the_amount_once_more():
    night = Night(budget=1)
    pane = night.agent()
    night.spend(1.1)
    night.send(pane, "Mend the cart")
    assert not night.answer(night.stopped()[0], option="Allow $1.00 more", then=5).error
    assert (pane.messages, night.stopped()) == (["Mend the cart"], [])
    night.spend(2.09)
    assert night.stopped() == []
    night.spend(2.1)
    assert len(night.stopped()) == 1


def test_a_project_s_budget_holds_only_its_own_agents():
    night = Night(projects={"/srv/shop": {"budget": 1}})
    shop, site = night.agent(), night.agent(path="/srv/site")
    night.spend(5, "/srv/site")
    assert night.stopped() == []
    night.spend(1, "/srv/shop/cart")
    for pane in (shop, site):
        night.send(pane, "Go on")
    assert (shop.messages, site.messages) == ([], ["Go on"])


def test_no_task_goes_before_the_last_turn_is_counted():
    night = Night(budget=1)
    pane = night.agent()
    night.send(pane, "First")
    night.send(pane, "Second")
    night.is_counting = False
    pane.say("● Done.", then=10)
    night.is_counting = True
    night.spend(1)
    night.wait(60)
    assert pane.messages == ["First"]


def test_a_count_that_never_comes_does_not_stop_the_night():
    night = Night(budget=1)
    night.is_counting = False
    pane = night.agent()
    night.send(pane, "First", then=45)
    assert pane.messages == ["First"]


def test_a_spent_budget_leaves_an_approval_to_the_person():
    night = Night(budget=1, default_mode="auto")
    pane = night.agent()
    night.spend(1)
    pane.ask_to_run("git status", then=5)
    assert pane.picked == []
    (question,) = (each for each in night.engine.questions() if each["kind"] == "permission")
    night.answer(question, option="Yes")
    assert pane.picked == ["Yes"]


def test_a_turn_is_interrupted_once_at_120_percent_even_across_a_restart():
    night = Night(budget=1)
    pane = night.agent()
    pane.is_deaf = True
    pane.draw(1, is_working=True)
    night.spend(1.19)
    assert pane.typed == []
    night.crash_at_send = "after"
    night.spend(1.2)
    night.spend(3)
    night.restart()
    night.wait(60)
    assert pane.typed == ["Escape"]


@pytest.mark.parametrize("stops_at_once", [False, True])
def test_a_second_key_follows_only_while_the_turn_goes_on(stops_at_once):
    profile = json.loads((shipped_dir("rules") / "agents/claude.json").read_text()) | {"interrupt": ["Escape"] * 2}
    night = Night(budget=1, files={"agents/claude.json": profile})
    pane = night.agent()
    pane.press = lambda key: stops_at_once and pane.say("● Interrupted")
    pane.draw(1, is_working=True)
    night.spend(2)
    night.wait(30)
    assert pane.typed == ["Escape"] * (1 if stops_at_once else 2)
    assert stops_at_once or 0.2 <= pane.typed_at[1] - pane.typed_at[0] < 0.5


@pytest.mark.parametrize("case", ["idle", "dialog", "paused", "watch"])
def test_nothing_else_gets_the_interrupt(case):
    night = Night(budget=1, default_mode="watch" if case == "watch" else "recover")
    pane = night.agent(paused=case == "paused")
    pane.draw(1, is_working=case != "idle")
    if case == "dialog":
        pane.ask_to_run("make", then=1)
    night.spend(9)
    night.wait(30)
    assert pane.typed == []


@pytest.mark.parametrize("how", ["the setting is raised", "more is allowed", "the sum falls"])
def test_an_interrupted_turn_is_offered_again_when_the_budget_has_room(how):
    night = Night(budget=1)
    pane = night.agent()
    pane.is_deaf = True
    pane.draw(1, is_working=True)
    night.spend(2)
    pane.is_deaf = False
    pane.say("❯ Mend the cart\n  ⎿  Interrupted · What should Claude do instead?", then=5)
    if how == "the setting is raised":
        night.reload(budget=5)
    elif how == "more is allowed":
        night.answer(night.stopped()[0], option="Allow $1.00 more")
    else:
        night.spend(0.5)
    night.wait(3)
    (question,) = night.stopped()
    night.answer(question, option="Go on")
    assert pane.messages == ["continue"]


def test_a_budget_over_a_model_without_a_price_is_reported():
    night = Night(budget=1)
    night.unpriced = ("demo-model",)
    night.spend(0)
    assert night.engine.usage_problems() == [
        "the budget leaves out demo-model, which has no price; add it to `prices` in settings.json"
    ]


def test_a_reserve_holds_a_task_until_the_window_resets():
    night = Night(quota_reserve=20)
    night.windows = (Window("short", 10, NOON + 100, NOON), Window("week", 80, NOON + 600, NOON))
    pane = night.agent()
    night.send(pane, "Mend the cart", then=500)
    assert night.engine.describe(pane.id)["quota"] == {"used": 80, "resets_at": "2026-03-02T12:10:00+00:00"}
    assert "until Mon 12:10" in night.engine.queue()[0]["held"]
    assert pane.messages == []
    assert any("quota_reserve" in notice for notice in night.notices)
    night.wait(115)
    assert (pane.messages, night.engine.describe(pane.id)["quota"]) == (["Mend the cart"], None)


def test_a_reserve_lets_a_running_turn_have_its_approvals():
    night = Night(quota_reserve=20, default_mode="auto")
    night.windows = (Window("week", 99, NOON + 600, NOON),)
    pane = night.agent()
    night.wait(2)
    pane.ask_to_run("git status", then=3)
    assert pane.picked == ["Yes"]
