import asyncio
import pickle
import subprocess
import sys

import pytest

from tourney.errors import InputError
from tourney.scenario import Origin, cells, load, read_document

CODE = """
from __future__ import annotations
from pathlib import Path
import numpy as np

async def mine(arena, times: int = 1, notes: Path | None = None, free=None, odd: np.ndarray = None, rate=1):
    for _ in range(int(notes.read_text()) if notes else times):
        await arena.duel(0, 1)
    return 0

async def loose(arena, **options):
    return await mine(arena, options["times"])

def plain(arena):
    return 0
"""
WORKER = """
import asyncio, pickle, sys
from tourney.scenario import assemble
print(asyncio.run(assemble(*pickle.load(sys.stdin.buffer)).tournament().run()).duels)
"""
HEAD = '[model]\nkind = "constant"\nn = 4\n[algorithm]\n'
MINE = HEAD + 'name = "mine.py:mine"\n'


@pytest.fixture(autouse=True)
def code(tmp_path):
    (tmp_path / "mine.py").write_text(CODE)
    (tmp_path / "notes.txt").write_text("6")


@pytest.mark.parametrize(
    ("text", "duels"),
    [
        (MINE + "times = 3\nfree = [1]", 3),
        (MINE + 'notes = "notes.txt"', 6),
        (HEAD + 'name = "mine.py:loose"\ntimes = 2', 2),
    ],
)
def test_it_gets_its_parameters(write, text, duels):
    assert asyncio.run(load(write(text)).tournament().run()).duels == duels


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (MINE + "tims = 3", "algorithm.tims .* 'times'"),
        (MINE + 'times = "3"', "algorithm.times .* integer"),
        (MINE + "rate = 3", "Rename"),
        (HEAD + 'name = "mine.py:plain"', "async def"),
        (HEAD + 'name = "mine.py:mien"', "Did you mean 'mine'"),
        (HEAD + 'name = "mine.py"', "file.py:name"),
        (HEAD + 'name = "gone.py:mine"', "no such Python file"),
    ],
)
def test_mistakes(write, text, words):
    with pytest.raises(InputError, match=words):
        load(write(text))


def test_an_override_is_found_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load("cup", algorithm="mine.py:mine").tournament().algorithm.name == "mine"


def test_a_registered_algorithms_path_is_relative_to_the_scenario(write, tmp_path):
    assert load(write(HEAD + 'name = "rl-parwis"\ntable = "q.json"')).keywords["table"] == tmp_path / "q.json"


def test_a_fresh_process_loads_it_from_a_cell(write):
    path, document = read_document(write(MINE + "vary = { times = [5] }"))
    [cell] = cells(document)
    sent = pickle.dumps((cell.document, Origin(path)))
    worker = subprocess.run([sys.executable, "-c", WORKER], input=sent, capture_output=True, check=True)
    assert int(worker.stdout) == 5
