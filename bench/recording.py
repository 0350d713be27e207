"""How writing and loading a recording grow with its size."""

from collections.abc import Iterator
from pathlib import Path

from harness import BUILD, SONDE, Figure, mebibytes, median, run

MILLION = 10**6
REPEATS = 5
APPENDS_PER_SECOND = 2


def make(path: Path, samples: int, stacks: int = 20_000, threads: int = 8) -> float:
    """Returns the seconds that an append with nothing new takes."""
    return float(run(BUILD / "tests/make_recording", path, samples, stacks, threads).output)


def report_seconds(path: Path) -> float:
    return median(REPEATS, lambda: run(SONDE, "report", path).seconds)


def measure(work: Path) -> Iterator[Figure]:
    small, large, brief = work / "small.sonde", work / "large.sonde", work / "brief.sonde"
    make(small, MILLION)
    make(large, 10 * MILLION)
    one, ten = report_seconds(small), report_seconds(large)
    yield Figure("Report on ten million samples", f"{ten:.2f} s", f"one million: {one:.2f} s",
                 "at most 12 times", ten <= 12 * one)

    each = run(SONDE, "report", large).peak_bytes / (10 * MILLION)
    on_disk = large.stat().st_size / (10 * MILLION)
    yield Figure("Its peak memory for each sample", f"{each:.1f} bytes",
                 f"in the file: {on_disk:.1f} bytes", "at most 32", each <= 32)

    make(brief, 20_000)
    hundred, thousand = (run(SONDE, "report", *[brief] * count) for count in (100, 1000))
    yield Figure("Peak memory to sum 1,000 recordings",
                 f"{mebibytes(thousand.peak_bytes)} in {thousand.seconds:.1f} s",
                 f"100 recordings: {mebibytes(hundred.peak_bytes)}", "at most twice",
                 thousand.peak_bytes <= 2 * hundred.peak_bytes)

    idle = make(work / "wide.sonde", 1, stacks=3 * MILLION, threads=300_000)
    yield Figure("An append with 300,000 threads and 3 million stacks", f"{idle * 1000:.1f} ms", "",
                 "at most 2% of a core", idle * APPENDS_PER_SECOND <= 0.02)
