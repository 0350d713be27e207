"""Stacks through code that has no unwind data."""

import os
from pathlib import Path

import pytest

from harness import BUILD, M32, Sonde, program, run
from test_aarch64 import GCC as AARCH64_GCC, qemu
from test_symbols import names, symbolize

NO_TABLES = "-fno-asynchronous-unwind-tables -fno-unwind-tables"
ENGINES = ["preload", "kernel"]


def single_step(bursts: int, steps: int, hidden: str, *command: object) -> dict[str, float]:
    """The shares of the instructions at which the walk was whole, recovered and wrong."""
    cpu = min(os.sched_getaffinity(0))  # stepping is much quicker on one
    done = run("taskset", "--cpu-list", cpu, BUILD / "tests/true_stacks", bursts, steps, 5000,
               hidden, *command)
    print(done.stderr)
    counts = {name: int(count) for name, count in map(str.split, done.stdout.splitlines())}
    assert counts["steps"] >= steps
    return {name: count / counts["steps"] for name, count in counts.items()}


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", ""), ("gcc", "-O0"), ("gcc", "-Os"), ("gcc", M32), ("gcc", f"-O1 {M32}"),
    ("gcc", "-fstack-protector-all -fcf-protection -fno-omit-frame-pointer"), ("clang-19", ""),
    ("clang-19", f"-Os {M32}")])
def test_compiled_code_gives_no_false_stack_at_any_instruction(compiler: str, flags: str) -> None:
    shares = single_step(3, 1500, "shapes", program("unwind/shapes.c", flags, compiler))
    # GCC's prologue for a realigned stack has a few instructions that are cut. So has threaded
    # code that pushes arguments.
    assert shares["wrong"] == 0 and shares["recovered"] >= (0.95 if M32 in flags else 0.995)


@pytest.mark.parametrize("abi", ["", M32])
def test_the_end_of_a_realigned_function_skips_no_caller(abi: str) -> None:
    binary = program("unwind/shapes.c", f"-fno-omit-frame-pointer {abi}")
    shares = single_step(3, 1500, "", binary)
    assert shares["wrong"] == 0 and shares["whole"] == 1


# Each call of the second takes the GIL, whose cold code ends in calls that never return.
@pytest.mark.parametrize("work", ["json.loads(json.dumps(sorted(map(str, range(50)))))",
                                  "os.fstat(0)"], ids=["json", "gil"])
def test_a_large_program_gives_true_stacks_without_its_tables(work: str) -> None:
    script = f"import json, os\nwhile True: {work}"
    shares = single_step(40, 300, "/", "/usr/bin/python3", "-c", script)
    assert shares["recovered"] >= 0.99 and shares["wrong"] < 0.001


def test_gmp_gives_true_stacks() -> None:
    shares = single_step(30, 1000, "", program("unwind/numbers.c", "-lgmp"), 60_000)
    assert shares["recovered"] > 0.3 and shares["whole"] >= 0.999 and shares["wrong"] < 0.001


@pytest.mark.parametrize("engine", ENGINES)
def test_the_audit_counts_recovered_stacks_apart(sonde: Sonde, engine: str) -> None:
    path, _ = sonde.record(program("unwind/numbers.c", "-lgmp"), 500, flags=("--engine", engine))
    assert sonde.folded(path).share("_start;main;calculate") > 0.97
    audit = sonde.json(path)["audit"]
    assert audit["whole_stacks_percent"] >= 99
    assert 50 < audit["recovered_stacks_percent"] < 99.9
    assert "% without unwind data)" in sonde("report", path).stdout


@pytest.mark.parametrize("engine, flags", [("preload", ""), ("kernel", ""),
                                           ("preload", "-fno-omit-frame-pointer")])
@pytest.mark.parametrize("scene, ends", [
    ("assembly", ["main;assembly;pushing", "main;assembly;frame_pointer_as_data",
                  "main;assembly;stack_pointer_in_register", "main;assembly;computed_jump",
                  "main;assembly;stack_pointer_in_register;stack_pointer_on_stack"]),
    ("never_returning", ["main;never_returning;work;pushing"]),
    ("in_handler", ["handler;work;pushing"]),
    ("in_coroutine", ["work;pushing"]),
    ("through_generated_code", ["main;through_generated_code;[generated code];work;pushing"]),
])
def test_no_frame_is_lost(sonde: Sonde, engine: str, flags: str, scene: str,
                          ends: list[str]) -> None:
    binary = program("unwind/bare.c", f"{NO_TABLES} -g0 {flags}")
    stacks = sonde.folded(sonde.record(binary, scene, flags=("--engine", engine))[0])
    for end in ends:
        wanted = end.split(";")
        found = [stack for stack, _ in stacks.stacks if stack[-1] == wanted[-1]]
        assert found
        for stack in found:
            assert stack[-len(wanted):] == wanted and stack[0] != "[cut stack]"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("flags", ["", "-fno-omit-frame-pointer", M32],
                         ids=["x86-64", "frame-pointers", "i386"])
@pytest.mark.parametrize("word", range(8), ids=["zero", "number", "data", "stack", "code",
                                                "call-in-data", "call-on-stack", "call-in-heap"])
def test_wrong_unwind_data_loses_no_frame(sonde: Sonde, engine: str, flags: str, word: int) -> None:
    binary = program("unwind/wrong_data.c", flags)
    stacks = sonde.folded(sonde.record(binary, word, flags=("--engine", engine))[0])
    for end in "pushing", "calling;honest", "miscounting":
        wanted = ["main", "work", *end.split(";")]
        found = [stack for stack, _ in stacks.stacks if stack[-1] == wanted[-1]]
        assert found
        for stack in found:
            assert stack[-len(wanted):] == wanted and stack[0] == "_start"


@pytest.mark.parametrize("flags", ["", "-Os", M32])
def test_stripped_code_is_divided_into_its_functions(tmp_path: Path, flags: str) -> None:
    binary, stripped = program("unwind/shapes.c", f"{NO_TABLES} {flags}"), tmp_path / "app"
    run("strip", binary, "-o", stripped)
    rows = [line.split() for line in run("nm", "--print-size", binary).stdout.splitlines()]
    start_by_middle = {int(row[0], 16) + int(row[1], 16) // 2: int(row[0], 16) for row in rows
                       if row[-1] in ("growing", "aligned", "large", "checked", "sum", "recursive")}
    assert len(start_by_middle) == 6
    for middle, frames in symbolize(stripped, list(start_by_middle)).items():
        assert names(frames) == [f"app+{start_by_middle[middle]:#x}"]


def test_traced_calls_keep_their_callers(sonde: Sonde) -> None:
    path, _ = sonde.record(program("alloc_storm.c", NO_TABLES), 50_000, flags=["--heap"])
    assert sonde.folded("--metric", "alloc-count", path).value("[cut stack]") == 0


@pytest.mark.parametrize("compiler, flags, emulator", [
    ("gcc", "", []), ("gcc", M32, []), (AARCH64_GCC, "-fomit-frame-pointer", qemu())],
    ids=["x86-64", "i386", "AArch64"])
def test_a_program_with_debug_frame_alone_has_whole_stacks(sonde: Sonde, compiler: str, flags: str,
                                                           emulator: list[str]) -> None:
    path, _ = sonde.record(*emulator, program("split.c", f"{NO_TABLES} {flags}", compiler), 20)
    stacks = sonde.folded(path)
    assert stacks.value("worker;" + "descend;" * 30 + "timed;large") == stacks.value("large") > 0
    assert stacks.value("[cut stack];timed") == 0
