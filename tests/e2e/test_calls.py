"""`sonde record --calls` on native programs, and the gmon.out that comes of it."""

import os
import shutil
import signal

import pytest

from harness import M32, SONDE, program, run

CALLS_OF_WORK = 3_000_000
RUNS_OF_WORK = 7
ABIS = {"x86-64": "", "i386": M32}


def counted(abi="x86-64", flags=""):
    return program("call_counts.c", f"-pg -fno-optimize-sibling-calls {ABIS[abi]} {flags}")


def plugins(abi):
    return [counted(abi, f"-shared -fPIC -DPLUGIN={name}") for name in ("first", "other")]


def flat_profile(*command, cwd):
    """Self seconds and calls, by function."""
    rows = map(str.split, run(*command, "-b", "-p", cwd=cwd).stdout.splitlines())
    return {row[6]: (float(row[2]), int(row[3])) for row in rows
            if len(row) == 7 and row[3].isdigit()}


# gcc has no -mfentry for position-independent i386 code.
@pytest.mark.parametrize("flags", ["", "-mfentry -fno-pie -no-pie"])
@pytest.mark.parametrize("abi", ABIS)
def test_counts_are_exact_in_threads_handlers_forks_and_plugins(sonde, abi, flags):
    path, done = sonde.record(counted(abi, flags), "return", *plugins(abi), flags=["--calls"])
    calls = sonde.folded("--metric", "calls", path)
    assert calls.value("work;leaf") == RUNS_OF_WORK * CALLS_OF_WORK
    assert calls.value("on_alarm;many_sites") == int(done.stdout) > 0
    assert calls.value("many_sites;leaf") == 1000 * int(done.stdout)
    assert calls.value("main;other") == calls.value("main;variadic") == 1
    assert (calls.value("run;first"), calls.value("run;other")) == (30, 20)
    assert not (sonde.folder / "gmon.out").exists()
    assert sonde.folded(path).share("[cut stack]") < 0.02


@pytest.mark.parametrize("ending, status", [("_exit", 0), ("exec", 0),
                                            ("kill", 128 + signal.SIGKILL)])
def test_counts_survive_any_end(sonde, ending, status):
    path, _ = sonde.record(counted(), ending, flags=["--calls"], status=status)
    calls = sonde.folded("--metric", "calls", path)
    assert calls.value("work;leaf") == RUNS_OF_WORK * CALLS_OF_WORK


@pytest.mark.parametrize("flags", ["", "-mfentry -fno-pie -no-pie"])
@pytest.mark.parametrize("abi", ABIS)
def test_without_the_option_the_program_writes_its_own_file(sonde, abi, flags):
    binary = program("counted_calls.c", f"-pg {ABIS[abi]} {flags}")

    def calls():
        found = flat_profile("gprof", binary, cwd=sonde.folder)
        (sonde.folder / "gmon.out").unlink()
        return {name: count for name, (_, count) in found.items()}

    run(binary, cwd=sonde.folder)
    alone = calls()
    sonde.record(binary)
    assert calls() == alone != {}


@pytest.mark.parametrize("abi", ABIS)
def test_both_gprofs_show_the_recorded_calls_and_times(sonde, abi):
    binary = counted(abi)
    path, _ = sonde.record(binary, "return", flags=["--calls"])
    sonde("export", "--format", "gmon", "-o", "gmon.out", path)
    theirs = flat_profile("gprof", binary, cwd=sonde.folder)
    ours = flat_profile(SONDE, "gprof", binary, path, cwd=sonde.folder)
    rows = sonde.json(path)["rows"]
    leaf, = (row for row in rows if row["function"] == "leaf")
    assert leaf["calls"] >= RUNS_OF_WORK * CALLS_OF_WORK
    for profile in theirs, ours:
        assert profile["leaf"] == (pytest.approx(leaf["self"] / 1e9, abs=0.011), leaf["calls"])


def test_the_export_finds_a_program_that_is_archived(sonde):
    binary = shutil.copy(counted(), sonde.folder)
    path, _ = sonde.record(binary, "return", flags=["--calls", "--archive"])
    os.remove(binary)
    sonde("export", "--format", "gmon", "-o", "gmon.out", path)
    calls = flat_profile("gprof", counted(), cwd=sonde.folder)["leaf"][1]
    assert calls >= RUNS_OF_WORK * CALLS_OF_WORK


def test_the_export_takes_one_module(sonde):
    first, other = plugins("x86-64")
    path, _ = sonde.record(counted(), "return", first, other, flags=["--calls"])
    export = ("export", "--format", "gmon", "-o", "gmon.out", path)
    assert "from other files" in " ".join(sonde(*export, "--module", first).stderr.split())
    assert flat_profile("gprof", first, cwd=sonde.folder)["first"][1] == 30

    before = (sonde.folder / "gmon.out").read_bytes()
    assert "'nowhere'" in sonde(*export, "--module", "nowhere", status=1).stderr
    assert (sonde.folder / "gmon.out").read_bytes() == before
    sonde("export", "--format", "folded", "--module", first, path, status=2)
    assert "this build" in sonde("gprof", program("split.c"), path, status=1).stderr


def test_it_says_so_if_nothing_was_built_with_pg(sonde):
    path, done = sonde.record("true", flags=["--calls"])
    assert "-pg" in done.stderr
    assert "-pg" in sonde("report", "--metric", "calls", path).stdout


def test_it_is_refused_where_nothing_can_be_preloaded(sonde):
    _, done = sonde.record(counted(), flags=["--calls", "--engine", "kernel"], status=None)
    assert done.returncode != 0 and "--calls" in done.stderr
    static = program("counted_calls.c", "-pg -static")
    path, done = sonde.record(static, flags=["--calls"], status=125)
    assert "statically linked" in done.stderr and not path.exists()
