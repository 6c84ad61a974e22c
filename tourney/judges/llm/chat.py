"""One chat completion: the most it can cost, what it said, and what it used."""

import json
import math
import re
import weakref
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pydantic

from tourney.core.judge import CallError, Usage
from tourney.errors import InputError
from tourney.judges.llm.server import Server

Request = dict[str, Any]

# Room for what a server's chat template adds: role marks, and for some models a system prompt of its own.
_TEMPLATE_TOKENS = 512
_CACHE_WRITE = 1.25  # times the input price
_INLINE_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)
# Finish reasons, in the spellings of several providers.
_FILTERED = re.compile("content_filter|refusal|safety|recitation|prohibited|sensitive")
_BROKEN_OFF = re.compile("error|abort|insufficient_system_resource")


class _Part(pydantic.BaseModel):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None


class _Message(pydantic.BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def parts(self) -> list[_Part]:
        content = self.content if isinstance(self.content, list) else [_Part(text=self.content)]
        return [*content, _Part(refusal=self.refusal)]


class _Choice(pydantic.BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _CacheWrites(pydantic.BaseModel):
    cache_write_tokens: pydantic.NonNegativeInt | None = None  # OpenAI and OpenRouter
    cache_creation_input_tokens: pydantic.NonNegativeInt | None = None  # Anthropic, and gateways to it

    @property
    def written(self) -> int:
        return self.cache_write_tokens or self.cache_creation_input_tokens or 0


class _Tokens(_CacheWrites):
    prompt_tokens: pydantic.PositiveInt  # a server that does not count says 0
    completion_tokens: pydantic.NonNegativeInt | None = None
    total_tokens: pydantic.NonNegativeInt | None = None
    prompt_tokens_details: _CacheWrites | None = None


class _Completion(pydantic.BaseModel):
    """A part that cannot be read does not hide the others: a garbled reply still has to be paid for."""

    choices: list[_Choice] | Any = pydantic.Field(default=None, union_mode="left_to_right")
    usage: _Tokens | Any = pydantic.Field(default=None, union_mode="left_to_right")
    error: Any = None

    @property
    def choice(self) -> _Choice | None:
        first = self.choices[0] if isinstance(self.choices, list) and self.choices else None
        return first if isinstance(first, _Choice) else None


@dataclass
class _OutputReserve:
    """The output tokens to reserve for a call. They pass max_tokens once a server is seen to think past it."""

    tokens: int
    under_way: list[int] = field(default_factory=list)
    """What `tokens` was when each open call began."""

    @property
    def needed(self) -> int:
        """For the next call, and for what the open calls turn out to have reserved too little."""
        return self.tokens + sum(self.tokens - each for each in self.under_way)


# Every prompt may have its own Chat with the same model. What one of them learns holds for all.
_RESERVES: weakref.WeakValueDictionary[tuple[str, str, int], _OutputReserve] = weakref.WeakValueDictionary()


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
        """The most that the request can cost: a token is at least one byte, and all may go to the cache."""
        size = len(json.dumps(request, ensure_ascii=False).encode(errors="replace"))
        return self._cost((size + _TEMPLATE_TOKENS) * _CACHE_WRITE, self._reserve.needed)

    async def send(self, request: Request) -> Reply:
        """A reply that has some text. Anything else is a CallError."""
        settings = {} if self.temperature is None else {"temperature": self.temperature}
        self._reserve.under_way.append(reserved := self._reserve.tokens)
        try:
            body = await self.server.complete({"model": self.model, **request, **settings}, self.max_tokens)
        finally:
            self._reserve.under_way.remove(reserved)
        try:
            completion = _Completion.model_validate_json(body)
        except pydantic.ValidationError:
            completion = _Completion()  # not raised here: this error quotes the body, which could hold a key
        choice, usage = completion.choice, self._usage(completion.usage)
        if usage and usage.output_tokens > self.max_tokens:  # doubled, as the next call may think for longer
            self._reserve.tokens = max(self._reserve.tokens, 2 * usage.output_tokens)
        if error := completion.error or (choice and choice.error):
            raise self.server.error_in_reply(error, usage)
        if choice is None:
            said = self.server.quote_body(body)
            raise CallError(
                f"{self.server.url} sent something that is no chat completion: {said}", usage=usage
            )
        return self._reply(choice, usage)

    def out_of_tokens(self, reply: Reply) -> CallError:
        when = "before the end of its reply" if reply.text else "on reasoning, before any reply"
        return CallError(
            f"{self.model} ran out of tokens {when}. Raise max_tokens (--max-tokens) above {self.max_tokens}, "
            "and see that the server's context has room for that many.",
            usage=reply.usage,
        )

    @cached_property
    def _reserve(self) -> _OutputReserve:
        key = self.server.url, self.model, self.max_tokens
        return _RESERVES.setdefault(key, _OutputReserve(self.max_tokens))

    def _reply(self, choice: _Choice, usage: Usage | None) -> Reply:
        parts, finish = (choice.message or _Message()).parts, (choice.finish_reason or "").lower()
        if refusal := "".join(part.refusal or "" for part in parts).strip():
            raise CallError(f"{self.model} refused: {self.server.quote(refusal)}", refused=True, usage=usage)
        if _FILTERED.search(finish):
            raise CallError(f"A content filter stopped {self.model}'s reply.", refused=True, usage=usage)
        if _BROKEN_OFF.search(finish):
            raise CallError(f"{self.model}'s reply ended in an error on the server.", usage=usage)
        text = "".join(part.text or "" for part in parts if part.type in ("text", "output_text"))
        reply = Reply(_INLINE_THINKING.sub("", text).strip(), finish.endswith("length"), usage)
        if reply.text:
            return reply
        if reply.cut_short:
            raise self.out_of_tokens(reply)
        raise CallError(f"{self.model} sent an empty reply.", usage=usage)

    def _usage(self, tokens: object) -> Usage | None:
        if not isinstance(tokens, _Tokens) or (tokens.completion_tokens is None and not tokens.total_tokens):
            return None
        written = max(tokens.written, (tokens.prompt_tokens_details or tokens).written)
        # Cache writes are part of prompt_tokens, unless there are too many for that.
        read = tokens.prompt_tokens + (written if written > tokens.prompt_tokens else 0)
        # Some servers count thinking only in the total.
        output = max(tokens.completion_tokens or 0, (tokens.total_tokens or 0) - read)
        return Usage(self._cost(read + written * (_CACHE_WRITE - 1), output), read, output)

    def _cost(self, input_tokens: float, output_tokens: int) -> float:
        return (input_tokens * (self.input_price or 0) + output_tokens * (self.output_price or 0)) / 1e6
