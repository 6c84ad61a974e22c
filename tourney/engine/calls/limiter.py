"""Every call to a judge or a performer passes here: pauses, the rate limit, the money cap and the time-out."""

import asyncio
import math
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any

import anyio

from tourney.core.judge import Answer, CallError, Judge, Performer, Usage
from tourney.engine.ledger import Ledger
from tourney.errors import JudgeError
from tourney.storage.run_store import RunStore

_TURNED_AWAY = (429, 503, 529)  # HTTP statuses of a server that has not looked at the request


class NotAdmitted(Exception):
    """The call was not made: the run is ending, or cannot afford it."""


class CallLimiter:
    """Admits a call when the run can afford it, and charges it. It never tries one again."""

    def __init__(
        self, ledger: Ledger, store: RunStore | None, timeout: float | None, rate: float | None
    ) -> None:
        self.closed = False
        self.unaffordable = 0.0
        """The price of the call that the money cap turned away."""
        self.paused_until = -math.inf
        self._ledger = ledger
        self._store = store
        self._timeout = timeout
        self._interval = 60 / rate if rate else 0.0
        self._next_slot = -math.inf
        self._limited = bool(timeout or rate)
        self._reserved: list[float] = []
        # A server can charge more than the price, for thinking past its limit, so the dearest call sets a floor.
        self._dearest = store.dearest_call() if store else None
        self._dearest_flat = (
            store.dearest_verdict() if store else None
        )  # performers do not raise a flat price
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

    async def call(self, service: Judge | Performer, request: Any, flat_price: float | None = None) -> Answer:
        """One try, whose every failure is a CallError. Its price is reserved until it says what it really cost."""
        price = flat_price or service.price(request)
        receipt = await self._admit(price, bool(flat_price)) if price or self._limited else None
        usage: Usage | None = None
        try:
            answer = await (self._in_time(service(request)) if self._timeout else service(request))
            if flat_price:
                told = answer.usage or Usage()
                answer.usage = told if told.cost or answer.free else replace(told, cost=flat_price)
            usage = answer.usage
            return answer
        except Exception as raised:
            error = raised if isinstance(raised, CallError) else _as_call_error(raised, service)
            usage = Usage() if error.unseen else error.usage
            if flat_price and not error.unseen:
                usage = usage if usage and usage.cost else replace(usage or Usage(), cost=flat_price)
            if error is raised:
                raise
            raise error from raised
        finally:
            if flat_price and usage:
                self._dearest_flat = max(self._dearest_flat or 0, usage.cost)
            if price or usage:
                self._settle(price, usage or Usage(price), receipt)

    async def _admit(self, price: float, flat: bool) -> int | None:
        while not self.closed:
            wait = max(self.paused_until, self._next_slot) - anyio.current_time()
            if wait > 1e-5:
                await self.sleep(wait)
            elif self._affordable(price, flat):
                self._next_slot = anyio.current_time() + self._interval
                if not price:
                    return None
                # Charged in full beforehand, so that a crash cannot hide what the call may have cost.
                receipt = self._store.charge(Usage(price)) if self._store else None
                self._reserved.append(price)
                return receipt
            elif self._reserved:  # calls under way may leave enough
                self._changed.clear()
                await self._changed.wait()
            else:
                self.unaffordable = max(price, (self._dearest_flat if flat else self._dearest) or 0)
                break
        raise NotAdmitted

    def _affordable(self, price: float, flat: bool) -> bool:
        if (cap := self._ledger.budget.cost) is None:
            return True
        floor = self._dearest_flat if flat else self._dearest
        if floor is None and self._reserved:  # the first call goes alone, to learn its cost
            return False
        owed = (max(each, floor or 0) for each in (price, *self._reserved))
        return math.fsum([self._ledger.cost, *owed]) <= cap * (1 + 1e-12)

    def _settle(self, price: float, usage: Usage, receipt: int | None) -> None:
        if price:
            self._reserved.remove(price)
        if usage.cost:
            self._dearest = max(self._dearest or 0, usage.cost)
        self._ledger.pay(usage)
        self._changed.set()
        if self._store and (receipt or usage != Usage()):
            self._store.charge(usage, instead_of=receipt)

    async def _in_time(self, call: Awaitable[Answer]) -> Answer:
        with anyio.move_on_after(self._timeout):
            return await call
        raise CallError(
            f"no answer within {self._timeout:g} s (raise `timeout` if it needs longer)", usage=None
        )


def _as_call_error(error: Exception, service: Judge | Performer) -> CallError:
    """Client libraries put the HTTP status on their errors, or on the response that those hold."""
    status = getattr(error, "status_code", None) or getattr(
        getattr(error, "response", None), "status_code", None
    )
    return CallError(
        service.conceal(str(error) if isinstance(error, JudgeError) else f"{type(error).__name__}: {error}"),
        final=isinstance(error, JudgeError) and error.final,
        unseen=isinstance(error, ConnectionRefusedError) or status in _TURNED_AWAY,
        usage=None,
    )
