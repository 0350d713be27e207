"""Programs that keep a cycle by the clock get their true shares, or none."""

import json
import os
import statistics
import subprocess
import time

import pytest

from harness import SONDE, Sonde, program
from kernel_runs import KERNEL, UNPRIVILEGED, figures, report

# Another process on the CPU would break the rhythm that these tests are about.
pytestmark = pytest.mark.alone

CLOCK_MONOTONIC_COARSE = 6
TICK_US = round(time.clock_getres(CLOCK_MONOTONIC_COARSE) * 1e6)


def codes(sonde: Sonde, path) -> list[str]:
    return [warning["code"] for warning in report(sonde, path)["audit"]["warnings"]]


def test_a_thread_cannot_keep_step_with_the_kernel_engine(sonde):
    """The program is told the very period with which its thread has been sampled so far."""
    path = sonde.folder / "run.sonde"
    command = [SONDE, "record", *KERNEL, "-o", path, program("periodic.c"), "busy", "0", "0", "3"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as recorder:
        time.sleep(1.2)
        threads = json.loads(sonde("export", "--format", "firefox", path).stdout)["threads"]
        period_ms = statistics.mode(w for thread in threads for w in thread["samples"]["weight"])
        output, _ = recorder.communicate(f"{round(period_ms * 1e6)}\n")
    truth = figures(subprocess.CompletedProcess(command, 0, output))
    stacks = sonde.folded(path)
    seen = stacks.value("first") / (stacks.value("first") + stacks.value("second"))
    # Half of the 300 turns are in step, and each of those meets one point: that is 2 points of
    # standard error.
    assert seen == pytest.approx(truth["first"] / (truth["first"] + truth["second"]), abs=0.07)


@pytest.mark.parametrize("flags, prefix", [((), ()), (KERNEL, UNPRIVILEGED)],
                         ids=["preload", "kernel"])
@pytest.mark.parametrize("phase_us", [100, 600])
def test_system_time_does_not_depend_on_where_the_tick_falls(sonde, flags, prefix, phase_us):
    path, done = sonde.record(program("periodic.c"), "system", 1000, phase_us, 3,
                              flags=(*flags, "--rate", 4000), prefix=prefix)
    truth = figures(done)
    share = sonde.folded("--metric", "system", path).total / sonde.folded(path).total
    # Without and with the cost of sleeping and waking.
    least = truth["second"] / truth["all"]
    assert least - 0.03 <= share <= 1 - truth["first"] / truth["all"] + 0.03


def test_user_code_that_every_tick_meets_gets_no_system_time_of_other_calls(sonde):
    # Some ticks find it in the kernel, at the delivery of a sample's signal.
    path, done = sonde.record(program("periodic.c"), "system", 1000, 750, 2)
    truth = figures(done)
    in_first = sonde.folded("--metric", "system", path).share("first") * truth["second"]
    assert in_first < 0.03 * truth["all"]
    assert "time-unexplained" not in codes(sonde, path)


@pytest.mark.parametrize("mode, ticks", [
    ("busy", 1), ("busy", 2.5), ("sleepy", 1), ("sleepy", 0.25), ("sleepy", 2.5)])
def test_ticks_in_step_give_no_function_more_than_its_share(sonde, mode, ticks):
    path, done = sonde.record(program("periodic.c"), mode, round(ticks * TICK_US),
                              round(0.7 * TICK_US), 1.5, prefix=[program("deny_perf.c")])
    truth, stacks = figures(done), sonde.folded(path)
    assert stacks.total / 1e9 == pytest.approx(truth["all"], rel=0.03)
    for name in ("first", "second"):
        # A busy program's doubt is measured by about 100 looks at its stack.
        assert stacks.share(name) <= truth[name] / truth["all"] + 0.08
    assert "in-step-with-tick" in codes(sonde, path) or stacks.share("[unplaced]") > 0.9


def test_a_cycle_that_drifts_past_the_tick_keeps_all_its_time(sonde):
    path, done = sonde.record(program("periodic.c"), "busy", round(TICK_US * 1.618), 0, 1.5,
                              prefix=[program("deny_perf.c")])
    truth, stacks = figures(done), sonde.folded(path)
    assert stacks.share("first") == pytest.approx(truth["first"] / truth["all"], abs=0.04)
    assert stacks.share("[unplaced]") < 0.02
    assert "in-step-with-tick" not in codes(sonde, path)


@pytest.mark.parametrize("steps", [20_000, 300_000])
def test_reading_the_cpu_clock_on_the_recorders_cpu_raises_no_doubt(sonde, steps):
    """The scheduler likes to switch threads in that call."""
    one_cpu = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    path, _ = sonde.record(program("clock_reader.c"), steps,
                           prefix=[*one_cpu, program("deny_perf.c")])
    assert "in-step-with-tick" not in codes(sonde, path)
    assert sonde.folded(path).share("[unplaced]") < 0.05


@pytest.mark.parametrize("offset", [-10, 1000])
@pytest.mark.parametrize("engine, is_inside", [("preload", False), ("kernel", True)])
def test_a_time_namespace_does_not_move_samples(sonde, offset, engine, is_inside):
    shifted = ["unshare", "--user", "--map-root-user", "--time", f"--monotonic={offset}", "--fork"]
    command = ["sh", "-c", f"sleep 0.5; {program('periodic.c')} busy 1000 0 0.1; sleep 1"]
    path, _ = sonde.record(*([] if is_inside else shifted), *command, flags=("--engine", engine),
                           prefix=shifted if is_inside else ())
    in_time = sonde.folded("--time", "0.5-1.5", path).value("keep_cycle")
    assert in_time == sonde.folded(path).value("keep_cycle") > 0
