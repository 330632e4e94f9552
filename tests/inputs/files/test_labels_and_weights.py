"""Files of labels and of weights, whose first line may not be one of them."""

from contextlib import suppress

import pytest

import evenly

COLOURS = ["red", "green", "blue"]
SEEN = COLOURS * 500


@pytest.mark.parametrize("test", [evenly.uniformity, evenly.watch])
@pytest.mark.parametrize("top", ["colour", "Farbe", "色", "Colours of 2024"])
def test_an_unseen_first_line_is_refused_as_a_header(saved, test, top):
    path = saved("labels.txt", "\n".join([top, *COLOURS])).path
    with pytest.raises(evenly.InputError, match=f"'{top}' at the top of .* looks like a header"):
        test(SEEN, f"@{path}")


@pytest.mark.parametrize(
    "labels", [["red", "pink", "green", "blue"], list("abc"), ["arm-1", "arm-2", "arm-3"]]
)
def test_a_dead_label_that_is_no_header_fails(saved, labels):
    path = saved("labels.txt", "\n".join(labels)).path
    seen = SEEN if "red" in labels else labels[1:] * 500
    assert evenly.uniformity(seen, f"@{path}").verdict == "fail"


@pytest.mark.parametrize("times", range(5, 12))
def test_a_header_never_fails_a_small_sample(saved, times):
    labels = saved("labels.txt", "colour\nred\nblue").path
    weights = saved("w.csv", "colour,2\nred,2\nblue,1").path
    for test in (
        lambda: evenly.uniformity(["red", "blue"] * times, f"@{labels}"),
        lambda: evenly.identity(["red", "red", "blue"] * times, weights),
    ):
        with suppress(evenly.InputError):
            assert test().verdict != "fail"


def test_a_stuck_source_fails_whatever_the_first_line_is(saved):
    path = saved("labels.txt", "\n".join(COLOURS)).path
    assert evenly.uniformity(["blue"] * 500, f"@{path}").verdict == "fail"


def test_a_first_label_that_is_merely_rare_fails(saved):
    path = saved("labels.txt", "\n".join(["pink", *COLOURS])).path
    assert evenly.uniformity([*SEEN, "pink"], f"@{path}").verdict == "fail"


@pytest.mark.parametrize(
    "text",
    [
        "colour,2024\nred,500\ngreen,500\nblue,500\n",
        "colour,1\nred,1\ngreen,1\nblue,1\n",
        "colour 2024\nred 500\ngreen 500\nblue 500\n",
        "0,1\nred,5\ngreen,5\nblue,5\n",
        "0\n0.5\n0.3\n0.2\n",
    ],
)
def test_a_number_may_head_the_weights(saved, text):
    path = saved("w.txt", text).path
    for test in (
        lambda: evenly.identity(SEEN, path),
        lambda: evenly.watch(SEEN, weights=path),
        lambda: evenly.Monitor(weights=path).update(SEEN),
    ):
        with pytest.raises(evenly.InputError, match=r"at the top of .* header"):
            test()


def test_below_a_header_the_first_row_is_data(saved):
    assert evenly.Weights(saved("w.csv", "weight\n0\n1\n").path).probabilities.tolist() == [0, 1]
    path = saved("w.csv", "colour,n\npink,2024\nred,500\ngreen,500\nblue,500\n").path
    assert evenly.identity(SEEN, path).verdict == "fail"


@pytest.mark.parametrize("text", ['{"a": 5, "total": 8, "z": 3}', '{"a": 0.3, "b": 0.7, "Sum": 1}'])
def test_a_total_among_json_weights_is_refused(saved, text):
    with pytest.raises(evenly.InputError, match="row of totals"):
        evenly.Weights(saved("w.json", text).path)


def test_accents_are_composed_as_in_the_samples(saved):
    seen = saved("seen.txt", "cafe\u0301\ncaf\u00e9\nthe\nthe\n" * 500).source
    labels = saved("labels.txt", "cafe\u0301\nthe\n").path
    assert evenly.uniformity(seen, f"@{labels}", allow_even=True).passed
    assert evenly.identity(seen, saved("w.json", '{"cafe\u0301": 1, "the": "1"}').path).passed


@pytest.mark.parametrize("cell", ["1,500.5", "1.500,5", "1\u00a0500,5", "1'500.5"])
def test_a_weight_may_have_both_marks(saved, cell):
    assert evenly.Weights(saved("w.tsv", f"a\t{cell}\nb\t1\n").path).total == pytest.approx(1501.5)
