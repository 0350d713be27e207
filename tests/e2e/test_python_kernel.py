"""The kernel engine reads Python's frames from outside the process."""

import contextlib
import resource
import subprocess
import sys

import pytest

from harness import SONDE, program
from kernel_runs import KERNEL, figures, report
from python_runs import DEBIAN, MIXED, SCENES, assert_shares, on_versions


def warning_codes(sonde, path):
    return [warning["code"] for warning in report(sonde, path)["audit"]["warnings"]]


@contextlib.contextmanager
def piped(*command, **options):
    with subprocess.Popen([str(word) for word in command], text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        yield process
    assert process.returncode == 0


@pytest.mark.alone  # the frames are read from outside, which takes a free CPU
@on_versions("debian", "3.9", "3.13", "3.14t")
def test_attaching_to_an_interpreter(sonde, python):
    # Under Yama the program must allow it.
    allow = ("import ctypes, runpy; ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_long(-1)); "
             f"print(flush=True); runpy.run_path({str(MIXED)!r}, run_name='__main__')")
    with piped(python, "-c", allow, "--wait") as running:
        running.stdout.readline()
        with piped(SONDE, "record", "-o", "out.sonde", "--pid", running.pid,
                   cwd=sonde.folder) as recorder:
            assert "Ctrl-C" in recorder.stderr.readline()
            output = running.communicate("\n", timeout=120)[0]
            recorder.communicate(timeout=60)
    truth = {name: float(seconds) for name, seconds in map(str.split, output.splitlines())}
    stacks = sonde.folded("out.sonde")
    assert_shares(stacks, truth, 4, under="run_timed;")
    assert stacks.value("pack_blocks;deflate") > 0.9 * stacks.value("deflate")


def test_threads_have_their_names_and_their_own_stacks(sonde):
    path, done = sonde.record(DEBIAN, SCENES, "threads", flags=KERNEL)
    for name, seconds in figures(done).items():
        assert sonde.folded(path, "--thread", name).value("Thread.run;spin") / 1e9 == \
            pytest.approx(seconds, rel=0.1)


def test_a_counter_carries_the_frames(sonde):
    code = ("import time\n"
            "def touch_pages():\n"
            "    for _ in range(40): b'x' * 40_000_000\n"
            "touch_pages(); time.sleep(0.2)")
    path, _ = sonde.record(sys.executable, "-c", code, flags=("--counter", "page-faults"))
    assert sonde.folded(path, "--metric", "page-faults").share("<module>;touch_pages") > 0.8


def test_stacks_that_change_too_soon_are_counted(sonde):
    code = ("import time\n"
            "jobs = [eval('lambda: sum(range(2000))') for _ in range(300)]\n"
            "while time.thread_time() < 0.5:\n"
            "    for job in jobs: job()")
    path, _ = sonde.record(DEBIAN, "-c", code, flags=KERNEL)
    assert "python-stacks-changed" in warning_codes(sonde, path)
    assert sonde.folded(path).share("<module>;<lambda>") > 0.75


def test_a_callback_stays_under_the_native_code_that_calls_it(sonde):
    library = program("python/pump.c", "-shared -fPIC", suffix=".so")
    path, _ = sonde.record(DEBIAN, SCENES, "callbacks", library, flags=KERNEL)
    stacks = sonde.folded(path)
    assert stacks.value("callbacks;pump_events") > 0.9 * stacks.value("pump_events")
    assert stacks.value("on_event;pump_events") < 0.01 * stacks.total


def test_the_recorder_of_an_interpreter_wakes_for_samples_and_does_not_poll(sonde):
    with subprocess.Popen([DEBIAN, "-c", "print(flush=True)\nwhile True: pass"],
                          stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        try:
            before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_nvcsw
            sonde("record", "--pid", running.pid, "--rate", 100, "--duration", 1, "-o", "out.sonde")
            sleeps = resource.getrusage(resource.RUSAGE_CHILDREN).ru_nvcsw - before
        finally:
            running.kill()
    # Polling makes thousands.
    assert sleeps < 1000 and sonde.folded("out.sonde").share("<module>") > 0.5
