"""Python's functions and lines, among native frames, by the preload engine."""

import os
import shutil
import sysconfig

import pytest

from harness import ROOT, program, run
from kernel_runs import figures, report
from python_runs import (CONDA_VERSIONS, DEBIAN, MIXED, SCENES, assert_shares, interpreter,
                         on_versions)
from reports import by_function, rows

EVAL = "_PyEval_EvalFrameDefault"
every_version = on_versions("debian", *CONDA_VERSIONS)
# One for each way to find a frame's place among the native ones, and one without the GIL.
each_kind = on_versions("debian", "3.9", "3.12", "3.14t")


def scene(sonde, python, *arguments, flags=("--rate", 2000), **options):
    return sonde.record(python, SCENES, *arguments, flags=flags, **options)


def whole_percent(sonde, path):
    return report(sonde, path)["audit"]["whole_stacks_percent"]


@every_version
def test_functions_get_their_own_time(sonde, python):
    path, done = sonde.record(python, MIXED)
    stacks = sonde.folded(path)
    assert_shares(stacks, figures(done), 2, under="_start;<module>;run_timed;")
    assert stacks.value("run_timed;pack_blocks;deflate") == stacks.value("deflate") > 0.2e9
    assert stacks.value(f"run_timed;{EVAL}") == 0
    assert whole_percent(sonde, path) >= 99.5


@every_version
def test_lines_get_their_own_time(sonde, python):
    path, done = scene(sonde, python, "lines")
    seen = {str(row["line"]): row["total"] / 1e9 for row in rows(sonde, "--view", "lines", path)
            if row["function"] == "lines" and row["file"] == str(SCENES)}
    truth = figures(done)
    for line, seconds in truth.items():
        assert seen[line] == pytest.approx(seconds, abs=0.03 * sum(truth.values()))
    source = sonde("report", "--view", "source", "--function", "lines", path).stdout
    assert "x = (x * 37 + i) % 1013" in source


@every_version
def test_an_extension_lies_between_its_caller_and_its_callback(sonde, python):
    library = program("python/pump.c", "-shared -fPIC", suffix=".so")
    path, _ = scene(sonde, python, "callbacks", library, flags=("--rate", 5000))
    stacks = sonde.folded(path)
    assert stacks.value("<module>;callbacks;pump_events") >= 0.999 * stacks.value("pump_events")
    assert stacks.value("pump_events;on_event") == stacks.value("on_event") > 0.1 * stacks.total
    assert stacks.value("pump_events;callbacks") == stacks.value("on_event;pump_events") == 0
    assert stacks.value("on_event;on_event") == 0


@every_version
def test_generators_and_coroutines_lie_under_what_resumed_them(sonde, python):
    path, _ = scene(sonde, python, "coroutines", flags=("--rate", 5000))
    known = {"coroutines", "outer_task", "inner_step", "count_up", "make_point", "refuse",
             "Point.__init__", "__init__"}
    start = ["coroutines", "outer_task", "inner_step"]
    possible = [start + ["refuse"], start + ["count_up", "make_point", "__init__"]]
    right = wrong = 0
    for stack, value in sonde.folded(path).stacks:
        ours = [name.removeprefix("Point.") for name in stack if name in known]
        if {"count_up", "make_point", "refuse"} & set(ours):
            is_right = any(ours == whole[:len(ours)] for whole in possible)
            right, wrong = right + is_right * value, wrong + (not is_right) * value
    assert right > 0.2e9 and wrong <= 0.001 * right


@each_kind
def test_deep_recursion_keeps_every_frame(sonde, python):
    path, _ = scene(sonde, python, "recursion", 3000)
    spinning = [stack for stack, _ in sonde.folded(path).stacks if "spin" in stack]
    assert spinning and all(stack.count("descend") == 3000 for stack in spinning)


def test_recursion_past_the_limit_keeps_both_ends(sonde):
    path, _ = scene(sonde, DEBIAN, "recursion", 100_000)
    stacks = sonde.folded(path)
    whole = stacks.value("_start;<module>;recursion;descend;[omitted frames];descend;spin")
    assert whole == stacks.value("spin") > 0.3e9


@each_kind
def test_a_reused_address_does_not_keep_its_old_name(sonde, python):
    path, done = scene(sonde, python, "churn", flags=("--rate", 5000))
    assert_shares(sonde.folded(path), figures(done), 4, under="churn;")


@each_kind
def test_names_and_paths_need_not_be_ascii(sonde, python):
    script = sonde.folder / "ein Ordner 😀" / "größe.py"
    script.parent.mkdir()
    shutil.copy(SCENES, script)
    path, _ = sonde.record(python, script, "names")
    assert sonde.folded(path).value("names;计算;größe;spin") > 0.15e9
    assert by_function(sonde, path, "--limit", 0)["计算"]["file"] == str(script)


@every_version
def test_threads_have_their_python_names_and_their_own_stacks(sonde, python):
    path, done = scene(sonde, python, "threads")
    for name, seconds in figures(done).items():
        assert sonde.folded(path, "--thread", name).value("spin") / 1e9 == \
            pytest.approx(seconds, rel=0.05)


@each_kind
def test_children_by_fork_and_spawn(sonde, python):
    path, done = scene(sonde, python, "processes")
    assert_shares(sonde.folded(path), figures(done), 3)


@on_versions("3.14")
def test_another_interpreter_continues_the_stack(sonde, python):
    stacks = sonde.folded(scene(sonde, python, "subinterpreter")[0])
    assert stacks.value("subinterpreter;in_other_interpreter") > 0.3e9


@each_kind
def test_daemon_threads_do_no_harm_at_the_end(sonde, python):
    for _ in range(3):
        path, _ = scene(sonde, python, "daemons", flags=("--rate", 10000))
        assert sonde.folded(path).value("deflate") > 0


@pytest.mark.parametrize("option, environment", [
    (("-X", "perf"), {}), ((), {"PYTHON_JIT": "1"})], ids=["trampolines", "jit"])
@on_versions("3.12", "3.13", "3.14")
def test_generated_code_cuts_no_stack(sonde, python, option, environment):
    path, done = sonde.record(python, *option, MIXED, env={**os.environ, **environment})
    stacks = sonde.folded(path)
    assert_shares(stacks, figures(done), 2, under="<module>;run_timed;")
    assert stacks.value("run_timed;run_timed") == 0
    assert whole_percent(sonde, path) >= 99
    assert report(sonde, path)["audit"]["warnings"] == []


def test_an_interpreter_that_is_loaded_late_and_unloaded(sonde):
    library = sysconfig.get_config_var("INSTSONAME")
    code = f"import sys; sys.path.append({str(SCENES.parent)!r}); import scenes; scenes.spin(0.4)"
    path, _ = sonde.record(program("python/host.c"), library, code,
                           env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"})
    assert sonde.folded(path).value("main;run_script;<module>;spin") == \
        pytest.approx(0.4e9, rel=0.05)


@pytest.mark.parametrize("engine", ["preload", "kernel"])
def test_an_unknown_version_gives_native_stacks_and_a_warning(sonde, engine):
    path, _ = sonde.record(program("python/future.c", "-rdynamic"), flags=("--engine", engine))
    assert sonde.folded(path).share(f"main;{EVAL}") > 0.9
    [warning] = report(sonde, path)["audit"]["warnings"]
    assert warning["code"] == "python-unknown" and "3.99" in warning["cause"]


def test_the_frames_option_picks_what_is_shown(sonde):
    path, _ = scene(sonde, DEBIAN, "names")
    mixed, native, both = (sonde.folded(path, "--frames", kind)
                           for kind in ("mixed", "native", "all"))
    assert mixed.total == native.total == both.total
    assert mixed.stacks == sonde.folded(path).stacks
    assert both.value(f"Py_BytesMain;{EVAL};spin") == mixed.value("spin") > 0.15e9
    assert native.value("spin") == mixed.value("Py_BytesMain;spin") == 0
    # Filters match before anything is hidden.
    assert sonde.folded(path, "--with", EVAL).value("spin") == mixed.value("spin")
    assert sonde.folded(path, "--frames", "native", "--with", "spin").total == mixed.value("spin")
    assert "mixed" in sonde("report", "--frames", "python", path, status=2).stderr
    # A sum keeps all frames.
    sonde("merge", "-o", "sum.sonde", path, path)
    assert sonde.folded("sum.sonde", "--frames", "all").value(f"{EVAL};spin") == \
        2 * mixed.value("spin")


def test_diff_matches_functions_across_edits(sonde):
    script = sonde.folder / "scenes.py"
    script.write_text(SCENES.read_text().replace("SECONDS = 0.4", "SECONDS = 1.2"))
    before, _ = sonde.record(DEBIAN, script, "names")
    script.write_text("\n" * 7 + SCENES.read_text().replace("SECONDS = 0.4", "SECONDS = 2.4"))
    after, _ = sonde.record(DEBIAN, script, "names")
    [spin] = [row for row in rows(sonde, before, after, command="diff")
              if row["function"] == "spin"]
    assert spin["before"] == pytest.approx(0.6e9, rel=0.1)
    assert spin["after"] == pytest.approx(1.2e9, rel=0.1)


@pytest.mark.conda
def test_the_layouts_are_those_of_the_headers():
    versions = [*CONDA_VERSIONS[:2], "debian", *(v for v in CONDA_VERSIONS[2:] if "t" not in v)]
    made = run(ROOT / "scripts/python_layouts.py", *map(interpreter, versions)).stdout
    assert made == (ROOT / "src/runtime/python/known_builds.inc").read_text()
