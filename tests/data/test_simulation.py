import numpy as np
import pytest
from scipy.integrate import trapezoid

from fooreg.data.simulation import HOURS, Culture, simulate, true_course


def test_six_runs_with_dense_sensors_and_sparse_samples():
    table = simulate()
    oxygen = table.groupby("batch")["dissolved_oxygen"].mean().round()
    assert oxygen.tolist() == [10, 20, 20, 30, 30, 50]
    assert table["glutamate"].count() == 108
    assert table.drop(columns="glutamate").notna().all(axis=None)


def test_the_seed_alone_decides_the_runs():
    assert simulate().equals(simulate(seed=0))
    assert not simulate().equals(simulate(seed=1))


def test_runs_at_one_oxygen_level_differ_by_more_than_the_noise():
    final = simulate().groupby("batch")["glutamate"].last()
    assert abs(final["run2-DO20"] / final["run3-DO20"] - 1) > 0.06


def test_the_course_agrees_with_the_documented_equations_stepped_by_hand():
    X, P, S, V, a, step = 0.6, 0.0, 120.0, 3.0, 20 / 26, 0.002
    for t in np.arange(0, 34, step):
        f, phi = S / (1 + S), np.exp(-0.03 * t) / (1 + np.exp(7 - t))
        r_X = 0.45 * a * (1 - X / 16) * f * X
        r_P = 0.42 * a * phi * (1 - P / 160) * f * X
        r_S = r_X / 0.5 + r_P / 0.62 + 0.2 * (1 - a) * phi * f * X / 0.9 + 0.04 * f * X
        dilution = 0.004 * max(20 - S, 0) / V
        X += step * (r_X - dilution * X)
        P += step * (r_P - dilution * P)
        S += step * (dilution * (500 - S) - r_S)
        V += step * dilution * V
    end = true_course(Culture(), 20).iloc[-1]
    assert end["glutamate"] == pytest.approx(P, rel=2e-3)
    assert end["feed_total"] == pytest.approx(1000 * (V - 3), rel=5e-3)


def test_more_oxygen_gives_more_glutamate_and_takes_more_oxygen():
    low, high = (true_course(Culture(), oxygen) for oxygen in (10, 50))
    assert high["glutamate"].iloc[-1] > low["glutamate"].iloc[-1]
    assert trapezoid(high["oxygen_uptake"], HOURS) > trapezoid(low["oxygen_uptake"], HOURS)
    assert (low["co2_evolution"] > 0).all()
