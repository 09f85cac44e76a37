"""MARS against R's earth: the seconds of a fit, and the test MSE on the same splits."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import gmean

from fooreg import MARS
from tests.benchmarks.harness import Row, timed
from tests.park import held_out_mse, park_sets, training

# Prints the test MSE of each split, then the best seconds of repeated fits to the first.
EARTH = """
suppressMessages(library(earth))
args <- as.integer(commandArgs(TRUE))
fit <- function(rows) earth(rows[, -1], rows[, 1], degree = args[1])
part <- function(name, trial) as.matrix(read.table(paste0(name, trial)))
for (trial in seq_len(args[2])) {
  test <- part("test", trial)
  cat(mean((predict(fit(part("train", trial)), test[, -1]) - test[, 1])^2), "")
}
train <- part("train", 1)
cat(min(replicate(5, sum(system.time(for (i in 1:10) fit(train))[1:2]))) / 10)
"""


def earth(data, splits, degree):
    with tempfile.TemporaryDirectory() as folder:
        table = np.column_stack([data.y, data.X])
        for trial, split in enumerate(splits, 1):
            np.savetxt(Path(folder, f"train{trial}"), table[split.train])
            np.savetxt(Path(folder, f"test{trial}"), table[split.test])
        Path(folder, "earth.R").write_text(EARTH)
        command = ["Rscript", "earth.R", str(degree), str(len(splits))]
        *errors, seconds = map(float, subprocess.check_output(command, cwd=folder).split())
    return np.mean(errors), seconds


def rows():
    say = partial(print, file=sys.stderr)
    if not shutil.which("Rscript"):
        say("MARS is left out: its peer needs R and the package earth")
        return
    for degree in (1, 2):
        ratios = []
        for data, splits in park_sets():
            error = np.mean([held_out_mse(MARS(degree), data, split) for split in splits])
            ours, _ = timed(partial(MARS(degree).fit, *training(data, splits[0])), budget=0.3)
            their_error, theirs = earth(data, splits, degree)
            ratios.append(error / their_error)
            say(f"{data.name}, degree {degree}: test MSE {error:.4g}, earth's {their_error:.4g}")
            yield Row(f"one MARS fit, degree {degree}", data.name, "R earth", ours, theirs, 2)
        say(f"degree {degree}: {gmean(ratios):.3f} of earth's test MSE, as a geometric mean")
        assert gmean(ratios) < 1.03
