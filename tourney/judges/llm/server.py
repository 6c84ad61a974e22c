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

from tourney.core.judge import CallError, Usage
from tourney.errors import InputError
from tourney.text import printable

if TYPE_CHECKING:
    import openai

_OPENAI = "https://api.openai.com/v1"
_PLAIN_HEADERS = {"host", "content-type", "content-length"}
_SHORTEST_SECRET = 8  # a shorter key is a placeholder such as "none", and hiding it would garble answers
_QUOTE_LENGTH = 300
_DEFAULT_PAUSE = 5.0
_BUSY = {429, 503, 529}
_BAD_REQUEST = {400, 413, 422}  # may be about this one question
_PASSING = {408, 409, 425}
_NO_CONNECTION = {"ConnectError", "ConnectTimeout", "ProxyError"}
_NO_QUOTA = re.compile(
    "insufficient_quota|billing_hard_limit|billing_not_active|credit.balance|spend_limit_exceeded",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    "content.?(filter|policy|management)|moderation|flagged|invalid_prompt|prohibited.content|usage polic"
    "|data_inspection_failed|content exists risk",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    "context[ _](length|size|window|limit)|(?<!took )too[ _]long|token_limit_exceeded|maximum (model|prompt) length"
    "|exceeds the maximum number of tokens|reduce the length",
    re.IGNORECASE,
)
_UNSUPPORTED = re.compile("json_schema|response_format|unsupported_(parameter|value)")
# What some servers say in words, under HTTP 400 or 200, and the status that others give it.
_STATUS_IN_WORDS = {
    401: re.compile(
        "invalid.api.key|api.key.(not.valid|invalid)|incorrect api key|authentication_error", re.IGNORECASE
    ),
    404: re.compile("model.not.(found|exist)|(invalid|unknown|not a valid).model", re.IGNORECASE),
    429: re.compile("rate.limit", re.IGNORECASE),
    503: re.compile("overloaded", re.IGNORECASE),
}


class Server:
    """One address, and the only key that it may be sent. It makes each request once."""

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
        self._key_variable = api_key_env or ("OPENAI_API_KEY" if self._trusted else "")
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
            failure = self._failure(status, body, headers.get("retry-after", ""))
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
        for secret in {*self._secrets, os.environ.get(self._key_variable, "").strip()}:
            if len(secret) >= _SHORTEST_SECRET:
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

    def error_in_reply(self, error: Any, usage: Usage | None) -> CallError:
        """An error that came under HTTP 200, taken as its own code would be."""
        code = str(error.get("code")) if isinstance(error, dict) else ""
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 200
        failure = self._failure(status, json.dumps({"error": error}))
        if usage:  # the model ran, whatever the code says
            failure.usage, failure.unseen = usage, False
        elif not failure.unseen:
            failure.usage = None
        return failure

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
                    self._secrets.add(value.rpartition(" ")[2])

        http = openai.DefaultAsyncHttpxClient(
            follow_redirects=False, event_hooks={"request": [before_sending]}
        )
        # Time-outs and retries are the broker's.
        return openai.AsyncOpenAI(
            base_url=self.url, api_key=key or "none", http_client=http, max_retries=0, timeout=None
        )

    def _key(self) -> str:
        key = os.environ.get(self._key_variable, "").strip()
        if not key and self._api_key_env:  # not named: what was given may be a key by mistake
            problem = "The variable that api_key_env (--api-key-env) names is not set."
        elif not key and self._trusted and self._is_openai:
            problem = "OPENAI_API_KEY is not set. Set it, or give another server's --base-url."
        elif not re.fullmatch("[!-~]*", key):
            problem = f"{self._key_variable} holds a space or an odd character. Set it to the key alone."
        else:
            return key
        raise CallError(problem, final=True, unseen=True)

    def _failure(self, status: int, body: str, retry_after: str = "") -> CallError:
        """What an error means for the run. `status` is 200 for an error that came with no code of its own."""
        heading, pause = f"HTTP {status} from {self.url}.", _seconds(retry_after)

        def error(advice: str = "", **kind: Any) -> CallError:
            return CallError(
                f"{heading} {advice}{' ' if advice else ''}It said: {self.quote_body(body)}", **kind
            )

        vague = status == 200 or status in _BAD_REQUEST
        if (vague or status in (403, 451)) and _FILTERED.search(body):
            return error("A content filter refused it.", refused=True, usage=None)  # Azure bills these
        if status == 413 or (vague and _TOO_LONG.search(body)):
            return error(
                "The prompt is too long for the model. Shorten the texts, or lower max_tokens (--max-tokens).",
                refused=True,
            )
        if (status == 402 and pause is None) or _NO_QUOTA.search(body):
            return error("The quota is used up. Add credit, then run again.", final=True, unseen=True)
        if vague:
            status = next((code for code, words in _STATUS_IN_WORDS.items() if words.search(body)), status)
        if status in _BUSY or status == 402:
            return error(
                unseen=True, retry_after=_DEFAULT_PAUSE if pause is None and status == 429 else pause
            )
        if status == 200 or status >= 500 or status in _PASSING:  # the model may have run, and been paid
            return error(usage=None, retry_after=pause)
        if status in _BAD_REQUEST and not _UNSUPPORTED.search(body):
            return error()
        return error(self._advice(status), final=True, unseen=True)

    def _advice(self, status: int) -> str:
        if 300 <= status < 400:
            return "Redirects are not followed. Give the server's final address."
        if status in (401, 403):
            if self._key_variable:
                return f"Check the key in {self._key_variable}."
            return "No key was sent. Name the variable that holds one with api_key_env (--api-key-env)."
        if status == 404:
            return "Check the model's name, and the address, which usually ends in /v1."
        return ""

    def _broken(self, cause: BaseException) -> CallError:
        kind = type(cause).__name__  # by name, as the HTTP library is openai's choice
        said = self.quote(str(cause) or kind)
        if kind in _NO_CONNECTION:
            return CallError(
                f"Cannot connect to {self.url}: {said}. Check that the server is running.", unseen=True
            )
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
