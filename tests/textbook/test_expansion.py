import numpy as np
import pytest
from scipy import sparse

import evenly
from evenly import InputError, textbook
from evenly.textbook.graphs import as_graph
from evenly.textbook.walks import _walked
from tests.support.graphs import joined, random_regular, scrambled_expander, torus


def as_matrix(table):
    rows, slots = np.nonzero(table >= 0)
    return sparse.coo_array((np.ones(len(rows)), (rows, table[rows, slots])), (len(table),) * 2)


def lazy_walk(table):
    moves = as_matrix(table).toarray() / (2 * table.shape[1])
    return moves + np.diag(1 - moves.sum(axis=1))


def test_a_random_regular_graph_passes_and_says_what_that_rules_out():
    result = textbook.expansion(random_regular(10**5, np.random.default_rng(0)), gap=0.15)
    assert result.verdict == "pass"
    assert result.leaving == 0.1 / result.walks.steps
    assert "a set of 10,000 to 50,000 vertices with at most 0.0" in str(result)


@pytest.mark.parametrize("as_given", [np.asarray, as_matrix])
def test_graphs_with_a_bottleneck_fail(as_given):
    rng = np.random.default_rng(0)
    cycle = (np.arange(10**4)[:, None] + [-1, 1]) % 10**4
    twins = joined(random_regular(5000, rng), random_regular(5000, rng), 5)
    for table in cycle, torus(100), twins:
        assert textbook.expansion(as_given(table), gap=0.15).verdict == "fail"


def test_the_walks_end_as_the_powers_of_the_matrix_say():
    table = joined(torus(2), torus(3), 1)
    for graph in as_graph(table, None, None), as_graph(as_matrix(table), None, None):
        ends, _ = _walked(graph, np.zeros(10**5, np.int64), 7, np.random.default_rng(0))
        exact = np.linalg.matrix_power(lazy_walk(table), 7)[0]
        # Five standard errors.
        assert np.abs(np.bincount(ends, minlength=13) / 10**5 - exact).max() < 0.008


def test_both_errors_stay_within_delta_at_the_edge():
    rng, options = np.random.default_rng(0), {"epsilon": 0.25, "delta": 0.3}
    table = random_regular(60, rng)
    gap = 1 - np.linalg.eigvalsh(lazy_walk(table))[-2]
    assert sum(not textbook.expansion(table, gap, rng=s, **options) for s in range(60)) <= 18
    trap = joined(random_regular(100, rng), random_regular(300, rng), 1)
    results = [textbook.expansion(trap, 0.15, rng=s, **options) for s in range(60)]
    assert results[0].smallest_set == 100
    assert results[0].leaving >= 1 / (100 * 9)
    assert sum(map(bool, results)) <= 18


def test_a_function_is_asked_only_for_the_edges_that_are_walked():
    neighbours, asked = scrambled_expander(1024), []

    def counted(vertices, slots):
        asked.append(len(vertices))
        return neighbours(vertices, slots)

    result = textbook.expansion(counted, 0.1, size=1024, degree=8)
    assert (result.verdict, result.queries) == ("pass", sum(asked))
    table = neighbours(*np.indices((1024, 8)))
    assert textbook.expansion(table, 0.1).to_dict() == result.to_dict()


@pytest.mark.parametrize("table", [[[0]], [[1], [0]], [[1, 2], [0, 2], [0, 1]]])
def test_tiny_complete_graphs_pass(table):
    assert textbook.expansion(table, 0.5).passed


@pytest.mark.parametrize(
    ("neighbours", "options", "message"),
    [
        ([[1], [2], [0]], {}, "not symmetric: more lead from 0 to 1 than back"),
        ([[1, 1], [0, -1], [-1, -1]], {}, "more lead from 0 to 1 than back"),
        (sparse.csr_array([[0, 0], [1, 0]]), {}, "more lead from 1 to 0 than back"),
        (sparse.csr_array([[0, 0.5], [0.5, 0]]), {}, "0.5 in row 0 is not a number of edges"),
        ([[1], [2]], {}, "vertex 1 has the neighbour 2"),
        ([[1], [0, 0]], {}, "differ in length"),
        ([[1.0], [0.0]], {}, "array of integers"),
        (np.add, {}, "needs size= and degree="),
        (np.add, {"size": 9, "degree": 3}, "but the vertices are 0..8"),
        (np.add, {"size": 2**60, "degree": 3}, "past the limit"),
        (np.add, {"size": 2**52, "degree": 3, "gap": 1}, "walks at once"),
        (np.add, {"size": 9, "degree": 2**70}, "degree must be"),
        ([[1], [0]], {"gap": 0}, "gap must be"),
    ],
)
def test_a_bad_graph_gets_a_message(neighbours, options, message):
    with pytest.raises(InputError, match=message):
        textbook.expansion(neighbours, **{"gap": 0.1} | options)


def test_the_separation_matches_a_simulation():
    far, parted = textbook.Paninski(100, 0.2, rng=0), textbook.separation(100, 0.2, 150)
    runs = far.sample(150 * 1000).reshape(-1, 150)
    missed = np.mean([textbook.collision_tester(run, 100, 0.2) for run in runs])
    assert abs(missed - parted.miss) < 0.06  # Four standard errors.


def test_the_theory_is_drawn():
    for drawable, labels in [
        (evenly.pair_distribution(365, 23), {"a uniform source", "chance allows"}),
        (textbook.separation(1000, 0.2, 900), {"uniform", "distance 0.2", "threshold"}),
        (textbook.expansion(torus(30), 0.2), {"a uniform source", "chance allows"}),
    ]:
        [axes] = evenly.plot(drawable).axes
        assert set(axes.get_legend_handles_labels()[1]) == labels
