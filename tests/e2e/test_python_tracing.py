"""--heap, --locks, --io and --wall carry Python's frames."""

import os

import pytest

from harness import run
from kernel_runs import figures
from python_runs import CONDA_VERSIONS, DEBIAN, SCENES, on_versions
from traces import view


def traced(sonde, python, option, scene, **options):
    path, done = sonde.record(python, SCENES, scene, flags=option.split(), **options)
    return path, figures(done)


@on_versions("3.9", "3.15")
def test_allocations_in_very_deep_recursion_keep_their_inner_frames(sonde, python):
    script = sonde.folder / "deep.py"
    script.write_text("""import sys
sys.setrecursionlimit(100_000)
kept = []
def fill():
    for _ in range(40_000): kept.append(bytes(1000))
def descend(depth): descend(depth - 1) if depth else fill()
descend(6000)""")
    path, _ = sonde.record(python, script, flags=["--heap"])
    assert "deep-traced-stacks" in {
        warning["code"] for warning in sonde.json(path)["audit"]["warnings"]}
    assert sonde.folded("--metric", "alloc-bytes", path).value("descend;descend;fill") > 40e6


def assert_kept_as_tracemalloc_says(sonde, python, option, tolerance, **options):
    truth = figures(run(python, SCENES, "memory", "by_tracemalloc", **options))
    path, _ = traced(sonde, python, option, "memory", **options)
    kept = sonde.folded(path, "--metric", "leak-bytes")
    for name, size in truth.items():
        assert kept.value(f"memory;{name}") == pytest.approx(size, rel=tolerance), name
    return kept.total / sum(truth.values())


@on_versions("debian", *CONDA_VERSIONS)
def test_the_heap_agrees_with_tracemalloc(sonde, python):
    # The rest is what the interpreter and its imports hold.
    assert assert_kept_as_tracemalloc_says(sonde, python, "--heap", 0.01) < 1.8


@on_versions("debian", "3.9", "3.13")
@pytest.mark.parametrize("allocate", ["bytes", "ctypes.CDLL(None).malloc"])
def test_a_function_at_a_reused_address_has_its_own_blocks(sonde, python, allocate):
    script = sonde.folder / "churn.py"
    script.write_text(f"""import ctypes
allocate = {allocate}
for _ in range(200):
    for name, size in ("small", 70_000), ("large", 300_000):
        space = {{"allocate": allocate}}
        exec(f"def {{name}}(size): allocate(size); allocate(size)", space)
        space[name](size)
        space.clear()""")
    path, _ = sonde.record(python, script, flags=["--heap"])
    stacks = sonde.folded("--metric", "alloc-bytes", path)
    assert [stacks.value(name) / 400 for name in ("small", "large")] == \
        pytest.approx([70_000, 300_000], abs=500)


@pytest.mark.parametrize("variable", ["PYTHONMALLOC=malloc", "PYTHONDEVMODE=1"])
def test_another_allocator_counts_each_object_once(sonde, variable):
    environment = dict([*os.environ.items(), variable.split("=")])
    assert_kept_as_tracemalloc_says(sonde, DEBIAN, "--heap", 0.01, env=environment)


@on_versions("debian", "3.14t")
def test_a_sampled_heap_sees_small_objects(sonde, python):
    # A function's 2 MB are 1,000 samples.
    assert_kept_as_tracemalloc_says(sonde, python, "--heap-sample=2048", 0.1)


@on_versions("debian", "3.14")
def test_waits_and_writes_have_their_functions(sonde, python):
    path, seconds = traced(sonde, python, "--wall --locks --io", "waits")

    def value(metric, function):
        return sonde.folded(path, "--metric", metric).value(f"waits;{function}")

    for function in "back_off", "await_timer":
        assert value("wall", function) / 1e9 == pytest.approx(seconds[function], abs=0.02)
    assert value("lock-wait", "await_timer") / 1e9 == \
        pytest.approx(seconds["await_timer"], abs=0.02)
    assert value("io-write-bytes", "save_table") == 300_000


@on_versions("debian", "3.9", "3.14")
def test_waiting_for_the_gil_is_contention(sonde, python):
    path, seconds = traced(sonde, python, "--locks", "threads")
    gil = {row["function"]: row for row in view(sonde, "locks", path) if row["lock"] == "GIL"}
    # While both threads live, one of them waits whenever the other runs.
    assert gil["spin"]["contention_ns"] / 1e9 > 1.5 * min(seconds.values())
    assert gil[None]["idle_ns"] == 0


def test_tables_of_traced_calls_look_past_the_standard_library(sonde):
    (sonde.folder / "app.py").write_text("""import json, pathlib
def load(): return pathlib.Path("app.py").read_text()
def encode(): return json.dumps(["word"] * 1_000_000)
load(), encode()
""")
    path, _ = sonde.record("/usr/bin/python3", "app.py", flags=["--heap", "--io"])
    assert "load" in {row["function"] for row in view(sonde, "io", path)}
    functions = [row["name"] for row in view(sonde, "heap", path) if row["part"] == "function"]
    assert functions[0] == "encode"


def test_the_heap_view_tells_the_top_levels_of_two_scripts_apart(sonde):
    (sonde.folder / "table.py").write_text("kept = bytes(9_000_000)")
    (sonde.folder / "app.py").write_text("import table\nkept = bytes(8_000_000)")
    path, _ = sonde.record(DEBIAN, "app.py", flags=["--heap"])
    text = sonde("report", "--view", "heap", path).stdout
    assert text.index("<module> (table.py)") < text.index("<module> (app.py)")
