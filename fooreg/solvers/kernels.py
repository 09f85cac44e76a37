"""Kernel values, in NumPy alone so that a saved model predicts without compiling."""

from typing import Literal

import numpy as np

from fooreg.arrays import Floats

Shape = Literal["rbf", "matern", "laplacian"]
# Past this squared norm, |a|^2 + |b|^2 - 2 a.b loses the digits that tell near rows apart.
LARGEST_SAFE_NORM = 1e4


def squared_distances(A: Floats, B: Floats) -> Floats:
    a_norms, b_norms = np.einsum("ij,ij->i", A, A), np.einsum("ij,ij->i", B, B)
    if min(a_norms.max(initial=0), b_norms.max(initial=0)) > LARGEST_SAFE_NORM:
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(A, B, "sqeuclidean"))
    left = np.column_stack([-2 * A, a_norms, np.ones(len(A))])
    right = np.column_stack([B, np.ones(len(B)), b_norms])
    squared: Floats = left @ right.T
    return np.abs(squared, out=squared)


def kernel_values(A: Floats, B: Floats, shape: Shape = "rbf") -> Floats:
    """The kernel between each row of A and each of B, both in units of the kernel's width."""
    values = squared_distances(A, B)
    if shape != "rbf":
        np.sqrt(values, out=values)
    polynomial = 1 + values if shape == "matern" else None
    # Subnormal numbers would slow every later product.
    np.exp(np.negative(np.minimum(values, 150, out=values), out=values), out=values)
    return values if polynomial is None else np.multiply(values, polynomial, out=values)
