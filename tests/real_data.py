"""The papers' data sets, for tests and benchmarks. Nothing here downloads."""

import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.preprocessing import minmax_scale

from fooreg import load_dataset

DOWNLOADED = {
    "energy": "uci/ENB2012_data.xlsx",
    "page-blocks": "uci/page-blocks.data.Z",
    "triazines": "uci/triazines.arff",
}


def at_hand(name):
    return name not in DOWNLOADED or Path(os.getenv("FOOREG_DATA", ""), DOWNLOADED[name]).exists()


def scaled_rows(name, rows=None):
    """A data set in shuffled order, with its inputs scaled to [0, 1]."""
    if not at_hand(name):
        pytest.skip(f"FOOREG_DATA does not hold {name}")
    X, y = map(np.asarray, load_dataset(name))
    order = np.random.default_rng(0).permutation(len(y))[:rows]
    return minmax_scale(X[order]), y[order]
