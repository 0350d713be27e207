"""sonde record: right figures for real programs, and clear refusals."""

import os
import re
import shutil

import pytest

from harness import BUILD, M32, PROGRAMS, SONDE, program, run


def truth(done):
    """The seconds that a workload printed for each of its functions."""
    return {name: float(seconds) for name, seconds in map(str.split, done.stdout.splitlines())}


def assert_matches(stacks, seconds):
    total = sum(seconds.values())
    assert stacks.total / 1e9 == pytest.approx(total, rel=0.03)
    for name, own in seconds.items():
        assert stacks.share(name) == pytest.approx(own / total, abs=0.04), name


@pytest.mark.alone
@pytest.mark.parametrize("abi", ["", M32], ids=["x86-64", "i386"])
@pytest.mark.parametrize("clock", ["task clock", "CPU timers"])
def test_time_is_split_as_the_program_measures_it(sonde, abi, clock):
    refused = clock == "CPU timers"
    # Timers sample at a quarter of the rate, and need a longer run for the same certainty.
    recording, done = sonde.record(program("split.c", abi), 400 if refused else 150,
                                   prefix=[program("deny_perf.c")] if refused else [])
    stacks = sonde.folded(recording)
    assert_matches(stacks, truth(done))
    # A round takes about a tick, and so can keep step with it for a while.
    placed = stacks.total - stacks.value("[unplaced]")
    assert stacks.value("worker;" + "descend;" * 30 + "timed") > 0.98 * placed
    assert sonde.json("--view", "info", recording)["rows"][0]["clock"] == clock


@pytest.mark.alone
def test_kernel_time_goes_to_the_function_that_caused_it(sonde):
    recording, done = sonde.record(program("kernel_time.c"))
    assert_matches(sonde.folded(recording), truth(done))
    assert sonde.folded("--metric", "system", recording).share("in_kernel") > 0.9
    assert sonde.folded("--metric", "user", recording).share("in_user") > 0.9


@pytest.mark.parametrize("rate", [50, 5000])
def test_the_rate_changes_the_samples_and_not_the_total(sonde, rate):
    recording, _ = sonde.record(program("record/scenes.c"), "work", 1000, flags=["--rate", rate])
    cpu = sonde.json(recording)["audit"]["metrics"][0]
    assert cpu["total"] == pytest.approx(1e9, rel=0.03)
    # A thread is sampled at the tick's rate until it has its own clock.
    assert cpu["samples"] == pytest.approx(rate, rel=0.15)


def test_stacks_of_the_python_interpreter_are_whole(sonde):
    recording, _ = sonde.record("/usr/bin/python3", PROGRAMS / "interpreter.py", 12)
    audit = sonde.json(recording)["audit"]
    assert audit["whole_stacks_percent"] >= 99 and not audit["warnings"]
    stacks = sonde.folded("--frames", "native", recording)
    assert stacks.share("_start;Py_BytesMain") > 0.98
    assert stacks.share("_PyEval_EvalFrameDefault;sqlite3_step") > 0.05


def test_a_build_is_one_recording_with_whole_stacks(sonde):
    (sonde.folder / "Makefile").write_text(f"all:\n\tg++ -c {PROGRAMS}/record/heavy.cpp\n")
    recording, _ = sonde.record("make")
    report = sonde.json("--view", "processes", recording)
    assert {"make", "g++", "cc1plus", "as"} <= {row["process"] for row in report["rows"]}
    assert report["audit"]["whole_stacks_percent"] >= 99
    assert report["audit"]["explained_percent"] == pytest.approx(100, abs=5)


def test_abis_alternate_without_a_word_from_the_loader(sonde):
    wide, narrow = program("record/scenes.c"), program("record/scenes.c", M32)
    launcher = program("deny_perf.c", M32)
    script = f"{narrow} work 100; {launcher} {wide} work 200"
    recording, done = sonde.record("sh", "-c", script, flags=["--quiet"])
    assert done.stderr == ""
    rows = sonde.json("--view", "processes", recording)["rows"]
    seconds = {row["abi"]: row["value"] / 1e9 for row in rows if row["process"] == "scenes"}
    assert seconds == pytest.approx({"i386": 0.1, "x86-64": 0.2}, rel=0.1)


def test_threads_carry_the_names_that_they_took(sonde):
    recording, _ = sonde.record(program("record/scenes.c"), "name_threads")
    assert sonde.json("--view", "threads", recording)["rows"][0]["thread"] == "worker one"


def test_the_deepest_stacks_keep_both_ends(sonde):
    recording, _ = sonde.record(program("record/scenes.c"), "recurse", 100000)
    assert sonde.folded(recording).share("main;recurse;[omitted frames];recurse;leaf") > 0.8
    recording, _ = sonde.record(program("record/scenes.c"), "recurse", 16384)
    stack, _ = max(sonde.folded(recording).stacks, key=lambda row: row[1])
    assert stack.count("recurse") == 16384 and stack[0] == "_start"


@pytest.mark.parametrize("depth, steps", [(15_000, 1), (100_000, 10)])
def test_deep_stacks_take_no_time_from_shallow_code(sonde, depth, steps):
    recording, done = sonde.record(program("unwind/deep_phases.c"), depth, steps)
    stacks, seconds = sonde.folded(recording), truth(done)
    assert stacks.share("shallow") == pytest.approx(seconds["shallow"] / seconds["all"], abs=0.04)


def test_the_program_keeps_its_input_output_and_status(sonde):
    done = sonde("record", "--quiet", "sh", "-c", 'cat; echo "$1" >&2; exit 3', "sh", "[1,--rate]",
                 input="from stdin", status=3)
    assert (done.stdout, done.stderr) == ("from stdin", "[1,--rate]\n")


def test_recordings_are_numbered_and_the_newest_is_reported(sonde):
    sonde("record", "true", "first")
    assert "true.2.sonde" in sonde("record", "true", "second").stderr
    assert sonde.json("--view", "info")["rows"][0]["command"] == "true second"


def test_a_recording_stands_alone(sonde):
    binary = shutil.copy(program("record/scenes.c"), sonde.folder / "my app é")
    recording, _ = sonde.record(binary, "work", 100)
    os.remove(binary)
    assert sonde.folded(recording).share("main;work;leaf") > 0.9


def test_sonde_works_from_a_folder_with_a_space(sonde):
    home = sonde.folder / "my tools"
    shutil.copytree(BUILD / "lib", home / "lib")
    (home / "bin").mkdir()
    done = run(shutil.copy(SONDE, home / "bin"), "record", "--quiet", "sh", "-c",
               f"{program('record/scenes.c')} work 100", cwd=sonde.folder)
    assert done.stderr == "" and sonde.folded().share("work;leaf") > 0.8


def test_a_script_needs_no_first_line(sonde):
    script = sonde.folder / "script"
    script.write_text("echo ran\n")
    script.chmod(0o755)
    assert sonde("record", "./script").stdout == "ran\n"


@pytest.mark.parametrize("command, status, message", [
    ("no-such-command", 127, "not in PATH"),
    ("./no-such-file", 127, "no such file"),
    ("windows", 127, "write ./windows"),
    ("./windows", 127, "Windows line endings"),
    ("./plain", 126, "chmod +x"),
    ("/tmp", 126, "is a folder"),
])
def test_a_command_that_cannot_run_changes_no_file(sonde, command, status, message):
    (sonde.folder / "plain").write_text("old")
    (sonde.folder / "windows").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    (sonde.folder / "windows").chmod(0o755)
    assert message in sonde("record", command, status=status).stderr
    sonde("record", "--force", "-o", "plain", command, status=status)
    assert sorted(os.listdir(sonde.folder)) == ["plain", "windows"]
    assert (sonde.folder / "plain").read_text() == "old"


@pytest.mark.parametrize("options, message", [
    (["-o", "taken"], "--force"),
    (["-o", "no/folder"], "cannot write no/folder"),
    (["--rate", "0"], "from 1 to"),
    (["--rate", "1e9"], "whole number"),
    (["--duration", "-1"], "--duration"),
    (["--no-such-option"], "unknown option"),
])
def test_a_wrong_call_is_refused_before_the_program_starts(sonde, options, message):
    (sonde.folder / "taken").write_text("old")
    assert message in sonde("record", *options, "touch", "ran", status=125).stderr
    assert os.listdir(sonde.folder) == ["taken"]


def test_force_replaces_a_longer_file(sonde):
    (sonde.folder / "taken").write_text("old" * 100000)
    sonde("record", "--force", "-o", "taken", "true")
    assert sonde.json("taken")["audit"]["warnings"] == []


def test_a_process_that_runs_several_programs_counts_once(sonde):
    _, done = sonde.record("sh", "-c", "env true; env true; exit")
    assert " elapsed, 3 processes Total:" in " ".join(done.stderr.split())


def test_a_report_says_how_to_name_stripped_functions(sonde):
    path, _ = sonde.record(program("record/scenes.c", "-s"), "work", 100)
    assert "of a stripped file" in " ".join(sonde("report", path).stdout.split())


def test_loading_large_libraries_is_partly_user_time(sonde):
    _, done = sonde.record("bash", "-c", "for i in {1..100}; do clang-19 --version; done; times")
    user, system = map(float, re.findall(r"0m([\d.]+)s", done.stdout.splitlines()[-1]))
    found = sonde.folded("--metric", "user").total / sonde.folded().total
    assert sonde.folded().share("[process start-up]") > 0.3
    # Both go by some hundred ticks.
    assert found == pytest.approx(user / (user + system), abs=0.1)
