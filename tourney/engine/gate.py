"""Every call to a judge or a performer passes here: pauses, the rate limit, the money cap and the time-out."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

import anyio

from tourney.engine.budget import Ledger
from tourney.engine.judge import Answer, CallError, Usage
from tourney.engine.transcript import Transcript
from tourney.errors import JudgeError


class Refused(Exception):
    """The call was not made: the run is ending, or cannot afford it."""


class Gate:
    def __init__(
        self, ledger: Ledger, transcript: Transcript | None, timeout: float | None, rate: float | None
    ) -> None:
        self.closed = False
        self.unaffordable = 0.0
        """The price of the call that the money cap turned away."""
        self.paused_until = -math.inf
        self._ledger = ledger
        self._transcript = transcript
        self._timeout = timeout
        self._interval = 60 / rate if rate else 0.0
        self._next_slot = -math.inf
        self._limited = bool(timeout or rate)
        self._reserved: list[float] = []
        self._changed = asyncio.Event()
        self._closing = asyncio.Event()

    def close(self) -> None:
        """Start no more calls. Those under way finish."""
        self.closed = True
        self._closing.set()
        self._changed.set()

    def pause(self, seconds: float) -> None:
        self._limited = True
        self.paused_until = max(self.paused_until, anyio.current_time() + seconds)

    async def sleep(self, seconds: float) -> None:
        """Cut short by closing."""
        with anyio.move_on_after(seconds):
            await self._closing.wait()

    async def call(
        self, service: Callable[[Any], Awaitable[Answer]], request: Any, price: float, flat: bool = False
    ) -> Answer:
        """One try. `price` is reserved until the call says what it really cost, unless it is `flat`."""
        receipt = await self._admit(price) if price or self._limited else None
        usage: Usage | None = None
        try:
            answer = await (self._in_time(service(request)) if self._timeout else service(request))
            usage = answer.usage
            return answer
        except CallError as error:
            usage = error.usage
            raise
        finally:
            if price or usage:
                usage = usage or Usage(price)
                self._settle(
                    price, replace(usage, cost=price) if flat and usage != Usage() else usage, receipt
                )

    async def _admit(self, price: float) -> int | None:
        cap = self._ledger.budget.cost
        while not self.closed:
            wait = max(self.paused_until, self._next_slot) - anyio.current_time()
            if wait > 1e-5:
                await self.sleep(wait)
            elif cap is None or math.fsum([self._ledger.cost, price, *self._reserved]) <= cap * (1 + 1e-12):
                self._next_slot = anyio.current_time() + self._interval
                if not price:
                    return None
                # Charged in full beforehand, so that a crash cannot hide what the call may have cost.
                receipt = self._transcript.charge(Usage(price)) if self._transcript else None
                self._reserved.append(price)
                return receipt
            elif self._reserved:  # calls under way may leave enough
                self._changed.clear()
                await self._changed.wait()
            else:
                self.unaffordable = price
                break
        raise Refused

    def _settle(self, price: float, usage: Usage, receipt: int | None) -> None:
        if price:
            self._reserved.remove(price)
        self._ledger.pay(usage)
        self._changed.set()
        if self._transcript:
            self._transcript.charge(usage, instead_of=receipt)

    async def _in_time(self, call: Awaitable[Answer]) -> Answer:
        with anyio.move_on_after(self._timeout):
            return await call
        raise JudgeError(f"no answer within {self._timeout:g} s (raise `timeout` if it needs longer)")
