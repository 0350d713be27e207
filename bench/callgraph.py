"""The speed of `sonde callgraph` on large binaries, beside a plain disassembly."""

from collections.abc import Iterator
from pathlib import Path

from harness import PROGRAMS, SONDE, Figure, Word, mebibytes, median, run

MIPS = "mips-linux-gnu-"


def seconds(times: int, *command: Word) -> float:
    return median(times, lambda: run("sh", "-c", '"$@" >/dev/null', "sh", *command).seconds)


def mips_library(work: Path, copies: int) -> Path:
    """Many copies of a program in which every call goes through the GOT."""
    single, library = work / "calls.o", work / f"libcalls{copies}.so"
    run(f"{MIPS}gcc", "-O2", "-fPIE", "-mno-relax-pic-calls", "-mxgot", "-c",
        PROGRAMS / "callgraph/calls.c", "-o", single)
    run(f"{MIPS}objcopy", "--keep-global-symbol=none", single)
    run(f"{MIPS}gcc", "-shared", *[single] * copies, "-o", library)
    return library


def beside_objdump(what: str, binary: Path, objdump: str) -> Figure:
    ours = seconds(3, SONDE, "callgraph", "--format", "tsv", binary)
    theirs = seconds(1, objdump, "-d", binary)
    return Figure(f"Call graph of {what}, {mebibytes(binary.stat().st_size)}", f"{ours:.2f} s",
                  f"objdump -d {theirs:.2f} s", "faster", ours < theirs)


def measure(work: Path) -> Iterator[Figure]:
    compiler = Path(run("g++", "-print-prog-name=cc1plus").output.strip())
    yield beside_objdump("cc1plus", compiler, "objdump")

    small, large = mips_library(work, 400), mips_library(work, 4000)
    yield beside_objdump("a MIPS PIC library", large, f"{MIPS}objdump")
    growth = seconds(3, SONDE, "callgraph", large) / seconds(3, SONDE, "callgraph", small)
    yield Figure("Time for ten times the code", f"{growth:.1f} times", "", "12 times at most",
                 growth <= 12)
