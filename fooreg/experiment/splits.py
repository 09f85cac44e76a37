"""Which rows train, validate and test. Seeds derive from names, never from order."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np

from fooreg.arrays import Ints
from fooreg.data.dataset import Dataset
from fooreg.experiment.config import DEFAULT_TRIALS, Protocol
from fooreg.tuning.search import random_folds

Folds = list[tuple[Ints, Ints]]  # the rows fitted, and the rows held out


def seed_from(*names: str | int) -> int:
    """A 32-bit seed that depends on these names alone."""
    return int.from_bytes(hashlib.sha256(json.dumps(names).encode()).digest()[:4])


def shuffled_parts(rows: int, test: float, valid: float, seed: int) -> tuple[Ints, Ints, Ints]:
    """Training, validation and test rows, each in random order."""
    order = np.random.default_rng(seed).permutation(rows)
    tested, validated = round(test * rows), round(valid * rows)
    return order[tested + validated :], order[tested : tested + validated], order[:tested]


@dataclass(frozen=True)
class Split:
    train: Ints
    valid: Ints  # empty unless the protocol has `valid`
    test: Ints
    group: str | None = None  # the tested one


class Splitter:
    """The split of each trial of one data set. A group is never on both sides of one."""

    def __init__(self, dataset: Dataset, protocol: Protocol, seed: int) -> None:
        self.name, self.rows = dataset.name, len(dataset.y)
        self.protocol, self.seed = protocol, seed
        self.groups, self.codes = np.unique(
            [] if dataset.groups is None else dataset.groups, return_inverse=True
        )
        # The trials that it takes to test every group once; 0 without groups.
        self.rotation = min(len(self.groups), max(protocol.trials or 0, DEFAULT_TRIALS))
        self.trials = protocol.trials or self.rotation or DEFAULT_TRIALS

    def split(self, trial: int) -> Split:
        seed, valid = seed_from(self.seed, self.name, trial), self.protocol.valid or 0.0
        if not self.rotation:
            return Split(*shuffled_parts(self.rows, float(self.protocol.test), valid, seed))
        rng = np.random.default_rng(seed)
        tested = np.arange(trial % self.rotation, len(self.groups), self.rotation)
        others = rng.permutation(np.delete(np.arange(len(self.groups)), tested))
        validated = max(1, round(valid * len(self.groups))) if valid else 0
        train, held, test = (
            np.flatnonzero(np.isin(self.codes, groups))
            for groups in (others[validated:], others[:validated], tested)
        )
        return Split(rng.permutation(train), held, test, " + ".join(self.groups[tested]))


def folds_of(dataset: Dataset, rows: Ints, count: int, seed: int) -> Folds:
    """Random folds of these rows. Groups stay whole, so there are no more folds than groups."""
    groups = None if dataset.groups is None else dataset.groups[rows]
    count = min(count, len(np.unique(rows if groups is None else groups)))
    folds = random_folds(len(rows), count, np.random.default_rng(seed), groups)
    return [(rows[fit], rows[held]) for fit, held in folds]
