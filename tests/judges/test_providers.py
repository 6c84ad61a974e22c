"""Each provider as its documentation describes it, played by a loopback server."""

# ruff: noqa: F811  (fixtures are imported)

import asyncio
import threading

import pytest

import tourney
from tests.judges.chat_server import USAGE, honest, parts, raw, rules, says
from tests.judges.test_llm import ITEMS, PRICES, ask, environment, failure, llm, server, winner  # noqa: F401
from tourney.cli.progress import show_progress
from tourney.core.judge import CallError
from tourney.judges.llm.dialect import Dialect
from tourney.judges.llm.server import Server

SCHEMA = {"response_format": {"type": "json_schema", "json_schema": {}}}
LOGPROBS = {"logprobs": True, "top_logprobs": 20}
NO_ROUTE = "No endpoints found that can handle the requested parameters."


def error(status, message, **fields):
    return raw(status, {"error": {"message": message, **fields}})


def judges(call, **options):
    texts = parts(call.body)
    rules("first" if len(texts["first"]) > len(texts["second"]) else "second", **options)(call)


def mode(call):
    return call.body.get("response_format", {}).get("type")


def rejecting(when, reply, otherwise=judges):
    return lambda call: (reply if when(call) else otherwise)(call)


@pytest.fixture
def pose_as(monkeypatch):
    """Treat the loopback server as if it had that name. Nothing is sent there."""
    of_host = Dialect.of_host
    return lambda host: monkeypatch.setattr(Dialect, "of_host", lambda _: of_host(host))


def run(server, **settings):
    result = winner(ITEMS, tourney.LLM("m", base_url=server.url, **PRICES), **{"concurrency": 1, **settings})
    assert result.winner == "dddd"
    return result


def complete(server, *requests):
    async def in_turn():
        connection = Server(server.url, None)
        try:
            for request in requests:
                await connection.complete({"model": "m", "messages": [], **request}, 9)
        finally:
            await connection.close()

    asyncio.run(in_turn())
    return [call.body for call in server.calls]


def test_openai(server, pose_as):
    pose_as("api.openai.com")
    server.script = [raw(429, Retry_After_Ms=10, Retry_After=60)]
    assert run(server).judge.failures == 1
    for call in server.calls:
        assert call.body["response_format"]["json_schema"]["strict"] and "max_tokens" not in call.body
    server.respond = says(None, refusal="No.")
    assert failure(tourney.LLM("m", base_url=server.url)).refused
    server.respond = error(400, "Only the default is supported.", param="temperature")
    with pytest.raises(tourney.JudgeError, match=r"1 time.*rejects temperature"):
        winner(ITEMS, tourney.LLM("m", base_url=server.url, temperature=0))


def test_anthropic(server):
    server.script = [error(529, "Overloaded", type="overloaded_error")]
    assert run(server).judge.failures == 1
    server.respond = error(429, "You have reached your API usage limits.", type="rate_limit_error")
    with pytest.raises(tourney.JudgeError, match=r"1 time.*quota"):
        run(server)


def test_gemini(server):
    limit = {"code": 429, "message": "You exceeded your current quota.", "details": [{"retryDelay": "0.01s"}]}
    server.script = [raw(429, [{"error": limit}])]
    server.respond = lambda call: honest(call, usage=USAGE | {"total_tokens": 600})
    result = run(server)
    assert (result.judge.failures, result.judge.output_tokens) == (1, 500 * (len(server.calls) - 1))


def test_azure(server):
    reasoning = rejecting(
        lambda call: "max_tokens" in call.body, error(400, "Unsupported parameter: 'max_tokens'.")
    )
    filtered = error(400, "The response was filtered.", code="content_filter")
    server.respond = rejecting(lambda call: parts(call.body)["case"] == "rude", filtered, reasoning)
    assert run(server, cases=["p", "q", "rude"], algorithm="round-robin", budget=36).judge.failures
    assert sum("max_tokens" in call.body and parts(call.body)["case"] != "rude" for call in server.calls) == 1


def test_openrouter(server, pose_as):
    pose_as("openrouter.ai")
    server.script = [error(200, "Provider returned error", code=502), raw(402, Retry_After=0.01)]
    server.respond = rejecting(lambda call: mode(call) == "json_schema", error(404, NO_ROUTE, code=404))
    assert run(server).judge.failures == 2
    assert all(call.body["provider"] == {"require_parameters": True} for call in server.calls)
    server.respond = error(403, "Your input was flagged", code=403)
    assert failure(tourney.LLM("m", base_url=server.url)).refused


def test_openrouter_keeps_the_users_own_routing(server, pose_as):
    pose_as("openrouter.ai")
    server.respond = says("a")
    sent = complete(server, {"provider": {"sort": "price"}}, {"provider": {"require_parameters": False}})
    assert [body["provider"] for body in sent] == [
        {"sort": "price", "require_parameters": True},
        {"require_parameters": False},
    ]


def test_deepseek(server):
    unavailable = error(400, "This response_format type is unavailable now", code="invalid_request_error")
    server.respond = rejecting(lambda call: mode(call) == "json_schema", unavailable)
    result = run(server)
    assert [mode(call) for call in server.calls] == ["json_schema", *["json_object"] * result.duels]
    assert (result.judge.failures, result.cost) == (0, pytest.approx(0.0004 * result.duels))


def test_groq(server):
    server.script = [error(429, "Rate limit reached. Please try again in 10ms.", code="rate_limit_exceeded")]
    unsupported = error(400, "This model does not support response format `json_schema`.")
    server.respond = rejecting(lambda call: mode(call) == "json_schema", unsupported)
    assert run(server).judge.failures == 1


def test_together(server, pose_as):
    pose_as("api.together.xyz")
    assert run(server).judge.failures == 0
    sent = complete(server, {**LOGPROBS, "messages": [{"content": "q"}]})[-1]
    assert sent["logprobs"] == 20 and "top_logprobs" not in sent


def test_ollama_vllm_and_llama_cpp(server):
    assert run(server).duels == len(server.calls)
    assert all(mode(call) == "json_schema" and "max_tokens" in call.body for call in server.calls)
    assert LOGPROBS.items() <= complete(server, LOGPROBS)[-1].items()


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "Invalid value.", param="response_format.type"),
        raw(422, {"detail": [{"loc": ["body", "response_format"], "msg": "Extra inputs are not permitted"}]}),
        error(404, NO_ROUTE),
        raw(500, "Structured outputs are not supported"),
        error(200, "JSON mode is not enabled for this model"),
        error(200, "Provider returned error", code=400, metadata={"raw": "Bad json_schema"}),
    ],
)
def test_the_format_steps_down_to_plain_text_once(server, reply):
    server.respond = rejecting(mode, reply)
    result = run(server)
    assert [mode(call) for call in server.calls] == ["json_schema", "json_object", *[None] * result.duels]
    assert result.judge.failures == 0


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "Output does not match the JSON schema.", code="json_validate_failed"),
        error(400, "messages and response_format exceed the context length"),
        raw(422, {"detail": [{"loc": ["body", "messages"], "msg": "Invalid", "input": SCHEMA}]}),
        error(500, "The json_schema worker crashed"),
        error(429, "Too many json_schema requests are not allowed"),
        raw(200, {"error": {"message": "Invalid json_schema output"}, "usage": USAGE}),
        raw(404),
    ],
)
def test_other_errors_leave_the_format_alone(server, llm, reply):
    server.script = [reply]
    failure(llm), ask(llm)
    assert [mode(call) for call in server.calls] == ["json_schema"] * 2


def test_calls_in_flight_step_down_one_step_between_them(server, llm):
    all_arrived = threading.Barrier(4, timeout=10)
    server.script = [lambda call: (all_arrived.wait(), error(400, "No response_format")(call))] * 4
    items = ["x" * n for n in range(1, 11)]
    assert winner(items, llm, concurrency=4, algorithm="round-robin", budget=12).judge.failures == 0
    assert {mode(call) for call in server.calls[4:]} == {"json_object"}


def test_each_model_has_its_own_format(server):
    server.script, server.respond = [error(400, "No json_schema")], says("a")
    complete(server, SCHEMA, {**SCHEMA, "model": "other"}, SCHEMA)
    assert [mode(call) for call in server.calls] == ["json_schema", "json_object"] * 2


def test_the_token_field_changes_back_to_the_older_one(server, pose_as):
    pose_as("api.openai.com")
    server.script = [error(400, "Unrecognized request argument supplied: max_completion_tokens")]
    result = run(server)
    assert ["max_tokens" in call.body for call in server.calls] == [False, *[True] * result.duels]


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("top_logprobs must be an integer between 0 and 5", {"logprobs": True, "top_logprobs": 5}),
        ("Range of top_logprobs should be [0, 5]", {"logprobs": True, "top_logprobs": 5}),
        ("Requested sample logprobs of 20, which is greater than max allowed: 5", {"top_logprobs": 5}),
        ("logprobs must be an integer", {"logprobs": 20}),
    ],
)
def test_logprobs_are_asked_for_as_the_server_wants(server, message, wanted):
    server.script, server.respond = [error(400, message)], says("a")
    _, second, third = complete(server, LOGPROBS, LOGPROBS)
    assert second == third and wanted.items() <= second.items()


@pytest.mark.parametrize(
    ("fields", "reply", "words", "calls"),
    [
        (LOGPROBS, error(400, "`logprobs` is not supported with gpt-5"), "Leave out --logprobs", 1),
        (LOGPROBS, error(403, "You are not allowed to request logprobs"), "Leave out --logprobs", 1),
        (LOGPROBS, error(404, NO_ROUTE), "Leave out --logprobs", 1),
        (
            {**SCHEMA, "reasoning_effort": "low"},
            error(400, "No reasoning effort"),
            "rejects reasoning_effort",
            1,
        ),
        ({"seed": 1, "user": "me"}, error(200, "Unknown field 'seed' for this user"), "rejects seed.", 1),
        ({**SCHEMA, "temperature": 0}, error(404, NO_ROUTE), "rejects temperature", 3),
        ({}, error(400, "max_tokens is too large", param="max_tokens"), "--max-tokens", 1),
        ({}, error(400, "Unknown fields: max_tokens, max_completion_tokens"), "--max-tokens", 2),
    ],
)
def test_a_rejected_setting_is_final_and_named(server, fields, reply, words, calls):
    server.respond = reply
    with pytest.raises(CallError, match=words) as caught:
        complete(server, fields)
    assert caught.value.final and caught.value.unseen and len(server.calls) == calls


@pytest.mark.parametrize("terminal", [False, True])
def test_the_command_line_shows_the_cause_of_a_pause(server, llm, capsys, monkeypatch, terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    monkeypatch.setattr("tourney.cli.progress.LONG_WAIT_SECONDS", 0.1)
    server.script = [raw(429, "Slow down [now]", Retry_After=0.5)]

    async def watched():
        tournament = tourney.Tournament(ITEMS, llm, seed=1)
        progress = asyncio.create_task(show_progress(tournament))
        await tournament.run()
        progress.cancel()

    asyncio.run(watched())
    shown = capsys.readouterr().err
    assert shown.count("Waiting 1 s. Rate limited") == 1 and "Slow down [now]" in shown
