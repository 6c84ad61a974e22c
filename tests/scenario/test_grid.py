import numpy as np
import pytest

from tourney.errors import InputError
from tourney.scenario import cells, is_experiment, read_document, unmet_means

GRID = """
[experiment]
runs = 7
budgets = [10, 30]
[[models]]
kind = "constant"
vary = { n = [3, 4], p = [0.6, 0.7] }
[[algorithms]]
name = "parwis"
[[algorithms]]
name = "knockout"
label = "Cup"
runs = 2
budget = 20
"""
MEANS = '[[expect.means]]\ncolumn = "failure"\nmax = 0.25\n'


def test_a_cell_for_every_combination(write):
    grid = cells(read_document(write(GRID))[1])
    assert len(grid) == 4 * 2 * 2
    assert [(cell.algorithm, cell.runs, cell.budget, cell.document.budget.duels) for cell in grid[:4]] == [
        ("parwis", 7, 10, 10),
        ("parwis", 7, 30, 30),
        ("Cup", 2, 10, 10),
        ("Cup", 2, 30, 20),
    ]
    last = grid[-1]
    assert (last.model, last.model_values) == ("constant", {"n": 4, "p": 0.7})
    assert last.document.model == {"kind": "constant", "n": 4, "p": 0.7}
    assert not is_experiment(last.document)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (GRID.replace("0.7", "7.0"), r"parwis on constant \(n = 3, p = 7.0\).* p must"),
        (GRID + "vary = { epsilon = [0.1, 3.0] }", "algorithm.epsilon = 3"),
        (GRID.replace("p = [", "q = ["), "model.q is not a known key"),
        (GRID.replace("[3, 4]", "[]"), r"models\[0\].vary"),
        (GRID.replace("[3, 4]", "[3, 3]"), "comes twice"),
        (GRID.replace("Cup", "parwis"), "comes twice"),
        (GRID.replace("vary", "n = 3\nvary"), "both set and varied"),
        (GRID + 'vary = { name = ["swiss"] }', "cannot hold name"),
        (GRID + '[algorithm]\nname = "swiss"', "both"),
        (GRID + "[budget]\nduels = 5", "Keep one"),
        (GRID + '[items]\nvalues = ["a"]', "simulates"),
        ("journal = true" + GRID, "Remove journal"),
        (GRID.replace("runs = 7", "runs = 0"), "experiment.runs"),
        (GRID.replace("runs = 7", 'figures = ["boxx"]'), "Did you mean 'box'"),
        (GRID + "".join(f"vary.k{i} = [1, 2]\n" for i in range(200)), "10,000 cells"),
        (GRID.replace("runs = 7", "runs = 10_000_000").replace("runs = 2", ""), "100,000,000 runs"),
        (GRID + MEANS + 'algorithm = "knockout"', r"means\[0\].algorithm .* Cup"),
        (GRID + MEANS + "budget = 11", "not in the experiment"),
        (GRID + MEANS.replace("failure", "failures"), "Did you mean 'failure'"),
        (GRID + "[expect]\nwinner = 3", "expect.winner is about one run"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_mistake_in_any_cell_is_found_up_front(write, text, words):
    path = write(text)
    with pytest.raises(InputError, match=words) as caught:
        cells(read_document(path)[1])
    assert str(caught.value).count(str(path)) == 1


@pytest.mark.parametrize(
    ("correct", "ending"),
    [([1, 1, 1, 0], None), ([1, 0], "gave 0.5."), ([np.nan], "has none."), ([], "has none.")],
)
def test_bounds_on_a_mean(write, correct, ending):
    _, document = read_document(write(GRID + MEANS + 'algorithm = "Cup"\nbudget = 30'))
    unmet = unmet_means(document.expect, cells(document), lambda _, name: {"correct": correct}[name])
    assert len(unmet) == (4 if ending else 0)
    assert all("Cup on constant" in each and each.endswith(ending) for each in unmet)
