"""Whatever happens to the program or the recorder, what was sampled is kept."""

import contextlib
import os
import signal
import subprocess
import time

import pytest

from harness import ROOT, SONDE, program, run


def scenes():
    return program("record/scenes.c")


@contextlib.contextmanager
def started(sonde, *arguments):
    """The recorder of a scene that has said READY."""
    with subprocess.Popen([SONDE, "record", "-o", "out", scenes(), *map(str, arguments)],
                          cwd=sonde.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True, start_new_session=True) as recorder:
        assert recorder.stdout.readline() == "READY\n"
        yield recorder


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def seconds_in(sonde, pattern, recording="out"):
    return sonde.folded(recording).value(pattern) / 1e9


def test_a_file_of_split_dwarf_that_shrinks_under_the_recorder_costs_a_warning(sonde):
    # LLVM maps such a file itself, once it has some pages.
    run("g++", "-O2", "-g", "-gsplit-dwarf", "-pthread", "-std=c++20",
        ROOT / "examples/word_count.cpp", "-o", "app", cwd=sonde.folder)
    [dwo] = sonde.folder.glob("*.dwo")
    env = {"LD_PRELOAD": program("shrink_after_map.c", "-shared -fPIC"), "SHRINK": dwo}
    path, _ = sonde.record("./app", env=env)
    assert f"{dwo} was cut short" in sonde("report", "--width", 0, path).stdout


def test_a_killed_program_loses_no_sample(sonde):
    recording, _ = sonde.record(program("stress/sigkill_self.c"), status=137)
    assert seconds_in(sonde, "outer;leaf", recording) == pytest.approx(0.6, rel=0.02)


def test_a_recording_opens_while_it_grows_and_after_its_recorder_is_killed(sonde):
    with started(sonde, "pause_between", 300) as recorder:
        eventually(lambda: seconds_in(sonde, "pause_between;leaf") > 0.29)
        recorder.kill()
        recorder.stdin.close()
        assert recorder.stdout.read() == "DONE\n"
    assert seconds_in(sonde, "pause_between;leaf") == pytest.approx(0.3, rel=0.03)
    assert sonde.json("out")["audit"]["warnings"]


@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["terminal", "recorder alone"])
def test_an_interrupt_reaches_the_program_once(sonde, send):
    with started(sonde, "count_interrupts", 200) as recorder:
        send(recorder.pid, signal.SIGINT)
        assert recorder.wait() == 41
    assert seconds_in(sonde, "count_interrupts;leaf") == pytest.approx(0.2, rel=0.05)
    assert sonde.json("out")["audit"]["warnings"] == []


def test_a_signal_that_ends_the_program_completes_the_recording(sonde):
    with started(sonde, "pause_between", 100) as recorder:
        recorder.terminate()
        assert recorder.wait() == 128 + signal.SIGTERM
    assert sonde.json("--view", "info", "out")["rows"][0]["exit_status"] == 128 + signal.SIGTERM


def test_a_full_disk_stops_the_recording_and_not_the_program(sonde):
    done = sonde("record", "--force", "-o", "/dev/full", scenes(), "work", 100, status=125)
    assert done.stdout == "DONE\n" and "No space left" in done.stderr

    recording, done = sonde.record(scenes(), "work", 2000, flags=["--rate", 2000], status=125,
                                   prefix=["prlimit", "--fsize=12000"])
    assert done.stdout == "DONE\n" and "the program runs on" in done.stderr
    assert 0 < seconds_in(sonde, "work;leaf", recording) < 2


def test_a_daemon_neither_holds_up_the_recorder_nor_suffers(sonde):
    command = [SONDE, "record", "-o", "out", scenes(), "leave_daemon", "100"]
    with subprocess.Popen(command, cwd=sonde.folder, stdin=subprocess.PIPE) as recorder:
        assert recorder.wait(timeout=60) == 0
    eventually((sonde.folder / "daemon-ended").exists)
    assert seconds_in(sonde, "leave_daemon;leaf") == pytest.approx(0.1, rel=0.1)


def test_the_duration_ends_the_recording_and_not_the_program(sonde):
    recording, done = sonde.record(scenes(), "work", 1000, flags=["--duration", 0.3])
    assert done.stdout == "DONE\n"
    assert done.stderr.index("The program runs on") < done.stderr.index("Profile:")
    assert 0 < seconds_in(sonde, "work;leaf", recording) < 0.9


@pytest.mark.parametrize("seed", range(4))
def test_a_program_that_scribbles_on_shared_memory_is_told_so(sonde, seed):
    recording, done = sonde.record(scenes(), "scribble", seed)
    assert done.stdout == "DONE\n"
    assert "wrote over" in sonde("report", recording).stdout
