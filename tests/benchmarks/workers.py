"""Two workers against one, by the wall clock: this needs two idle cores."""

import tempfile
import time
from functools import partial
from pathlib import Path

from pandas.testing import assert_frame_equal

import fooreg
from fooreg.resources import shipped
from tests.benchmarks.harness import Row, timed


def rows():
    with tempfile.TemporaryDirectory() as folder:
        run = partial(fooreg.run, shipped("configs") / "nonlinear.yaml", out=Path(folder))
        run(datasets="slump", trials=1)
        job = partial(run, datasets=["boston", "airfoil"])
        theirs, one = timed(partial(job, jobs=1), clock=time.perf_counter)
        ours, two = timed(partial(job, jobs=2), clock=time.perf_counter)
    assert_frame_equal(one.drop(columns="seconds"), two.drop(columns="seconds"), check_exact=True)
    yield Row(
        "a run on two workers, report included", "boston, airfoil", "one worker", ours, theirs, 1.8
    )
