"""What a counted call costs with `sonde record --calls`, beside glibc's mcount."""

from collections.abc import Iterator
from pathlib import Path

from harness import ABIS, IS_X86, ROOT, SONDE, Figure, Word, build, median, run

SOURCE = ROOT / "bench/programs/many_calls.c"
RUNS = 5
BUILDS = ABIS | ({"x86-64 with -mfentry": "-mfentry -fno-pie -no-pie"} if IS_X86 else {})
PATTERNS = {"one": "from one site", "many": "from 1,000 sites", "indirect": "to 8 callees in turn"}


def nanoseconds(work: Path, *command: Word) -> float:
    return median(RUNS, lambda: float(run(*command, cwd=work).output))


def measure(work: Path) -> Iterator[Figure]:
    record: list[Word] = [SONDE, "record", "--calls", "--quiet", "--force", "-o", "calls.sonde"]
    for name, flags in BUILDS.items():
        binary = build(SOURCE, work / "many_calls", f"-pg {flags}")
        for pattern, description in PATTERNS.items():
            theirs = nanoseconds(work, binary, pattern)
            ours = nanoseconds(work, *record, binary, pattern)
            yield Figure(f"A call {description}, {name}", f"{ours:.1f} ns",
                         f"glibc {theirs:.1f} ns", "at most glibc's", ours <= theirs)
