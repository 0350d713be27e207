"""--mine, --mine-path and the summary, on programs as their build tools leave them."""

import functools
import shlex

import pytest

from harness import PROGRAMS, ROOT, SONDE, program, run
from reports import by_function, document, on_terminal, rows

INCLUDE = f"-I{ROOT}/include"
SHOP = {"main", "shop::take_orders", "shop::rank_orders", "shop::count_items"}


@functools.cache
def shop(flags):
    binary = program("shop.cpp", f"{INCLUDE} {flags}")
    path = binary.with_suffix(".sonde")
    run(SONDE, "record", "-q", "-o", path, binary, 600)
    return path


def own_functions(sonde, *arguments):
    """Those that are neither a marker nor a lambda."""
    names = by_function(sonde, *arguments)
    return {name for name in names if not name.startswith(("[", "main::"))}


@pytest.mark.parametrize("flags", ["", "-g0"])
def test_the_time_of_libraries_goes_to_the_own_function_that_called_them(sonde, flags):
    path = shop(flags)
    everything, mine = by_function(sonde, path), by_function(sonde, "--mine", path)
    assert {"main", "shop::count_items"} <= own_functions(sonde, "--mine", path) <= SHOP
    assert mine["shop::count_items"]["self"] == everything["shop::count_items"]["total"]
    assert sum(row["self"] for row in mine.values()) == document(sonde, path)["total"]
    assert "std::" not in sonde("export", "--format", "folded", "--mine", path).stdout


def test_filters_see_the_frames_that_mine_hides(sonde):
    assert own_functions(sonde, "--mine", "--with", "std::sort", shop("")) == \
        {"main", "shop::rank_orders"}


def test_a_folder_replaces_the_guess(sonde):
    assert by_function(sonde, "--mine-path", PROGRAMS, shop("")) == \
        by_function(sonde, "--mine", shop(""))
    library = own_functions(sonde, "--mine-path", "/usr/include", shop(""))
    assert "main" not in library and any(name.startswith("std::sort") for name in library)
    nothing = document(sonde, "--mine-path", "nowhere", shop(""))
    assert "lies in 'nowhere'" in nothing["notices"][0]
    assert nothing["rows"][0]["function"] == "[other code]"


def test_an_installed_program_is_the_users_unless_they_ran_one_of_their_own(sonde):
    loop = "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"
    alone, _ = sonde.record("dash", "-c", loop)
    assert {row["module"] for row in rows(sonde, "--mine", alone)} - {"[sonde]"} == {"dash"}
    both, _ = sonde.record("dash", "-c", f"{loop}; {program('shop.cpp', INCLUDE + ' ')} 100")
    assert {row["module"] for row in rows(sonde, "--mine", both)} - {"[sonde]"} == {"shop"}


def test_code_that_a_python_library_generates_is_not_the_users(sonde):
    script = sonde.folder / "app.py"
    script.write_text("""
exec(compile("def made(): sum(range(5_000_000))", "<generated>", "exec"))
def outer():
    def inner(): made()
    inner()
outer()
""")
    path, _ = sonde.record("/usr/bin/python3", script)
    assert rows(sonde, "--mine", path)[0]["function"] == "outer.<locals>.inner"
    assert "-f 'outer.<locals>.inner'" in sonde("report", path).stdout


def test_the_launcher_of_an_installed_script_is_not_the_users(sonde):
    path, _ = sonde.record("env", "/usr/bin/python3", "-m", "timeit", "-n", 300_000, "pass",
                           flags=["--heap"])
    assert "env" not in {row["module"] for row in rows(sonde, "--mine", path)}


@pytest.mark.parametrize("flags", [[], ["-ldflags=-s -w"], ["-ldflags=-s -w", "-trimpath"]])
def test_gos_library_and_its_wrappers_are_not_the_users(sonde, flags):
    (sonde.folder / "app.go").write_text("""package main
import ("sort"; "time")
func main() {
    done := make(chan bool)
    time.AfterFunc(1, func() {
        numbers := make([]int, 1000000)
        for i := range numbers { numbers[i] = i * 7919 % 100003 }
        sort.Ints(numbers)
        done <- true
    })
    <-done
}""")
    run("go", "build", *flags, "app.go", cwd=sonde.folder)
    path, _ = sonde.record(sonde.folder / "app")
    assert all(name.startswith("main.") for name in own_functions(sonde, "--mine", path))


def test_gos_work_on_the_system_stack_counts_for_the_function_that_caused_it(sonde):
    (sonde.folder / "app.go").write_text("""package main
import "time"
var kept []byte
func main() {
    for i := 0; i < 10000; i++ { kept = make([]byte, 100000) }
    time.Sleep(time.Second)
}""")
    run("go", "build", "app.go", cwd=sonde.folder)
    path, done = sonde.record(sonde.folder / "app")
    assert "runtime.systemstack" in by_function(sonde, "--with", "main.main", path)
    assert set(by_function(sonde, "--mine", "--with", "main.main", path)) == {"main.main"}
    # That option cannot apply to Go.
    assert "--wall" not in done.stderr


def test_a_decorated_function_of_a_library_has_its_own_name_in_the_summary(sonde):
    (sonde.folder / "site-packages").mkdir()
    (sonde.folder / "site-packages/solver.py").write_text("""
def checked(function):
    def wrapper(count): return function(count)
    return wrapper
@checked
def solve(count): return sum(i * i for i in range(count))
""")
    (sonde.folder / "app.py").write_text("import solver\nsolver.solve(3_000_000)\n")
    path, _ = sonde.record("env", "PYTHONPATH=site-packages", "/usr/bin/python3", "app.py")
    summary = rows(sonde, "--view", "summary", path)
    assert next(row for row in summary if row["part"] == "library-call")["name"] == "solve"


def test_the_methods_that_dataclasses_writes_are_not_the_users(sonde):
    (sonde.folder / "app.py").write_text("""import dataclasses
@dataclasses.dataclass(order=True)
class Point: x: int
def rank(points): return sorted(points)
rank([Point(i * 7919 % 100003) for i in range(200000)])
""")
    path, _ = sonde.record("/usr/bin/python3", "app.py")
    assert rows(sonde, "--mine", path)[0]["function"] == "rank"


def test_the_summary_shows_all_code_if_the_users_hardly_runs(sonde):
    (sonde.folder / "app.py").write_text("""import threading
threading.Thread(target=sum, args=[range(100_000_000)]).start()
""")
    path, _ = sonde.record("/usr/bin/python3", "app.py")
    summary = rows(sonde, "--view", "summary", path)
    hottest = next(row for row in summary if row["part"] == "function")
    assert hottest["function"] == rows(sonde, path)[0]["function"]


def test_the_suggested_commands_keep_the_filters(sonde):
    summary = rows(sonde, "--view", "summary", "--with", "std::sort", shop(""))
    assert ["--with std::sort" in row["text"] for row in summary if row["part"] == "command"] == \
        [True, True]


def test_a_cargo_release_build_has_only_its_lock_file_to_go_by(sonde):
    release = sonde.folder / "target/release"
    release.mkdir(parents=True)
    (sonde.folder / "Cargo.lock").write_text(
        '[[package]]\nname = "app"\n\n'
        '[[package]]\nname = "fast-mix"\nsource = "git+https://example.org/fast-mix"\n')
    library = """#[inline(never)] pub fn mix(mut x: u64) -> u64 {
        for i in 0..50_000_000 { x = (x ^ x >> 7).wrapping_mul(31) + i; } x }"""
    main = """#[inline(never)] fn work(x: u64) -> u64 { fast_mix::mix(x) + 1 }
        fn main() { println!("{}", work(std::env::args().count() as u64)); }"""
    run("rustc", "-O", "--crate-type=rlib", "--crate-name=fast_mix", "-", input=library,
        cwd=release)
    run("rustc", "-O", "--crate-name=app", "--extern", "fast_mix=libfast_mix.rlib", "-",
        input=main, cwd=release)
    path, _ = sonde.record(release / "app")
    assert rows(sonde, path)[0]["function"] == "fast_mix::mix"
    assert rows(sonde, "--mine", path)[0]["function"] == "app::work"


@pytest.mark.parametrize("has_debug_data", [False, True])
def test_a_closure_that_is_inlined_into_a_library_needs_debug_data(sonde, has_debug_data):
    (sonde.folder / "src").mkdir()
    (sonde.folder / "Cargo.toml").write_text('[package]\nname = "app"\nversion = "1.0.0"\n')
    (sonde.folder / "src/main.rs").write_text("""fn main() {
        let mut x = std::env::args().count() as u64;
        let mix = move || { for i in 0..200_000_000 { x = (x ^ x >> 7).wrapping_mul(31) + i; } x };
        println!("{}", std::thread::spawn(mix).join().unwrap()); }""")
    remedy = "CARGO_PROFILE_RELEASE_DEBUG=true"
    run("env", *[remedy] * has_debug_data, "cargo", "build", "--offline", "--release",
        cwd=sonde.folder)
    path, done = sonde.record(sonde.folder / "target/release/app")
    assert (remedy not in done.stderr) == has_debug_data
    assert rows(sonde, "--mine", path)[0]["function"].startswith("app::main") == has_debug_data


def test_the_summary_fits_a_screen_and_agrees_with_mine(sonde):
    screen = on_terminal(sonde, "report", "--view", "summary", shop(""), NO_COLOR="1")
    assert len(screen.splitlines()) <= 24
    summary = rows(sonde, "--view", "summary", shop(""))
    mine = by_function(sonde, "--mine", shop(""))
    functions = [row for row in summary if row["part"] == "function"]
    assert [row["value"] for row in functions] == \
        [mine[row["function"]]["self"] for row in functions]
    assert ("shop::rank_orders", "std::sort") in \
        {(row["function"], row["name"]) for row in summary if row["part"] == "library-call"}
    line = next(row for row in summary
                if (row["part"], row["function"]) == ("line", "shop::rank_orders"))
    assert "std::sort(" in (PROGRAMS / "shop.cpp").read_text().splitlines()[line["line"] - 1]
    commands = [row["text"] for row in summary if row["part"] == "command"]
    assert len(commands) == 2
    for command in commands:
        assert functions[0]["function"] in sonde(*shlex.split(command)[1:]).stdout


def test_only_plain_text_reports_open_with_the_summary(sonde):
    def report(*options):
        return sonde("report", *options, shop("")).stdout

    table = report("--view", "functions").split("\n\n", 1)[1]
    assert report() == report("--view", "summary") + "\n" + table
    for form in ("csv", "json"):
        assert report("--format", form) == report("--format", form, "--view", "functions")


@pytest.mark.parametrize("habit, flags, compiler, expected", [
    ("none", "", "g++", []),
    ("none", "", "clang++-19", []),
    ("none", "-O0", "g++", ["unoptimized"]),
    ("none", "-O0", "clang++-19", ["unoptimized"]),
    ("allocator", "", "g++", ["allocator"]),
    ("exceptions", "", "g++", ["exceptions"]),
    ("waiting", "", "g++", ["waiting"]),
])
def test_the_summary_says_what_stands_out(sonde, habit, flags, compiler, expected):
    path, done = sonde.record(program("habits.cpp", flags, f"{compiler} -std=c++20"), habit)
    findings = [row for row in rows(sonde, "--view", "summary", path) if row["part"] == "finding"]
    # On a busy machine any program waits for a CPU, and the allocator takes page faults.
    by_chance = {"waiting", "system-time"} - set(expected)
    assert [row["name"] for row in findings if row["name"] not in by_chance] == expected
    assert all(row["text"] in " ".join(done.stderr.split()) for row in findings)


@pytest.mark.parametrize("stacks, expected", [
    ([f"main;part{number} 1" for number in range(30)], ["flat"]),
    ([f"main;part{number} 1" for number in range(10)], []),
    (["main;work 7", "run;CompileBroker::compiler_thread_loop;compile 3"], ["compiler"])])
def test_the_summary_says_why_its_table_explains_little(sonde, stacks, expected):
    text = ""
    for number, (frames, count) in enumerate(map(str.split, stacks), 1):
        text += f"app 7 1.{number:03}: {count}00000000 cpu-clock:\n"
        text += "".join(f"\t10 {name} (/opt/app)\n" for name in frames.split(";")[::-1]) + "\n"
    (sonde.folder / "text").write_text(text)
    assert [row["name"] for row in rows(sonde, "--view", "summary", "text")
            if row["part"] == "finding"] == expected
