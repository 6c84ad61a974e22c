"""Recognising keys and passwords, to keep them out of messages and journals.

There are two tests. `is_credential` is strict, because what it accepts is left out of a judge's fingerprint.
`secrets_in` is generous, because masking a harmless word costs little.
"""

import functools
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence

MASK = "***"
_SHORTEST_KEY = 8
_CLEAR_NAME = re.compile(
    r"_secret$|(^|_)(passphrase|credentials?|authorization|(api|access|secret|private|license)_?key"
    r"|(api|access|auth|bearer|refresh|session)_?token)$|passw(or)?d$"
)
_POSSIBLE_NAME = re.compile(r"(^|_)(secret|key|token|auth|pass|bearer|cookie)$")
_ISSUED = re.compile(
    r"(?<![\w-])(?:sk-|sk_|gsk_|hf_|gh[pousr]_|github_pat_|glpat-|xox[abp]-|xai-|AIza|AKIA)"
    r"(?=[\w-]*[A-Za-z\d]{16})[\w-]+"
)
_RANDOM = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16}")
_TOKEN = re.compile(r"[\w+/=.~-]{16,4096}")
_PAIR = re.compile(
    r"""(?<![\w-])(?=([\w-]+)["']?(?:=|:\s*)["']?(?:(?i:bearer|basic|token) )?([^\s"'&;,]+))"""
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/@]+)@")


def is_credential(name: str, value: str) -> bool:
    """Whether a string called `name` is surely a key, and so has no bearing on any verdict."""
    name = _snake_case(name)
    if _CLEAR_NAME.search(name) or _ISSUED.fullmatch(value):
        return True
    return bool(_POSSIBLE_NAME.search(name)) and _looks_random(value)  # key="length" is a setting


def credentials_in(words: Sequence[str]) -> set[str]:
    """The parts of a command line that are surely keys."""
    found = {value for name, value in _named_values(words) if value and is_credential(name, value)}
    for word in words:
        found.update(_ISSUED.findall(word), _URL_PASSWORD.findall(word))
    known = (key for name, key in _environment().items() if is_credential(name, key))
    return found | {key for key in known if any(key in word for word in words)}


def secrets_in(words: Sequence[str]) -> set[str]:
    """The parts of a command line that may be keys. A word may itself be a whole command."""
    found = credentials_in(words) | {
        key for key in environment_secrets() if any(key in word for word in words)
    }
    for name, value in _named_values(words):
        is_path = value.startswith(("/", "./", "../", "~")) or re.search(r"\.\w{1,7}$", value)
        if value and (
            _is_key_like(name) or (_looks_random(value) and not is_path and not os.path.lexists(value))
        ):
            found.add(value)
    return found


def environment_secrets() -> set[str]:
    """The values of environment variables that are named like keys."""
    return set(_environment().values())


def conceal(text: str, secrets: Iterable[str]) -> str:
    """The text with each secret masked. A short one is masked only where it stands as a word."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        if len(secret) >= _SHORTEST_KEY:
            text = text.replace(secret, MASK)
        else:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, text)
    return text


def inner_words(word: str) -> list[str]:
    """The words of a word that is a shell command, even one with unbalanced quotes."""
    lexer = shlex.shlex(word, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        return re.findall(r"""[^\s"']+""", word)


def _named_values(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each value in a command line, with the name of its option, variable or header, if it has one."""
    for before, word in zip(["", *words], words, strict=False):
        name, equals, value = word.partition("=")
        if equals and value.strip("=") and re.fullmatch(r"[\w-]+", name):
            yield name, value
        else:
            value = word
        if not word.startswith("-") and (value is word or _is_key_like(before)):
            yield before if before.startswith("-") and "=" not in before else "", word
        yield from (pair for pair in _PAIR.findall(word) if _is_key_like(pair[0]))
        if len(inner := inner_words(value)) > 1:
            yield from _named_values(inner)


def _environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if _is_key_like(name) and len(value) >= _SHORTEST_KEY
    }


def _is_key_like(name: str) -> bool:
    name = _snake_case(name)
    return bool(_CLEAR_NAME.search(name) or _POSSIBLE_NAME.search(name))


def _looks_random(value: str) -> bool:
    return bool(_TOKEN.fullmatch(value) and (_RANDOM.search(value) or len(re.findall(r"[a-f]\d", value)) > 3))


@functools.lru_cache(maxsize=4096)
def _snake_case(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name).strip("_").lower()
