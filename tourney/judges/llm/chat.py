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
from tourney.judges.llm.prices import GivenPrices, ListedPrices, look_up
from tourney.judges.llm.server import Server

Request = dict[str, Any]
Logprobs = tuple[tuple[str, dict[str, float]], ...]

# Room for what a server's chat template adds: role marks, and for some models a system prompt of its own.
_TEMPLATE_TOKENS = 512
_BYTES_A_TOKEN = 4
# An image's tokens, typically and at most. gpt-4o-mini counts many more, so that it costs what it does on gpt-4o.
_IMAGE_TOKENS = 1_000, 16_384
_MINI_IMAGE_TOKENS = 25_000, 50_000
# Guesses for a dry run: the models that think unless told not to, and the tokens of each reasoning_effort.
_THINKS = re.compile(
    r"\bo[134]\b|gpt-(5(?![.\d])|5\.[5-9]|[6-9]|oss)|gemini-(2\.5|[3-9])|grok-(3-mini|[4-9])"
    r"|\br1\b|qwq|qwen3|magistral|reason|think"
)
_ANSWERS_AT_ONCE = re.compile("non-reasoning|-chat|-lite|instruct|coder")
_THINKING_TOKENS = {"none": 0, "minimal": 0, "low": 150, "medium": 500, "high": 1_500, "xhigh": 3_000}
_INLINE_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)
# A JSON string follows one of {[,: and has no raw line break, which tells it from a stray quote in prose.
_STRING_OR_THINKING_END = re.compile(r'[{\[,:]\s*"(?:[^"\\\n]|\\.)*"(?=\s*[,:}\]])|(</think>)')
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


class _Alternative(pydantic.BaseModel):
    token: str
    logprob: float | None = None  # JSON has no minus infinity


class _Token(_Alternative):
    top_logprobs: list[_Alternative] | None = None

    @property
    def alternatives(self) -> dict[str, float]:
        """Two tokens may have the same text, and then the likelier one stands."""
        found: dict[str, float] = {}
        for each in self.top_logprobs or ():
            if each.logprob is not None:
                found[each.token] = max(each.logprob, found.get(each.token, -math.inf))
        return found


class _Logprobs(pydantic.BaseModel):
    content: list[_Token] | None = None
    # Together's older form
    tokens: list[str] | None = None
    top_logprobs: list[dict[str, float] | None] | None = None

    @property
    def by_token(self) -> Logprobs:
        if self.content:
            return tuple((each.token, each.alternatives) for each in self.content)
        tokens, tops = self.tokens or [], self.top_logprobs or []
        if len(tokens) != len(tops):
            return ()
        return tuple((token, top or {}) for token, top in zip(tokens, tops, strict=True))


class _Choice(pydantic.BaseModel):
    logprobs: _Logprobs | Any = pydantic.Field(default=None, union_mode="left_to_right")
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Cache(pydantic.BaseModel):
    cached_tokens: pydantic.NonNegativeInt | None = None
    prompt_cache_hit_tokens: pydantic.NonNegativeInt | None = None  # DeepSeek
    cache_write_tokens: pydantic.NonNegativeInt | None = None  # OpenAI and OpenRouter
    cache_creation_input_tokens: pydantic.NonNegativeInt | None = None  # Anthropic, and gateways to it

    @property
    def cached(self) -> int:
        return self.cached_tokens or self.prompt_cache_hit_tokens or 0

    @property
    def written(self) -> int:
        return self.cache_write_tokens or self.cache_creation_input_tokens or 0


class _Tokens(_Cache):
    prompt_tokens: pydantic.PositiveInt  # a server that does not count says 0
    completion_tokens: pydantic.NonNegativeInt | None = None
    total_tokens: pydantic.NonNegativeInt | None = None
    prompt_tokens_details: _Cache | None = None


class _Completion(pydantic.BaseModel):
    """A part that cannot be read does not hide the others: a garbled reply still has to be paid for."""

    choices: list[_Choice] | Any = pydantic.Field(default=None, union_mode="left_to_right")
    usage: _Tokens | Any = pydantic.Field(default=None, union_mode="left_to_right")
    service_tier: Any = None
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
    logprobs: Logprobs = ()
    """Each generated token, thinking included, with the log-probabilities of the likeliest in its place."""


@dataclass(frozen=True)
class Chat:
    """A model on a server, with its settings and any given prices per million tokens."""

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
        return self._prices is not None

    @property
    def listed_prices(self) -> str:
        return str(self._prices) if isinstance(self._prices, ListedPrices) else ""

    def price(self, request: Request) -> float:
        """The most that the request can cost: a token is at least one byte, and all may go to the cache."""
        if self._prices is None:
            return 0.0
        size, images = _measure(request)
        read = size + _TEMPLATE_TOKENS + images * max(self._image_tokens)
        return self._prices.highest(read, request.get("service_tier")).most(read, self._reserve.needed)

    def typical_price(self, request: Request, reply_tokens: int) -> float:
        """What the request is likely to cost, if the reply after any thinking is about that long."""
        if self._prices is None:
            return 0.0
        size, images = _measure(
            {"messages": request["messages"]}
        )  # the other fields are mostly not read as tokens
        read = size / _BYTES_A_TOKEN + images * min(self._image_tokens)
        output = min(reply_tokens + self._thinking_tokens(request), self.max_tokens)
        return self._prices.rates(read, request.get("service_tier")).cost(read, output)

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
        tier = completion.service_tier if isinstance(completion.service_tier, str) else None
        choice, usage = completion.choice, self._usage(completion.usage, tier or request.get("service_tier"))
        if usage and usage.output_tokens > self.max_tokens:  # doubled, as the next call may think for longer
            self._reserve.tokens = max(self._reserve.tokens, 2 * usage.output_tokens)
        if error := completion.error or (choice and choice.error):
            raise self.server.error_in_reply(error, usage)
        if choice is None:
            said = self.server.quote_body(body)
            raise CallError(
                f"{self.server.url} sent something that is no chat completion: {said}", usage=usage
            )
        return self._reply(request, choice, usage)

    def out_of_tokens(self, reply: Reply) -> CallError:
        when = "before the end of its reply" if reply.text else "on reasoning, before any reply"
        return CallError(
            f"{self.model} ran out of tokens {when}. Raise max_tokens (--max-tokens) above {self.max_tokens}, "
            "and see that the server's context has room for that many.",
            usage=reply.usage,
        )

    @cached_property
    def _prices(self) -> GivenPrices | ListedPrices | None:
        if self.input_price is None or self.output_price is None:
            return look_up(self.server.url, self.model)
        return GivenPrices(self.input_price, self.output_price)

    @property
    def _image_tokens(self) -> tuple[int, int]:
        return _MINI_IMAGE_TOKENS if "gpt-4o-mini" in self.model.lower() else _IMAGE_TOKENS

    def _thinking_tokens(self, request: Request) -> int:
        name = self.model.lower()
        usual = "medium" if _THINKS.search(name) and not _ANSWERS_AT_ONCE.search(name) else "none"
        return _THINKING_TOKENS.get(str(request.get("reasoning_effort") or usual), _THINKING_TOKENS["high"])

    @cached_property
    def _reserve(self) -> _OutputReserve:
        key = self.server.url, self.model, self.max_tokens
        return _RESERVES.setdefault(key, _OutputReserve(self.max_tokens))

    def _reply(self, request: Request, choice: _Choice, usage: Usage | None) -> Reply:
        parts, finish = (choice.message or _Message()).parts, (choice.finish_reason or "").lower()
        if refusal := "".join(part.refusal or "" for part in parts).strip():
            raise CallError(f"{self.model} refused: {self.server.quote(refusal)}", refused=True, usage=usage)
        if _FILTERED.search(finish):
            raise CallError(f"A content filter stopped {self.model}'s reply.", refused=True, usage=usage)
        if _BROKEN_OFF.search(finish):
            raise CallError(f"{self.model}'s reply ended in an error on the server.", usage=usage)
        text = "".join(part.text or "" for part in parts if part.type in ("text", "output_text"))
        logprobs = choice.logprobs.by_token if isinstance(choice.logprobs, _Logprobs) else ()
        reply = Reply(_after_thinking(text, request).strip(), finish.endswith("length"), usage, logprobs)
        if reply.text:
            return reply
        if reply.cut_short:
            raise self.out_of_tokens(reply)
        raise CallError(f"{self.model} sent an empty reply.", usage=usage)

    def _usage(self, tokens: object, service_tier: str | None) -> Usage | None:
        if not isinstance(tokens, _Tokens) or (tokens.completion_tokens is None and not tokens.total_tokens):
            return None
        details = tokens.prompt_tokens_details or tokens
        written = max(tokens.written, details.written)
        # Cache writes are part of prompt_tokens, unless there are too many for that.
        read = tokens.prompt_tokens + (written if written > tokens.prompt_tokens else 0)
        # Some servers count thinking only in the total.
        output = max(tokens.completion_tokens or 0, (tokens.total_tokens or 0) - read)
        if self._prices is None:
            return Usage(0.0, read, output)
        cached = min(max(tokens.cached, details.cached), read - written)
        return Usage(self._prices.rates(read, service_tier).cost(read, output, cached, written), read, output)


def _after_thinking(text: str, request: Request) -> str:
    """Some chat templates open the thinking themselves, so the reply holds only its closing tag."""
    if thinking := _INLINE_THINKING.match(text):
        return text[thinking.end() :]
    # A tag quoted from a candidate must not make what follows it the whole reply.
    if "</think>" not in text or "</think>" in json.dumps(request.get("messages")):
        return text
    end = next((each for each in _STRING_OR_THINKING_END.finditer(text) if each[1]), None)
    return text[end.end() :] if end and "<think>" not in text[: end.start()] else text


def _measure(request: Request) -> tuple[int, int]:
    """The bytes of the request without its images, and the number of those."""
    images, messages = 0, []
    for message in request.get("messages", ()):
        if isinstance(parts := message.get("content"), list):
            rest = [part for part in parts if not (isinstance(part, dict) and "image_url" in part)]
            images += len(parts) - len(rest)
            message = {**message, "content": rest}
        messages.append(message)
    text = json.dumps({**request, "messages": messages}, ensure_ascii=False)
    return len(text.encode(errors="replace")), images
