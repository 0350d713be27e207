"""Awkward but legal programs must run as they do alone, and get a right profile.

Comment lines in a file of tests/programs/stress say what to expect:
  expect: A;B         a stack, outermost first; N such lines must each hold half of 1/N of the time
  forbid: A;B         a stack that cannot occur
  build: FLAGS        more compiler flags; {bin} is the program's path
  plugin: TAG FLAGS   also build the file as {bin}.TAG.so
  exit: N             the shell status that it ends with
  unsampled: N        up to N% more of its own CPU clock may be missing, for the reason given there
  unplaced: N         up to N% may be [unplaced] and not in those stacks, for the reason given there
  needs: glibc        it does not build or run with musl
  only: x86-64        it does not build for i386
"""

import re
import shlex

import pytest

from harness import M32, PROGRAMS, program, run

CASES = sorted((PROGRAMS / "stress").glob("[a-z]*.c*"))


def headers(case, key):
    return re.findall(rf"^// {key}: (.*)$", case.read_text(), re.MULTILINE)


def number(case, key):
    return int(next(iter(headers(case, key)), 0))


def build(case, binary, abi_flags, tools=""):
    compiler = tools + ("g++" if case.suffix == ".cpp" else "gcc")
    command = [compiler, "-O2", "-g", "-pthread", case, *shlex.split(abi_flags)]
    for tag, *flags in map(shlex.split, headers(case, "plugin")):
        run(*command, "-shared", "-fPIC", *flags, "-o", f"{binary}.{tag}.so")
    flags = shlex.split(" ".join(headers(case, "build")))
    run(*command, *(flag.replace("{bin}", str(binary)) for flag in flags), "-o", binary)
    return binary


def check(sonde, case, binary, **options):
    status = number(case, "exit")
    recording, done = sonde.record(binary, status=status, **options)
    assert "DONE\n" in done.stdout
    stacks = sonde.folded(recording)
    own_clock = int(re.search(r"CPU (\d+)", done.stdout)[1]) * 1000
    unsampled = number(case, "unsampled") / 100
    assert 0.97 - unsampled <= stacks.total / own_clock <= 1.03, options
    expected = headers(case, "expect")
    unplaced = min(stacks.share("[unplaced]"), number(case, "unplaced") / 100)
    for pattern in expected:
        assert stacks.share(pattern) + unplaced >= 0.5 / len(expected), (pattern, options)
    for pattern in headers(case, "forbid"):
        assert stacks.value(pattern) == 0, (pattern, options)


def as_parameter(case):
    # These need their share of ticks, which a busy machine withholds even without sonde.
    marks = [pytest.mark.alone] if case.stem in ("own_sigprof", "every_process") else []
    return pytest.param(case, id=case.stem, marks=marks)


@pytest.mark.parametrize("case", map(as_parameter, CASES))
def test_case(sonde, case):
    wide = build(case, sonde.folder / "wide", "-DSAY_CPU_TIME")
    check(sonde, case, wide, flags=["--rate", "10000"])
    if "-static" not in headers(case, "build"):
        check(sonde, case, wide, flags=["--heap", "--locks", "--io", "--wall"])
    if not headers(case, "only"):
        check(sonde, case, build(case, sonde.folder / "narrow", f"{M32} -DSAY_CPU_TIME"))


# On a shared CPU the scheduler may give a thread just the time between two ticks. sonde then says
# that it cannot place the time, which is right but is not what these cases check.
@pytest.mark.alone
@pytest.mark.parametrize("case",
                         [case for case in CASES if "-static" not in headers(case, "build")],
                         ids=lambda case: case.stem)
def test_case_without_perf_events(sonde, case):
    wide = build(case, sonde.folder / "wide", "-DSAY_CPU_TIME")
    check(sonde, case, wide, prefix=[program("deny_perf.c")])
