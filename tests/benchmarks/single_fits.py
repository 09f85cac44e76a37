"""One fit and prediction beside scikit-learn's, at sizes and widths that nothing was tuned to."""

from functools import partial

import numpy as np
from sklearn import svm
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression

from fooreg import OLS, SVR
from fooreg.models import warm_up
from tests.benchmarks.harness import Row, timed

SIZES = [(50, 5), (50, 500), (300, 8), (1200, 9), (5000, 5)]
SETTINGS = {
    "linear": {"kernel": "linear"},
    "wide RBF": {"gamma": 0.05, "C": 10},
    "RBF": {"gamma": 0.5, "C": 10},
    "narrow RBF": {"gamma": 8, "C": 10},
}


def fit_and_predict(model, X, y):
    return model.fit(X, y).predict(X)


def rows():
    pairs = {f"SVR fit, {name}": (SVR(**each), svm.SVR(**each)) for name, each in SETTINGS.items()}
    pairs["OLS fit"] = OLS(), LinearRegression()
    for job, (model, peer) in pairs.items():
        warm_up(model)
        for size in SIZES:
            X, y = make_friedman1(*size, noise=1, random_state=0)
            ours, predicted = timed(partial(fit_and_predict, model, X, y), 0.3)
            theirs, expected = timed(partial(fit_and_predict, peer, X, y), 0.3)
            assert np.abs(predicted - expected).max() < 0.01 * y.std()
            yield Row(job, "simulated, {:,} x {}".format(*size), "scikit-learn", ours, theirs, 2)
