"""A prompt or a model as an item, which answers each case."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from tourney.core.judge import Answer, Performer
from tourney.judges.llm.chat import Chat, Request
from tourney.judges.llm.content import shown
from tourney.judges.llm.prompt import check, fill, format_1_fill

_USUAL_ANSWER_TOKENS = 300


class Respondent(Performer):
    """One model with one prompt, which is empty if the model itself is the item."""

    def __init__(self, chat: Chat, prompt: str, fields: Mapping[str, Any]) -> None:
        self._chat, self._fields = chat, fields
        self._prompt = prompt
        self.identity = f"llm:{chat.model}"
        # max_tokens is left out, so that raising it to get past one long answer pays for no other again.
        self.revision = revision_of(chat.server.url, chat.temperature, prompt, fields=fields)
        self.priced, self.listed_prices, self.max_tokens = chat.priced, chat.listed_prices, chat.max_tokens

    async def __call__(self, case: tuple[Any, ...]) -> Answer:
        reply = await self._chat.send(self._request(case))
        note = f"cut short at max_tokens={self._chat.max_tokens}" if reply.cut_short else ""
        return Answer(self.conceal(reply.text), note, reply.usage)

    def price(self, case: tuple[Any, ...]) -> float:
        return self._chat.price(self._request(case))

    def typical_price(self, case: tuple[Any, ...]) -> float:
        return self._chat.typical_price(self._request(case), _USUAL_ANSWER_TOKENS)

    def describe(self, case: tuple[Any, ...]) -> str:
        return shown(self._request(case)["messages"])

    def check_cases(self, cases: Sequence[Any]) -> None:
        check(self._prompt, cases)

    def format_1_revision(self, cases: Sequence[Any]) -> str | None:
        chat, prompt = self._chat, self._prompt or "{case}"
        asked: list[tuple[Any, ...]] = [(case,) for case in cases] or [()]
        if self._fields or any(format_1_fill(prompt, case) != fill(self._prompt, case) for case in asked):
            return None
        return revision_of(chat.server.url, chat.temperature, chat.max_tokens, prompt)

    def conceal(self, text: str) -> str:
        return self._chat.server.conceal(text)

    async def close(self) -> None:
        await self._chat.server.close()

    def _request(self, case: tuple[Any, ...]) -> Request:
        return {"messages": fill(self._prompt, case), **self._fields}


def revision_of(*parts: Any, fields: Mapping[str, Any] | None = None) -> str:
    """A tier changes a call's price and its wait, and not its answer."""
    telling = sorted((name, value) for name, value in (fields or {}).items() if name != "service_tier")
    return hashlib.sha256(json.dumps([*parts, *telling]).encode()).hexdigest()
