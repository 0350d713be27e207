"""Builds test programs, runs sonde on them and reads what it prints."""

import functools
import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests/programs"
BUILD = Path(os.environ.get("SONDE_BUILD", ROOT / "build"))
SONDE = BUILD / "bin/sonde"
M32 = "-m32 -idirafter /usr/include/x86_64-linux-gnu"
AS_NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups".split() if os.getuid() == 0 else []

_scratch = tempfile.TemporaryDirectory(prefix="sonde-tests-")
os.chmod(_scratch.name, 0o755)


def run(*command, status=0, timeout=120, **options):
    """Runs a command and checks its exit status, unless that is None."""
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          errors="replace", timeout=timeout, **options)
    assert status in (None, done.returncode), \
        f"{command} ended with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
    return done


@functools.cache
def program(source, flags="", compiler=None, suffix=""):
    """Compiles a file of tests/programs with -O2 -g, once. Tests must not change the result."""
    path = PROGRAMS / source
    binary = Path(tempfile.mkdtemp(dir=_scratch.name), path.stem + suffix)
    binary.parent.chmod(0o755)
    compiler = compiler or ("g++ -std=c++20" if path.suffix == ".cpp" else "gcc")
    run(*shlex.split(compiler), "-O2", "-g", "-pthread", path, *shlex.split(flags), "-o", binary)
    return binary


class Folded:
    """The stacks of `sonde export --format folded`."""

    def __init__(self, text):
        rows = (line.rpartition(" ") for line in text.splitlines())
        self.stacks = [(frames.split(";"), int(value)) for frames, _, value in rows]
        self.total = sum(value for _, value in self.stacks)

    def value(self, pattern):
        """The value of the stacks that hold the functions of `outer;inner` in this order."""
        def holds(stack):
            frames = iter(stack)
            return all(name in frames for name in pattern.split(";"))

        return sum(value for stack, value in self.stacks if holds(stack))

    def share(self, pattern):
        return self.value(pattern) / self.total


class Sonde:
    def __init__(self, folder):
        self.folder = folder
        self._recordings = 0

    def __call__(self, *arguments, prefix=(), **options):
        return run(*prefix, SONDE, *arguments, cwd=self.folder, **options)

    def record(self, *command, flags=(), **options):
        """Returns the recording's path and the finished process."""
        self._recordings += 1
        path = self.folder / f"run{self._recordings}.sonde"
        return path, self("record", *flags, "-o", path, "--", *command, **options)

    def json(self, *arguments):
        return json.loads(self("report", "--format", "json", *arguments).stdout)

    def folded(self, *arguments):
        return Folded(self("export", "--format", "folded", *arguments).stdout)
