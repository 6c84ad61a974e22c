import pytest

from tourney.errors import InputError
from tourney.formats import model_kinds
from tourney.scenario import load

MODEL = '[model]\nkind = "constant"\nn = 4\np = 0.9\n'
GOOD = MODEL + '[algorithm]\nname = "knockout"\n'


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


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a = " + "[" * 5000 + "]" * 5000, "nested"),
        ("a = " + "[" * 40 + "]" * 40, "nested"),
        ("a" + '.a."b" ' * 100_000 + "= 1", "nested"),
        ("#" * 1_000_001, "over 1 MB"),
        ("seed = " + "9" * 5000, "not valid TOML"),
        ("seed = 0x" + "f" * 5000, "38 digits"),
    ],
    ids=range(6),
)
def test_an_absurd_file_is_refused(write, text, words):
    with pytest.raises(InputError, match=words):
        load(write(text))


def test_a_models_file_is_read_again_only_when_it_changes(write, tmp_path):
    path = write('[model]\nkind = "ratings"\npath = "r.csv"\nk = 2')
    (tmp_path / "r.csv").write_text("item,rating\na,1\nb,2\n")
    assert load(path, seed=1).model is load(path, seed=2).model
    (tmp_path / "r.csv").write_text("item,rating\na,1\nb,4.5\n")
    assert max(load(path).model.scores) == 4.5


def test_items_drawn_from_a_file_follow_the_seed(write, tmp_path):
    path = write('[model]\nkind = "ratings"\npath = "r.csv"\nk = 5\nselect = "random"')
    (tmp_path / "r.csv").write_text("item,rating\n" + "".join(f"i{i},{i}\n" for i in range(50)))
    assert load(path, seed=1).model.names != load(path, seed=2).model.names
