"""What a counted call costs with `sonde record --calls`, beside glibc's mcount."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from harness import ABIS, IS_X86, ROOT, SONDE, Figure, Word, build, on_one_cpu, side_by_side

SOURCE = ROOT / "bench/programs/many_calls.c"
ROUNDS = 7
BUILDS = ABIS | ({"x86-64 with -mfentry": "-mfentry -fno-pie -no-pie"} if IS_X86 else {})
PATTERNS = {"one": "from one site", "many": "from 1,000 sites", "indirect": "to 8 callees in turn"}


def measure(work: Path) -> Iterator[Figure]:
    record: list[Word] = [SONDE, "record", "--calls", "--quiet", "--force", "-o", "calls.sonde"]
    for name, flags in BUILDS.items():
        binary = build(SOURCE, work / "many_calls", f"-pg {flags}")
        for pattern, description in PATTERNS.items():
            alone = on_one_cpu(binary, pattern)
            rounds = [side_by_side(alone, record + alone, cwd=work) for _ in range(ROUNDS)]
            theirs, ours = (statistics.median(map(float, times)) for times in zip(*rounds))
            yield Figure(f"A call {description}, {name}", f"{ours:.1f} ns",
                         f"glibc {theirs:.1f} ns", "at most glibc's", ours <= theirs)
