"""Experiments for the tests of `display text`, and readers of its tables."""

import functools
import re
import tempfile
from pathlib import Path

from harness import program, run

_folder = tempfile.TemporaryDirectory(prefix="sonde-display-")

# gprofng's clock is right only at 100 ms. The program's work ends well between two ticks.
_RECORDED = {
    "clock": (["-p", "100", "-C", "a note"], ["615"]),
    "short": (["-p", "100"], ["315"]),
    "forked": (["-p", "100"], ["315", "fork"]),
    "heap": (["-p", "off", "-H", "on"], ["0"]),
    "io": (["-p", "off", "-i", "on"], ["0"]),
    "all": (["-p", "100", "-H", "on", "-s", "all", "-i", "on"], ["215"]),
}


def work():
    """gprofng 2.40 reads no DWARF 5."""
    return program("display_work.c", "-gdwarf-4")


def _is_sampled_as_planned(path):
    """Whether all samples are in `hot`, some through `warm` and some not.

    A rare one falls into gprofng's own code or the C library's, which the tools name differently.
    """
    rows = table(run("gprofng", "display", "text", "-metrics", "ei.totalcpu", "-functions",
                     path).stdout)
    return rows.get("hot") == rows["<Total>"] and "warm" in rows and \
        rows["warm"][1] != rows["hot"][1]


@functools.cache
def experiment(kind):
    """Recorded by the real gprofng, once. Tests must not change it."""
    options, arguments = _RECORDED[kind]
    path = Path(_folder.name, f"{kind}.er")
    for _ in range(5):
        run("gprofng", "collect", "app", "-O", path, *options, work(), *arguments, cwd=_folder.name)
        if "off" in options or _is_sampled_as_planned(path):
            return path
    raise AssertionError(f"gprofng's samples of {kind} are never where the program works")


def table(text):
    """The figures of the last table, by name."""
    lines = text.splitlines()
    start = max(index for index, line in enumerate(lines) if line.endswith(" Name"))
    column = lines[start].index(" Name") + 1
    rows = [line for line in lines[start + 3:] if re.match(r" *\d", line)]
    return {row[column:].strip(): row[:column].split() for row in rows}
