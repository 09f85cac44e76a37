"""What the benchmarks share: a clock, and a row of the speed table."""

import time
from typing import NamedTuple


class Row(NamedTuple):
    job: str
    data: str
    peer: str
    ours: float
    theirs: float
    target: float

    @property
    def ratio(self):
        return self.theirs / self.ours


def timed(job, budget=1.0, clock=time.process_time):
    """The best seconds of as many calls as fit the budget (at least one), and the last result."""
    best, spent = float("inf"), 0.0
    while spent < budget:
        start = clock()
        result = job()
        seconds = clock() - start
        best, spent = min(best, seconds), spent + seconds
    return best, result
