import pytest

from tourney.errors import InputError
from tourney.formats import model_kinds
from tourney.scenario import bundled, load

MODEL = '[model]\nkind = "constant"\nn = 4\np = 0.9\n'
GOOD = MODEL + '[algorithm]\nname = "knockout"\n'


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "mine.toml"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sead = 1\n" + GOOD, ["sead", "'seed'"]),
        (GOOD.replace("[model]", "[modle]"), ["modle", "'model'"]),
        (GOOD.replace("constant", "constnat"), ["model.kind", "'constant'"]),
        (GOOD.replace('"constant"', "[1]"), ["model.kind", "constant"]),
        (GOOD.replace('kind = "constant"', ""), ["model.kind is missing", "mallows"]),
        (GOOD.replace("n = 4", "nn = 4"), ["model.nn", "'n'"]),
        (GOOD.replace("n = 4", ""), ["model.n is missing"]),
        (GOOD.replace("n = 4", 'n = "4"'), ["model.n", "integer"]),
        (GOOD.replace("n = 4", "n = true"), ["model.n", "integer"]),
        (GOOD.replace("0.9", "1.5"), ["[model]", "p must", "1.5"]),
        ('[model]\nkind = "bradley-terry"\nscores = [1, "x"]', ["model.scores[1]", "number"]),
        (GOOD.replace("knockout", "knokout"), ["algorithm.name", "'knockout'"]),
        (GOOD + "epsilom = 0.1", ["algorithm.epsilom", "'epsilon'"]),
        (GOOD + "epsilon = 3", ["epsilon", "3"]),
        (GOOD + "seed = 1", ["algorithm.seed", "above the first table"]),
        (GOOD + "[budget]\nduel = 5", ["budget.duel", "'duels'"]),
        (GOOD + "[budget]\nduels = -5", ["budget", "duels", "-5"]),
        ("budget = 5\n" + GOOD, ["under [budget]"]),
        (GOOD + "[judge]\nlatency = nan", ["judge.latency"]),
        (GOOD + '[expect]\nstopped = "cycel"', ["expect.stopped", "'cycle'"]),
        (GOOD + "[expect]\nwinner = 9", ["expect.winner", "9"]),
        (GOOD + "epsilon = ", ["not valid TOML"]),
        ("", ["model is missing"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(write, text, words):
    path = write(text)
    with pytest.raises(InputError) as caught:
        load(path).tournament()
    for word in [str(path), *words]:
        assert word in str(caught.value)


@pytest.mark.parametrize("kind", model_kinds())
def test_every_kind_has_a_signature_that_can_be_checked(write, kind):
    with pytest.raises(InputError, match=r"model\.zzz is not a known key"):
        load(write(f'[model]\nkind = "{kind}"\nzzz = 1'))


def test_files_that_cannot_be_read(write, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'quickstart'"):
        load("quikstart")
    with pytest.raises(InputError, match="Name a scenario file"):
        load(tmp_path)
    with pytest.raises(InputError, match="Save the scenario as UTF-8"):
        load(write(GOOD, "utf-16"))


def test_a_file_saved_on_windows(write):
    assert load(write(GOOD.replace("\n", "\r\n"), "utf-8-sig")).model.n == 4


def test_a_path_is_relative_to_the_scenario(write, tmp_path):
    (tmp_path / "p.csv").write_text("0.5,0.8\n0.2,0.5\n")
    assert load(write('[model]\nkind = "matrix"\npath = "p.csv"')).model.n == 2


def test_the_reported_seed_repeats_a_random_model(write):
    path = write('[model]\nkind = "bradley-terry"\nn = 5\n[algorithm]\nname = "certified"')
    first = load(path)
    seed = first.tournament().seed
    assert list(load(path, seed=seed).model.scores) == list(first.model.scores)
    assert list(load(path, seed=seed + 1).model.scores) != list(first.model.scores)


def test_keywords_override_the_file_one_by_one(write):
    path = write("seed = 3\n" + GOOD + "[budget]\nduels = 50\nseconds = 9")
    scenario = load(path, seed=0, budget=7, algorithm="certified", epsilon=None)
    assert (scenario.budget.duels, scenario.budget.seconds) == (7, 9)
    tournament = scenario.tournament()
    assert (tournament.seed, tournament.algorithm.name) == (0, "certified")


@pytest.mark.asyncio
async def test_only_unmet_expectations_are_reported(write):
    scenario = load(write(GOOD + '[expect]\ncertified = true\nstopped = "budget"'), budget=5)
    [sentence] = scenario.unmet(await scenario.tournament().run())
    assert "expect.certified = true, but the run gave false" in sentence


@pytest.mark.asyncio
@pytest.mark.parametrize("name", bundled())
async def test_bundled_scenarios_meet_their_expectations(name):
    scenario = load(name, latency=0)
    result = await scenario.tournament().run()
    assert scenario.description
    assert result.stopped in ("done", "cycle")
    assert scenario.unmet(result) == []
