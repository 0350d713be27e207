"""Java methods and lines, with no flags, against the JVM's own clocks and counts."""

import functools
import tempfile

import pytest

from attached import record_service
from conda import conda_env
from harness import PROGRAMS, program, run
from kernel_runs import figures, report

SOURCES = PROGRAMS / "java"
TURN = "demo.Mixed.main;demo.Mixed.turn"


@functools.cache
def classes():
    folder = tempfile.TemporaryDirectory(prefix="sonde-java-")
    run("javac", "--release", "8", "-d", folder.name, *SOURCES.glob("*.java"))
    return folder


def java(*arguments, launcher="java"):
    return launcher, "-cp", classes().name, *arguments


def assert_true_shares(stacks, truth):
    found = {name: stacks.value(f"{TURN};{name}") / 1e9 for name in truth}
    # The truth includes reading the clock, and the first runs of `turn`'s own code.
    assert sum(found.values()) == pytest.approx(sum(truth.values()), rel=0.08)
    for name, seconds in truth.items():
        assert found[name] / sum(found.values()) == \
            pytest.approx(seconds / sum(truth.values()), abs=0.03), name


def check_mixed(sonde, launcher, *options, **record_options):
    path, done = sonde.record(*java(*options, "demo.Mixed", 1.2, launcher=launcher),
                              **record_options)
    stacks = sonde.folded(path)
    assert_true_shares(stacks, figures(done))
    assert stacks.value("demo.Mixed.compute;demo.Mixed.mix") > \
        0.5 * stacks.value("demo.Mixed.compute")
    assert report(sonde, path)["audit"]["whole_stacks_percent"] > 98
    return path


@pytest.mark.parametrize("option", ["-Xmixed", "-Xint", "-XX:+UseZGC"])
def test_methods_have_their_true_shares(sonde, option):
    check_mixed(sonde, "java", option)


@pytest.mark.alone
def test_so_they_have_without_perf_events(sonde):
    check_mixed(sonde, "java", prefix=[program("deny_perf.c")])


@pytest.mark.conda
@pytest.mark.parametrize("version, collector", [(8, "Parallel"), (11, "G1"), (21, "Z"), (25, "G1")])
def test_other_versions(sonde, version, collector):
    launcher = conda_env(f"jdk{version}", f"openjdk={version}") / "bin/java"
    check_mixed(sonde, launcher, f"-XX:+Use{collector}GC")
    check_hot_line(sonde, launcher)
    check_loop_after_boxing(sonde, launcher)
    check_thread_names(sonde, launcher)


def check_loop_after_boxing(sonde, launcher):
    path, done = sonde.record(*java("demo.Scenes", "boxes", launcher=launcher))
    assert sonde.folded(path).value("demo.Scenes.total") / 1e9 == \
        pytest.approx(figures(done)["total"], rel=0.15)


def test_an_inlined_loop_is_not_taken_for_the_boxing_before_it(sonde):
    check_loop_after_boxing(sonde, "java")


def check_hot_line(sonde, launcher):
    path, done = sonde.record(*java("demo.Scenes", "line", launcher=launcher))
    lines = (SOURCES / "Scenes.java").read_text().splitlines()
    hot, = (number for number, text in enumerate(lines, 1) if "the hot line" in text)
    top = max(report(sonde, path, "lines")["rows"], key=lambda row: row["self"])
    assert (top["function"], top["line"]) == ("demo.Scenes.refine", hot)
    assert top["self"] / 1e9 > 0.6 * figures(done)["solve"]
    return path


def test_the_hot_line_of_an_inlined_method_has_no_safepoint_bias(sonde):
    (sonde.folder / "src").mkdir()
    (sonde.folder / "src/demo").symlink_to(SOURCES)
    path = check_hot_line(sonde, "java")
    source = sonde("report", "--view", "source", "--function", "refine", path).stdout
    assert "y = y * y * x" in source
    own = {frame for stack, _ in sonde.folded("--mine", path).stacks for frame in stack}
    assert "demo.Scenes.refine" in own and not any(name.startswith("java.") for name in own)


def test_sources_are_found_in_a_module_of_the_project(sonde):
    (sonde.folder / "core/src/main/java").mkdir(parents=True)
    (sonde.folder / "core/src/main/java/demo").symlink_to(SOURCES)
    path, _ = sonde.record(*java("demo.Scenes", "native"))
    assert ".deflate(" in sonde("report", "--view", "source", "--function", "squeeze", path).stdout


def test_native_code_lies_below_its_java_callers(sonde):
    path, done = sonde.record(*java("demo.Scenes", "native"))
    order = "demo.Scenes.main;demo.Scenes.squeeze;java.util.zip.Deflater.deflate;deflate"
    assert sonde.folded(path).value(order) / 1e9 > 0.85 * figures(done)["squeeze"]
    assert sonde.folded(path).value("Interpreter;demo.Scenes.main") == 0
    machine = sonde.folded("--frames", "native", path)
    assert machine.value("demo.Scenes.main") == 0 and machine.value("Interpreter;deflate") > 0


def check_thread_names(sonde, launcher):
    command = java("-Xcheck:jni", "demo.Scenes", "threads", launcher=launcher)
    path, done = sonde.record(*command)
    assert done.stdout.count("WARNING") == run(*command).stdout.count("WARNING")
    for name in "order-service-wörker-17", "a thread that has renamed itself":
        assert sonde.folded("--thread", name, path).value("demo.Scenes$Worker.run") > 0
    assert sonde.folded("--thread", "main", "--frames", "all", path).value("JavaMain") > 0


def test_threads_have_their_full_names(sonde):
    check_thread_names(sonde, "java")


def test_an_unloaded_class_keeps_its_name(sonde):
    stacks = sonde.folded(sonde.record(*java("-Xmx32m", "demo.Scenes", "unload"))[0])
    for own, other in ["AB", "BA"]:
        assert stacks.value(f"demo.Scenes.run{own};demo.Scenes$Plug{own}.applyAsLong") > 0
        assert stacks.value(f"demo.Scenes.run{own};demo.Scenes$Plug{other}.applyAsLong") == 0


def test_the_java_heap_is_sampled_by_stack_and_class(sonde):
    path, done = sonde.record(*java("-Xmx128m", "demo.Scenes", "heap"), flags=["--heap"])
    stacks = sonde.folded("--metric", "alloc-bytes", path)
    rows = {row["name"]: row for row in report(sonde, path, "heap")["rows"]}
    for (name, size), kind in zip(figures(done).items(), ["byte[]", "long[]"]):
        # 1,500 samples each have a standard error of 2.6%.
        assert stacks.value(f"demo.Scenes.main;demo.Scenes.{name}") == pytest.approx(size, rel=0.12)
        assert rows[kind]["allocated_bytes"] == pytest.approx(size, rel=0.12)
        assert rows[kind]["leaked_bytes"] == 0


@pytest.mark.parametrize("collector", ["G1", "Parallel"])
def test_the_room_for_objects_is_not_native_memory(sonde, collector):
    def peak(megabytes):
        command = java(f"-XX:+Use{collector}GC", f"-Xms{megabytes}m", "-Xmx1088m", "-version")
        path, _ = sonde.record(*command, flags=["--heap"])
        return sonde.folded("--metric", "peak-bytes", path).total

    # The collector's own tables grow with the heap, by some hundredths of it.
    assert 0 < peak(1088) - peak(64) < 128 << 20


def test_monitors_and_locks_are_contention_and_a_latch_is_not(sonde):
    path, done = sonde.record(*java("demo.Scenes", "locks"), flags=["--locks", "--wall"])
    contention = sonde.folded("--metric", "lock-contention", path)
    for name, seconds in figures(done).items():
        assert contention.value(f"demo.Scenes.{name}") / 1e9 == pytest.approx(seconds, rel=0.15)
    assert contention.value("demo.Scenes.idle") < 0.05e9
    waiters = {row["function"] for row in report(sonde, path, "locks")["rows"]}
    assert waiters >= {f"demo.Scenes.{name}" for name in figures(done)}
    assert sonde.folded("--metric", "wall", path).value("demo.Scenes.idle") > 0.4e9


def test_the_program_sees_nothing(sonde):
    command = java("demo.Scenes", "faults")
    alone = run(*command, cwd=sonde.folder)
    path, done = sonde.record(*command, flags=["--quiet", "--rate", 10000, "--heap", "--locks"])
    assert (done.stdout, done.stderr) == (alone.stdout, alone.stderr)
    assert list(sonde.folder.iterdir()) == [path]
    assert sonde.folded(path).value("demo.Scenes.faults;demo.Scenes.dive") > 0


def test_a_running_jvm_has_its_methods_named(sonde):
    truth = record_service(sonde, java("demo.Scenes", "service"))
    assert_true_shares(sonde.folded("run.sonde"), truth)
