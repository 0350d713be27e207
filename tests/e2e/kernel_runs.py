"""What the tests of the kernel engine share."""

import os
from pathlib import Path

from harness import program

KERNEL = ("--engine", "kernel")
IS_ROOT = os.geteuid() == 0
PARANOIA = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())

# Perf events treat root without capabilities like any user, and it can still read the build.
UNPRIVILEGED = ("setpriv", "--bounding-set=-all", "--inh-caps=-all") if IS_ROOT else ()
# The prefixes that this machine can offer, each with whether it may sample the kernel.
PRIVILEGES = [(UNPRIVILEGED, PARANOIA < 2)] + ([((), True)] if IS_ROOT else [])


def scenes(flags=""):
    return program("kernel/scenes.c", flags)


def figures(done):
    """The lines `NAME NUMBER` that a program printed."""
    return {name: float(value) for name, value in map(str.split, done.stdout.splitlines())}


def report(sonde, path, view="info"):
    return sonde.json("--view", view, path)


def warnings(sonde, path):
    return "\n".join(f"{entry['cause']} {entry['remedy']}"
                     for entry in report(sonde, path)["audit"]["warnings"])
