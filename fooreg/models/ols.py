"""Ordinary least squares."""

import numpy as np

from fooreg.arrays import Floats
from fooreg.models.base import Regressor
from fooreg.models.functions import Function
from fooreg.models.functions.formula import Formula


class OLS(Regressor):
    """The least-squares plane. Collinear inputs share their weight, whatever their units.

    >>> OLS().fit([[0], [1], [2]], [1, 3, 5]).predict([[3]]).round(3)
    array([7.])
    """

    def _fit(self, X: Floats, y: Floats) -> Function:
        low, span = X.min(axis=0), np.ptp(X, axis=0)
        span[span == 0] = 1
        scaled = (X - low) / span
        means = scaled.mean(axis=0)
        scaled -= means
        slopes = np.linalg.lstsq(scaled, y - y.mean(), rcond=1e-10)[0] / span
        return Formula.linear(slopes, y.mean() - slopes @ (low + means * span))
