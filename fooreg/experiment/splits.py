"""Which rows train, validate and test. Seeds derive from names, never from order."""

import hashlib
import json

import numpy as np

from fooreg.arrays import Ints


def seed_from(*names: str | int) -> int:
    """A 32-bit seed that depends on these names alone."""
    return int.from_bytes(hashlib.sha256(json.dumps(names).encode()).digest()[:4])


def shuffled_parts(rows: int, test: float, valid: float, seed: int) -> tuple[Ints, Ints, Ints]:
    """Training, validation and test rows, each in random order."""
    order = np.random.default_rng(seed).permutation(rows)
    tested, validated = round(test * rows), round(valid * rows)
    return order[tested + validated :], order[tested : tested + validated], order[:tested]
