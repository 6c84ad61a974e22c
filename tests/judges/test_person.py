import asyncio

import pytest

import tourney
from tourney.core.judge import Question
from tourney.judges.person import Person

pytestmark = pytest.mark.asyncio


@pytest.mark.parametrize("concurrency", [1, 4])
async def test_whoever_shows_the_questions_decides_the_order(concurrency):
    person, asked = Person(), []

    async def show():
        while True:
            question = await person.next_question()
            asked.append(frozenset((question.first, question.second)))
            person.answer(question, tourney.FIRST if question.first > question.second else tourney.SECOND)

    showing = asyncio.create_task(show())
    result = await tourney.rank([3, 1, 4, 5, 2, 6], person, concurrency=concurrency, seed=1)
    showing.cancel()
    assert result.ranking == [6, 5, 4, 3, 2, 1]
    assert len(set(asked)) == len(asked) == result.duels


async def test_a_second_answer_never_lands_on_the_next_question():
    person = Person()
    calls = [asyncio.create_task(person(Question("a", other, (), 0))) for other in "bc"]
    first = await person.next_question()
    assert person.answer(first, tourney.TIE)
    second = await person.next_question()
    assert not person.answer(first, tourney.FIRST)
    assert person.answer(second, tourney.SKIP)
    assert [answer.value for answer in await asyncio.gather(*calls)] == [tourney.TIE, tourney.SKIP]


async def test_a_cancelled_question_takes_no_answer_and_a_word_is_no_verdict():
    person = Person()
    call = asyncio.create_task(person(Question("a", "b", (), 0)))
    question = await person.next_question()
    with pytest.raises(tourney.InputError, match="'left'"):
        person.answer(question, "left")
    call.cancel()
    assert not person.answer(question, tourney.FIRST)
