import pytest

from tourney.cli import main


@pytest.fixture
def cli(capsys):
    return lambda *words: (main([str(word) for word in words]), *capsys.readouterr())
