"""What contestants are sent."""

# ruff: noqa: F811  (fixtures are imported)

import asyncio
import hashlib
import json
from dataclasses import asdict

import pytest

import tourney
from tests.judges.test_llm import ask, environment, llm, server, winner  # noqa: F401
from tourney.cli.report import print_preview
from tourney.judges.llm.judge import LLM

ROW = {"question": "Q", "answer": "SECRET"}
URL = "http://127.0.0.1:1/v1"  # never called


def performer(model, prompt):
    return (model.prompted(prompt) if prompt else model.answering()).perform


@pytest.mark.parametrize(
    ("prompt", "cases", "sent"),
    [
        ("A poem", [], ["A poem"]),
        ("Be brief", ["q"], ["Be brief", "q"]),
        ("Be brief", [ROW], ["Be brief", "Q"]),
        ("Be brief", [{" Input": 0, "id": 1}, {" Input": 2}], ["Be brief", "0"]),
        ("Be brief", [{"riddle": "Q"}], ["Be brief", "Q"]),
        (None, [ROW], ["Q"]),
        (None, ["{x}", ROW], ["{x}"]),
        ("Q: {case}", [ROW], ["Q: Q"]),
        ("Q: {case}", [ROW | {"case": 7}], ["Q: 7"]),
        ("Q: {{case}}", ["\\1 {case}"], ["Q: \\1 {case}"]),
        ("{question}{{question}}{{ question }}", [ROW | {"question": "{answer}"}], ["{answer}" * 3]),
        ("{a}, {{ b c }}, {1}", [{"a": "", "b c": 2, 1: 3}], [", 2, 3"]),
        ('{"a": {"b": {question}}}', [ROW], ['{"a": {"b": Q}}']),
        (r"Solve.\n{question} \boxed{answer}", [ROW], [r"Solve.\nQ \boxed{answer}"]),
        (r"\{answer} \{{ x }} {question}", [ROW], ["{answer} {{ x }} Q"]),
        (r"Greet \{name}", [ROW], ["Greet {name}", "Q"]),
    ],
)
def test_a_contestant_gets_only_what_its_prompt_names(server, llm, prompt, cases, sent):
    contestant, case = performer(llm, prompt), tuple(cases[:1])
    contestant.check_cases(cases)
    ask(contestant, case)
    expected = list(zip(["system", "user"][-len(sent) :], sent, strict=True))
    assert [(m["role"], m["content"]) for m in server.calls[0].body["messages"]] == expected
    assert contestant.describe(case) == "\n\n".join(f"{role}:\n{text}" for role, text in expected)


@pytest.mark.parametrize(
    "prompt",
    ['{"answer": 1}', '{{"answer": 1}}', "{answer: 1}", "f() { answer }", "if (x) {return x}", "{} a{2,3} {0}",
     r"\{x\}", r"\frac{a}{b} \boxed{{answer}}", "{ {"],
)  # fmt: skip
def test_other_braces_stay_as_typed(prompt):
    assert performer(LLM("m", base_url=URL), prompt).describe((ROW,)) == f"system:\n{prompt}\n\nuser:\nQ"


@pytest.mark.parametrize(
    ("prompt", "cases", "words"),
    [
        ("{qestion}", [ROW], "Did you mean 'question'"),
        ("{question} {{ Answer }}", [ROW], "Did you mean 'answer'"),
        ("{{ item.question }}", [ROW], "Did you mean 'question'"),
        ("{source txt}", [{"source text": 1, "b": 2}], "Did you mean 'source text'"),
        ("{question}", ["q"], r"write \{case\}.*write \\\{question\}"),
        ("{case}", [], "--cases"),
        (None, [], "--cases"),
        ("Be brief", [{"english": 1, "french": 2}], "'english', 'french'"),
        ("{case}", [{"instruction": 1, "input": 2, "output": 3}], "'instruction', 'input'"),
        (None, [ROW | {"case": 7}], "Which column"),
        (None, [{"riddle": 1}, {"solution": 2}], "Which column"),
        (None, [ROW, {"answer": "SECRET"}], "Case 2 has no 'question'"),
        ("{hint}", [ROW, ROW | {"hint": 1}], "Case 1 has no 'hint'"),
        ("{question}", [ROW, {"question": None}], "Case 2 has no 'question'"),
        ("Be brief", [("Q", "SECRET")], "is a tuple"),
    ],
)
def test_a_doubt_is_refused_before_any_call(server, llm, prompt, cases, words):
    items = {name: tourney.Item(name, perform=performer(llm, prompt)) for name in "ab"}
    with pytest.raises(tourney.InputError, match=words):
        winner(items, llm, cases=cases or None)
    assert not server.calls


def test_max_tokens_is_no_part_of_a_contestants_revision():
    def revision(prompt="p", **settings):
        return performer(LLM("m", base_url=URL, **settings), prompt).revision

    assert revision() == revision(max_tokens=9999) not in (revision("q"), revision(temperature=1))


@pytest.mark.parametrize(
    ("prompt", "cases", "same"),
    [
        ("Be brief", [], True),
        ("Be brief", ["q"], True),
        ("{question}", [ROW], True),
        (None, ["q"], True),
        (None, ["q", ROW], False),
        ("Be brief", [ROW], False),
        ("{case}", [ROW], False),
        ("{{question}}", [ROW], False),
        (r"{question} \boxed{answer}", [ROW], False),
    ],
)
def test_format_1_answers_are_reused_only_for_the_same_requests(prompt, cases, same):
    old = hashlib.sha256(json.dumps([URL, None, 2048, prompt or "{case}"]).encode()).hexdigest()
    assert performer(LLM("m", base_url=URL), prompt).format_1_revision(cases) == (old if same else None)


def test_the_judges_revision_is_the_one_in_format_1_journals():
    judge = LLM("m", base_url=URL)
    assert judge.identity == judge.answering().perform.identity == "llm:m"
    assert judge.revision == "8de9f964a0c2a4a74bb6d1a46f6f265641c0d050576b083dc5d619e486b930f6"


def test_a_preview_shows_the_request_of_the_first_contestant(server, llm, capsys):
    items = {name: llm.prompted(f"{name}: {{question}}") for name in "abcd"}
    preview = asyncio.run(tourney.preview(items, llm, cases=[ROW], seed=1))
    first = preview.question.partition("<the answer that ")[2][0]
    assert asdict(preview)["request"] == f"user:\n{first}: Q" and not server.calls
    print_preview(preview)
    assert f"A contestant's request:\n\n{preview.request}\n" in capsys.readouterr().out
    assert asyncio.run(tourney.preview(["a", "b"], llm)).request is None


def chat(*turns):
    return [dict(zip(("role", "content"), turn.split(":", 1), strict=True)) for turn in turns]


CHAT = chat("system:S", "user:Q1", "assistant:A1", "user:Q2", "assistant:SECRET")
TURNS = ["user:Q1", "assistant:A1", "user:Q2"]


@pytest.mark.parametrize(
    ("prompt", "case", "sent"),
    [
        ("", CHAT, ["system:S", *TURNS]),
        ("P", CHAT, ["system:P\n\nS", *TURNS]),
        ("P", {"Messages": json.dumps(CHAT[1:]), "prompt": "Q1"}, ["system:P", *TURNS]),
        ("P", {"conversation": CHAT[1:], "system": "S"}, ["system:P\n\nS", *TURNS]),
        ("", {"prompt": [CHAT[1] | {"rating": 5}], "answer": "SECRET"}, ["user:Q1"]),
        ("Say: {case}", CHAT, ["system:S", *TURNS[:2], "user:Say: Q2"]),
        ("Sum up {messages}", {"messages": CHAT[3:]}, ["user:Sum up [user]\nQ2"]),
        ("P", {"system": "S", "user": "Q", "assistant": "SECRET"}, ["system:P\n\nS", "user:Q"]),
        ("", {"system": "", "user": "Q"}, ["user:Q"]),
        ("{system} {case}", {"system": "S", "user": "Q"}, ["user:S Q"]),
        ("", ROW | {"system": "SECRET"}, ["user:Q"]),
        ("", ROW | {"user": "alice", "conversation": "prose"}, ["user:Q"]),
    ],
)
def test_a_chat_is_sent_as_messages_without_its_reference(server, llm, prompt, case, sent):
    before = json.dumps(case)
    ask(performer(llm, prompt), (case,))
    assert server.calls[0].body["messages"] == chat(*sent)
    assert json.dumps(case) == before


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ({"messages": repr(CHAT)}, "Write it as JSON"),
        ({"conversation": [{"from": "gpt", "value": "SECRET"}]}, "Write it as JSON"),
        (chat("user:Q", "gpt:SECRET"), "role 'gpt'"),
        (chat("assistant:SECRET"), "no message from the user"),
        (chat("user:Q", "assistant:SECRET", "system:S"), "Move it to the start"),
        (ROW | {"image": "cat.png"}, "pathlib.Path"),
    ],
)
def test_a_doubtful_chat_is_refused(llm, case, words):
    with pytest.raises(tourney.InputError, match=f"Case 1 .*{words}"):
        performer(llm, "P").check_cases([case])
