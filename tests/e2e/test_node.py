"""JavaScript functions and lines, with no flags, against the thread's own clock."""


import pytest

from attached import record_service
from conda import conda_env
from harness import PROGRAMS, program, run
from kernel_runs import KERNEL, figures, report, warnings

SCENES = PROGRAMS / "node/scenes.js"
TIERS = {"interpreted": ["--max-opt=0"], "baseline": ["--max-opt=1"], "optimised": []}
TIERS_OF_18 = {"interpreted": ["--no-opt", "--no-sparkplug"], "baseline": ["--no-opt"],
               "optimised": []}


def line_of(comment):
    lines = enumerate(SCENES.read_text().splitlines(), 1)
    number, = (number for number, text in lines if text.endswith(f"// {comment}"))
    return number


def other_node(version):
    return conda_env(f"node{version}", f"nodejs={version}") / "bin/node"


def assert_true_shares(stacks, truth):
    found = {name: stacks.value(f"shares;turn;{name}") / 1e9 for name in truth}
    # The truth includes reading the clock.
    in_clock = stacks.value("shares;turn;now") / 1e9
    assert sum(found.values()) + in_clock == pytest.approx(sum(truth.values()), rel=0.1)
    for name, seconds in truth.items():
        assert found[name] / sum(found.values()) == \
            pytest.approx(seconds / sum(truth.values()), abs=0.03), name


def check_shares(sonde, node, scene="shares", **options):
    path, done = sonde.record(node, SCENES, scene, **options)
    assert_true_shares(sonde.folded(path), figures(done))
    assert report(sonde, path)["audit"]["whole_stacks_percent"] > 98
    fib, = (row for row in sonde.json("--view", "functions", "--limit", 0, path)["rows"]
            if row["function"] == "fib")
    assert (fib["file"], fib["line"]) == (str(SCENES), line_of("the line of fib"))


def check_lines(sonde, node, tier, tiers=TIERS):
    path, done = sonde.record(node, *tiers[tier], SCENES, "line")
    rows = {(row["function"], row["line"]): row
            for row in sonde.json("--view", "lines", "--limit", 0, path)["rows"]}
    seconds = figures(done)["solve"]
    assert rows["refine", line_of("the hot line")]["self"] / 1e9 > 0.6 * seconds
    assert rows["solve", line_of("the calling line")]["total"] / 1e9 > 0.8 * seconds
    compiled = sonde.folded("--frames", "native", path).value("solve [compiled]") / 1e9
    assert compiled == 0 if tier == "interpreted" else compiled > 0.8 * seconds
    return path


def check_names(sonde, node):
    path, done = sonde.record(node, SCENES, "names")
    stacks = sonde.folded(path)
    for name, seconds in figures(done).items():
        shown = f"(anonymous scenes.js:{line_of('the line of the arrow')})" \
            if name == "arrow" else name
        assert stacks.value(f"names;turn;{shown};fib") / 1e9 > 0.7 * seconds, name


def check_native_code(sonde, node):
    path, done = sonde.record(node, SCENES, "native")
    stacks, truth = sonde.folded(path), figures(done)
    assert stacks.value("native;turn;squeeze;zlibBufferSync;deflate") / 1e9 > 0.7 * truth["squeeze"]
    assert stacks.value("native;turn;[WebAssembly]") / 1e9 > 0.7 * truth["[WebAssembly]"]
    assert stacks.value("node::Start;turn") == 0
    machine = sonde.folded("--frames", "native", path)
    assert machine.value("turn") == 0 and machine.value("node::Start;deflate") > 0


@pytest.mark.parametrize("flags", [(), KERNEL])
def test_functions_have_their_true_shares(sonde, flags):
    check_shares(sonde, "node", flags=flags)


@pytest.mark.alone
def test_so_they_have_without_perf_events(sonde):
    check_shares(sonde, "node", prefix=[program("deny_perf.c")])


def test_so_they_have_in_a_worker(sonde):
    check_shares(sonde, "node", "worker")


@pytest.mark.parametrize("tier", TIERS)
def test_each_tier_has_its_lines(sonde, tier):
    path = check_lines(sonde, "node", tier)
    source = sonde("report", "--view", "source", "--function", "refine", path).stdout
    assert "return 1 / (y + 1 /" in source


def test_methods_and_nameless_functions(sonde):
    check_names(sonde, "node")


@pytest.mark.conda
@pytest.mark.parametrize("version", [18, 22, 24, 25, 26])
def test_other_versions(sonde, version):
    node = other_node(version)
    check_shares(sonde, node, "worker")
    check_names(sonde, node)
    check_native_code(sonde, node)
    for tier in TIERS:
        check_lines(sonde, node, tier, TIERS_OF_18 if version == 18 else TIERS)


@pytest.mark.conda
def test_maglev_has_its_lines_or_else_none_and_a_warning(sonde):
    def hottest_line(path):
        return max(report(sonde, path, "lines")["rows"], key=lambda row: row["self"])["line"]

    path, _ = sonde.record(other_node(26), "--max-opt=2", SCENES, "line")
    assert "Maglev" not in warnings(sonde, path) and hottest_line(path) == line_of("the hot line")
    path, _ = sonde.record(other_node(24), "--max-opt=2", SCENES, "line")
    assert "--no-maglev" in warnings(sonde, path) and not hottest_line(path)
    path, _ = sonde.record(other_node(24), "--no-maglev", SCENES, "line")
    assert "Maglev" not in warnings(sonde, path) and hottest_line(path) == line_of("the hot line")


@pytest.mark.conda
@pytest.mark.parametrize("flags", [(), KERNEL])
def test_an_unknown_version_has_native_stacks_and_a_warning(sonde, flags):
    node = other_node(16)
    path, _ = sonde.record(node, SCENES, "names", flags=flags)
    major, minor, *_ = run(node, "-p", "process.versions.v8").stdout.split(".")
    assert f"V8 {major}.{minor} " in warnings(sonde, path)
    stacks = sonde.folded(path)
    assert stacks.value("fib") == 0 and stacks.share("_start;node::Start") > 0.5


def test_native_code_lies_below_its_callers(sonde):
    check_native_code(sonde, "node")


def test_code_after_a_jump_table_is_found(sonde):
    path, done = sonde.record("node", "--max-opt=1", "--always-sparkplug", SCENES, "switches")
    machine = sonde.folded("--frames", "native", path)
    assert machine.value("choose [compiled];fib [compiled]") / 1e9 > 0.8 * figures(done)["choose"]


def test_mine_hides_packages_and_node_itself(sonde):
    folder = sonde.folder / "my app"
    (folder / "node_modules/spin").mkdir(parents=True)
    (folder / "node_modules/spin/index.js").write_text(
        "exports.spin = function spin() {"
        "  for (let i = 0; i < 1e7; i++) Math.random(); };")
    (folder / "app.mjs").write_text(
        "import { spin } from 'spin';\nfunction mine() { spin(); }\nmine();")
    path, _ = sonde.record("node", folder / "app.mjs")
    everything = sonde.folded(path)
    assert everything.value("mine;spin") > 0
    rows = {row["function"]: row
            for row in sonde.json("--view", "functions", "--mine", "--limit", 0, path)["rows"]}
    assert {name for name in rows if name[0] != "["} == {"mine", "(anonymous app.mjs:1)"}
    mine = rows["mine"]
    assert (mine["file"], mine["line"]) == (str(folder / "app.mjs"), 2)
    assert mine["self"] == everything.value("mine")


def test_a_collected_function_keeps_its_name(sonde):
    stacks = sonde.folded(sonde.record("node", "--expose-gc", SCENES, "collected")[0])
    for own, other in ["AB", "BA"]:
        assert stacks.value(f"run{own};plug{own}") > 0
        assert stacks.value(f"run{own};plug{other}") == 0


def test_the_program_sees_nothing(sonde):
    alone = run("node", SCENES, "quiet", cwd=sonde.folder)
    path, done = sonde.record("node", SCENES, "quiet",
                              flags=["--quiet", "--rate", 10000, "--heap", "--locks", "--io"])
    assert (done.stdout, done.stderr) == (alone.stdout, alone.stderr)
    assert list(sonde.folder.iterdir()) == [path]
    assert sonde.folded(path).value("quiet;dive") > 0


def test_a_running_node_has_its_functions_named(sonde):
    truth = record_service(sonde, ["node", SCENES, "service"])
    assert_true_shares(sonde.folded("run.sonde"), truth)


def test_the_heap_has_the_pages_of_v8(sonde):
    script = """globalThis.kept = Array.from({length: 2e6}, (_, i) => ({i, text: "n" + i}));
                console.log(process.memoryUsage().heapUsed)"""
    path, done = sonde.record("node", "-e", script, flags=["--heap"])
    assert int(done.stdout) < sonde.folded("--metric", "peak-bytes", path).total < \
        2.5 * int(done.stdout)
