"""The critical path, on programs whose path is known."""

import pytest

from harness import program
from traces import own_times, view

BURNT_NS = 600e6  # the CPU time of path.c's steps


def duration_ns(sonde, path):
    return view(sonde, "info", path)[0]["duration_ns"]


def within_three_points(nanoseconds, total):
    return pytest.approx(nanoseconds, abs=0.03 * total)


@pytest.mark.parametrize("way", "mutex condition semaphore pipe poll socket tcp".split())
def test_path_goes_through_whoever_ended_each_wait(sonde, way):
    path, done = sonde.record(program("tracing/path.c"), way, flags=["--wall"])
    own = own_times(done.stdout)
    critical = sonde.folded("--metric", "critical", path)
    assert critical.total == duration_ns(sonde, path)
    # A step that is kept from its CPU for long gives no samples, and so leaves that time unplaced.
    off_cpu_ns = own["prepare"] + own["finish"] - BURNT_NS
    unplaced_ns = min(critical.value("[unplaced]"), off_cpu_ns)
    for name, nanoseconds in own.items():
        found_ns = critical.value(name)
        lost_ns = max(min(nanoseconds - found_ns, unplaced_ns), 0)
        assert found_ns + lost_ns == within_three_points(nanoseconds, critical.total), name
    assert critical.value("aside") == 0

    report = sonde.json("--view", "critical", path)
    steps = [(*set(row["stack"].split(";")) & set(own), row["call"])
             for row in report["rows"] if row["percent"] > 10 and row["steps"] == 1
             and row["stack"] != "[unplaced]"]
    assert list(dict.fromkeys(steps)) == [("prepare", None), ("fetch", "usleep"), ("finish", None)]
    assert report["audit"]["unknown_wakers_percent"] < 1


def test_the_sleep_of_a_thread_that_only_gets_in_the_way_is_not_on_the_path(sonde):
    path, done = sonde.record(program("tracing/housekeeper.c"), flags=["--wall"])
    critical = sonde.folded("--metric", "critical", path)
    assert critical.total == duration_ns(sonde, path)
    assert critical.value("usleep") == within_three_points(0, critical.total)
    waited_ns = int(done.stdout)
    assert critical.value("work") == within_three_points(critical.total - waited_ns, critical.total)
    # On a busy machine, part of that wait is for a CPU.
    assert 30e6 < critical.value("tidy") < waited_ns + 0.03 * critical.total


def times_by_step(sonde, path):
    rows = sonde.json("--view", "processes", "--metric", "critical", path)["rows"]
    return {row["command"].split()[1]: row["value"] for row in rows if row["process"] == "step"}


def assert_path(sonde, path, done, on_path):
    own = own_times(done.stderr)
    expected = {name: own[name] if name in on_path else 0 for name in own}
    total = duration_ns(sonde, path)
    assert times_by_step(sonde, path) == {name: within_three_points(nanoseconds, total)
                                          for name, nanoseconds in expected.items()}


def test_parallel_make(sonde, tmp_path):
    step = program("tracing/step.c")
    (tmp_path / "Makefile").write_text(
        f"link: long short\n\t{step} 200\nlong:\n\t{step} 600\nshort:\n\t{step} 100\n")
    path, done = sonde.record("make", "-s", "-j2", flags=["--wall", "-q"])
    assert_path(sonde, path, done, {"600", "200"})


def test_shell_pipeline(sonde):
    step = program("tracing/step.c")
    path, done = sonde.record("sh", "-c", f"{step} 50 & {step} 200 out | {step} 300 through | "
                              f"{step} 400 in", flags=["--wall", "-q"])
    assert_path(sonde, path, done, {"200", "300", "400"})


def test_waker_outside_the_recording_is_unknown(sonde):
    path, _ = sonde.record("head", "-c1", flags=["--wall"],
                           prefix=["sh", "-c", '(sleep 1; echo) | "$@"', "sh"])
    assert sonde.json(path)["audit"]["unknown_wakers_percent"] > 90
