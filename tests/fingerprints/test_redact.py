import pytest

from tourney.redact import conceal, secrets_in


@pytest.mark.parametrize(
    "words",
    [
        ["ref", "--key", "hunter2"],
        ["ref", "--apiKey=hunter2"],
        ["env", "DB_PASSWORD=hunter2", "ref"],
        ["ref", "-H", "Authorization: Bearer hunter2"],
        ["ref", "https://me:hunter2@example.com"],
        ["ref", "https://example.com/?a=1&token=hunter2"],
        ["ref", '{"api_key": "hunter2"}'],
        ["ref", "hunter2A9f8Q7d6Z5x4"],
        ["tourney", "--command", "sh -c 'ref --token hunter2'"],
        ["tourney", "--command=ref --token hunter2"],
        ["ref --token 'hunter2"],
    ],
)
def test_a_key_is_found(words):
    assert "hunter2" not in conceal(" ".join(words), secrets_in(words))


def test_the_value_of_a_key_in_the_environment_is_found(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "plainwords")
    assert secrets_in(["ref", "-xplainwords"]) == {"plainwords"}


def test_ordinary_words_are_no_keys():
    command = (
        "./ref --max-tokens 100 --model claude-3-5-sonnet-20241022 /tmp/a1b2c3d4e5f6a7b8c9/x --key-file k"
    )
    assert secrets_in(command.split()) == secrets_in(["--command", command]) == set()


def test_a_short_secret_spoils_no_other_word():
    assert conceal("a bad key: a", {"a", ""}) == "*** bad key: ***"
