"""The connection to a chat-completions server: which key it gets, and what its errors mean."""

import contextlib
import email.utils
import importlib.util
import json
import os
import re
import time
from typing import TYPE_CHECKING, Any

import pydantic

from tourney.engine.judge import CallError, Usage
from tourney.errors import InputError
from tourney.text import printable

if TYPE_CHECKING:
    import openai

_OPENAI = "https://api.openai.com/v1"
_PLAIN_HEADERS = {"host", "content-type", "content-length"}
_SHORTEST_SECRET = 8  # a shorter key is a placeholder such as "none", and hiding it would garble answers
_QUOTE_LENGTH = 300
_DEFAULT_PAUSE = 5.0
_PASSING = {408, 409, 425, 429}
_LOST_AT_GATEWAY = {502, 504, 524}  # the model may have answered, and been paid
_NO_QUOTA = re.compile(r"insufficient_quota|billing_hard_limit|billing_not_active")
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long", re.IGNORECASE)


class Server:
    def __init__(self, base_url: str | None, api_key_env: str | None) -> None:
        if importlib.util.find_spec("openai") is None:
            raise InputError("An LLM needs the openai package. In tourney's clone, run: pip install '.[llm]'")
        # Only an address from the user's own environment is trusted with what that environment holds.
        self._trusted = base_url is None
        if base_url is None:
            self.url = _checked_url("OPENAI_BASE_URL", os.environ.get("OPENAI_BASE_URL") or _OPENAI)
        else:
            self.url = _checked_url("base_url", base_url)
        if api_key_env is not None and not re.fullmatch(r"[A-Za-z_]\w*", api_key_env):
            raise InputError("api_key_env takes the name of an environment variable, not the key itself.")
        if not self._trusted and (api_key_env or "").upper().startswith("OPENAI_"):
            raise InputError(
                "OPENAI_* variables are never sent to a base_url. Put this server's key in another variable, "
                "or set OPENAI_BASE_URL in place of base_url."
            )
        self._api_key_env = api_key_env
        self._is_openai = (pydantic.HttpUrl(self.url).host or "").endswith(".openai.com")
        # Ollama ignores max_completion_tokens, and OpenAI's reasoning models refuse max_tokens.
        self._cap_field = "max_completion_tokens" if self._is_openai else "max_tokens"
        self._client: openai.AsyncOpenAI | None = None
        self._secrets: set[str] = set()

    async def complete(self, request: dict[str, Any], max_tokens: int) -> str:
        """The body of the server's reply. Errors are raised unchained, as the library's can hold the key."""
        import openai

        self._client = self._client or self._connect()
        cap_field = self._cap_field
        try:
            return await self._client.post(
                "/chat/completions", body={**request, cap_field: max_tokens}, cast_to=str
            )
        except openai.APIStatusError as error:
            status, body, headers = error.status_code, error.response.text, error.response.headers
            failure = self._refusal(status, body, headers.get("retry-after"))
            wrong_field = status == 400 and cap_field == "max_tokens" and error.param == cap_field
        except openai.APIConnectionError as error:
            failure, wrong_field = self._broken(error.__cause__ or error), False
        if wrong_field:  # one of OpenAI's reasoning models behind another address; its refusal is free
            self._cap_field = "max_completion_tokens"
            return await self.complete(request, max_tokens)
        raise failure

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    def conceal(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    def quote(self, text: str) -> str:
        """A server's words as one short line, without any key that it echoed."""
        line = printable(" ".join(self.conceal(text).split())) or "(empty)"
        return line if len(line) <= _QUOTE_LENGTH else line[:_QUOTE_LENGTH] + "…"

    def quote_body(self, body: str) -> str:
        """The message in a JSON error, or the words of any other body."""
        try:
            said = json.loads(body)
        except ValueError:
            return self.quote(re.sub(r"<[^<>]*>", " ", body))
        for field in ("error", "message"):
            said = said.get(field, said) if isinstance(said, dict) else said
        return self.quote(str(said))

    def _connect(self) -> "openai.AsyncOpenAI":
        import openai

        key = self._key()

        async def before_sending(request: Any) -> None:
            # The library adds headers from OPENAI_* variables. A list of what may pass outlasts new ones.
            if not self._trusted:
                for name in set(request.headers) - _PLAIN_HEADERS:
                    del request.headers[name]
                request.headers["user-agent"] = "tourney"
                if key:
                    request.headers["authorization"] = f"Bearer {key}"
            for name, value in request.headers.items():
                if re.search("auth|key|token|secret", name):
                    secret = value.rpartition(" ")[2]
                    self._secrets |= {secret} if len(secret) >= _SHORTEST_SECRET else set()

        http = openai.DefaultAsyncHttpxClient(
            follow_redirects=False, event_hooks={"request": [before_sending]}
        )
        # Time-outs and retries are the broker's.
        return openai.AsyncOpenAI(
            base_url=self.url, api_key=key or "none", http_client=http, max_retries=0, timeout=None
        )

    def _key(self) -> str:
        variable = self._api_key_env or ("OPENAI_API_KEY" if self._trusted else None)
        key = os.environ.get(variable, "").strip() if variable else ""
        if not key and self._api_key_env:  # not named: what was given may be a key by mistake
            raise CallError("The variable that api_key_env (--api-key-env) names is not set.", final=True)
        if not key and self._trusted and self._is_openai:
            raise CallError(
                "OPENAI_API_KEY is not set. Set it, or give another server's --base-url.", final=True
            )
        if not re.fullmatch("[!-~]*", key):
            raise CallError(
                f"{variable} holds a space or an odd character. Set it to the key alone.", final=True
            )
        return key

    def _refusal(self, status: int, body: str, retry_after: str | None) -> CallError:
        no_quota = status == 402 or bool(_NO_QUOTA.search(body))
        final = no_quota or (status < 500 and status not in _PASSING)
        advice = (
            "The quota is used up. Add credit, then run again." if no_quota else self._advice(status, body)
        )
        pause = _seconds(retry_after or "")
        if pause is None and status == 429:
            pause = _DEFAULT_PAUSE
        return CallError(
            f"HTTP {status} from {self.url}. {advice}{' ' if advice else ''}It said: {self.quote_body(body)}",
            final=final,
            usage=None if status in _LOST_AT_GATEWAY else Usage(),
            retry_after=None if final else pause,
        )

    def _advice(self, status: int, body: str) -> str:
        if 300 <= status < 400:
            return "Redirects are not followed. Give the server's final address."
        if status in (401, 403):
            if self._api_key_env or self._trusted:
                return f"Check the key in {self._api_key_env or 'OPENAI_API_KEY'}."
            return "No key was sent. Name the variable that holds one with api_key_env (--api-key-env)."
        if status == 404:
            return "Check the model's name, and the address, which usually ends in /v1."
        if status == 413 or (status == 400 and _TOO_LONG.search(body)):
            return (
                "The prompt is too long for the model. Shorten the texts, or lower max_tokens (--max-tokens)."
            )
        return ""

    def _broken(self, cause: BaseException) -> CallError:
        kind = type(cause).__name__  # by name, as the HTTP library is openai's choice
        said = self.quote(str(cause) or kind)
        if kind == "ConnectError":
            return CallError(f"Cannot connect to {self.url}: {said}. Check that the server is running.")
        return CallError(f"The connection to {self.url} broke: {said}", usage=None)


def _checked_url(setting: str, url: str) -> str:
    """Its errors do not quote the address, which could hold a key."""
    with contextlib.suppress(pydantic.ValidationError):
        parts = pydantic.HttpUrl(url)
        if not (parts.username or parts.password or parts.query or parts.fragment):
            return str(parts).rstrip("/")
    raise InputError(
        f"{setting} must be an address like http://localhost:8080/v1, with no password or query."
    )


def _seconds(retry_after: str) -> float | None:
    """The wait that a Retry-After header asks for, in seconds or as a date."""
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after):
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else None
