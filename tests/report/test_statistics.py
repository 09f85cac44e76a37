"""Expected values come from R's stats package, and from Demšar's worked example (JMLR 7, 2006)."""

import numpy as np
import pandas as pd
import pytest

from fooreg.report import statistics
from fooreg.report.figures.comparisons import cliques

ERRORS = pd.DataFrame(
    {
        "a": [11.2, 21.3, 8.4, 15.5, 30.1, 5.2, 18.8, 12.0],
        "b": [12.5, 21.1, 9.3, 17.2, 33.0, 5.6, 19.4, 14.3],
        "c": [14.9, 25.7, 9.95, 16.05, 36.3, 7.7, 18.7, 17.1],
    }
)
# His Table 6, in thousandths. It prints 975 twice for one data set, and ranks the two apart.
AUC = pd.DataFrame(
    {
        "C4.5": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
        "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
        "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
        "m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
    }
)


def test_ranks_and_critical_difference_of_the_worked_example():
    assert statistics.ranks(-AUC).mean().round(3).tolist() == [3.143, 2.0, 2.893, 1.964]
    assert statistics.critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)
    assert statistics.friedman(-AUC) == pytest.approx(0.01672158033)  # friedman.test


def test_holm():
    p = statistics.holm(pd.Series([0.01, 0.04, np.nan, 0.03, 0.005, 0.6]))
    assert p.tolist() == pytest.approx([0.04, 0.09, np.nan, 0.09, 0.025, 0.6], nan_ok=True)


def test_corrected_t_test():
    # In R: the paired t.test statistic over sqrt(1 + 8 / 4), then pt and p.adjust.
    p = statistics.against_best(ERRORS, test_to_train=0.25)
    assert p.to_dict() == pytest.approx({"b": 0.1313246015, "c": 0.1313246015})


def test_ties_and_identical_methods():
    same = pd.DataFrame({"a": ERRORS["a"], "b": ERRORS["a"], "c": ERRORS["a"] * (1 + 1e-13)})
    assert statistics.against_best(same, 1).tolist() == [1, 1]
    assert statistics.ranks(same).mean().tolist() == [2, 2, 2]
    assert statistics.friedman(same) == 1
    assert statistics.wilcoxon_pairs(same).tolist() == [1, 1, 1]


def test_a_constant_gap_is_certain():
    assert statistics.against_best(pd.DataFrame({"a": [1.0, 2], "b": [2.0, 3]}), 1)["b"] == 0


def test_cliques_are_the_widest_stretches():
    assert cliques([1, 1.5, 2.2, 2.6, 4.5], 1.3) == [(1, 2.2), (1.5, 2.6)]
    assert cliques([1, 3], 1.3) == []


def test_the_table_across_data_sets(made_up, reported):
    errors = {(f"set{row}", name): [value] for (row, name), value in ERRORS.stack().items()}
    report = reported(made_up(errors))
    assert report.rows("Ranks across data sets")[1:] == [  # pairwise.wilcox.test on the logarithms
        ["a", "1.25", "", ""],
        ["b", "2.12", "**0.047**", ""],
        ["c", "2.62", "**0.047**", "0.055"],
    ]
    assert "Friedman's test gives p = 0.0208" in report.printed
    assert "too few trials" in report.printed
    assert "†" not in report.printed


def test_the_mark_for_what_cannot_be_told_from_the_best(made_up, reported):
    errors = {("set", name): ERRORS[name] for name in "ab"} | {("set", "far"): ERRORS["c"] + 20}
    report = reported(made_up(errors))
    best, near, far = (row[2] for row in report.rows("Errors")[1:])
    assert (best[:2], near[0]) == ("**", "†")
    assert "†" not in best + far
    assert "too few data sets" in report.printed
    gaps = ERRORS["b"] - ERRORS["a"]  # 20 rows test and 80 train
    assert report.summary["p"]["set", "b", "rmse"] == pytest.approx(
        statistics.corrected_t_test(gaps.to_numpy(), 0.25)
    )


def test_two_methods_on_two_data_sets(made_up, reported):
    errors = {(dataset, name): ERRORS[name] for dataset in "st" for name in "ab"}
    printed = reported(made_up(errors)).printed
    assert "Two methods are too few for Friedman's test" in printed
    assert "too few data sets for that test to tell any pair apart" in printed


def test_a_higher_r2_is_better(made_up, reported):
    errors = {(dataset, "low"): [-0.2, 0.3] for dataset in "st"}
    errors |= {(dataset, "high"): [0.8, 0.9] for dataset in "st"}
    report = reported(made_up(errors, metrics=["r2"]))
    assert [row[1] for row in report.rows("Errors") if "**" in row[2]] == ["high", "high"]
    assert report.rows("Ranks across data sets")[1][:2] == ["high", "1.00"]
