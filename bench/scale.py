"""Reports on a long run, beside perf's on the same run."""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from harness import PROGRAMS, SONDE, Figure, Word, median, run

RUN_SECONDS = 60
# perf can take many minutes. It is stopped once it is this much slower, which is past the target.
PATIENCE = 150
PERF_OPTIONS: dict[str, list[str]] = {"functions": [], "lines": ["--sort", "srcline"]}

REPEAT = f"""
import runpy, time
while time.process_time() < {RUN_SECONDS}:
    runpy.run_path({str(PROGRAMS / "interpreter.py")!r}, run_name="__main__")
"""


def report_seconds(*arguments: Word) -> float:
    return median(5, lambda: run(SONDE, "report", *arguments).seconds)


def record_with_both(work: Path) -> None:
    run("perf", "record", "-F", 1000, "--call-graph", "dwarf", "-o", "perf.data", "--",
        SONDE, "record", "-o", "long.sonde", "--", "/usr/bin/python3", "-c", REPEAT, cwd=work)


def perf_seconds(work: Path, options: list[str], limit: float) -> float:
    start = time.perf_counter()
    try:
        # With SIGPIPE left ignored, since perf would die when one of its addr2line helpers exits.
        subprocess.run(["perf", "report", "--stdio", *options], cwd=work, timeout=limit, check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, restore_signals=False)
    except subprocess.TimeoutExpired:
        return limit
    return time.perf_counter() - start


def beside_perf(work: Path) -> Iterator[Figure]:
    for view, options in PERF_OPTIONS.items():
        ours = report_seconds("--view", view, work / "long.sonde")
        theirs = perf_seconds(work, options, PATIENCE * ours)
        stopped = "stopped after " if theirs == PATIENCE * ours else ""
        yield Figure(f"`--view {view}` on {RUN_SECONDS} s of Python", f"{ours:.3f} s",
                     f"`{' '.join(['perf report', *options])}`: {stopped}{theirs:.1f} s",
                     "30 times faster", theirs >= 30 * ours)


def measure(work: Path) -> Iterator[Figure]:
    record_with_both(work)
    yield from beside_perf(work)
