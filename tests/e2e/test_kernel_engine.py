"""The kernel engine records what preloading cannot reach, and says what it could not see."""

import fcntl
import os
import shutil
import subprocess

import pytest

from harness import M32, PROGRAMS, SONDE, program, run
from kernel_runs import KERNEL, PRIVILEGES, UNPRIVILEGED, figures, report, scenes, warnings

NO_EH_FRAME = "-fno-asynchronous-unwind-tables -fno-unwind-tables"


@pytest.mark.parametrize("flags", ["-static", f"-static {M32}", "-static-pie"])
def test_static_programs_get_their_true_shares(sonde, flags):
    path, done = sonde.record(program("split.c", flags), 150, prefix=UNPRIVILEGED)
    truth, stacks = figures(done), sonde.folded(path)
    assert report(sonde, path)["rows"][0]["engine"] == "kernel"
    assert stacks.total / 1e9 == pytest.approx(sum(truth.values()), rel=0.15)
    for name, seconds in truth.items():
        share = stacks.share(f"start_thread;worker;{'descend;' * 30}timed;{name}")
        assert share == pytest.approx(seconds / sum(truth.values()), abs=0.04)


def test_no_time_counts_twice_if_the_recorder_is_held_up_between_its_clocks(sonde):
    delays = program("kernel/slow_switches.c", "-shared -fPIC", suffix=".so")
    path, done = sonde.record(program("split.c"), 100, flags=KERNEL,
                              prefix=["env", f"LD_PRELOAD={delays}"])
    assert sonde.folded(path).value("worker") / 1e9 == \
        pytest.approx(sum(figures(done).values()), rel=0.08)


def test_the_engines_agree(sonde):
    shares = []
    for engine in ("preload", "kernel"):
        path, _ = sonde.record(program("split.c"), 150,
                               flags=("--engine", engine, "--rate", 3000))
        stacks = sonde.folded(path)
        shares.append([stacks.share(f"worker;{name}") for name in ("large", "medium", "small")])
    assert shares[0] == pytest.approx(shares[1], abs=0.04)


@pytest.mark.parametrize("flags", [
    "-Wl,--no-eh-frame-hdr", NO_EH_FRAME, f"{NO_EH_FRAME} -gz", f"{NO_EH_FRAME} {M32}",
    f"{NO_EH_FRAME} -g0 -fno-omit-frame-pointer"])
def test_any_kind_of_unwind_data_gives_whole_stacks(sonde, flags):
    path, _ = sonde.record(scenes(flags), "plain", flags=KERNEL)
    assert sonde.folded(path).share("_start;main;plain;burn") > 0.85


@pytest.mark.parametrize("abi", ["", M32])
@pytest.mark.parametrize("scene, stack", [("read_clock", "_start;main;read_clock"),
                                          ("in_handler", "_start;main;in_handler;handler;burn"),
                                          ("coroutine", "plain;burn")])
def test_stacks_pass_through_the_vdso_signals_and_coroutines(sonde, abi, scene, stack):
    path, _ = sonde.record(scenes(abi), scene, flags=KERNEL)
    stacks = sonde.folded(path)
    assert stacks.share(stack) > 0.85
    assert stacks.share("[cut stack]") < 0.03
    if scene == "read_clock":
        assert "[vdso]" in [row["module"] for row in report(sonde, path, "modules")["rows"]]


def test_a_process_that_left_before_its_vdso_was_read_spoils_no_other(sonde):
    script = 'kill -STOP $PPID; "$0" read_clock; kill -CONT $PPID; sleep 0.2; exec "$1" read_clock'
    later = shutil.copy(scenes(M32), sonde.folder / "later")
    path, _ = sonde.record("sh", "-c", script, scenes(M32), later, flags=KERNEL)
    assert sonde.folded("--process", "later", path).share("_start;main;read_clock") > 0.85


@pytest.mark.parametrize("architecture, link", [("amd64", ""), ("amd64", "-s -w"),
                                                ("386", "-s -w")])
def test_go_stacks_reach_their_goroutine(sonde, architecture, link):
    run("go", "build", f"-ldflags={link}", "-o", "work", PROGRAMS / "kernel/work.go",
        cwd=sonde.folder, env={**os.environ, "GOARCH": architecture}, timeout=600)
    path, done = sonde.record("./work")
    stacks = sonde.folded(path)
    assert done.stderr.startswith("done\n")
    assert stacks.share("[cut stack]") < 0.02
    whole = stacks.value(f"runtime.goexit;{'main.descend;' * 201}main.crunch")
    assert whole == stacks.value("main.crunch") > 0
    if architecture == "amd64":
        # Go calls the vDSO on another stack.
        crossed = stacks.value("runtime.goexit;main.watchClock;clock_gettime")
        assert crossed > 0.9 * stacks.value("clock_gettime")


def test_it_follows_fork_and_exec_to_another_abi(sonde):
    path, _ = sonde.record(scenes(), "family", scenes(f"-static {M32}"), "plain", flags=KERNEL)
    stacks = sonde.folded(path)
    assert stacks.share("_start;main;family;in_child") == pytest.approx(0.5, abs=0.1)
    assert stacks.share("_start;main;plain") == pytest.approx(0.5, abs=0.1)
    parent, child, successor = sorted(report(sonde, path, "processes")["rows"],
                                      key=lambda row: row["start_ns"])
    assert child["parent_pid"] == parent["pid"] == successor["pid"]
    assert (parent["abi"], child["abi"], successor["abi"]) == ("x86-64", "x86-64", "i386")


def test_threads_shorter_than_a_period_are_sampled(sonde):
    path, done = sonde.record(scenes(), "brief_threads", flags=KERNEL, prefix=UNPRIVILEGED)
    stacks = sonde.folded(path)
    # No sample sees the kernel end a thread.
    assert stacks.total / 1e9 == pytest.approx(figures(done)["cpu"], rel=0.12)
    assert stacks.share("run_thread;brief_work") > 0.4


@pytest.mark.parametrize("prefix, sees_kernel", PRIVILEGES)
def test_time_in_the_kernel_is_placed_or_declared(sonde, prefix, sees_kernel):
    path, done = sonde.record(program("kernel_time.c"), flags=KERNEL, prefix=prefix)
    truth = figures(done)
    system = sonde.folded("--metric", "system", path)
    user = sonde.folded("--metric", "user", path)
    placed = system.value("main;in_kernel" if sees_kernel else "[unplaced]")
    assert placed / 1e9 == pytest.approx(truth["in_kernel"], rel=0.1)
    assert user.value("main;in_user") / 1e9 == pytest.approx(truth["in_user"], rel=0.1)
    assert ("perf_event_paranoid" in warnings(sonde, path)) != sees_kernel


@pytest.mark.parametrize("prefix, sees_kernel", PRIVILEGES)
def test_the_kernels_functions_lie_above_the_users_stack(sonde, prefix, sees_kernel):
    symbols = [line.split() for line in run(*prefix, "cat", "/proc/kallsyms").stdout.splitlines()]
    visible = {symbol[2] for symbol in symbols if sees_kernel and int(symbol[0], 16)}
    path, _ = sonde.record("dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=60",
                           flags=KERNEL, prefix=prefix)
    system = sonde.folded("--metric", "system", path)
    in_kernel = sum(value for stack, value in system.stacks if stack[-1] in visible)
    assert in_kernel / system.total == pytest.approx(bool(visible), abs=0.15)
    assert system.share("__libc_start_main;vfs_read") == pytest.approx(bool(visible), abs=0.15)
    assert sonde.folded("--metric", "user", path).value("vfs_read") == 0


def test_a_stack_larger_than_its_copy_is_cut_and_explained(sonde):
    path, _ = sonde.record(scenes(), "huge_frame", flags=KERNEL)
    assert sonde.folded(path).share("[cut stack];huge_frame;plain;burn") > 0.85
    assert "KiB that each sample copies" in warnings(sonde, path)
    assert "unwind tables" not in warnings(sonde, path)


def test_lost_samples_are_counted_and_their_time_is_kept(sonde):
    path, _ = sonde.record(scenes(), "stall", scenes("-static"), "plain", flags=KERNEL)
    audit = report(sonde, path)["audit"]
    stacks = sonde.folded(path)
    assert audit["lost_samples"] / 1000 == pytest.approx(stacks.value("[unplaced]") / 1e9, abs=0.1)
    assert audit["lost_samples"] > 200
    assert stacks.value("_start;main;plain") / 1e9 == pytest.approx(0.2, rel=0.1)
    assert "samples were lost" in warnings(sonde, path)


def test_a_stalled_disk_loses_no_samples(sonde):
    os.mkfifo(sonde.folder / "disk")
    disk = os.open(sonde.folder / "disk", os.O_RDWR)
    backlog = os.write(disk, bytes(fcntl.fcntl(disk, fcntl.F_GETPIPE_SZ)))
    command = [SONDE, "record", *KERNEL, "--quiet", "--force", "-o", "disk",
               program("split.c"), "100"]
    with subprocess.Popen(command, cwd=sonde.folder, stdout=subprocess.PIPE) as recorder:
        seconds = sum(float(recorder.stdout.readline().split()[1]) for _ in range(3))
        with open(sonde.folder / "disk", "rb") as reader:
            os.close(disk)
            (sonde.folder / "out").write_bytes(reader.read()[backlog:])
    assert recorder.returncode == 0
    assert sonde.folded("out").value("worker;timed") / 1e9 == pytest.approx(seconds, rel=0.05)


def test_it_makes_do_with_little_locked_memory(sonde):
    path, _ = sonde.record(scenes("-static"), "plain",
                           prefix=("prlimit", f"--memlock={os.cpu_count() << 20}", *UNPRIVILEGED))
    assert sonde.folded(path).share("_start;main;plain") > 0.5


def test_a_program_that_is_deleted_keeps_its_names(sonde):
    shutil.copy(scenes(), sonde.folder / "brief")
    path, _ = sonde.record("sh", "-c", "exec 3<brief; rm brief; /proc/self/fd/3 plain",
                           flags=KERNEL)
    assert sonde.folded(path).share("main;plain;burn") > 0.8


def test_the_duration_ends_the_recording_but_not_the_program(sonde):
    path, done = sonde.record(program("split.c", "-static"), 60, flags=("--duration", 0.2))
    counted = report(sonde, path)["audit"]["kernel_cpu_ns"]
    assert 0 < counted / 1e9 < sum(figures(done).values())
    assert sonde.folded(path).total == pytest.approx(counted, rel=0.15)


def test_a_descendant_that_the_kernel_withdraws_is_named(sonde):
    secret = sonde.folder / "secret"
    shutil.copy(scenes(), secret)
    secret.chmod(0o111)
    path, _ = sonde.record("sh", "-c", "./secret plain; true", flags=KERNEL, prefix=UNPRIVILEGED)
    assert [row["name"] for row in report(sonde, path)["audit"]["missed_processes"]] == ["secret"]
    _, done = sonde.record(secret, flags=KERNEL, prefix=UNPRIVILEGED, status=125)
    assert "Make the file readable" in done.stderr


@pytest.mark.parametrize("flags, cause", [((), "statically linked"), (KERNEL, "")])
def test_a_refusal_names_the_rule_and_runs_nothing(sonde, flags, cause):
    path, done = sonde.record(program("split.c", "-static"), flags=flags,
                              prefix=[program("deny_perf.c")], status=125)
    assert all(words in done.stderr for words in (cause, "seccomp", "--cap-add PERFMON"))
    assert done.stdout == "" and not path.exists()


def test_preload_is_not_overruled(sonde):
    _, done = sonde.record(program("split.c", "-static"), flags=("--engine", "preload"),
                           status=125)
    assert "--engine kernel" in done.stderr
