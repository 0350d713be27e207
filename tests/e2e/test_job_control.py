"""Towards a shell or a supervisor, sonde acts as the program would."""

import contextlib
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import SONDE, program, run
from services import wait_until
from terminal import Terminal

CTRL_C, CTRL_Z = "\x03", "\x1a"


def job():
    return program("record/job.c")


@pytest.fixture(params=["", f"{SONDE} record --quiet"], ids=["alone", "recorded"])
def prefix(request):
    """The run without sonde shows that a test expects the right thing."""
    return request.param


@pytest.fixture
def shell(tmp_path):
    with contextlib.closing(Terminal(tmp_path)) as terminal:
        yield terminal


def start(shell, line):
    shell.type(line + "\n")
    return int(shell.expect(r"READY (\d+)\.")[1])


def stat_of(pid):
    """From the state on."""
    return Path(f"/proc/{pid}/stat").read_text().split()[2:]


def wait_until_reading(pid):
    """Until it sleeps in the terminal's foreground."""
    def is_reading():
        state, _, group, _, _, foreground = stat_of(pid)[:6]
        return state == "S" and group == foreground
    wait_until(is_reading, interval=0.01)


def wait_for_state(state, *pids):
    wait_until(lambda: all(stat_of(pid)[0] == state for pid in pids), interval=0.001)


def finish(shell):
    shell.type("hello\n")
    shell.expect("READ hello")
    assert shell.status() == 7


@pytest.mark.parametrize("part, stop", [("tstp", signal.SIGTSTP), ("stop", signal.SIGSTOP),
                                        ("stop_group", signal.SIGSTOP)])
def test_the_shell_gets_the_terminal_when_the_program_stops_itself(shell, prefix, part, stop):
    start(shell, f"{prefix} {job()} {part}")
    shell.expect("Stopped")
    assert shell.status() == 128 + stop
    shell.type("fg\n")
    finish(shell)


@pytest.mark.parametrize("part", ["read", "own_group"])
def test_ctrl_z_and_fg(shell, prefix, part):
    pid = start(shell, f"{prefix} {job()} {part}")
    for _ in range(2):
        wait_until_reading(pid)
        shell.type(CTRL_Z)
        shell.expect("Stopped")
        shell.type("fg\n")
    finish(shell)


def test_a_program_that_ignores_ctrl_z_keeps_the_terminal(shell, prefix):
    start(shell, f"{prefix} {job()} ignore_ctrl_z")
    shell.type(CTRL_Z)
    finish(shell)


def test_a_job_in_the_background_stops_for_input(shell, prefix):
    start(shell, f"set -b; {prefix} {job()} read &")
    shell.expect("Stopped")
    shell.type("fg\n")
    finish(shell)


@pytest.mark.parametrize("part", ["read", "own_group"])
def test_ctrl_c_ends_a_loop(shell, prefix, part):
    wait_until_reading(start(shell, f"for round in 1 2; do {prefix} {job()} {part}; done"))
    shell.type(CTRL_C)
    shell.expect(r"\$ ")
    assert shell.status() == 130


@pytest.mark.parametrize("recorder", ["record -o out.er", "collect app -o out.er"])
def test_ctrl_c_ends_a_script_and_completes_the_recording(shell, sonde, recorder):
    start(shell, f"bash -c '{SONDE} {recorder} {job()} read; exit 5'")
    shell.type(CTRL_C)
    shell.expect(r"\$ ")
    assert shell.status() == 130
    assert sonde.json("--view", "info", "out.er")["rows"][0]["exit_status"] == 130


def test_without_ctrl_c_the_status_is_an_exit(sonde):
    sonde.record(job(), "interrupt", prefix=["env", "--default-signal"], status=130)


@contextlib.contextmanager
def supervised(folder, prefix, part, launcher=(), **options):
    """The process that was started, and the pid of the program."""
    command = [*launcher, "env", "--default-signal", *prefix.split(), job(), part]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True, process_group=0, **options) as service:
        try:
            yield service, int(service.stdout.readline().split()[1][:-1])
        finally:
            if service.poll() is None:
                os.killpg(service.pid, signal.SIGKILL)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_reaches_the_program_once(tmp_path, prefix, send):
    never_passed = {signal.SIGKILL, signal.SIGSTOP, signal.SIGBUS}
    numbers = sorted(signal.valid_signals() - never_passed, key=lambda n: n == signal.SIGTERM)
    with supervised(tmp_path, prefix, "list_signals") as (service, _):
        run("/bin/kill", "--queue", 1234, "-s", int(signal.SIGRTMIN) + 1, service.pid)
        assert service.stdout.readline() == f"{signal.SIGRTMIN + 1} 1234\n"
        for number in numbers:
            send(service.pid, number)
            assert service.stdout.readline() == f"{number:d} 0\n"
        assert service.wait() == 0


@pytest.mark.parametrize("continued", ["job", "program"])
@pytest.mark.parametrize("send, stop", [(os.kill, signal.SIGTSTP), (os.killpg, signal.SIGSTOP)])
def test_a_supervisor_stops_and_continues(tmp_path, prefix, send, stop, continued):
    with supervised(tmp_path, prefix, "read") as (service, pid):
        if continued == "program":
            os.kill(pid, stop)
        else:
            send(service.pid, stop)
        assert os.WSTOPSIG(os.waitpid(service.pid, os.WUNTRACED)[1]) == stop
        os.kill(pid if continued == "program" else service.pid, signal.SIGCONT)
        assert service.communicate("hello\n", timeout=60)[0] == "READ hello\n"
        assert service.returncode == 7


def test_a_supervisor_ends_a_stopped_job(tmp_path, prefix):
    with supervised(tmp_path, prefix, "read") as (service, _):
        os.killpg(service.pid, signal.SIGSTOP)
        os.waitpid(service.pid, os.WUNTRACED)
        os.kill(service.pid, signal.SIGTERM)
        os.kill(service.pid, signal.SIGCONT)
        assert service.wait(timeout=60) in (-signal.SIGTERM, 128 + signal.SIGTERM)


def short_gaps():
    """Seconds between two signals, so that the second meets sonde at any step of the first."""
    seeded = random.Random(1)
    return [seeded.uniform(0, 300e-6) for _ in range(200)]


def spin(seconds):
    """A sleep would be too coarse."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_stop_right_after_a_continue_holds(tmp_path, prefix, send):
    with supervised(tmp_path, prefix, "read") as (service, pid):
        for gap in short_gaps():
            send(service.pid, signal.SIGCONT)
            spin(gap)
            send(service.pid, signal.SIGTSTP)
            wait_for_state("T", service.pid, pid)
        send(service.pid, signal.SIGCONT)
        assert service.communicate("hello\n", timeout=60)[0] == "READ hello\n"


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_continue_right_after_a_stop_holds(tmp_path, prefix, send):
    with supervised(tmp_path, prefix, "read") as (service, pid):
        for gap in short_gaps()[:60]:
            send(service.pid, signal.SIGTSTP)
            spin(gap)
            send(service.pid, signal.SIGCONT)
            time.sleep(0.05)  # for a stop that is passed on late
            wait_for_state("S", service.pid, pid)
        assert service.communicate("hello\n", timeout=60)[0] == "READ hello\n"


def test_a_signal_to_the_parent_reaches_the_parent(shell, prefix):
    start(shell, f"bash -c 'trap \"exit 3\" USR1; {prefix} {job()} tell_parent; exit 4'")
    shell.type("hello\n")
    shell.expect("READ hello")
    assert shell.status() == 3


def test_the_far_end_sees_the_program_close_a_pipe(tmp_path, prefix):
    near, far = os.pipe()
    launcher = ["bash", "-c", f'exec "$@" 3>&{far} {far}>&-', "bash"]
    with supervised(tmp_path, prefix, "close_3", launcher, pass_fds=[far]) as (service, _):
        os.close(far)
        assert run("cat", stdin=near, timeout=60).stdout == ""
        service.communicate("")
    os.close(near)
