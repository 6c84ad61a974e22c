"""One chat completion: the most it can cost, what it said, and what it used."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

import pydantic

from tourney.engine.judge import CallError, Usage
from tourney.errors import InputError
from tourney.judges.llm_server import Server

Request = dict[str, Any]

# Room for what a server's chat template adds: role marks, and for some models a system prompt of its own.
_TEMPLATE_TOKENS = 512
_INLINE_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)


class _Message(pydantic.BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(pydantic.BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Tokens(pydantic.BaseModel):
    prompt_tokens: pydantic.PositiveInt  # a server that does not count says 0
    completion_tokens: pydantic.NonNegativeInt


class _Completion(pydantic.BaseModel):
    choices: list[_Choice] = pydantic.Field(min_length=1)
    usage: _Tokens | Any = pydantic.Field(default=None, union_mode="left_to_right")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """What the model said after any thinking."""
    cut_short: bool
    usage: Usage | None


@dataclass(frozen=True)
class Chat:
    """A model on a server, with its settings and its prices per million tokens."""

    server: Server
    model: str
    max_tokens: int
    input_price: float | None
    output_price: float | None
    temperature: float | None

    def __post_init__(self) -> None:
        if not (isinstance(self.model, str) and self.model.strip()):
            raise InputError(f"model is {self.model!r}. Give the name that the server knows it by.")
        if not (isinstance(self.max_tokens, int) and self.max_tokens >= 1):
            raise InputError(f"max_tokens is {self.max_tokens!r}. Give a whole number, 1 or more.")
        for name in ("input_price", "output_price", "temperature"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and 0 <= value < math.inf):
                raise InputError(f"{name} is {value!r}. Give a number, 0 or more.")
        if (self.input_price is None) != (self.output_price is None):
            raise InputError(
                "One price is missing. Give both input_price and output_price, per million tokens."
            )

    @property
    def priced(self) -> bool:
        return self.input_price is not None

    def price(self, request: Request) -> float:
        """The most that the request can cost, since a token is at least one byte."""
        size = len(json.dumps(request, ensure_ascii=False).encode(errors="replace"))
        return self._cost(size + _TEMPLATE_TOKENS, self.max_tokens)

    async def send(self, request: Request) -> Reply:
        settings = {} if self.temperature is None else {"temperature": self.temperature}
        body = await self.server.complete({"model": self.model, **request, **settings}, self.max_tokens)
        try:
            completion = _Completion.model_validate_json(body)
        except pydantic.ValidationError:
            completion = None  # raised outside, because this error quotes the body, which could hold a key
        if completion is None:
            said = self.server.quote_body(body)
            raise CallError(
                f"{self.server.url} sent something that is no chat completion: {said}", usage=None
            )
        choice, usage = completion.choices[0], self._usage(completion.usage)
        text = _INLINE_THINKING.sub("", choice.message.content or choice.message.refusal or "").strip()
        return Reply(text, choice.finish_reason == "length", usage)

    def out_of_tokens(self, reply: Reply) -> CallError:
        when = "before the end of its reply" if reply.text else "on reasoning, before any reply"
        return CallError(
            f"{self.model} ran out of tokens {when}. Raise max_tokens (--max-tokens) above {self.max_tokens}, "
            "and see that the server's context has room for that many.",
            usage=reply.usage,
        )

    def _usage(self, tokens: object) -> Usage | None:
        if not isinstance(tokens, _Tokens):
            return None
        counts = tokens.prompt_tokens, tokens.completion_tokens
        return Usage(self._cost(*counts), *counts)

    def _cost(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * (self.input_price or 0) + output_tokens * (self.output_price or 0)) / 1e6
