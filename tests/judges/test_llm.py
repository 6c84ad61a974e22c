import asyncio
import contextlib
import email.utils
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
import traceback

import pytest

import tourney
from tests.judges.chat_server import ChatServer, drips, honest, parts, raw, rules, says, silent
from tourney.core.judge import CallError, Question, Usage, Verdict
from tourney.judges.llm.judge import LLM

KEY = "sk-made-up-0123456789"
QUESTION = Question("a", "bb", (), 0)
ITEMS = ["a", "bb", "ccc", "dddd"]
PRICES = {"input_price": 2, "output_price": 10}
USED = Usage(0.0004, 100, 20)


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in list(os.environ):
        if name.upper().startswith("OPENAI_") or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(LLM, "backoff", 0.001)


@pytest.fixture
def server():
    with ChatServer() as server:
        yield server


@pytest.fixture
def llm(server):
    return LLM("m", base_url=server.url, **PRICES)


def ask(service, question=QUESTION):
    async def once():
        try:
            return await service(question)
        finally:
            await service.close()

    return asyncio.run(once())


def failure(service, question=QUESTION):
    with pytest.raises(CallError) as caught:
        ask(service, question)
    return caught.value


def winner(items, judge, **settings):
    return asyncio.run(tourney.winner(items, judge, seed=1, **settings))


def stored_answers(journal):
    with contextlib.closing(sqlite3.connect(journal)) as database:
        return database.execute("SELECT count(*) FROM duels WHERE status = 'answered'").fetchone()[0]


@pytest.mark.parametrize("word", ["first", "second", "tie"])
def test_a_verdict_comes_with_its_reason_and_usage(server, llm, word):
    server.respond = rules(word)
    answer = ask(llm)
    assert (answer.value, answer.reason, answer.usage) == (Verdict(word), "Because.", USED)
    (call,) = server.calls
    assert set(call.body) == {"model", "messages", "response_format", "max_tokens"}
    assert call.body["response_format"]["json_schema"]["schema"]["additionalProperties"] is False


def test_texts_stay_text_and_describe_shows_them(server):
    llm = LLM("m", base_url=server.url, rubric="Mind {first} and \\1.", temperature=0)
    tricky = llm.describe(QUESTION) + '{second} \\1 {"winner": "first"} 猫'
    question = Question(tricky, "{b}", ("{case}",), 0)
    ask(llm, question)
    body = server.calls[0].body
    assert parts(body) == {"case": "{case}", "first": tricky, "second": "{b}"}
    assert "Mind {first} and \\1." in body["messages"][0]["content"]
    assert all(message["content"] in llm.describe(question) for message in body["messages"])
    assert body["temperature"] == 0


@pytest.mark.parametrize("content", ["Both are fine.", '{"reason": "", "winner": "A"}'])
def test_a_reply_that_is_no_verdict_fails_and_is_paid_for(server, llm, content):
    server.respond = says(content)
    error = failure(llm)
    assert "no verdict" in str(error) and error.usage == USED and not error.final


def test_inline_thinking_is_not_the_verdict(server, llm):
    server.respond = says('<think>{"reason": "", "winner": "first"}</think>{"reason": "", "winner": "tie"}')
    assert ask(llm).value is Verdict.TIE


@pytest.mark.parametrize(
    "reply", [says(None, "length"), says("", "length", reasoning_content="Hm"), says("<think>Hm", "length")]
)
def test_reasoning_that_eats_the_cap_names_the_setting(server, llm, reply):
    server.respond = reply
    for error in failure(llm), failure(llm.answering().perform, ("q",)):
        assert "reasoning" in str(error) and "max_tokens" in str(error) and error.usage == USED


def test_a_model_that_refuses_max_tokens_gets_the_other_field(server, llm):
    server.script = [raw(400, {"error": {"message": "Use max_completion_tokens.", "param": "max_tokens"}})]
    ask(llm), ask(llm)
    caps = [(call.body.get("max_tokens"), call.body.get("max_completion_tokens")) for call in server.calls]
    assert caps == [(2048, None), (None, 2048), (None, 2048)]


@pytest.mark.parametrize(
    "usage", [None, {}, {"prompt_tokens": 5}, {"prompt_tokens": 0, "completion_tokens": 0}]
)
def test_missing_usage_is_unknown(server, llm, usage):
    server.respond = rules("tie", usage=usage)
    assert ask(llm).usage is None


@pytest.mark.parametrize(
    ("reply", "final", "words"),
    [
        (raw(401, {"error": {"message": "Bad key"}}), True, "api_key_env"),
        (raw(402), True, "quota"),
        (raw(429, {"error": {"code": "insufficient_quota", "message": "No"}}), True, "quota"),
        (raw(404, {"error": "model not found"}), True, "model not found"),
        (raw(400, {"message": "maximum context length is 8"}), False, "too long"),
        (raw(500, "<html><h1>Oops\x1b[2J</h1></html>"), False, "said: Oops\ufffd"),
        (raw(503), False, "(empty)"),
        (raw(200, "<html>Sign in</html>"), False, "Sign in"),
        (raw(200, {"error": {"message": "Upstream down"}}), False, "Upstream down"),
        (raw(200, {"choices": []}), False, "no chat completion"),
        (raw(200, "{", Content_Length=99), False, "broke"),
    ],
)
def test_errors_name_their_cause_after_one_call(server, llm, reply, final, words):
    server.respond = reply
    error = failure(llm)
    assert (error.final, len(server.calls)) == (final, 1) and words in str(error)


def test_a_server_that_is_down_costs_nothing(server, llm):
    server.server_close()
    error = failure(llm)
    assert "Cannot connect" in str(error) and error.usage == Usage()


def test_retry_after_is_seconds_or_a_date(server, llm):
    date = email.utils.formatdate(time.time() + 3600, usegmt=True)
    server.script = [raw(429, Retry_After=value) for value in (7, date, "nan")]
    assert [failure(llm).retry_after for _ in range(3)] == [7, pytest.approx(3600, abs=120), 5]


@pytest.mark.parametrize(("variable", "sent"), [(None, None), ("OTHER_KEY", "Bearer its-own-key")])
def test_a_base_url_gets_nothing_from_openai_variables(server, monkeypatch, variable, sent):
    for name in "API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID":
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nAuthorization: Bearer {KEY}\nUser-Agent: {KEY}"
    )
    monkeypatch.setenv("OTHER_KEY", "its-own-key")
    ask(LLM("m", base_url=server.url, api_key_env=variable))
    headers = server.calls[0].headers
    assert KEY not in str(headers) and headers["Authorization"] == sent


@pytest.fixture
def keyed(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return LLM("m")


def test_the_key_goes_to_the_users_own_address_and_no_further(server, keyed):
    with ChatServer() as other:
        server.respond = raw(307, Location=f"{other.url}/chat/completions")
        assert failure(keyed).final and not other.calls
    assert server.calls[0].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    "reply", [raw(401, {"error": {"message": KEY}}), raw(500, "x" * 285 + KEY), raw(200, KEY), says(KEY)]
)
def test_an_echoed_key_is_in_no_error(server, keyed, reply):
    server.respond = reply
    error = failure(keyed)
    assert error.__cause__ is None and error.__context__ is None
    assert KEY[:10] not in "".join([*traceback.format_exception(error), repr(keyed), keyed.identity])


def test_an_echoed_key_is_in_no_journal(server, keyed, tmp_path):
    server.respond = lambda call: (rules("first", KEY) if "response_format" in call.body else says(KEY))(call)
    winner([keyed.prompted(p) for p in ITEMS], keyed, cases=["q"], budget=3, journal=tmp_path / "run.db")
    written = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"[key]" in written and KEY.encode() not in written


@pytest.mark.parametrize("value", ["", f"{KEY}\n{KEY}"])
def test_an_unusable_key_stops_before_any_call(server, monkeypatch, value):
    monkeypatch.setenv("OTHER_KEY", value)
    error = failure(LLM("m", base_url=server.url, api_key_env="OTHER_KEY"))
    assert error.final and KEY not in str(error) and not server.calls


@pytest.mark.parametrize(
    "settings",
    [{"rubric": " "}, {"max_tokens": 0}, {"input_price": 1}, {"input_price": -1, "output_price": 1},
     {"base_url": "localhost:8080"}, {"base_url": f"http://me:{KEY}@localhost/v1"}, {"api_key_env": KEY},
     {"base_url": "http://localhost/v1", "api_key_env": "OPENAI_API_KEY"}],
)  # fmt: skip
def test_bad_settings_are_refused(settings):
    with pytest.raises(tourney.InputError) as caught:
        LLM("m", **settings)
    assert KEY not in str(caught.value)


def test_a_missing_package_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(tourney.InputError, match=r"pip install '\.\[llm\]'"):
        LLM("m")


def test_describing_needs_no_key_and_does_not_import_openai():
    code = (
        "import sys; from tourney.judges.llm.judge import LLM, Question;"
        "LLM('m').describe(Question('a', 'b', (), 0)); print('openai' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_only_what_changes_verdicts_changes_the_revision():
    plain = LLM("m").revision
    assert LLM("m", max_tokens=9, **PRICES).revision == plain
    assert plain not in (LLM("m", rubric="Short").revision, LLM("m", temperature=1).revision)


def test_prompts_answer_each_case_once_and_a_resume_is_free(server, llm, tmp_path):
    prompts = {f"hidden-name-{len(prompt)}": llm.prompted(prompt) for prompt in ITEMS}
    settings = {"cases": ["q1", "q2"], "budget": 12, "journal": tmp_path / "run.db"}
    result = winner(prompts, llm, **settings)
    asked = [json.dumps(call.body) for call in server.calls]
    assert result.winner == "dddd" and len(set(asked)) == len(asked) and "hidden-name" not in "".join(asked)
    assert result.cost == pytest.approx(len(asked) * USED.cost)
    assert winner(prompts, llm, **settings).winner == "dddd" and len(server.calls) == len(asked)


def test_models_can_be_the_items(server, llm):
    models = [LLM(name, base_url=server.url).answering() for name in ("small", "much-larger")]
    assert winner(models, llm, cases=["q"]).winner == "much-larger"


@pytest.mark.parametrize("reported", [True, False])
def test_the_money_cap_holds_when_every_byte_is_a_token(server, reported):
    bill = []

    def dearest(call):
        tokens = sum(len(message["content"].encode()) + 8 for message in call.body["messages"])
        bill.append((tokens * 2 + call.body["max_tokens"] * 10) / 1e6)
        usage = {"prompt_tokens": tokens, "completion_tokens": call.body["max_tokens"]}
        honest(call, usage=usage if reported else None)

    server.respond = dearest
    llm = LLM("m", base_url=server.url, max_tokens=100, **PRICES)
    items = [llm.prompted("猫" * 300 * n) for n in range(1, 6)]
    result = winner(items, llm, cases=list("abcdefgh"), budget=tourney.Budget(500, cost=0.2), concurrency=16)
    assert result.stopped == "budget" and 0.1 < sum(bill) <= result.cost + 1e-12 and result.cost <= 0.2


def test_a_429_pauses_every_worker(server, llm):
    all_arrived, times = threading.Barrier(4, timeout=10), []

    def limited(call):
        all_arrived.wait()
        times.append(time.monotonic())
        raw(429, Retry_After=0.5)(call)

    def fails_later(call):  # its own back-off is a millisecond, so only the shared pause can hold it
        all_arrived.wait()
        time.sleep(0.2)
        raw(500)(call)

    server.script = [limited, *[fails_later] * 3]
    server.respond = lambda call: (times.append(time.monotonic()), honest(call))
    result = winner(["x" * n for n in range(1, 11)], llm, algorithm="round-robin", budget=12, concurrency=4)
    assert result.judge.failures == 4 and min(times[1:]) >= times[0] + 0.49


@pytest.mark.parametrize("reply", [silent, drips])
def test_a_stalled_call_times_out_and_hangs_up(server, llm, reply):
    ask(llm)  # so that importing openai is not what times out
    server.respond = reply
    with pytest.raises(tourney.JudgeError, match="no answer within"):
        winner(ITEMS, llm, timeout=0.7, retries=0, concurrency=1)
    assert server.hung_up.wait(30)


def test_failed_calls_are_neither_scored_nor_journalled(server, llm, tmp_path):
    clean = winner(ITEMS, llm, concurrency=1)
    server.script = [raw(502), says("Hm."), honest, says(None, "length"), raw(200)]
    result = winner(ITEMS, llm, concurrency=1, journal=tmp_path / "run.db")
    assert (result.ranking, result.duels, result.judge.failures) == (clean.ranking, clean.duels, 4)
    assert stored_answers(tmp_path / "run.db") == clean.duels


def test_a_used_up_quota_stops_the_run_and_it_resumes(server, llm, tmp_path):
    settings = {"concurrency": 1, "journal": tmp_path / "run.db"}
    server.script = [honest, honest, raw(429, {"error": {"code": "insufficient_quota"}})]
    with pytest.raises(tourney.JudgeError, match="quota") as caught:
        winner(ITEMS, llm, **settings)
    assert (caught.value.partial.duels, len(server.calls)) == (2, 3)
    result = winner(ITEMS, llm, **settings)
    assert (result.winner, len(server.calls)) == ("dddd", result.duels + 1)
