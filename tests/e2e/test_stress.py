"""Awkward but legal programs must run as they do alone, and get a right profile.

Comment lines in a file of tests/programs/stress say what to expect:
  expect: A;B         a stack, outermost first; N such lines must each hold half of 1/N of the time
  forbid: A;B         a stack that cannot occur
  build: FLAGS        more compiler flags; {bin} is the program's path
  plugin: TAG FLAGS   also build the file as {bin}.TAG.so
  exit: N             the shell status that it ends with
  only: x86-64        it does not build for i386
"""

import re
import resource
import shlex

import pytest

from harness import M32, PROGRAMS, program, run

CASES = sorted((PROGRAMS / "stress").glob("[a-z]*.c*"))


def headers(case, key):
    return re.findall(rf"^// {key}: (.*)$", case.read_text(), re.MULTILINE)


def build(case, binary, abi_flags, tools=""):
    compiler = tools + ("g++" if case.suffix == ".cpp" else "gcc")
    command = [compiler, "-O2", "-g", "-pthread", case, *shlex.split(abi_flags)]
    for tag, *flags in map(shlex.split, headers(case, "plugin")):
        run(*command, "-shared", "-fPIC", *flags, "-o", f"{binary}.{tag}.so")
    flags = shlex.split(" ".join(headers(case, "build")))
    run(*command, *(flag.replace("{bin}", str(binary)) for flag in flags), "-o", binary)
    return binary


def cpu_seconds_alone(binary):
    def children():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = children()
    assert "DONE\n" in run(binary, status=None, cwd=binary.parent).stdout
    return children() - before


def check(sonde, case, binary, alone, **options):
    status = int(next(iter(headers(case, "exit")), 0))
    recording, done = sonde.record(binary, status=status, **options)
    assert "DONE\n" in done.stdout
    stacks = sonde.folded(recording)
    # What tracing costs is for the benchmarks to judge.
    tracing = stacks.value("[tracing]")
    assert 0.7 * alone <= stacks.total / 1e9 <= 1.5 * alone + tracing / 1e9, options
    expected = headers(case, "expect")
    for pattern in expected:
        assert stacks.share(pattern) >= 0.5 / len(expected), (pattern, options)
    for pattern in headers(case, "forbid"):
        assert stacks.value(pattern) == 0, (pattern, options)


def as_parameter(case):
    # These need their share of ticks, which a busy machine withholds even without sonde.
    marks = [pytest.mark.alone] if case.stem in ("own_sigprof", "every_process") else []
    return pytest.param(case, id=case.stem, marks=marks)


@pytest.mark.parametrize("case", map(as_parameter, CASES))
def test_case(sonde, case):
    wide = build(case, sonde.folder / "wide", "")
    alone = cpu_seconds_alone(wide)
    check(sonde, case, wide, alone, flags=["--rate", "10000"])
    if "-static" not in headers(case, "build"):
        check(sonde, case, wide, alone, prefix=[program("deny_perf.c")])
        check(sonde, case, wide, alone, flags=["--heap", "--locks", "--io", "--wall"])
    if not headers(case, "only"):
        check(sonde, case, build(case, sonde.folder / "narrow", M32), alone)
