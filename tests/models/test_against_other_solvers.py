"""TSVR is held to quadprog and SVR to LIBSVM, on fitted rows and on new ones."""

import numpy as np
import pytest
from sklearn import svm
from sklearn.linear_model import QuantileRegressor

from fooreg import SVR, TSVR
from tests.real_data import scaled_rows

REAL = ["slump", "auto-mpg", "boston", "energy", "airfoil", "abalone", "page-blocks"]
PENALTIES = [2.0**-6, 1.0, 2.0**6]
AWKWARD = {
    "plain": lambda X, y: (X, y),
    "collinear columns": lambda X, y: (np.c_[X, X[:, 0] - 2 * X[:, 1]], y),
    "constant column": lambda X, y: (np.c_[X, np.full(len(X), 0.3)], y),
    "only constant columns": lambda X, y: (np.full_like(X, 0.3), y),
    "duplicated columns": lambda X, y: (np.c_[X, X], y),
    "duplicated rows": lambda X, y: (np.repeat(X, 2, axis=0), np.repeat(y, 2)),
    "same inputs, other targets": lambda X, y: (X.round(), y),
    "more columns than rows": lambda X, y: (
        np.sin(np.outer(X[:15, 0], range(99, 139))) / 3,
        y[:15],
    ),
    "mostly equal targets": lambda X, y: (X, np.where(y > np.quantile(y, 0.9), y, 1.0)),
    "tiny targets": lambda X, y: (X, y * 1e-6),
    "huge targets": lambda X, y: (X, y * 1e9),
    "targets far from zero": lambda X, y: (X, y + 1e9),
    "two rows": lambda X, y: (X[:3], y[:3]),
}
kernels = pytest.mark.parametrize("kernel", ["linear", "rbf"])


def random_problem(kind, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((rng.integers(30, 80), rng.integers(2, 6)))
    y = 3 * np.sin(4 * X[:, 0]) + X[:, 1] + rng.standard_t(3, len(X)) / 2
    return AWKWARD[kind](X, y)


def fitted_part(X, y):
    return X[: len(y) * 4 // 5], y[: len(y) * 4 // 5]


def assert_tsvr_agrees(X, y, **params):
    ours = TSVR(**params).fit(*fitted_part(X, y))
    theirs = TSVR(**params, solver="quadprog").fit(*fitted_part(X, y))
    assert (
        np.abs(np.subtract(ours.predict_bounds(X), theirs.predict_bounds(X))).max() < 1e-4 * y.std()
    )


def assert_svr_agrees(X, y, C, epsilon, kernel):
    ours = SVR(C, epsilon, kernel).fit(*fitted_part(X, y)).predict(X)
    # LIBSVM's tolerance is absolute, so it gets the same problem in units of the target's spread.
    centre, unit = np.median(y), y.std()
    libsvm = svm.SVR(C=C / unit, epsilon=epsilon / unit, kernel=kernel, gamma=0.5, tol=1e-6)
    theirs = libsvm.fit(*fitted_part(X, (y - centre) / unit)).predict(X) * unit + centre
    # LIBSVM keeps kernel values in single precision, and C multiplies that error.
    assert np.abs(ours - theirs).max() < (1e-4 + 1e-5 * C / unit) * unit


@kernels
@pytest.mark.parametrize("name", REAL)
def test_tsvr_on_real_sets(name, kernel):
    X, y = scaled_rows(name, 300)
    assert_tsvr_agrees(X, y, C1=2.0**-6, C2=2.0**6, kernel=kernel)
    assert_tsvr_agrees(X, y, C1=1, C2=0.5, epsilon1=0.01, epsilon2=0.2, kernel=kernel)


@kernels
@pytest.mark.parametrize("kind", AWKWARD)
def test_tsvr_on_awkward_problems(kind, kernel):
    for seed, C in enumerate(PENALTIES * 2):
        assert_tsvr_agrees(*random_problem(kind, seed), C1=C, C2=1 / C, kernel=kernel)


@kernels
@pytest.mark.parametrize("name", REAL)
def test_svr_on_real_sets(name, kernel):
    for C, epsilon in zip(PENALTIES, [0.01, 0.2, 0.1], strict=True):
        assert_svr_agrees(*scaled_rows(name, 300), C, epsilon, kernel)


@pytest.mark.parametrize("gamma", [0.01, 0.5, 30])
def test_svr_on_a_factor_and_on_the_whole_matrix(gamma):
    X, y = scaled_rows("abalone", 2000)
    ours, theirs = SVR(gamma=gamma).fit(X, y), svm.SVR(gamma=gamma, tol=1e-6).fit(X, y)
    assert np.abs(ours.predict(X) - theirs.predict(X)).max() < 1e-4 * y.std()


@kernels
@pytest.mark.parametrize("kind", AWKWARD)
def test_svr_on_awkward_problems(kind, kernel):
    for seed, C in enumerate(PENALTIES * 2):
        X, y = random_problem(kind, seed)
        unit = min(1, y.std())  # LIBSVM never finishes with a C of 1e8 times the target
        assert_svr_agrees(X, y, C * unit, 0.1 * unit * (seed > 2), kernel)


@kernels
@pytest.mark.parametrize("level", [0.0, 0.1, 1e9])
def test_a_constant_target_is_predicted(level, kernel):
    X, _ = random_problem("plain", 0)
    y = np.full(len(X), level)
    for model in TSVR(kernel=kernel), TSVR(kernel=kernel, solver="quadprog"), SVR(kernel=kernel):
        assert model.fit(X, y).predict(X + 0.1) == pytest.approx(y, rel=1e-12, abs=1e-12)


def test_svr_with_tiny_targets_and_the_largest_c_is_least_absolute_deviations():
    X, y = random_problem("plain", 1)
    ours = SVR(C=64, epsilon=0, kernel="linear").fit(X, y * 1e-6).predict(X)
    assert ours * 1e6 == pytest.approx(QuantileRegressor(alpha=0).fit(X, y).predict(X), abs=1e-6)
