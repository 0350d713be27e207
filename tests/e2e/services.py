"""Runs tests/programs/services/server.c, alone or under sonde."""

import contextlib
import subprocess
import time

from harness import SONDE, program

MS = 1_000_000


def server_program(flags=""):
    return program("services/server.c", flags)


class Server(subprocess.Popen):
    def ask(self, letters):
        """Waits until it has done these, and returns its main thread's CPU time in ns."""
        self.stdin.write(letters)
        self.stdin.flush()
        return [float(self.stdout.readline()) * MS for _ in letters][-1]

    def end(self, status=0):
        """Returns what went to stderr."""
        errors = self.communicate(timeout=60)[1]
        assert self.returncode == status, errors
        return errors


@contextlib.contextmanager
def running(*command, **options):
    with Server([str(word) for word in command], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                stderr=subprocess.PIPE, text=True, **options) as process:
        process.ask(".")
        yield process


def recorded_server(sonde, *flags, arguments=(), **options):
    return running(SONDE, "record", *flags, "--", server_program(), *arguments, cwd=sonde.folder,
                   **options)


@contextlib.contextmanager
def attached(sonde, server, *flags):
    """The recorder must end by itself."""
    with subprocess.Popen([SONDE, "record", "--pid", str(server.pid), *map(str, flags)], text=True,
                          cwd=sonde.folder, stderr=subprocess.PIPE) as recorder:
        assert "Ctrl-C" in recorder.stderr.readline()
        yield
        errors = recorder.communicate(timeout=60)[1]
    assert recorder.returncode == 0, errors


def wait_until(condition, interval=0.03):
    """Returns its first true value."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(interval)
    return value
