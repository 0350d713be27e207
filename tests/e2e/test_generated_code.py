"""Code that a runtime generates gets its names from the runtime's perf map."""

from pathlib import Path

import pytest

from conda import conda_env
from harness import PROGRAMS, program, run
from kernel_runs import IS_ROOT, report, warnings

FIB_32 = 2178309
JAVA_FLAGS = ("-XX:+PreserveFramePointer", "-XX:+UnlockDiagnosticVMOptions",
              "-XX:+DumpPerfMapAtExit")
# Only root can give a file away.
REJECTED = [("stale", "older than the process"), ("link", "symbolic link"),
            ("pipe", "no regular file")] + [("foreign", "program's user")] * IS_ROOT

pytestmark = pytest.mark.parametrize("engine", ["preload", "kernel"])


def record_jit(sonde, engine, how):
    path, done = sonde.record(program("generated/jit.c"), how, flags=("--engine", engine))
    Path(done.stdout.strip()).unlink()
    return path


def record_runtime(sonde, engine, *command):
    """Returns the recording and the result that the program printed."""
    path, done = sonde.record(*command, flags=("--engine", engine))
    pid, result = done.stdout.split()
    Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)
    return path, int(result)


@pytest.mark.parametrize("how", ["early", "late", "forked"])
def test_the_map_names_the_code(sonde, engine, how):
    stacks = sonde.folded(record_jit(sonde, engine, how))
    assert stacks.share("_start;main;run_generated;generated loop") > 0.85


@pytest.mark.parametrize("how, reason", REJECTED)
def test_a_map_that_is_not_the_programs_own_is_ignored(sonde, engine, how, reason):
    path = record_jit(sonde, engine, how)
    assert sonde.folded(path).share("run_generated;[generated code]") > 0.85
    assert reason in warnings(sonde, path)


def node_of(version):
    """sonde reads the system's own, and needs a map for version 16."""
    return conda_env(f"node{version}", f"nodejs={version}") / "bin/node" if version else "node"


@pytest.mark.parametrize("version", [None, pytest.param(16, marks=pytest.mark.conda)])
def test_javascript_functions_have_their_names_and_files(sonde, engine, version):
    script = PROGRAMS / "generated/work.js"
    path, result = record_runtime(sonde, engine, node_of(version), "--perf-basic-prof",
                                  "--interpreted-frames-native-stack", script)
    stacks = sonde.folded(path)
    assert result == 20 * FIB_32
    assert stacks.share("_start;outer;fib;fib;fib") > 0.5
    assert stacks.value("outer;fib") > 0.95 * stacks.value("fib")
    [fib] = [row for row in report(sonde, path, "functions")["rows"] if row["function"] == "fib"]
    assert (fib["file"], fib["line"]) == (str(script), 2)


@pytest.mark.conda
def test_without_a_map_the_warning_names_the_flag(sonde, engine):
    path, _ = record_runtime(sonde, engine, node_of(16), PROGRAMS / "generated/work.js")
    assert "--perf-basic-prof" in warnings(sonde, path)


def test_java_methods_have_their_names(sonde, engine):
    run("javac", "-d", sonde.folder, PROGRAMS / "generated/Work.java")
    path, result = record_runtime(sonde, engine, "java", *JAVA_FLAGS, "-cp", ".", "Work")
    stacks = sonde.folded(path)
    assert result == 60 * FIB_32
    assert stacks.share("start_thread;JavaMain;Work.fib;Work.fib") > 0.5
    assert stacks.value("start_thread;JavaMain;Work.fib") > 0.95 * stacks.value("Work.fib")
