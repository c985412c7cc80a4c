"""A person's words go into the field of a dialog, and Enter follows only once they show there."""

import pytest

from tests.support.simulation import AgentPane, Simulation

QUESTION = ([" ☐ Payments", " Which provider should checkout use?"], ("Cards", "Invoice", "Type something."))
PLAN = ([" Ready to code?", " Add a table."], ("Yes, manually approve edits", "Tell Claude what to change"))


class PaneWithField(AgentPane):
    """As in Claude Code, what is pasted takes the place of the last option's label."""

    drops_pastes = False

    def press(self, text):
        if text == "Escape":
            self.draw(menu=None)
        elif self.menu and text.startswith("\x1b[200~"):
            header, options = self.menu
            if self.highlight == len(options) - 1 and not self.drops_pastes:
                self.draw(menu=(header, (*options[:-1], text[6:-6])))
        else:
            super().press(text)


def asking(dialog):
    simulation = Simulation()
    agent = simulation.pane(PaneWithField)
    agent.ask(*dialog, 2)
    (question,) = simulation.engine.questions()
    return simulation, agent, question


@pytest.mark.parametrize("reply", [{}, {"option": "type something."}], ids=["alone", "beside its option"])
def test_a_reply_is_typed_into_the_field_as_one_line(reply):
    simulation, agent, question = asking(QUESTION)
    assert question["takes_text"] and question["text_option"] == "Type something."
    assert simulation.answer(question, text="2 coins\nor a voucher", **reply).error == ""
    assert agent.picked == ["2 coins or a voucher"]
    assert simulation.entries("answered", "answer", "approves") == [("2 coins or a voucher", None)]
    assert len(simulation.entries("asked")) == 1


def test_a_plan_is_refused_through_its_field():
    simulation, agent, question = asking(PLAN)
    assert simulation.answer(question, yes=False, text="Use the old table").error == ""
    assert (agent.picked, simulation.entries("answered", "approves")) == (["Use the old table"], [(False,)])


def test_a_field_of_one_row_shows_only_the_end_of_the_text():
    simulation, agent, question = asking(QUESTION)
    press = agent.press
    agent.press = lambda text: press(text.replace("Cards, or else a voucher from the ", "> "))
    assert simulation.answer(question, text="Cards, or else a voucher from the shop").error == ""
    assert agent.picked == ["> shop"]


def test_a_bare_no_leaves_the_field_empty():
    simulation, agent, question = asking(PLAN)
    assert (simulation.answer(question, yes=False).error, agent.typed) == ("", ["Escape"])


def test_the_reason_for_refusing_a_question_is_no_answer_to_it():
    simulation, agent, question = asking(QUESTION)
    assert simulation.answer(question, yes=False, text="Leave payments alone", then=8).error == ""
    assert (agent.picked, agent.messages) == ([], ["Leave payments alone"])


@pytest.mark.parametrize(
    ("reply", "error"), [({"text": " "}, "empty"), ({"option": "Type something."}, "needs a text")]
)
def test_an_empty_field_is_not_submitted(reply, error):
    simulation, agent, question = asking(QUESTION)
    assert error in simulation.answer(question, **reply).error
    assert agent.typed == []


def test_enter_waits_for_the_text_to_show():
    simulation, agent, question = asking(QUESTION)
    agent.drops_pastes = True
    assert "the text did not appear" in simulation.answer(question, text="A voucher", then=10).error
    assert agent.picked == []


def test_nothing_is_pasted_into_a_dialog_that_has_taken_its_place():
    simulation, agent, question = asking(QUESTION)
    agent.press = lambda _: agent.ask_to_run("rm -rf build", highlight=2)
    assert simulation.answer(question, text="A voucher", then=10).error
    assert agent.typed == ["Down"]
