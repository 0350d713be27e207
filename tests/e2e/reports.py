"""Recordings that the tests of reports share, and readers of what the reports print."""

import json
import os
import pty
import subprocess
import termios

from pytest import approx

from harness import SONDE, program, run

MS = 1_000_000


def stages(percent=100, flags="", take=0):
    """A recording of stages.c. Tests must not change it."""
    binary = program("stages.c", flags)
    path = binary.parent / f"stages-{percent}-{take}.sonde"
    if not path.exists():
        run(SONDE, "record", "--quiet", "--rate", 4000, "-o", path, binary, percent)
    return path


def about(milliseconds):
    return approx(milliseconds * MS, rel=0.12, abs=8 * MS)


def document(sonde, *arguments, command="report", **options):
    return json.loads(sonde(command, "--format", "json", *arguments, **options).stdout)


def rows(sonde, *arguments, **options):
    return document(sonde, *arguments, **options)["rows"]


def by_function(sonde, *arguments, **options):
    return {row["function"]: row for row in rows(sonde, *arguments, **options)}


def folded_file(sonde, text, name="stacks.folded"):
    path = sonde.folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def on_terminal(sonde, *arguments, columns=80, **environment):
    """What sonde writes to a terminal of this width."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    with subprocess.Popen([SONDE, *map(str, arguments)], cwd=sonde.folder, stdout=theirs,
                          env={"TERM": "xterm", "LANG": "C.UTF-8", **environment}):
        os.close(theirs)
        output = b""
        try:
            while block := os.read(ours, 65536):
                output += block
        except OSError:  # how a terminal says that its other end is closed
            os.close(ours)
    return output.decode().replace("\r\n", "\n")
