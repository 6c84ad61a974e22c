from types import SimpleNamespace

import pytest

import tourney
from tourney.core.judge import Answer, Judge, Verdict
from tourney.tui.widgets.cards import caption, proposed_first


def test_a_name_is_shown_only_if_it_adds_to_the_text():
    assert caption("a[/b]\x1b", "Some text").plain == "a[/b]\ufffd"
    assert not caption("Some text", "Some text").plain
    assert not caption("Some te…", "Some text").plain


def test_the_order_so_far_follows_the_proposal_then_the_scores():
    rows = [SimpleNamespace(name=name) for name in "badc"]
    now = SimpleNamespace(names="abcd", proposal=[2, 0])
    assert [row.name for row in proposed_first(rows, now)] == list("cabd")


@pytest.mark.asyncio
async def test_other_judges_are_given_no_names():
    names = set()

    class Listener(Judge):
        async def __call__(self, question):
            names.add(question.names)
            return Answer(Verdict.FIRST)

    await tourney.Tournament({"ours": "x", "theirs": "y"}, Listener(), budget=3).run()
    assert names == {None}
