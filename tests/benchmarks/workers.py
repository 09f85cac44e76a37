"""Two workers against one, by the wall clock: this needs two idle cores."""

import tempfile
import time
from functools import partial
from pathlib import Path

import yaml
from pandas.testing import assert_frame_equal

import fooreg
from fooreg.experiment.config import read_config
from fooreg.resources import shipped
from tests.benchmarks.harness import Row, timed


def rows():
    """The linear table has the shortest trials, so it shows the runner's overhead most."""
    config = read_config(shipped("configs") / "linear.yaml")
    config.report.figures = []  # drawing them is one process's work, whatever the workers
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "linear.yaml")
        path.write_text(yaml.safe_dump(config.model_dump(exclude_defaults=True)))
        run = partial(fooreg.run, path, out=Path(folder, "results"))
        run(trials=1)
        theirs, one = timed(partial(run, jobs=1), clock=time.perf_counter)
        ours, two = timed(partial(run, jobs=2), clock=time.perf_counter)
    assert_frame_equal(one.drop(columns="seconds"), two.drop(columns="seconds"), check_exact=True)
    job = "a run on two workers, without figures"
    yield Row(job, f"linear.yaml, {len(two)} trials", "one worker", ours, theirs, 1.8)
