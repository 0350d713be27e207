"""`--counter` samples on events other than time. Software events stand in for hardware ones."""

import pytest

from harness import program
from kernel_runs import PRIVILEGES, UNPRIVILEGED, figures, report, scenes, warnings


def available(sonde):
    rows = map(str.split, sonde("record", "--counter", "list").stdout.splitlines()[1:])
    return {name: answer == "yes" for name, answer, *_ in rows}


@pytest.mark.parametrize("counter, tolerance", [("page-faults", 0.3), ("Page-Faults/397", 0.05)])
def test_faults_go_to_the_functions_that_cause_them(sonde, counter, tolerance):
    path, done = sonde.record(scenes(), "faults", flags=("--counter", counter),
                              prefix=UNPRIVILEGED)
    truth, faults = figures(done), sonde.folded("--metric", "page-faults", path)
    assert faults.total == pytest.approx(sum(truth.values()), rel=0.005)
    for name, count in truth.items():
        assert faults.value(f"main;faults;{name}") == pytest.approx(count, rel=tolerance)
    assert sonde.folded(path).total > 0
    assert report(sonde, path)["rows"][0]["engine"] == "kernel"


@pytest.mark.parametrize("prefix, sees_kernel", PRIVILEGES)
def test_context_switches_are_counted_with_or_without_privilege(sonde, prefix, sees_kernel):
    path, done = sonde.record(scenes(), "naps", prefix=prefix,
                              flags=("--counter", "context-switches/1", "--counter", "page-faults"))
    switches = sonde.folded("--metric", "context-switches", path)
    assert switches.total == pytest.approx(figures(done)["switches"], rel=0.1)
    assert switches.share("main;naps;usleep" if sees_kernel else "[unplaced]") > 0.8
    assert ("Context switches have" in warnings(sonde, path)) != sees_kernel


def test_the_list_tells_what_can_be_recorded(sonde):
    counters = available(sonde)
    assert counters["page-faults"] and counters["context-switches"]
    assert {"cycles", "instructions", "cache-misses", "branch-misses"} <= counters.keys()
    for name, is_there in counters.items():
        path, done = sonde.record("true", flags=("--counter", name), status=0 if is_there else 125)
        assert path.exists() == is_there
        assert is_there or f"cannot sample on {name}" in done.stderr


def test_the_list_explains_a_refusal(sonde):
    done = sonde("record", "--counter", "list", prefix=[program("deny_perf.c")], status=125)
    assert "seccomp" in done.stderr


@pytest.mark.parametrize("flags, message", [
    (["--counter", "cylces"], "--counter list"),
    (["--counter", "page-faults/0"], "whole number from 1"),
    (["--counter", "page-faults/5,page-faults/7"], "two periods"),
    (["--counter", "page-faults", "--engine", "preload"], "takes the kernel engine")])
def test_wrong_calls_are_explained(sonde, flags, message):
    assert message in sonde.record("true", flags=flags, status=125)[1].stderr
