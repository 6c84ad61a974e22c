import asyncio
import json

import pytest
from genai_prices import Usage, calc_price

import tourney
from tests.judges.chat_server import USAGE, ChatServer, parts, raw, rules, says
from tourney.errors import InputError
from tourney.judges.llm.chat import Chat
from tourney.judges.llm.judge import LLM
from tourney.judges.llm.prices import look_up
from tourney.judges.llm.server import Server

LOCAL = "http://127.0.0.1:1/v1"  # only looked up, never called
OPENAI = "https://api.openai.com/v1"
MINI = "gpt-4o-mini"
REQUEST = {"messages": [{"role": "user", "content": "Hello"}]}


@pytest.fixture
def server():
    with ChatServer() as server:
        yield server


def chat(model=MINI, url=LOCAL, prices=(None, None)):
    return Chat(Server(url, None), model, 2048, *prices, None)


def send(chat, request=REQUEST):
    async def once():
        try:
            return await chat.send(request)
        finally:
            await chat.server.close()

    return asyncio.run(once())


@pytest.mark.parametrize(
    ("url", "model", "provider"),
    [
        (OPENAI, MINI, "openai"),
        ("https://openrouter.ai/api/v1", f"openai/{MINI}", "openrouter"),
        ("https://api.deepseek.com", "deepseek-chat", "deepseek"),
        ("https://generativelanguage.googleapis.com/v1beta/openai", "models/gemini-2.5-pro", "google"),
        (LOCAL, MINI, "openai"),
        (LOCAL, "anthropic/claude-sonnet-4-5", "anthropic"),
        (LOCAL, "gpt-oss-20b", None),
        (LOCAL, "deepseek-chat", None),
        (LOCAL, "claude-3-7-sonnet-distill-qwen:8b", None),
        (OPENAI, "unheard-of", None),
    ],
)
def test_prices_are_found_by_server_and_model(url, model, provider):
    found = look_up(url, model)
    assert (found and found.provider.id) == provider


@pytest.mark.parametrize("model", [MINI, "claude-sonnet-4-5", "gpt-5.4"])
@pytest.mark.parametrize("size", [2_000, 300_000])
def test_a_charge_agrees_with_genai_prices_and_stays_under_the_reserve(server, model, size):
    written = 500 * model.startswith("claude")
    details = {"cached_tokens": 1000, "cache_write_tokens": written}
    usage = {"prompt_tokens": size, "completion_tokens": 2048, "prompt_tokens_details": details}
    server.respond = says("a", usage=usage)
    used = Usage(input_tokens=size, output_tokens=2048, cache_read_tokens=1000, cache_write_tokens=written)
    request, asked = {"messages": [{"role": "user", "content": "x" * size}]}, chat(model, server.url)
    cost = send(asked, request).usage.cost
    assert cost == pytest.approx(float(calc_price(used, model).total_price))
    assert cost <= asked.price(request)


def test_a_service_tier_may_raise_the_reserve_but_never_lowers_it():
    asked = chat("gpt-5.4")
    flex, priority = (REQUEST | {"service_tier": tier} for tier in ("flex", "priority"))
    assert asked.price(REQUEST) <= asked.price(flex) < asked.price(priority) / 1.5
    assert asked.typical_price(flex, 60) < asked.typical_price(REQUEST, 60)


def test_given_prices_override_listed_ones(server):
    server.respond = rules("first")
    assert send(chat(MINI, server.url, (2, 10))).usage.cost == pytest.approx(0.0004)
    server.calls, server.script = [], [says("no verdict")]
    judge, budget = LLM(MINI, base_url=server.url), tourney.Budget(2, cost=9)
    result = asyncio.run(tourney.winner(["a", "b", "c"], judge, price=0.5, budget=budget))
    assert result.cost == 0.5 * len(server.calls)


def test_a_money_cap_names_the_model_without_a_price():
    items = [LLM(name, base_url=LOCAL).answering() for name in (MINI, "mine")]
    with pytest.raises(InputError, match=r"none is known for llm:mine\."):
        asyncio.run(
            tourney.preview(items, LLM(MINI, base_url=LOCAL), cases=["q"], budget=tourney.Budget(cost=1))
        )


def test_an_image_is_not_priced_by_its_bytes():
    def request(size):
        image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * size}}
        return {"messages": [{"role": "user", "content": [image]}]}

    assert chat().price(REQUEST) < chat().price(request(10)) == chat().price(request(10**6))


def test_thinking_is_part_of_the_typical_price():
    plain, thinker = (chat(name, prices=(1, 1)) for name in (MINI, "gpt-5-mini"))
    quick = thinker.typical_price(REQUEST | {"reasoning_effort": "minimal"}, 60)
    assert thinker.typical_price(REQUEST, 60) > 4 * max(quick, plain.typical_price(REQUEST, 60))


@pytest.mark.parametrize("performing", [False, True])
def test_the_typical_cost_is_within_a_factor_of_two(server, performing):
    def respond(call):
        usage = {"prompt_tokens": sum(len(each["content"]) for each in call.body["messages"]) // 4}
        if "response_format" in call.body:
            winner = "first" if parts(call.body)["first"] > parts(call.body)["second"] else "second"
            rules(winner, usage=usage | {"completion_tokens": 50})(call)
        else:
            says(call.body["messages"][0]["content"] * 100, usage=usage | {"completion_tokens": 200})(call)

    server.respond, judge = respond, LLM(MINI, base_url=server.url)
    items = [judge.prompted(f"Prompt {n}") if performing else f"Item {n}" * 50 for n in range(4)]
    settings = {"cases": [f"Case {n}" * (1 + 20 * n) for n in range(20)], "budget": 30, "seed": 1}
    preview = asyncio.run(tourney.preview(items, judge, **settings))
    cost = asyncio.run(tourney.winner(items, judge, **settings)).cost
    assert cost / 2 < preview.typical_cost < 2 * cost < preview.ceiling
    assert "genai-prices" in preview.prices[0]


@pytest.mark.parametrize(
    ("logprobs", "read"),
    [
        ({"content": [{"token": "A", "top_logprobs": [{"token": "B", "logprob": -1}]}]}, (("A", {"B": -1}),)),
        ({"tokens": ["A"], "top_logprobs": [{"B": -1}]}, (("A", {"B": -1}),)),
        ({"content": "garbled"}, ()),
        (None, ()),
    ],
)
def test_log_probabilities_are_read(server, logprobs, read):
    server.respond = raw(
        200, {"choices": [{"message": {"content": "A"}, "logprobs": logprobs}], "usage": USAGE}
    )
    assert send(chat("m", server.url)).logprobs == read


def test_a_lone_closing_tag_ends_thinking_unless_it_is_quoted(server):
    asked, in_string = chat("m", server.url), json.dumps({"reason": "a</think>b"})
    server.script = [says('Hm, "so</think> A'), says(in_string), says("It says </think> A")]
    assert [send(asked).text, send(asked).text] == ["A", in_string]
    assert send(asked, {"messages": [{"role": "user", "content": "</think> A"}]}).text == "It says </think> A"
