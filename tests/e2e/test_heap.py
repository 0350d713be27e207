"""sonde record --heap and --heap-sample, against what the programs are known to allocate."""

import collections
import json
import os
import re
import shutil
import signal
import subprocess
import time

import pytest

from harness import M32, PROGRAMS, SONDE, program, run
from traces import both_abis, view

PAGE = 4096
METRICS = ("alloc-count", "alloc-bytes", "leak-bytes")
# For each function of tracing/heap.cpp.
EXPECTED = {
    "before_main": (1, 11, 11),
    "malloc_family": (7, 1111139, 0),
    "operators": (12, 4095, 0),
    "after_exception": (1, 13, 13),
    "growing": (2, 300100, 300000),
    "mappings": (3, 31 * PAGE, 7 * PAGE),
    "reserving": (3, 11 * PAGE, 8 * PAGE),
    "at_peak": (1, 50000000, 0),
    "after_peak": (1, 40000000, 0),
    "produce": (20000, 20000 * 48, 0),
    "before_fork": (1, 17, 17),
    "in_child": (1, 19, 19),
}


def self_values(sonde, path, metric, *filters):
    rows = view(sonde, "functions", "--metric", metric, "--fold-inlined", "--fold-module", "libc",
                *filters, path)
    return {row["function"]: row["self"] for row in rows}


@pytest.mark.parametrize("flags, option", [
    ("", "--heap"), (M32, "--heap"), ("-no-pie -fno-pie", "--heap"),
    ("-Wl,--no-as-needed -l:libjemalloc.so.2", "--heap"),
    ("-Wl,--no-as-needed -l:libtcmalloc_minimal.so.4", "--heap"),
    ("", "--heap-sample=1"),
], ids=["x86-64", "i386", "no-pie", "jemalloc", "tcmalloc", "all-sampled"])
def test_every_way_to_allocate_counts_once(sonde, flags, option):
    path, done = sonde.record(program("tracing/heap.cpp", flags), flags=[option])
    assert "defines" not in done.stderr
    values = [self_values(sonde, path, metric) for metric in METRICS]
    assert {name: tuple(each.get(name, 0) for each in values) for name in EXPECTED} == EXPECTED
    # The allocator's own mappings would show below these.
    assert sonde.folded("--metric", "alloc-bytes", path).value("at_peak") == 50000000

    peak = self_values(sonde, path, "peak-bytes")
    assert (peak["at_peak"], peak["growing"], peak.get("after_peak", 0)) == (50000000, 300000, 0)
    assert self_values(sonde, path, "alloc-temporary")["operators"] == 12


def test_heap_view_has_sizes_and_use_over_time(sonde):
    path, _ = sonde.record(program("tracing/heap.cpp", ""), flags=["--heap"])
    rows = view(sonde, "heap", "--with", "produce", path)
    assert [(row["max_size"], row["allocations"]) for row in rows
            if row["part"] == "size"] == [(64, 20000)]

    rows = view(sonde, "heap", path)
    levels = [row for row in rows if row["part"] == "time"]
    peaks = [
        max(row["peak_bytes"] for row in levels if row["pid"] == pid)
        for pid in {row["pid"]
                    for row in levels}
    ]
    assert sum(peaks) == rows[0]["peak_bytes"] and min(peaks) == 19
    text = sonde("report", "--view", "heap", path).stdout
    assert all(words in text
               for words in ("By function", "at_peak", "By size", "mmap, up to", "Over time"))


@both_abis
def test_threads_lose_nothing_when_the_arena_is_full(sonde, abi):
    command = [
        SONDE, "record", "--heap", "-o", "full.sonde", "sh", "-c", 'echo; read go; exec "$@"', "sh",
        program("tracing/alloc_threads.c", abi), "400000", "4"
    ]
    with subprocess.Popen(command, cwd=sonde.folder, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGSTOP)
        recorder.stdin.close()
        time.sleep(1.5)
        recorder.send_signal(signal.SIGCONT)
    assert sonde.folded("--metric", "alloc-count",
                        "full.sonde").value("work;branch;churn") == 400000
    assert sonde.folded("--metric", "leak-bytes", "full.sonde").value("churn") == 0


def test_each_of_very_many_stacks_keeps_its_own_blocks(sonde):
    path, _ = sonde.record(program("tracing/many_stacks.c"), flags=["--heap"])
    found = collections.Counter()
    for stack, size in sonde.folded("--metric", "alloc-bytes", "--with", "visit_all", path).stacks:
        found[int("".join(str(int(name == "one")) for name in stack
                          if name in ("zero", "one")), 2)] += size
    assert found == {number: 4 * (number + 1) for number in range(1 << 15)}


def test_blocks_freed_after_they_were_written_are_no_leaks(sonde):
    script = "import time; a = bytes(30_000_000); time.sleep(1); del a; bytes(60_000_000)"
    path, _ = sonde.record("/usr/bin/python3", "-c", script, flags=["--heap"])
    total = view(sonde, "heap", path)[0]
    assert total["leaked_bytes"] < 10e6 and 60e6 < total["peak_bytes"] < 70e6
    assert all(
        value > 0
        for _, value in sonde.folded("--metric", "peak-bytes", "--time", "0.5-", path).stacks)


def test_killed_recorder_has_written_the_heap_and_frees_the_program(sonde):
    script = (
        "import sys, time; a = bytes(30_000_000); time.sleep(2)\n"
        "print(flush=True); sys.stdin.read()\n"
        "for _ in range(300_000): bytes(1000)\nprint('done')")
    command = [SONDE, "record", "--heap", "-o", "killed.sonde", "/usr/bin/python3", "-c", script]
    with subprocess.Popen(command, cwd=sonde.folder, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        recorder.kill()
        assert recorder.communicate(timeout=60)[0] == b"done\n"
    assert 30e6 < view(sonde, "heap", "killed.sonde")[0]["leaked_bytes"] < 40e6


@both_abis
def test_sampled_estimates_are_unbiased(sonde, abi):
    path, done = sonde.record(program("alloc_storm.c", abi), 2000000,
                              flags=["--heap-sample", "16k"])
    count, size = map(int, re.search(r"churn allocations (\d+) bytes (\d+)", done.stdout).groups())
    # About 20,000 samples, so that 6% is five standard deviations of the count.
    assert sonde.folded("--metric", "alloc-bytes",
                        path).value("churn") == pytest.approx(size, rel=0.04)
    assert sonde.folded("--metric", "alloc-count",
                        path).value("churn") == pytest.approx(count, rel=0.06)
    assert sonde.folded("--metric", "leak-bytes", path).value("churn") == 0
    assert "estimates from one sample in 16.0 KiB" in sonde("report", "--view", "heap", path).stdout


@pytest.mark.parametrize("flags", ["", "-Wl,--no-as-needed -l:libjemalloc.so.2"],
                         ids=["glibc", "jemalloc"])
def test_sampling_counts_a_block_of_operator_new_once(sonde, flags):
    path, _ = sonde.record(program("tracing/new_storm.cpp", flags), flags=["--heap-sample", "4k"])
    stacks = sonde.folded("--metric", "alloc-bytes", path)
    # About 24,000 samples each, so that 4% is over six standard deviations.
    for name in "by_new", "by_malloc":
        assert stacks.value(name) == pytest.approx(100e6, rel=0.04), name


def test_a_comparison_allows_for_the_noise_of_a_sampled_heap(sonde):
    def sampled(rounds):
        return sonde.record(program("alloc_storm.c"), rounds, flags=["--heap-sample", "64k"])[0]

    def compare(*arguments):
        return json.loads(sonde("diff", "--format", "json", "--metric", *arguments).stdout)

    first, same, doubled = sampled(300000), sampled(300000), sampled(600000)
    for metric in ("alloc-bytes", "alloc-count"):
        alike = compare(metric, first, same)
        assert "exact" not in alike["method"]
        # Six standard errors, so that chance does not fail the test.
        assert abs(alike["change"]) < 2 * alike["noise"]
        assert compare(metric, first, doubled)["verdict"] == "more"


def test_heap_sample_has_a_default_and_leaves_the_command_alone(sonde):
    done = sonde("record", "-o", "default.sonde", "--heap-sample", "echo", "--heap-sample", "x")
    assert done.stdout == "--heap-sample x\n"
    assert "one sample in 512" in sonde("report", "--view", "heap", "default.sonde").stdout


@pytest.mark.parametrize("size", ["0", "-5", "2G", "12q", "1.5M"])
def test_bad_sample_size_is_refused(sonde, size):
    assert "such as 4096 or 512K" in sonde("record", "--heap-sample", size, "true",
                                           status=None).stderr
    assert not os.listdir(sonde.folder)


@pytest.mark.parametrize("flags", [[], ["-g", "-Csymbol-mangling-version=v0"]], ids=["plain", "v0"])
def test_rust_allocations_belong_to_the_caller_of_its_library(sonde, flags):
    run("rustc", "-O", *flags, PROGRAMS / "tracing/vectors.rs", "-o", sonde.folder / "vectors")
    path, _ = sonde.record("./vectors", flags=["--heap"])
    rows = sonde.json("--view", "heap", path)["rows"]
    first = next(row for row in rows if row["part"] == "function")
    assert first["name"] == "vectors::gather" and first["allocations"] > 1000


def test_programs_with_the_same_gap_share_one_warning(sonde):
    for name in ("one", "two"):
        shutil.copy(program("tracing/own_malloc.c"), sonde.folder / name)
    _, done = sonde.record("sh", "-c", "./one; ./two; ./one", flags=["--heap"])
    assert re.findall(r"the blocks of (.*?)\.", " ".join(done.stderr.split())) == ["one, two"]


def test_program_with_its_own_malloc_is_reported(sonde):
    path, done = sonde.record(program("tracing/own_malloc.c"), flags=["--heap"])
    assert "defines malloc itself" in " ".join(done.stderr.split())
    assert "defines malloc itself" in " ".join(
        sonde("report", "--view", "heap", path).stdout.split())


@both_abis
def test_cxx_plugin_of_a_c_program(sonde, abi):
    plugin = program("tracing/plugin.cpp", f"-shared -fPIC {abi}")
    path, _ = sonde.record(program("tracing/plugin_host.c", abi), plugin, flags=["--heap"])
    assert self_values(sonde, path, "leak-bytes")["use_new"] == 77


def test_copies_of_a_plugin_at_one_address_keep_their_names(sonde):
    names = ["one.so", "two.so", "six.so", "ten.so"]
    copies = [shutil.copy(program("tracing/plugin.cpp", "-shared -fPIC "), sonde.folder / name)
              for name in names]
    path, _ = sonde.record(program("tracing/plugin_host.c", ""), *copies, flags=["--heap"])
    rows = view(sonde, "modules", "--metric", "leak-bytes", path)
    leaks = {row["module"]: row["self"] for row in rows}
    assert [leaks.get(name) for name in names] == [77] * 4


def test_plain_recording_has_no_hooks_and_says_how_to_get_the_heap(sonde):
    path, done = sonde.record("cat", "/proc/self/maps")
    assert "lib/sonde/libsonde-collector" in done.stdout
    assert "Record with --heap" in sonde("report", "--view", "heap", path, status=1).stderr


def test_heap_metrics_sum_and_compare(sonde):
    paths = [
        sonde.record(program("alloc_storm.c", ""), count, flags=["--heap"])[0]
        for count in (1000, 3000)
    ]
    sonde("merge", "-o", "sum.sonde", *paths)
    for inputs in (paths, ["sum.sonde"]):
        churn, = (row for row in view(sonde, "heap", *inputs) if row["name"] == "churn")
        assert churn["allocations"] == 4000
    assert "+2,000" in sonde("diff", "--metric", "alloc-count", *paths).stdout


@pytest.mark.parametrize("option", ["--heap", "--heap-sample", "--locks", "--io", "--wall"])
def test_kernel_engine_is_refused_before_anything_starts(sonde, option):
    # test_hung_service.py has --wall with --pid.
    attaching = [] if option == "--wall" else [["--pid", os.getpid()]]
    for rest in (["--engine", "kernel", "touch", "started"], *attaching):
        done = sonde("record", option, *rest, status=None)
        assert done.returncode != 0 and f"{option} cannot go with {rest[0]}" in done.stderr
    assert not os.listdir(sonde.folder)


def test_static_program_gets_its_cpu_profile_and_a_warning(sonde):
    path, done = sonde.record(program("alloc_storm.c", "-static"), 2000000,
                              flags=["--quiet", "--heap", "--io"])
    assert sonde.folded(path).share("main") > 0.5
    for text in (done.stderr, sonde("report", path).stdout):
        assert "--heap, --io could not apply to alloc_storm" in " ".join(text.split())


def test_looking_for_allocators_in_large_libraries_counts_as_tracing(sonde):
    path, _ = sonde.record("bash", "-c", "for i in {1..20}; do clang-19 --version; done",
                           flags=["--heap-sample"])
    stacks = sonde.folded(path)
    in_loader = sum(time for stack, time in stacks.stacks if stack[-1] in ("call_init", "_dl_init"))
    assert in_loader < stacks.value("[tracing]") / 4
