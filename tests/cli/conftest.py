import pytest

from tourney.cli import main


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """Default journals go here, and never to the user's own data folder."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def cli(capsys):
    return lambda *words: (main([str(word) for word in words]), *capsys.readouterr())
