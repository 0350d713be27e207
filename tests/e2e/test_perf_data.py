"""perf.data files and the text of `perf script` give the figures that perf itself finds in them."""

import collections
import gzip
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import M32, PROGRAMS, Sonde, program, run

CLOCK = ("-e", "cpu-clock:u", "-F", "999")
FRAME_POINTERS = "-O0"
DEEP_STACK = f"worker;{'descend;' * 30}timed;large"


def perf(sonde: Sonde, *arguments, **options):
    """perf, with a cache of its own."""
    return run("perf", "--buildid-dir", sonde.folder / "cache", *arguments, cwd=sonde.folder,
               **options)


def record(sonde: Sonde, *flags, command=None) -> Path:
    perf(sonde, "record", "-q", "-N", "--no-bpf-event", "-o", "perf.data", *flags, "--",
         *(command or (program("split.c", FRAME_POINTERS), 3)))
    return sonde.folder / "perf.data"


def self_by_perf(sonde: Sonde, event: str = "") -> dict[str, int]:
    """The self values of the test programs' own functions."""
    text = perf(sonde, "script", "-G", "-F", "period,event,ip,sym,dso").stdout
    sums: dict[str, int] = collections.Counter()
    samples = [row for row in re.findall(r"(\d+) +(\S+): +\w+ (\w+) \((.*)\)", text)
               if row[1].startswith(event)]
    # perf stretches _init, which has no size, over the start of the PLT.
    own = {symbol for _, _, symbol, module in samples if "sonde-tests-" in module} - {"_init"}
    for period, _, symbol, _ in samples:
        # Folded stacks go by name, so the loader's _start counts with the program's.
        if symbol in own:
            sums[symbol] += int(period)
    assert sums
    return sums


def self_by_sonde(sonde: Sonde, *arguments) -> dict[str, int]:
    sums: dict[str, int] = collections.Counter()
    for stack, value in sonde.folded("--fold-inlined", *arguments).stacks:
        sums[stack[-1]] += value
    return sums


def agrees_with_perf(sonde: Sonde, *arguments, event: str = "") -> bool:
    return self_by_perf(sonde, event).items() <= self_by_sonde(sonde, *arguments).items()


def codes(sonde: Sonde, *arguments) -> list[str]:
    return [warning["code"] for warning in sonde.json(*arguments)["audit"]["warnings"]]


def has_whole_stacks(sonde: Sonde, *arguments) -> bool:
    stacks = sonde.folded(*arguments)
    return stacks.value(DEEP_STACK) >= 0.97 * stacks.value("large") > 0


@pytest.mark.parametrize("compiler_flags, flags", [
    (FRAME_POINTERS, "-g"), (f"{FRAME_POINTERS} {M32}", "-g"), ("", "--call-graph dwarf"),
    ("-no-pie", "--call-graph dwarf -z -m 64"), (FRAME_POINTERS, "-g --buildid-mmap --sample-cpu"),
    (FRAME_POINTERS, "-g --threads")])
def test_stacks_and_self_values(sonde, compiler_flags, flags):
    path = record(sonde, *CLOCK, *flags.split(), command=(program("split.c", compiler_flags), 10))
    assert agrees_with_perf(sonde, path)
    assert has_whole_stacks(sonde, path)
    # perf's small buffer overflows if a busy machine holds perf up.
    has_lost = "LOST" in perf(sonde, "report", "--stats").stdout
    assert codes(sonde, path) == ["perf-lost-samples"] * has_lost


def test_the_copied_stacks_of_a_32_bit_program(sonde):
    assert has_whole_stacks(
        sonde, record(sonde, *CLOCK, "--call-graph", "dwarf",
                      command=(program("split.c", M32), 10)))


def test_a_process_that_ran_before_perf(sonde):
    with subprocess.Popen([program("split.c", FRAME_POINTERS), "10000"]) as app:
        try:
            path = record(sonde, *CLOCK, "-g", "-p", app.pid, command=("sleep", 0.3))
        finally:
            app.kill()
    assert has_whole_stacks(sonde, "--process", "split", path)


def test_code_without_frame_pointers_has_cut_chains(sonde):
    path = record(sonde, *CLOCK, "-g", command=(program("split.c"), 10))
    assert codes(sonde, path) == ["perf-chains-cut"]
    assert sonde.folded(path).share("[cut stack]") > 0.9


def test_a_file_without_stacks_says_so(sonde):
    path = record(sonde, "-e", "task-clock:u", "-c", "500000")
    assert agrees_with_perf(sonde, path)
    assert codes(sonde, path) == ["no-stacks"]


@pytest.mark.parametrize("events", ["cpu-clock,page-faults", "{cpu-clock,page-faults}:S"])
def test_each_event_is_a_metric(sonde, events):
    path = record(sonde, "--all-user", "-e", events, "-g", command=(program("formats/faults.c"),))
    assert agrees_with_perf(sonde, path, event="cpu-clock")
    assert agrees_with_perf(sonde, "--metric", "page-faults", path, event="page-faults")


def test_a_pipe_and_compression(sonde):
    command = f"perf record -q -N {' '.join(CLOCK)} -g -o - {program('split.c', FRAME_POINTERS)} 3"
    path = sonde.folder / "perf.data"
    path.write_bytes(subprocess.run(command.split(), capture_output=True, check=True).stdout)
    assert has_whole_stacks(sonde, path)
    expected = sonde("export", "--format", "folded", path).stdout
    for packer in ("cat", "gzip", "zstd"):
        piped = ("sh", "-c", f'{packer} <perf.data | "$@"', "sh")
        assert sonde("export", "--format", "folded", "-", prefix=piped).stdout == expected


def test_a_file_that_is_cut_short_opens_up_to_the_cut(sonde):
    path = record(sonde, *CLOCK, "--call-graph", "dwarf")
    whole = sonde.folded(path).total
    for cut in (path.read_bytes()[:path.stat().st_size // 2],
                gzip.compress(path.read_bytes(), compresslevel=0)[:path.stat().st_size // 2]):
        (sonde.folder / "cut").write_bytes(cut)
        assert 0.3 * whole < sonde.folded("cut").total < 0.7 * whole
        assert "input-cut-short" in codes(sonde, "cut")


def test_binaries_are_found_by_their_build_id(sonde):
    app, kept = sonde.folder / "app", sonde.folder / "kept"
    kept.mkdir()
    for place in (app, kept / "app"):
        shutil.copy(program("split.c"), place)
    perf(sonde, "record", "-q", "-o", "perf.data", *CLOCK, "--call-graph", "dwarf", app, 10)
    sonde("merge", "-o", "alone.sonde", "perf.data")
    app.unlink()  # as a linker does; perf's cache holds a hard link to the file
    shutil.copy(program("split.c", FRAME_POINTERS), app)
    assert "module-changed" in codes(sonde, "perf.data")
    assert sonde.folded("perf.data").value("large") == 0
    assert has_whole_stacks(sonde, "--symbol-path", kept, "perf.data")
    assert has_whole_stacks(sonde, "alone.sonde")
    cache = {**os.environ, "PERF_BUILDID_DIR": str(sonde.folder / "cache")}
    assert ";large;" in sonde("export", "--format", "folded", "perf.data", env=cache).stdout


def test_a_binary_that_is_newer_than_a_file_without_build_ids_is_not_trusted(sonde):
    app = shutil.copy(program("split.c"), sonde.folder / "app")
    path = record(sonde, *CLOCK, "-B", "-g", command=(app, 3))
    assert sonde.folded(path).value("large") > 0
    os.utime(app, (0, path.stat().st_mtime + 1))
    assert "module-changed" in codes(sonde, path)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may sample the kernel and all processes")
def test_kernel_frames_in_a_system_wide_file(sonde):
    path = record(sonde, "-a", "-e", "cpu-clock", "-g",
                  command="dd if=/dev/urandom of=/dev/null bs=64k count=1000".split())
    stacks = sonde.folded("--process", "dd", "--metric", "system", path)
    assert stacks.share("vfs_read") > 0.7
    sonde("report", "--view", "disasm", "--process", "dd", "--function", "read", path)


@pytest.mark.parametrize("flags", ["--perf-basic-prof", "--perf-prof"])
def test_generated_code_is_named(sonde, flags):
    path = record(sonde, *CLOCK, "-g", "-k", "mono", command=(
        "node", flags, "--no-turbo-inlining", PROGRAMS / "formats/work.js"))
    stacks = sonde.folded(path)
    assert stacks.value("large") > stacks.value("small") > 0


@pytest.mark.parametrize("fields", [
    "", "--header --ns --show-mmap-events", "-F comm,pid,tid,time,period,event,ip,sym,dso",
    "-F +srcline", "-F comm,tid,period,event,ip,sym"])
def test_the_text_of_perf_script(sonde, fields):
    app = shutil.copy(program("split.c", FRAME_POINTERS), sonde.folder / "my app 2")
    path = record(sonde, *CLOCK, "-g", command=(app, 3))
    expected = self_by_sonde(sonde, path)
    (sonde.folder / "text").write_text(perf(sonde, "script", "--no-inline", *fields.split()).stdout)
    os.remove(app)
    assert self_by_sonde(sonde, "text")["large"] == expected["large"]
    assert has_whole_stacks(sonde, "--process", "my app 2", "text")
