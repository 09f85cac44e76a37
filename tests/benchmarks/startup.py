"""`fooreg --help` against the least that any click program takes."""

import subprocess
import sys
import time

from tests.benchmarks.harness import Row, timed


def seconds_of(*arguments):
    def call():
        return subprocess.run([sys.executable, *arguments], check=True, capture_output=True).stdout

    return timed(call, clock=time.perf_counter)


def rows():
    ours, shown = seconds_of("-c", "from fooreg.cli import main; main()", "--help")
    theirs, _ = seconds_of("-c", "import click")
    assert b"compare" in shown
    yield Row("fooreg --help", "", "python -c 'import click'", ours, theirs, 1 / 3)
