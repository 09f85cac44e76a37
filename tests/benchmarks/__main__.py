"""`python -m tests.benchmarks [NAME]...` prints each ratio beside its target, as Markdown."""

import sys
from importlib import import_module

from threadpoolctl import threadpool_limits

SPEED = [
    "tsvr",
    "svr",
    "psr",
    "mars",
    "signomial",
    "workers",
    "startup",
    "single_fits",
    "own_files",
]


def main(names):
    print("| Job | Data | Peer | Ours (s) | Peer (s) | Ratio | Target | |")
    print("|---|---|---|--:|--:|--:|--:|---|")
    missed = 0
    for name in names:
        benchmark = import_module(f"tests.benchmarks.{name}")
        with threadpool_limits(1):
            for row in benchmark.rows():
                missed += row.ratio < row.target
                ratio = f"{row.ratio:,.0f}" if row.ratio >= 100 else f"{row.ratio:.3g}"
                verdict = "met" if row.ratio >= row.target else "**missed**"
                figures = f"{row.ours:.3g} | {row.theirs:.3g} | {ratio} | {row.target:,.4g}"
                print(f"| {' | '.join(row[:3])} | {figures} | {verdict} |", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or SPEED))
