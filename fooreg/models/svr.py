"""Epsilon-insensitive support vector regression: the problem that LIBSVM solves."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, Literal

import numpy as np

from fooreg.arrays import Floats
from fooreg.models.base import Regressor
from fooreg.models.features import Inputs, KernelColumns
from fooreg.models.functions import Function
from fooreg.models.paths import Fold, Params, SharedBasisPath
from fooreg.names import NonNegative, Positive
from fooreg.solvers.bases import centred
from fooreg.solvers.hinge_path import HingePath

KERNEL_TOLERANCE = 1e-9
BASIS_OF = itemgetter("kernel", "gamma")


class SVR(Regressor):
    """Minimises |w|^2 / 2 + C * sum max(0, |f - y| - epsilon), where f = w . features + b.

    The features are the inputs, or those of the kernel exp(-gamma |x - x'|^2).

    >>> SVR(C=10, epsilon=0, kernel="linear").fit([[0], [1]], [1, 3]).predict([[3]]).round(3)
    array([7.])
    """

    def __init__(
        self,
        C: Positive = 1.0,
        epsilon: NonNegative = 0.1,
        kernel: Literal["linear", "rbf"] = "rbf",
        gamma: Positive = 0.5,
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.kernel = kernel
        self.gamma = gamma

    def _fit(self, X: Floats, y: Floats) -> Function:
        problem = _Problem(X, y, *BASIS_OF(vars(self)))
        return problem.features.function(*problem.solve(self.C, self.epsilon))

    def held_out_path(self, folds: Sequence[Fold]) -> SharedBasisPath:
        return _Path(self, folds, _Problem)


class _Path(SharedBasisPath):
    def order(self, params: Params) -> Any:
        given = {**self.defaults, **params}
        return BASIS_OF(given), given["C"], given["epsilon"]

    def predict(self, params: Params) -> Floats:
        return self.solved(*self.order(params))


class _Problem:
    def __init__(self, X: Floats, y: Floats, kernel: str, gamma: float) -> None:
        self.features = features = Inputs() if kernel == "linear" else KernelColumns(X, gamma)
        if isinstance(features, KernelColumns):
            X = features.factor(KERNEL_TOLERANCE)
        self.basis = centred(X)
        self.median = float(np.median(y))
        y = y - self.median
        self.path = HingePath(self.basis.B, y, float(np.abs(y).mean()), two_sided=True)

    def solve(self, C: float, epsilon: float) -> tuple[Floats, float]:
        coefficients, intercept = self.basis.coefficients(self.path.solve(C, epsilon))
        return self.features.weights(coefficients), intercept + self.median
