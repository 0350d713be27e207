"""Records programs under real Wine. These share one prefix, so they must stay in one file."""

import itertools
import os
import shutil
import subprocess
import time

import pytest

from gmon_files import flat_rows
from harness import PROGRAMS, ROOT, SONDE, program, run
from traces import nearly, own_times, view
from windows import (MINGW, MINGW32, check_calls_from_outside, run_detached, running_wine,
                     shapes_with_pdb, stop_wine, stripped, windows_program, wine_tree, winegcc32)

ROUNDS = 70


@pytest.fixture(scope="module", autouse=True)
def prefix(tmp_path_factory):
    with running_wine(wine_tree(), tmp_path_factory.mktemp("prefix")):
        yield


def command_for(kind, source, flags=""):
    if kind.startswith("winelib"):
        return [windows_program(source, flags, winegcc32() if kind == "winelib32" else "winegcc")]
    # Each loader takes a second process to start a program of the other width.
    if kind == "pe32":
        return ["wine", windows_program(source, flags, MINGW32)]
    return [wine_tree() / "usr/lib/wine/wine64", windows_program(source, flags)]


def root_of(kind):
    """In 32-bit Wine, RtlUserThreadStart jumps to this."""
    return "call_thread_func" if kind.endswith("32") else "RtlUserThreadStart"


def process_names(sonde, *arguments):
    return {row["process"] for row in sonde.json("--view", "processes", *arguments)["rows"]}


def cut_share(folded):
    return folded.share("[cut stack]")


@pytest.mark.parametrize("kind, ending", [
    *itertools.product(["winelib", "pe"], ["return", "exitprocess", "terminate"]),
    ("winelib32", "return"), ("pe32", "return")])
def test_shares_stacks_and_calls(sonde, kind, ending):
    is_counted = kind == "winelib"
    command = command_for(kind, "winework.c", "-pg" if is_counted else "")
    path, done = sonde.record(*command, ROUNDS, ending, flags=["--calls"] * is_counted)
    assert done.stdout.startswith("winework done")

    folded = sonde.folded("--process", "winework.exe", path)
    assert cut_share(folded) <= 0.01
    values = [folded.value(f"{root_of(kind)};{stack}")
              for stack in ("main;outer;hot", "main;outer;cold", "worker;worker_spin")]
    shares = [value / sum(values) for value in values]
    assert shares == pytest.approx([3 / 6, 1 / 6, 2 / 6], abs=0.05)
    assert sum(values) > 0.99 * sum(map(folded.value, ("hot", "cold", "worker_spin")))
    if is_counted:
        calls = sonde.folded("--metric", "calls", path)
        for arc in "outer;hot", "outer;cold", "worker;worker_spin":
            assert calls.value(arc) == ROUNDS
        assert calls.value("main;outer") == calls.value("BaseThreadInitThunk;worker") == 1


def test_gprof_reads_a_winelib_run(sonde):
    script, = command_for("winelib", "winework.c", "-pg -mfentry")
    path, _ = sonde.record(script, 10, flags=["--calls"])
    sonde("export", "--format", "gmon", "-o", "gmon.out", path)
    for command in ["gprof", f"{script}.so", "gmon.out"], [SONDE, "gprof", f"{script}.so", path]:
        rows = map(str.split, run(*command, "-b", "-p", cwd=sonde.folder).stdout.splitlines())
        assert [row[3] for row in rows if row[-1:] == ["hot"]] == ["10"]


def test_without_the_preloader(sonde):
    path, _ = sonde.record(wine_tree() / "usr/lib/wine/wine64", windows_program("winework.c"), 20,
                           env={**os.environ, "WINELOADERNOEXEC": "1"})
    assert sonde.folded(path).value("RtlUserThreadStart;main;outer;hot") > 0


@pytest.mark.parametrize("kind", ["winelib", "pe", "pe32"])
def test_time_in_wine_stays_under_its_caller(sonde, kind):
    path, done = sonde.record(*command_for(kind, "windows_api.c"), "calls")
    assert done.stdout.strip() == "ok"
    folded = sonde.folded("--process", "windows_api.exe", path)
    start_up = sum(value for stack, value in folded.stacks
                   if stack[0] not in ("[cut stack]", root_of(kind)))
    assert folded.value("main;make_calls") >= 0.95 * (folded.total - start_up)
    assert folded.value("use_file;NtWriteFile;NtWriteFile") > 0, "a system call"
    if kind != "pe32":  # whose ntdll.so has no symbol for it
        assert folded.value("use_file;NtWriteFile;__wine_syscall_dispatcher") > 0
    # These have other names in Wine 10.
    names = {name for stack, _ in folded.stacks for name in stack}
    clock = min(names & {"clock_gettime", "__clock_gettime64"})
    dispatchers = {"KiUserCallbackDispatcher", "KiUserCallbackDispatcherReturn"}
    callback = max(names & dispatchers) + ";on_hook"
    assert folded.value(f"make_calls;read_clock;{clock}") > 0, "a Unix call"
    assert folded.value(f"main;use_messages;{callback};{callback};spin") > 0


@pytest.mark.parametrize("mode, stack", [
    ("exceptions", "main;raise_exceptions;fault;KiUserExceptionDispatcher;on_exception;spin"),
    ("fibers", "start_fiber;run_fiber;spin"),
    ("suspend", "RtlUserThreadStart;run_laps"),
])
@pytest.mark.parametrize("kind", ["winelib", "pe", "pe32"])
def test_awkward_programs_run_undisturbed(sonde, kind, mode, stack):
    path, done = sonde.record(*command_for(kind, "windows_api.c"), mode, flags=["--rate", 4000])
    assert done.stdout.strip() == "ok"
    folded = sonde.folded(path)
    assert folded.value(stack.replace("RtlUserThreadStart", root_of(kind))) > 0
    assert cut_share(folded) <= 0.05


@pytest.mark.parametrize("flags", [(), ("--heap",)], ids=["plain", "traced"])
def test_stripped_plugins_at_one_address_keep_their_names(sonde, flags):
    for name in "even", "odd":
        plugin = stripped(windows_program("plugin.c", f"-shared -DNAME={name} "
                                          "-Wl,--image-base=0x180000000"), sonde.folder)
        plugin.rename(sonde.folder / f"{name}.dll")
    path, _ = sonde.record("wine", windows_program("windows_api.c"), "plugins", flags=flags)
    folded = sonde.folded(path)
    least = 0.15 * (folded.total - folded.value("[tracing]"))
    assert folded.value("load_plugins;even") > least and folded.value("load_plugins;odd") > least


def test_a_child_with_a_pdb_in_an_awkward_folder(sonde):
    folder = sonde.folder / "café au lait"
    shutil.copytree(shapes_with_pdb().parent, folder)
    path, _ = sonde.record("wine", windows_program("windows_api.c"), "child",
                           f'"{folder}/shapes.exe"', env={**os.environ, "LC_ALL": "C.UTF-8"})
    assert {"windows_api.exe", "shapes.exe"} <= process_names(sonde, path)
    stack = "RtlUserThreadStart;start;paint;geometry::draw;geometry::draw;geometry::Circle::trace"
    assert sonde.folded("--process", "shapes.exe", path).share(stack) > 0.5


def traced(kind, mode):
    return [*command_for(kind, "traced.c", f"-I{ROOT}/include"), mode]


@pytest.mark.parametrize("kind", ["winelib", "pe", "winelib32", "pe32"])
def test_windows_heaps_and_committed_memory_count_once(sonde, kind):
    path, _ = sonde.record(*traced(kind, "heap"), flags=["--heap"])
    metrics = ("alloc-count", "alloc-bytes", "leak-bytes")
    stacks = [sonde.folded("--metric", metric, path) for metric in metrics]
    expected = {"by_malloc": (200, 20000000, 10000000), "resizing": (2, 3000100, 3000000),
                "in_own_heap": (500, 24000, 0), "committing": (2, 40 * 4096, 6 * 4096)}
    assert {name: tuple(each.value(name) for each in stacks) for name in expected} == expected
    functions = [row["name"] for row in view(sonde, "heap", path) if row["part"] == "function"]
    assert functions[0] == "by_malloc"


@pytest.mark.alone  # a wait is timed only after two questions to wineserver
@pytest.mark.parametrize("kind", ["pe", "pe32"])
@pytest.mark.parametrize("flags", [["--locks"], ["--locks", "--io", "--wall"]], ids=" ".join)
def test_windows_locks_are_timed(sonde, flags, kind):
    path, done = sonde.record(*traced(kind, "locks"), flags=flags)
    own = own_times(done.stdout)
    contention = sonde.folded("--metric", "lock-contention", path)
    for name in "on_section", "on_exclusive", "on_shared", "on_mutex":
        assert own[name] > 50e6 and contention.value(name) == nearly(own[name]), name
    assert contention.value("on_event") == 0
    assert sonde.folded("--metric", "lock-idle", path).value("on_event") == nearly(own["on_event"])
    assert "generated" not in done.stderr


@pytest.mark.alone  # likewise
@pytest.mark.parametrize("kind", ["pe", "pe32"])
def test_mingws_mutex_is_contention_of_the_function_that_locks_it(sonde, kind):
    command = command_for(kind, "pthreads.c", "-static -pthread")
    path, done = sonde.record(*command, flags=["--locks"])
    own = own_times(done.stdout)
    contention = sonde.folded("--metric", "lock-contention", path)
    assert contention.value("on_mutex") == nearly(own["on_mutex"])
    assert contention.value("on_condition") < 0.1 * own["on_condition"]
    assert {"on_mutex", "on_condition"} <= {row["function"] for row in view(sonde, "locks", path)}
    mine = view(sonde, "functions", "--mine", "--metric", "lock-wait", path)
    assert {row["module"] for row in mine if not row["function"].startswith("[")} == \
        {os.path.basename(command[-1])}


def test_io_names_the_program_and_sets_wineserver_apart(sonde):
    path, _ = sonde.record(*traced("pe", "io"), flags=["--io"])
    rows = view(sonde, "io", "--limit", 0, "--process", "traced.exe", path)
    written = {(row["file"], row["function"]): row["write_bytes"] for row in rows}
    assert written[str(sonde.folder / "out.bin"), "write_file"] == 12345
    assert written["[wineserver]", None] > 0
    assert not [file for file, _ in written if file.startswith(("pipe:", "unix"))]


@pytest.mark.parametrize("mode, stack", [
    ("frames", "main;repeat;large_frame;___chkstk_ms"),
    ("tables", "main;repeat;call_generated;[generated code];burn"),
])
def test_stacks_through_code_that_the_file_does_not_describe(sonde, mode, stack):
    path, _ = sonde.record(*traced("pe", mode))
    folded = sonde.folded(path)
    assert folded.value(stack) == folded.value(stack.split(";")[-1]) > 100e6


@pytest.mark.parametrize("kind", ["pe", "pe32"])
def test_a_windows_program_marks_and_pauses(sonde, kind):
    path, _ = sonde.record(*traced(kind, "control"))
    assert sonde.folded(path).value("while_paused") < 10e6
    marked = sonde.folded("--mark", "late", path)
    assert marked.share("after_mark") > 0.8 and marked.value("before_mark") == 0


@pytest.mark.parametrize("parent, child", [("pe", "pe32"), ("pe32", "pe")])
def test_the_two_widths_start_each_other(sonde, parent, child):
    path, _ = sonde.record(*command_for(parent, "windows_api.c"), "child",
                           f"{command_for(child, 'winework.c')[1]} 20")
    assert sonde.folded("--process", "winework.exe", path).share("main;outer;hot") > 0.3
    rows = sonde.json("--view", "lines", "--process", "winework.exe", path)["rows"]
    assert (rows[0]["function"], rows[0]["line"]) == ("hot", line_with("KEEP unsigned hot"))


def line_with(text):
    lines = (PROGRAMS / "wine/winework.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_a_wine_without_its_32_bit_loader_is_named_as_the_cause(sonde):
    _, done = sonde.record("/usr/lib/wine/wine64", command_for("pe32", "winework.c")[1], 1,
                           flags=["--engine", "preload"], status=None)
    assert "no 32-bit loader" in " ".join(done.stderr.split())


def check_split(kind, folded):
    values = [folded.value(f"{root_of(kind)};{stack}")
              for stack in ("main;outer;hot", "main;outer;cold")]
    assert values[0] / sum(values) == pytest.approx(3 / 4, abs=0.08)
    assert sum(values) > 0.99 * (folded.value("hot") + folded.value("cold"))
    assert folded.share("worker;worker_spin") > 0.1


@pytest.mark.parametrize("kind", ["pe", "pe32"])
def test_the_kernel_engine_knows_windows_modules(sonde, kind):
    path, _ = sonde.record(*command_for(kind, "winework.c"), 40, flags=["--engine", "kernel"])
    check_split(kind, sonde.folded("--process", "winework.exe", path))


@pytest.mark.parametrize("kind", ["pe", "pe32"])
def test_attaching_to_a_running_windows_program(sonde, kind):
    with subprocess.Popen([*command_for(kind, "winework.c"), "3000"]) as game:
        try:
            while len(os.listdir(f"/proc/{game.pid}/task")) < 2:
                assert game.poll() is None
                time.sleep(0.02)
            sonde("record", "--pid", game.pid, "--duration", 1, "-o", "game.sonde")
        finally:
            game.kill()
    check_split(kind, sonde.folded("--process", "winework.exe", "game.sonde"))


@pytest.mark.parametrize("kind", ["winelib", "pe", "pe32"])
def test_the_kernel_engine_finds_the_windows_callers_of_the_unix_side(sonde, kind):
    path, _ = sonde.record(*command_for(kind, "windows_api.c"), "calls",
                           flags=["--engine", "kernel"])
    check_calls_from_outside(sonde.folded("--process", "windows_api.exe", path))


@pytest.mark.parametrize("kind", ["pe", "pe32"])
def test_the_kernel_engine_does_not_guess_between_callers_at_one_depth(sonde, kind):
    path, _ = sonde.record(*command_for(kind, "windows_api.c"), "twins",
                           flags=["--engine", "kernel"])
    stacks = sonde.folded("--process", "windows_api.exe", path)
    writing = stacks.value("NtWriteFile")
    assert stacks.value("main;write_by_twins;write_at_start;NtWriteFile") > 0.6 * writing
    # It makes one call in 22, of one byte, but lies on the stack for longer than any other.
    assert stacks.value("write_little;NtWriteFile") < 0.15 * writing


@pytest.mark.parametrize("kind", ["pe", "pe32"])
def test_the_kernel_engine_walks_out_of_exception_handlers(sonde, kind):
    path, _ = sonde.record(*command_for(kind, "windows_api.c"), "exceptions",
                           flags=["--engine", "kernel"])
    stacks = sonde.folded(path)
    assert stacks.value("main;raise_exceptions;on_exception;spin") > 0.95 * stacks.value("spin") > 0


def test_the_kernel_engine_reads_the_tables_of_generated_code(sonde):
    path, _ = sonde.record(*traced("pe", "tables"), flags=["--engine", "kernel"])
    stacks = sonde.folded(path)
    # The tables go with the process, before its last samples are read.
    assert stacks.value("main;repeat;call_generated;[generated code];burn") > 0.8 * stacks.value(
        "burn") > 0


@pytest.mark.parametrize("kind", ["pe", "pe32"])
def test_a_windows_program_that_hangs_shows_where(sonde, kind):
    command = [*command_for(kind, "windows_api.c"), "hang"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as game:
        try:
            assert game.stdout.readline().strip() == b"hanging"
            sonde("record", "--pid", game.pid, "--wall", "--duration", 0.5, "-o", "game.sonde")
        finally:
            game.kill()
    stacks = sonde.folded("--metric", "wall", "game.sonde")
    assert stacks.share(f"{root_of(kind)};main;hang;WaitForSingleObject;read") > 0.8


def test_services_stay_out_of_the_report_and_hold_nothing_up(sonde):
    stop_wine()
    path = sonde.folder / "cold.sonde"
    # This server never ends, so a recorder that waited for it would not either.
    script = f"wineserver -p && wine {windows_program('winework.c')} 10"
    run_detached(SONDE, "record", "-o", path, "--", "sh", "-c", script)

    def windows_processes(*flags):
        names = process_names(sonde, "--limit", 0, *flags, path)
        return {name for name in names if name.endswith(".exe") or name.startswith("wineserver")}

    assert windows_processes() == {"winework.exe"}
    assert {"wineserver64", "services.exe"} < windows_processes("--wine-services")
    assert windows_processes("--process", "services.exe") == {"services.exe"}
    assert "--wine-services" in sonde("report", path).stdout
    rows = sonde.json("--view", "processes", path)["rows"]
    listed = len({(row["pid"], row["parent_pid"]) for row in rows})
    assert f", {listed} processes" in sonde("report", "--width", 0, path).stdout
    assert "and Wine's services" in sonde("report", "--width", 0, "--wine-services", path).stdout
    assert sonde.folded(path).total < sonde.folded("--wine-services", path).total


def test_the_gmon_file_of_mingw_is_read(sonde):
    binary = program("counted_calls.c", "-pg", MINGW, ".exe")
    run("wine", binary, cwd=sonde.folder)
    rows = flat_rows(sonde("gprof", binary, "gmon.out").stdout)
    assert {name: rows[name][1] for name in ("spin", "ping", "pong", "other")} == \
        {"spin": 200, "ping": 160, "pong": 140, "other": 20}
    assert sum(seconds for seconds, _ in rows.values()) > 0
    assert sonde.folded("--metric", "calls", binary, "gmon.out").value("ping;spin") == 160
    other = windows_program("winework.c", "-pg")
    assert "another program" in sonde("gprof", other, "gmon.out", status=1).stderr
