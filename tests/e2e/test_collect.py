"""gprofng's commands, but for `display text`, and its collector API."""

import os
import re
import shutil
import sysconfig

import pytest

from harness import ROOT, SONDE, program, run
from traces import view

GPROFNG_LIBRARIES = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/gprofng"
FAMILY = ("in_parent", "after_fork", "after_exec")


def mixed_work(flags=""):
    return program("gprofng/mixed_work.c", flags)


def phases():
    return program("tracing/phases.c", f"-I{ROOT / 'include'}")


def collect(sonde, *arguments, **options):
    """Returns the name that it announces."""
    done = sonde("collect", "app", *arguments, **options)
    return re.match(r"Creating experiment directory (.*) \(Process ID: \d+\) \.\.\.\n",
                    done.stdout)[1]


def sampled(sonde, path, names):
    folded = sonde.folded(path)
    return [name for name in names if folded.value(name) > 0]


def test_names_count_up_and_nothing_is_replaced_unasked(sonde):
    assert [collect(sonde, "true") for _ in range(2)] == ["test.1.er", "test.2.er"]
    assert collect(sonde, "-o", "test.1.er", "true") == "test.3.er"
    assert collect(sonde, "-omy run.er", "sh", "-c", "exit 7", status=7) == "my run.er"
    assert "give -O" in sonde("collect", "app", "-o", "my run.er", "true", status=125).stderr
    assert view(sonde, "info", "my run.er")[0]["exit_status"] == 7
    collect(sonde, "-O", "my run.er", "true")
    assert view(sonde, "info", "my run.er")[0]["exit_status"] == 0


def test_capital_o_replaces_an_experiment_only_with_a_recording(sonde):
    run("gprofng", "collect", "app", "-o", "old.er", "/bin/true", cwd=sonde.folder)
    sonde("collect", "app", "-O", "old.er", "./missing", status=127)
    assert (sonde.folder / "old.er/log.xml").exists()
    collect(sonde, "-O", "old.er", "true")
    assert os.listdir(sonde.folder) == ["old.er"] and (sonde.folder / "old.er").is_file()
    (sonde.folder / "mine.er/data").mkdir(parents=True)
    assert "no experiment" in sonde("collect", "app", "-O", "mine.er", "true", status=125).stderr


@pytest.mark.parametrize("link, words", [
    ("gprofng", ["collect", "app"]), ("x86_64-linux-gnu-gprofng", ["collect", "app"]),
    ("gp-collect-app", []), ("x86_64-linux-gnu-gp-collect-app", [])])
def test_links_with_the_names_of_gprofng(sonde, link, words):
    (sonde.folder / link).symlink_to(SONDE)
    run(sonde.folder / link, *words, "true", cwd=sonde.folder)
    assert view(sonde, "info")[0]["input"] == "test.1.er"


@pytest.mark.parametrize("flags, rate", [([], 100), (["-p", "HI"], 1003), (["-p", "lo"], 10),
                                         (["-p", "2.5"], 400), (["-p500u"], 2000)])
def test_total_is_right_at_every_period(sonde, flags, rate):
    path = collect(sonde, *flags, mixed_work(), "child")
    assert view(sonde, "info", path)[0]["rate_hz"] == rate
    assert sonde.folded(path).total == pytest.approx(300e6, rel=0.15)


@pytest.mark.parametrize("flags, kept", [
    ([], FAMILY), (["-F", "off"], FAMILY[:1]), (["-F", "=_f1_x[0-9]"], FAMILY[::2]),
    (["-F", "=mixed.*"], FAMILY), (["-F", "off", "-h", "page-faults"], FAMILY[:1])])
def test_descendants(sonde, flags, kept):
    path = collect(sonde, *flags, mixed_work(), "family")
    assert sampled(sonde, path, FAMILY) == list(kept)
    # Each works for 300 ms, and its start and end can add to that.
    assert 0.95 < sonde.json(path)["audit"]["kernel_cpu_ns"] / (len(kept) * 300e6) < 1.15


def test_a_child_that_is_not_followed_has_no_signal_stack_or_handler_of_ours(sonde):
    script = """if True:
        import ctypes, os, signal
        if os.fork() == 0:
            stack = (ctypes.c_size_t * 3)()
            ctypes.CDLL(None).sigaltstack(None, stack)
            caught, = (line for line in open("/proc/self/status") if line.startswith("SigCgt"))
            print("child", stack[0], stack[2], int(caught.split()[1], 16) >> signal.SIGIO - 1 & 1)
        else:
            os.wait()"""
    done = sonde("collect", "app", "-F", "off", "/usr/bin/python3", "-c", script)
    assert "child 0 0 0" in done.stdout


@pytest.mark.parametrize("follows, is_sampled", [("on", True), ("off", False)])
def test_children_that_are_not_followed_run_without_the_collector(sonde, follows, is_sampled):
    script = """if True:
        import os, subprocess
        look = ["/bin/cat", "/proc/self/timers"]
        print("vfork", bool(subprocess.run(look, capture_output=True).stdout))
        print("shell", os.system("grep -q . /proc/self/timers") == 0)
        spawned = os.posix_spawn("/bin/grep", ["grep", "-q", ".", look[1]], os.environ)
        print("spawn", os.waitpid(spawned, 0)[1] == 0)
        if os.fork() == 0:
            os._exit(bool(open(look[1]).read()))
        print("fork", os.wait()[1] != 0)"""
    done = sonde("collect", "app", "-F", follows, "/usr/bin/python3", "-c", script)
    assert done.stdout.splitlines()[1:] == [f"{way} {is_sampled}"
                                            for way in ("vfork", "shell", "spawn", "fork")]
    assert "Warning" not in sonde("report").stdout or is_sampled


def test_tracing_without_the_clock(sonde):
    path = collect(sonde, "-p", "off", "-H", "on", "-s", "on", "-i", "on", mixed_work(), "traced")
    assert sonde.folded("--metric", "alloc-count", path).value("churn") == 6000
    assert sonde.folded("--metric", "lock-wait", path).value("contend") > 100e6
    assert sonde.folded("--metric", "io-write-bytes", path).value("save") == 320
    assert view(sonde, "functions", "--metric", "cpu", path) == []
    assert "Warning" not in sonde("report", path).stdout


def test_sizes_and_threshold_limit_the_tracing(sonde):
    path = collect(sonde, "-H", "100-104", "-s", "60000000,n", mixed_work(), "traced")
    blocks = sonde.folded("--metric", "alloc-count", path)
    assert (blocks.value("churn"), blocks.value("leak")) == (2 * 30 * 5, 0)
    assert view(sonde, "locks", path) == []
    path = collect(sonde, "-H", "1000", "-s", "50000", mixed_work(), "traced")
    blocks = sonde.folded("--metric", "alloc-count", path)
    assert (blocks.value("churn"), blocks.value("leak")) == (0, 1)
    assert sonde.folded("--metric", "lock-count", path).value("contend") == 1


def test_counters(sonde):
    assert "page-faults" in sonde("collect", "app", "-h").stdout
    path = collect(sonde, "-h", "page-faults,1,context-switches,", mixed_work(), "deep")
    assert sonde.folded("--metric", "page-faults", path).value("descend") > 0
    assert "cycles, instructions" in sonde("collect", "app", "-n", "-h", "auto", "true").stdout


def test_span_of_time(sonde):
    path = collect(sonde, "-t", "1.8s-0", phases(), "delay")
    assert sampled(sonde, path, ("first", "second", "third")) == ["second", "third"]
    path = collect(sonde, "-t", "0.025m", phases(), "delay")
    assert sampled(sonde, path, ("first", "second", "third")) == ["first"]


@pytest.mark.parametrize("signal, kept", [("USR1", ["second"]), ("10,r", ["first", "third"])])
def test_signal_that_pauses(sonde, signal, kept):
    path = collect(sonde, "-y", signal, phases(), "self")
    assert sampled(sonde, path, ("first", "second", "third")) == kept


def snapshot_labels(sonde, path):
    text = sonde("display", "text", "-sample_detail", path).stdout
    return re.findall(r"End Label: (?!Total)(.*)", text)


@pytest.mark.parametrize("how", ["self", "recorder", "group"])
def test_signal_that_takes_a_snapshot(sonde, how):
    path = collect(sonde, "-l", "usr1", "-S", "off", phases(), how, start_new_session=True)
    assert snapshot_labels(sonde, path) == [
        "start", "signal", "signal", "collector_close_experiment"]


def test_periodic_snapshots_and_notes(sonde):
    path = collect(sonde, "-S", "0.1", "-C", "first try", mixed_work(), "traced")
    assert snapshot_labels(sonde, path).count("periodic") >= 3
    text = sonde("display", "text", "-header", "-statistics", path).stdout
    assert "first try" in text
    assert float(re.search(r"User CPU: ([\d.]+)", text)[1]) == pytest.approx(0.4, rel=0.1)


@pytest.mark.parametrize("mode, shows_code, shows_source",
                         [("off", False, False), ("on", True, False), ("src", True, True)])
@pytest.mark.parametrize("is_later", [False, True])
def test_archiving(sonde, mode, shows_code, shows_source, is_later):
    source = sonde.folder / "app.c"
    source.write_text("int main(void) { for (volatile int turn = 0; turn < 50000000; turn++); }\n")
    run("gcc", "-g", "app.c", "-o", "app", cwd=sonde.folder)
    path = collect(sonde, "-p", "hi", "-a", "off" if is_later else mode, "./app")
    total = sonde.folded(path).total
    if is_later:
        sonde("archive", "-a", mode, path)
    source.unlink()
    (sonde.folder / "app").unlink()
    assert sonde.folded(path).total == total
    code = sonde("report", "--view", "disasm", "--function", "main", path, status=None).stdout
    assert ("cmpl" in code) == shows_code
    assert ("volatile" in sonde("report", "--view", "source", path).stdout) == shows_source


def test_dry_run_runs_nothing(sonde):
    done = sonde("collect", "app", "-n", "-j", "on", "-C", "my note", "-t", "5-1m", "touch", "x")
    assert not os.listdir(sonde.folder)
    for words in ("test.1.er", "10.007 ms", "my note", "at 5 s", "at 60 s"):
        assert words in done.stdout


@pytest.mark.parametrize("flags, words", [
    ("-p fast", "-p takes"), ("-p -1", "-p takes"), ("-p off", "nothing is left"),
    ("-o test", "ends in .er"), ("-H 9-5", "-H takes"), ("-s on,x", "-s takes"),
    ("-i yes", "-i takes"),
    ("-h dreams", "no counter 'dreams'"), ("-h cycles~system=1", "no attributes"),
    ("-F maybe", "-F takes"),
    ("-F =[", "regular expression"), ("-a all", "-a takes"), ("-t 5-2", "-t takes"),
    ("-y KILL", "such as USR1"), ("-y USR1 -l USR1", "different signals"), ("-S often", "-S takes"),
    ("-j off -J -Xmx1g", "-j off"), ("-j /nowhere", "bin/java"), ("-P 1", "unknown option -P"),
])
def test_bad_options_start_nothing(sonde, flags, words):
    assert words in sonde("collect", "app", *flags.split(), "touch", "started", status=125).stderr
    assert not os.listdir(sonde.folder)


@pytest.mark.parametrize("language", ["c", "fortran"])
def test_collector_api(sonde, language):
    binary = program("gprofng/collector_api.c",
                     f"-L{GPROFNG_LIBRARIES} -Wl,-rpath,{GPROFNG_LIBRARIES} -lgp-collectorAPI")
    path, done = sonde.record(binary, language)
    assert done.stdout == "done\n"
    names = ("before", "paused", "labelled", "afterwards")
    assert sampled(sonde, path, names) == ["before", "labelled"]
    assert sonde.folded("--mark", "solve", path).share("labelled") > 0.9


def test_collector_func_load_names_generated_code(sonde):
    binary = program("gprofng/named_code.c",
                     f"-L{GPROFNG_LIBRARIES} -Wl,-rpath,{GPROFNG_LIBRARIES} -lgp-collectorAPI")
    stacks = sonde.folded(sonde.record(binary)[0])
    assert stacks.share("first loop") + stacks.share("second_loop") > 0.9
    assert stacks.share("second_loop") > stacks.share("first loop") > 0.1


def test_display_html(sonde):
    path = collect(sonde, mixed_work(), "child")
    assert "display.1.html/index.html" in sonde("display", "html", path).stderr
    assert sonde("display", "html", "-q", path).stderr == ""
    assert (sonde.folder / "display.2.html/index.html").exists()
    assert "give -O" in sonde("display", "html", "-o", "display.1.html", path, status=1).stderr
    sonde("display", "html", "--overwrite=display.1.html", path)
    sonde("display", "html", "-o", "pages", "missing.er", status=1)
    assert not (sonde.folder / "pages").exists()


def test_display_gmon(sonde):
    shutil.copy(mixed_work("-pg"), sonde.folder / "a.out")
    run("./a.out", "deep", cwd=sonde.folder)
    assert "gmon.1.er" in sonde("display", "gmon").stdout
    sonde("display", "gmon", "-O", "named.er", "a.out", "gmon.out")
    expected = sonde.folded("--metric", "calls", "a.out", "gmon.out").stacks
    assert (["descend", "descend"], 1000) in expected
    for name in ("gmon.1.er", "named.er"):
        assert sonde.folded("--metric", "calls", name).stacks == expected


def test_display_src(sonde):
    def functions(text):
        return {line for line in text.splitlines() if line.endswith((" churn", " main", "Name"))}

    def listing(*arguments, **options):
        return sonde("display", "src", *arguments, mixed_work(), **options)

    theirs = functions(run("gprofng", "display", "src", "-func", mixed_work()).stdout)
    assert len(theirs) == 3 and functions(listing("-func").stdout) == theirs
    source = listing("-source", "leak", "1").stdout
    assert re.search(r"\d+\. FRAME void leak.*\n +<Function: leak>", source)
    assert source in listing().stdout and source == listing("-source", "mixed_work.c", "1").stdout
    listing("-outfile", "leak.txt", "-disasm", "leak", "1")
    assert re.search(r"\[\d+\] +\w+: +call.*<malloc", (sonde.folder / "leak.txt").read_text())
    assert "no function or source file 'x'" in listing("-source", "x", "1", status=1).stderr
