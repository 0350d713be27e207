"""`sonde gprof` beside GNU gprof, on a program of many functions."""

import random
from collections.abc import Iterator
from pathlib import Path

from harness import SONDE, Figure, Word, median, run

FUNCTIONS = 20_000
CALLEES = 2  # more would overflow the C library's table of arcs
REPEATS = 3


def source(functions: int) -> str:
    """Functions that each call a few others. One call in 500 goes back, which makes cycles."""
    numbers = random.Random(1)
    lines = ["volatile unsigned sink;", *(f"void f{n}(int);" for n in range(functions))]
    for number in range(functions):
        steps = [numbers.randint(1, 50) * (-1 if numbers.random() < 0.002 else 1)
                 for _ in range(CALLEES)]
        calls = " ".join(f"f{number + step}(depth - 1);"
                         for step in steps if 0 <= number + step < functions)
        lines.append(f"void f{number}(int depth) {{ for (int i = 0; i < 1000; ++i) sink += i;"
                     f" if (depth) {{ {calls} }} }}")
    table = ", ".join(f"f{n}" for n in range(functions))
    lines += [f"void (*all[])(int) = {{{table}}};",
              f"int main(void) {{ for (int n = 0; n < {functions}; ++n) all[n](3); }}"]
    return "\n".join(lines) + "\n"


def seconds(work: Path, *command: Word) -> float:
    return median(REPEATS, lambda: run(*command, "app", "gmon.out", cwd=work).seconds)


def measure(work: Path) -> Iterator[Figure]:
    (work / "app.c").write_text(source(FUNCTIONS))
    run("gcc", "-O0", "-g", "-pg", "app.c", "-o", "app", cwd=work)
    run("./app", cwd=work)

    ours = seconds(work, SONDE, "gprof")
    theirs = seconds(work, "gprof")
    yield Figure(f"Flat profile and call graph of {FUNCTIONS:,} functions", f"{ours:.2f} s",
                 f"gprof {theirs:.2f} s", "no slower", ours <= theirs)
