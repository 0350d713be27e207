"""The time to name addresses with nothing read ahead, beside llvm-symbolizer."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from harness import BUILD, LIBRARIES, Figure, Word, median, run


def code_addresses(binary: str, count: int) -> str:
    sections = run("readelf", "--sections", "--wide", binary).output
    [(start, size)] = re.findall(r" \.text +PROGBITS +(\w+) \w+ (\w+)", sections)
    dice = random.Random(1)
    return "".join(f"{int(start, 16) + dice.randrange(int(size, 16)):#x}\n" for _ in range(count))


def seconds(addresses: Path, *command: Word) -> float:
    return median(7, lambda: run("sh", "-c", '"$@" <"$0"', addresses, *command).seconds)


def measure(work: Path) -> Iterator[Figure]:
    run("cmake", "--build", BUILD, "--target", "symbolize")
    addresses = work / "addresses"
    for binary, count in [("/usr/bin/python3", 3000), (f"{LIBRARIES}/libc.so.6", 3)]:
        addresses.write_text(code_addresses(binary, count))
        ours = seconds(addresses, BUILD / "tests/symbolize", binary)
        theirs = seconds(addresses, "llvm-symbolizer-19", "--obj", binary)
        yield Figure(f"{count} addresses in {Path(binary).name}, with inlining",
                     f"{ours * 1000:.0f} ms", f"llvm-symbolizer {theirs * 1000:.0f} ms", "faster",
                     ours < theirs)
