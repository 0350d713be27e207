"""The kernel engine beside perf with DWARF stacks, on two busy threads."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import PROGRAMS, SONDE, Cost, Figure, Word, build, mebibytes, run

ROUNDS = 150
FAST_RATE = 10_000
FUNCTIONS = ("large", "medium", "small")


def record(recording: Path, program: Path, *options: Word, prefix: tuple[str, ...] = ()) -> Cost:
    return run(*prefix, SONDE, "record", "--quiet", "--force", "-o", recording, *options, "--",
               program, ROUNDS)


def report(recording: Path) -> Any:
    return json.loads(run(SONDE, "report", "--format", "json", recording).output)


def shares(recording: Path) -> list[float]:
    totals = {row["function"]: row["total_percent"] for row in report(recording)["rows"]}
    return [totals[name] for name in FUNCTIONS]


def agreement(work: Path, program: Path) -> Figure:
    for engine in ("kernel", "preload"):
        record(work / engine, program, "--engine", engine)
    gap = max(abs(ours - theirs)
              for ours, theirs in zip(shares(work / "kernel"), shares(work / "preload")))
    return Figure("Largest gap between the engines for a function", f"{gap:.1f} points", "",
                  "at most 4", gap <= 4)


def keeping_up(work: Path, program: Path, who: str, prefix: tuple[str, ...]) -> Figure:
    recording = work / "fast.sonde"
    cost = record(recording, program, "--engine", "kernel", "--rate", FAST_RATE, prefix=prefix)
    audit = report(recording)["audit"]
    return Figure(f"At 10 kHz {who}",
                  f"{audit['lost_samples']} lost, {mebibytes(cost.peak_bytes)}, "
                  f"{audit['whole_stacks_percent']:.1f}% whole stacks", "",
                  "none lost, under 100 MiB",
                  audit["lost_samples"] == 0 and cost.peak_bytes < 100 << 20)


def beside_perf(work: Path, program: Path, rate: int) -> Iterator[Figure]:
    ours, theirs = work / "ours.sonde", work / "perf.data"
    alone = run(program, ROUNDS).seconds
    our_time = record(ours, program, "--engine", "kernel", "--rate", rate).seconds
    our_time += run(SONDE, "report", ours).seconds
    their_time = run("perf", "record", "--quiet", "--no-buildid-cache", "-e", "task-clock", "-F",
                     rate, "--call-graph", "dwarf", "-o", theirs, program, ROUNDS).seconds
    their_time += run("perf", "report", "--stdio", "--no-inline", "-i", theirs).seconds
    yield Figure(f"Record and report at {rate} Hz, against the program alone",
                 f"{our_time / alone:.2f}x", f"perf {their_time / alone:.2f}x", "less than perf",
                 our_time < their_time)
    our_size, their_size = ours.stat().st_size, theirs.stat().st_size
    yield Figure(f"File at {rate} Hz", f"{our_size / 1024:.0f} KiB",
                 f"perf {mebibytes(their_size)}", "less than perf", our_size < their_size)


def measure(work: Path) -> Iterator[Figure]:
    program = build(PROGRAMS / "split.c", work / "split")
    yield agreement(work, program)
    yield keeping_up(work, program, "as this user", ())
    if os.geteuid() == 0:
        yield keeping_up(work, program, "without privilege",
                         ("setpriv", "--bounding-set=-all", "--inh-caps=-all"))
    for rate in (1000, FAST_RATE):
        yield from beside_perf(work, program, rate)
