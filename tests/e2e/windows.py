"""Builds the Windows programs of tests/programs/wine, and runs a Wine for them."""

import contextlib
import functools
import os
import shutil
import subprocess

import pytest

from conda import TOOLS
from harness import PROGRAMS, ROOT, program, run

MINGW = "x86_64-w64-mingw32-gcc"
MINGW32 = "i686-w64-mingw32-gcc"
# Microsoft's ABI and debug format, without a runtime.
CLANG = "clang++-19 --target=x86_64-pc-windows-msvc -fuse-ld=lld -nostdlib -Wl,-entry:start " \
        "-Wl,-subsystem:console -gcodeview"


@functools.cache
def wine_tree(*suite):
    """By default the installed Wine with its 32-bit half, or that of $SONDE_TEST_WINE's release."""
    suite = suite or os.environ.get("SONDE_TEST_WINE", "").split()
    tree = TOOLS / "-".join(["wine", *suite])
    run(ROOT / "scripts/wine-tree", tree, *suite, timeout=900)
    return tree


def run_detached(*command, **options):
    """Wine's services inherit the output of the first command, and would hold a pipe open."""
    subprocess.run(command, check=True, timeout=600, stdin=subprocess.DEVNULL,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)


def stop_wine():
    run("wineserver", "-k", status=None)
    run("wineserver", "-w")


@contextlib.contextmanager
def running_wine(tree, prefix):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{tree}/bin", prepend=":")
        patch.setenv("WINEPREFIX", str(prefix))
        patch.setenv("WINEDEBUG", "-all")
        patch.setenv("WINEDLLOVERRIDES", "mscoree,mshtml=;winemenubuilder.exe=")
        for display in "DISPLAY", "WAYLAND_DISPLAY":
            patch.delenv(display, raising=False)
        try:
            run_detached("wineserver", "-p")
            run_detached("wine", "wineboot")
            yield
        finally:
            stop_wine()
            shutil.rmtree(prefix)


def check_calls_from_outside(stacks):
    """For `windows_api calls`. Each of these has one caller, so any other would be wrong."""
    for callee, callers in (("NtWriteFile", "make_calls;use_file;WriteFile"),
                            ("NtReadFile", "make_calls;use_file;ReadFile"),
                            ("on_hook", "make_calls")):
        whole = stacks.value(f"main;{callee}") - stacks.value(f"main;[omitted frames];{callee}")
        assert stacks.value(f"main;{callers};{callee}") >= 0.9 * whole, callee
    assert stacks.share("main;make_calls") > 0.5
    assert stacks.value("main;on_hook;SendMessageA;NtUserCallNextHookEx") > 0, "two callbacks deep"


def winegcc32():
    libraries = wine_tree() / "usr/lib/i386-linux-gnu/wine"
    return (f"winegcc -m32 -idirafter /usr/include/x86_64-linux-gnu -L{libraries}/i386-unix "
            f"-L{libraries}/i386-windows")


def windows_program(source, flags="", compiler=MINGW):
    """A PE file, or with winegcc the script that starts a Winelib program."""
    return program(f"wine/{source}", flags, compiler, suffix=".exe")


@functools.cache
def shapes_with_pdb():
    return windows_program("shapes.cpp", compiler=CLANG)


def line_of(function):
    lines = (PROGRAMS / "wine/shapes.cpp").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"line of {function}" in line)


def stripped(path, folder):
    run("x86_64-w64-mingw32-strip", path, "-o", folder / path.name)
    return folder / path.name
