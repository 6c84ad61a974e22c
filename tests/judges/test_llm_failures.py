"""What each failure means for the run, and what each call costs."""

# ruff: noqa: F811  (fixtures are imported)

import pytest

import tourney
from tests.judges.chat_server import USAGE, honest, raw, rules, says
from tests.judges.test_llm import (  # noqa: F401
    KEY,
    PRICES,
    QUESTION,
    USED,
    ask,
    environment,
    failure,
    llm,
    server,
    winner,
)
from tourney.core.judge import Usage, Verdict
from tourney.judges.llm.judge import LLM

FREE = Usage()
VERDICT = '{"reason": "", "winner": "first"}'


def error(status, code=None, message="No.", **more):
    return raw(status, {"error": {"code": code, "message": message}, **more})


def choice(**fields):
    return raw(200, {"choices": [fields], "usage": USAGE})


FAILURES = {
    "ended in an error": (says(VERDICT, "error"), "", USED),
    "aborted, uncounted": (says(VERDICT, "abort", usage=None), "", None),
    "null": (says(None), "", USED),
    "blank": (says(" \n"), "", USED),
    "only thinking": (says(f"<think>{VERDICT}"), "", USED),
    "only a thinking part": (says([{"type": "thinking", "text": VERDICT}]), "", USED),
    "no message": (choice(finish_reason="stop"), "", USED),
    "garbled message": (choice(message={"content": 7}), "", USED),
    "no choices": (raw(200, {"choices": [], "usage": USAGE}), "", USED),
    "no object": (raw(200, []), "", None),
    "error in the choice": (choice(message={"content": VERDICT}, error={"code": 502}), "", USED),
    "filtered midway": (says(VERDICT, "content_filter"), "refused", USED),
    "filtered by Gemini": (choice(finish_reason="content_filter: PROHIBITED_CONTENT"), "refused", USED),
    "refusal": (says(None, refusal="No."), "refused", USED),
    "refusal as a part": (says([{"type": "refusal", "refusal": "No."}]), "refused", USED),
    "Azure's filter": (error(400, "content_filter"), "refused", None),
    "OpenAI's filter": (error(400, "invalid_prompt"), "refused", None),
    "moderation": (error(403, 403, "m requires moderation. Your input was flagged"), "refused", None),
    "moderation in 200": (error(200, 403, "Your input was flagged"), "refused", None),
    "too long": (error(400, "context_length_exceeded"), "refused", FREE),
    "too large": (raw(413), "refused", FREE),
    "took too long": (error(200, None, "The provider took too long"), "", None),
    "429": (raw(429), "unseen", FREE),
    "429 in 200": (error(200, "429"), "unseen", FREE),
    "429 in words": (error(200, "rate_limit_exceeded"), "unseen", FREE),
    "429 after the model ran": (error(200, 429, usage=USAGE), "", USED),
    "503": (error(503, None, "The moderation service is down"), "unseen", FREE),
    "529": (raw(529), "unseen", FREE),
    "402 for now": (raw(402, Retry_After=1), "unseen", FREE),
    "500": (raw(500), "", None),
    "504": (raw(504), "", None),
    "another 400": (error(400, "json_validate_failed"), "", FREE),
    "unsupported": (error(400, "unsupported_value"), "final unseen", FREE),
    "400, not to be retried": (raw(400, X_Should_Retry="false"), "refused", FREE),
    "429, not to be retried": (raw(429, X_Should_Retry="false"), "final unseen", FREE),
    "500, not to be retried": (raw(500, X_Should_Retry="false"), "final", None),
    "404, to be retried": (raw(404, X_Should_Retry="true"), "unseen", FREE),
    "a long wait": (raw(429, Retry_After=121), "final unseen", FREE),
    "no credit": (error(400, "credit_balance_exhausted"), "final unseen", FREE),
    "usage limit": (error(429, None, "You have reached your API usage limits."), "final unseen", FREE),
    "daily quota": (
        error(429, details=[{"quotaId": "RequestsPerDay", "retryDelay": "7s"}]),
        "final unseen",
        FREE,
    ),
    "bad key": (raw(401), "final unseen", FREE),
    "bad key as 400": (error(400, 400, "API key not valid."), "final unseen", FREE),
    "forbidden": (raw(403), "final unseen", FREE),
    "unknown model": (raw(404), "final unseen", FREE),
    "unknown model as 400": (error(400, 400, "m is not a valid model ID"), "final unseen", FREE),
    "spend limit": (error(429, "project_spend_limit_exceeded"), "final unseen", FREE),
    "402 in 200": (error(200, 402), "final unseen", FREE),
}


def kind(failed):
    return " ".join(flag for flag in ("final", "refused", "unseen") if getattr(failed, flag))


@pytest.mark.parametrize(("reply", "expected", "usage"), FAILURES.values(), ids=FAILURES)
def test_a_failure_is_the_same_for_a_verdict_and_an_answer(server, llm, reply, expected, usage):
    server.respond = reply
    for failed in failure(llm), failure(llm.answering().perform, ("q",)):
        assert (kind(failed), failed.usage) == (expected, usage)


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        (raw(429, Retry_After_Ms=1500, Retry_After=2), 1.5),
        (raw(429, Retry_After_Ms="soon", Retry_After=120), 120),
        (raw(429, "Try again in 9s", Retry_After=2), 2),
        (error(429, details=[{"retryDelay": "7s"}]), 7),
        (error(429, None, "Please try again in 7.5s."), 7.5),
        (error(429, None, "Please try again in 1m26.4s."), 86.4),
        (error(200, 429, "Please try again in 20ms."), 0.02),
        (error(429, None, "Please retry after 6 seconds."), 6),
    ],
)
def test_a_pause_is_as_long_as_the_server_asks(server, llm, reply, seconds):
    server.respond = reply
    failed = failure(llm)
    assert (kind(failed), failed.retry_after) == ("unseen", pytest.approx(seconds))
    assert str(failed).startswith("Rate limited")


def test_a_long_wait_stops_the_run_and_says_when_to_come_back(server, llm):
    server.respond = raw(429, Retry_After=3600)
    with pytest.raises(tourney.JudgeError, match=r"60 minutes. Run again after \d\d:\d\d"):
        winner(["a", "bb"], llm, concurrency=1)
    assert len(server.calls) == 1


def test_a_call_that_never_left_is_unseen(server, llm):
    server.server_close()
    assert kind(failure(llm)) == "unseen"
    assert kind(failure(LLM("m", base_url=server.url, api_key_env="NOT_SET_ANYWHERE"))) == "final unseen"


def test_content_may_be_a_list_of_parts(server, llm):
    halves = [{"type": "text", "text": half} for half in (VERDICT[:9], VERDICT[9:])]
    server.respond = says([{"type": "thinking", "thinking": [{"text": "Hm"}]}, *halves], refusal="")
    assert ask(llm).value is Verdict.FIRST
    assert ask(llm.answering().perform, ("q",)).value == VERDICT


def test_a_key_is_concealed_before_any_call(server, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", KEY)
    judge = LLM("m", base_url=server.url, api_key_env="OTHER_KEY")
    assert judge.conceal(f"a {KEY}") == judge.answering().perform.conceal(f"a {KEY}") == "a [key]"


@pytest.mark.parametrize(
    ("more", "billed_input", "output"),
    [
        ({"total_tokens": 1100}, 100, 1000),
        ({"total_tokens": 1100, "completion_tokens": None}, 100, 1000),
        ({"total_tokens": 0, "prompt_tokens_details": None}, 100, 20),
        ({"prompt_tokens_details": {"cache_write_tokens": 80, "cached_tokens": 20}}, 120, 20),
        ({"cache_creation_input_tokens": 80}, 120, 20),
        ({"cache_creation_input_tokens": 80, "prompt_tokens_details": {"cache_write_tokens": 80}}, 120, 20),
        ({"cache_creation_input_tokens": 400, "total_tokens": 520}, 600, 20),
    ],
)
def test_thinking_and_cache_writes_are_charged(server, llm, more, billed_input, output):
    server.respond = rules("tie", usage=USAGE | more)
    usage = ask(llm).usage
    assert (usage.cost, usage.output_tokens) == (
        pytest.approx((billed_input * 2 + output * 10) / 1e6),
        output,
    )


def test_the_reserve_covers_a_prompt_that_is_all_written_to_the_cache(server, llm):
    performer, size = llm.answering().perform, 50_000
    usage = {"prompt_tokens": size, "completion_tokens": 2048, "cache_creation_input_tokens": size}
    server.respond = says("a", usage=usage)
    assert performer.price(("x" * size,)) >= ask(performer, ("x" * size,)).usage.cost


def test_thinking_past_max_tokens_raises_the_reserve_of_every_user_of_the_model(server):
    first, second, other = (LLM(name, base_url=server.url, max_tokens=50, **PRICES) for name in "mmn")
    server.respond = says(None, "length", usage=USAGE | {"total_tokens": 5000})
    cost = failure(first).usage.cost
    assert other.price(QUESTION) < cost < first.price(QUESTION) == second.price(QUESTION)


@pytest.mark.parametrize("max_tokens", [2048, 20])
def test_hidden_thinking_stays_under_the_cap(server, max_tokens):
    usage = {"prompt_tokens": 200, "completion_tokens": 20, "total_tokens": 1720}
    server.respond = lambda call: honest(call, usage=usage)
    judge = LLM("m", base_url=server.url, max_tokens=max_tokens, input_price=1, output_price=10)
    result = winner(
        ["a", "bb", "ccc", "dddd"], judge, cases=list("pqrstu"), budget=tourney.Budget(60, cost=0.1)
    )
    assert 0.05 < result.cost == pytest.approx(0.0154 * len(server.calls)) and result.cost <= 0.1
