"""`sonde display text` beside gprofng's, on a large heap experiment that gprofng has recorded."""

import re
from collections.abc import Iterator
from pathlib import Path

from harness import PROGRAMS, SONDE, Cost, Figure, Word, build, mebibytes, run

ALLOCATIONS = 2_000_000
REPEATS = 3


def list_functions(tool: Word, experiment: Path) -> Cost:
    """The run of median time."""
    costs = [run(tool, "display", "text", "-functions", experiment) for _ in range(REPEATS)]
    return sorted(costs, key=lambda cost: cost.seconds)[REPEATS // 2]


def totals(cost: Cost) -> list[list[str]]:
    return [line.split() for line in re.findall(r".*<Total>", cost.output)]


def measure(work: Path) -> Iterator[Figure]:
    storm = build(PROGRAMS / "alloc_storm.c", work / "alloc_storm")
    experiment = work / "heap.er"
    run("gprofng", "collect", "app", "-H", "on", "-O", experiment, storm, ALLOCATIONS)

    ours = list_functions(SONDE, experiment)
    theirs = list_functions("gprofng", experiment)
    if not totals(ours) or totals(ours) != totals(theirs):
        raise RuntimeError(f"the totals differ: {totals(ours)} and {totals(theirs)}")
    what = f"Functions of a heap experiment of {ALLOCATIONS:,} allocations"
    yield Figure(f"{what}: time", f"{ours.seconds:.2f} s", f"gprofng {theirs.seconds:.2f} s",
                 "5 times faster", 5 * ours.seconds <= theirs.seconds)
    yield Figure(f"{what}: memory", mebibytes(ours.peak_bytes),
                 f"gprofng {mebibytes(theirs.peak_bytes)}", "half",
                 2 * ours.peak_bytes <= theirs.peak_bytes)
