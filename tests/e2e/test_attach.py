"""`sonde record --pid` samples a running process and leaves it as it was."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import M32, SONDE
from kernel_runs import UNPRIVILEGED, report, scenes


@contextlib.contextmanager
def server(flags="", prefix=()):
    with subprocess.Popen([*prefix, scenes(flags), "server"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
    assert process.returncode == 0


@contextlib.contextmanager
def recorder(sonde, pid):
    with subprocess.Popen([SONDE, "record", "--pid", str(pid)], cwd=sonde.folder, text=True,
                          stderr=subprocess.PIPE) as process:
        assert "Ctrl-C" in process.stderr.readline()
        yield process
        process.communicate(timeout=60)
    assert process.returncode == 0


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def let_run(pid, seconds):
    end = cpu_seconds(pid) + seconds
    while cpu_seconds(pid) < end:
        time.sleep(0.02)


def visible_state(pid):
    status = Path(f"/proc/{pid}/status").read_text().splitlines()
    return (sorted(os.listdir(f"/proc/{pid}/fd")),
            [line for line in status if line.startswith(("SigBlk", "SigCgt", "TracerPid"))])


@pytest.mark.parametrize("flags", ["", f"-static {M32}"])
def test_old_and_new_threads_are_sampled_until_ctrl_c(sonde, flags):
    with server(flags) as process:
        let_run(process.pid, 0.3)
        before = visible_state(process.pid)
        earliest = cpu_seconds(process.pid)
        with recorder(sonde, process.pid) as attached:
            start = cpu_seconds(process.pid)
            let_run(process.pid, 0.6)
            attached.send_signal(signal.SIGINT)
            least = cpu_seconds(process.pid) - start
        most = cpu_seconds(process.pid) - earliest
        assert process.poll() is None and visible_state(process.pid) == before
    stacks = sonde.folded("scenes.1.sonde")
    # The kernel shows user and system time in steps of 10 ms each.
    assert 0.97 * least - 0.02 <= stacks.total / 1e9 <= 1.03 * most + 0.02
    assert stacks.share("start_thread;work_for_ever;old_thread_work") > 0.15
    assert stacks.share("start_thread;new_thread_work") > 0.1
    assert report(sonde, "scenes.1.sonde")["rows"][0]["command"].endswith("scenes server")


def test_the_duration_ends_it_without_privilege(sonde):
    with server(prefix=UNPRIVILEGED) as process:
        sonde("record", "--pid", process.pid, "--duration", 0.5, "-o", "part.sonde",
              prefix=UNPRIVILEGED)
        assert process.poll() is None
    counted = report(sonde, "part.sonde")["audit"]["kernel_cpu_ns"]
    assert sonde.folded("part.sonde").total == pytest.approx(counted, rel=0.15)


def test_the_end_of_the_process_ends_it(sonde):
    with server() as process, recorder(sonde, process.pid):
        let_run(process.pid, 0.4)
        process.stdin.close()
    assert sonde.folded("scenes.1.sonde").value("burn") > 0.7 * 0.4e9


def test_a_process_that_is_gone_is_an_error(sonde):
    with server() as process:
        pass
    done = sonde("record", "--pid", process.pid, status=125)
    assert f"no process {process.pid} is running" in done.stderr
    assert not list(sonde.folder.iterdir())


@pytest.mark.parametrize("rest, message", [(["true"], "either --pid or a command"),
                                           (["--engine", "preload"], "takes the kernel engine")])
def test_contradictions_are_refused(sonde, rest, message):
    assert message in sonde("record", "--pid", os.getpid(), *rest, status=125).stderr
