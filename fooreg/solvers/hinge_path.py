"""One set of rows solved for many penalties, each solve starting from the nearest one before."""

import math
import warnings
from collections import deque
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from fooreg.arrays import Floats
from fooreg.solvers import hinge

# No row may be further from optimal than this share of the target's spread.
TOLERANCE = 1e-10
STARTS_KEPT = 16
# Scaled up further than this, an old solution is a worse start than none.
LARGEST_GROWTH = 16
MOST_INTERCEPT_JUMPS = 200


class Solution(NamedTuple):
    C: float
    epsilon: float
    a: Floats
    z: Floats


class HingePath:
    """A two-sided loss with a free intercept (SVR), or a one-sided loss without (a TSVR bound)."""

    def __init__(self, B: Floats, y: Floats, spread: float, two_sided: bool) -> None:
        self.B, self.y, self.two_sided = B, y, two_sided
        self.spread = spread or 1.0
        self.starts: deque[Solution] = deque(maxlen=STARTS_KEPT)

    def solve(self, C: float, epsilon: float = 0.0) -> Floats:
        C, epsilon = float(C), float(epsilon)
        a, z = self._start(C, epsilon)
        solved = self._two_sided(C, epsilon, a, z) if self.two_sided else self._one_sided(C, a, z)
        if solved and math.isfinite(z @ z):
            self.starts.appendleft(Solution(C, epsilon, a, z))
        else:
            message = f"the solver did not converge at C={C:g}; scale the inputs or lower C"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return z

    def _one_sided(self, C: float, a: Floats, z: Floats) -> bool:
        loss, tolerance = hinge.Loss(0.0, 0.0, C), TOLERANCE * self.spread
        return (
            hinge.sweep(self.B, self.y, loss, a, z, tolerance)
            or hinge.descend(self.B, self.y, loss, False, a, z, tolerance) == hinge.SOLVED
        )

    def _two_sided(self, C: float, epsilon: float, a: Floats, z: Floats) -> bool:
        loss, tolerance = hinge.Loss(epsilon, -C, C), TOLERANCE * self.spread
        for _ in range(MOST_INTERCEPT_JUMPS):
            outcome = hinge.descend(self.B, self.y, loss, True, a, z, tolerance)
            pinned = np.any(np.abs(np.abs(a) - C / 2) < C * (0.5 - 1e-9))
            if outcome == hinge.INTERCEPT_ADRIFT or not pinned:
                # The best intercepts form an interval. Its midpoint does not depend on the start.
                gaps = self.y - self.B @ z
                z[-1] += np.median([gaps - epsilon, gaps + epsilon]) / self.B[0, -1]
            if outcome != hinge.INTERCEPT_ADRIFT:
                break
        return outcome == hinge.SOLVED

    def _start(self, C: float, epsilon: float) -> tuple[Floats, Floats]:
        def distance(old: Solution) -> float:
            return abs(math.log(C / old.C)) + abs(epsilon - old.epsilon) / self.spread

        old = min(self.starts, key=distance, default=None)
        if old is None or C > LARGEST_GROWTH * old.C:
            return np.zeros(len(self.y)), np.zeros(self.B.shape[1])
        largest = np.abs(old.a).max()
        if largest < min(C, old.C):  # no limit binds, then or now
            return old.a.copy(), old.z.copy()
        z = old.z * (C / largest)
        if self.two_sided:
            z[-1] = old.z[-1]
        return old.a / largest * C, z
