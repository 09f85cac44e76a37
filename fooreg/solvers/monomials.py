"""Products of powers, and how well a sum of them can fit a target.

`logs` holds a row of logarithms for each input, and NaN where the input is zero.
"""

import numpy as np
from numba import njit

from fooreg.arrays import Floats

BLOCK = 512  # rows at a time, so that a block's terms stay in the fastest cache
DEPENDENT = 1e-10  # a term with no more of its squared norm outside the earlier terms adds nothing
LARGEST_LOG = 300.0  # of a term, whose square must not overflow
FAST = {"contract", "reassoc", "nsz"}  # vector arithmetic that still respects NaN
LOG_2 = np.log(2.0)
TAYLOR = tuple(1 / np.cumprod(np.arange(1.0, 12.0))[::-1])


@njit(cache=True, fastmath=FAST)
def _monomial(exponents: Floats, logs: Floats, start: int, out: Floats) -> None:
    """Fill `out` with one term's values, from row `start` on."""
    for row in range(len(out)):
        out[row] = 0.0
    for column in range(len(exponents)):
        exponent, log = exponents[column], logs[column, start:]
        if exponent != 0:
            for row in range(len(out)):
                out[row] += exponent * log[row]
    # exp(z) = 2^k exp(z - k log 2), spelled out because the library's takes one value at a time.
    for row in range(len(out)):
        defined = out[row] > -2 * LARGEST_LOG
        z = min(out[row], LARGEST_LOG) if defined else 0.0
        k = np.floor(z * (1 / LOG_2) + 0.5)
        rest, series = z - k * LOG_2, 0.0
        for coefficient in TAYLOR:
            series = series * rest + coefficient
        power_of_two = np.int64((np.int32(k) + 1023) << 52).view(np.float64)
        out[row] = (series * rest + 1) * power_of_two if defined else 0.0


@njit(cache=True, fastmath=FAST)
def _add_products(block: Floats, rows: int, gram: Floats) -> None:
    """Add to the lower triangle of `gram`, four entries at a time to save on loads."""
    for i in range(0, len(block), 2):
        for j in range(0, i + 1, 2):
            a = b = c = d = 0.0
            for row in range(rows):
                a += block[i, row] * block[j, row]
                b += block[i, row] * block[j + 1, row]
                c += block[i + 1, row] * block[j, row]
                d += block[i + 1, row] * block[j + 1, row]
            gram[i, j] += a
            gram[i, j + 1] += b
            gram[i + 1, j] += c
            gram[i + 1, j + 1] += d


@njit(cache=True, fastmath=FAST, error_model="numpy")
def _unexplained(gram: Floats, last: int) -> float:
    """The squared norm of vector `last` outside the earlier ones, by elimination in place."""
    for i in range(last + 1):
        norm = gram[i, i]
        for j in range(i + 1):
            for k in range(j):
                gram[i, j] -= gram[i, k] * gram[j, k]
            if j < i:
                gram[i, j] *= gram[j, j]
        if i < last:
            gram[i, i] = 1 / np.sqrt(gram[i, i]) if gram[i, i] > DEPENDENT * norm else 0.0
    return float(gram[last, last])


@njit(cache=True)
def add_errors(
    particles: Floats, logs: Floats, reach: Floats, y: Floats, to_beat: Floats, fitness: Floats
) -> None:
    """Add to each particle's fitness its least-squares MSE, unless it has lost already.

    A particle is a matrix of exponents, a row for each term. `reach` is each input's largest
    absolute logarithm: a term that might overflow has its exponents set to zero.
    """
    terms = particles.shape[1]
    size = terms + 2 + terms % 2  # the intercept, the terms, the target, and up to an even number
    block = np.zeros((size, BLOCK))
    for particle in range(len(particles)):
        if fitness[particle] >= to_beat[particle]:
            continue
        exponents = particles[particle]
        for term in range(terms):
            largest = 0.0
            for column in range(len(reach)):
                largest += abs(exponents[term, column]) * reach[column]
            for column in range(len(reach) if largest > LARGEST_LOG else 0):
                exponents[term, column] = 0.0
        gram = np.zeros((size, size))
        for start in range(0, len(y), BLOCK):
            rows = min(BLOCK, len(y) - start)
            for row in range(rows):
                block[0, row], block[terms + 1, row] = 1.0, y[start + row]
            for term in range(terms):
                _monomial(exponents[term], logs, start, block[term + 1, :rows])
            _add_products(block, rows, gram)
        fitness[particle] += _unexplained(gram, terms + 1) / len(y)
