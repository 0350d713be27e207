"""Other tools' profiles give the figures that those tools' own readers find in them."""

import collections
import gzip
import json
import lzma
import os
import pstats
import re
import sys

import pytest

from harness import PROGRAMS, Sonde, program, run


def write(sonde: Sonde, content: str | bytes, name: str = "input") -> str:
    (sonde.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def self_values(sonde: Sonde, *arguments) -> dict[str, int]:
    sums: dict[str, int] = collections.Counter()
    for stack, value in sonde.folded(*arguments).stacks:
        sums[stack[-1]] += value
    return sums


def codes(sonde: Sonde, path: str) -> list[str]:
    return [warning["code"] for warning in sonde.json(path)["audit"]["warnings"]]


def works_everywhere(sonde: Sonde, path: str) -> None:
    for view in ("tree", "lines", "modules", "threads", "info"):
        sonde("report", "--view", view, path)
    for name in ("pprof", "callgrind", "svg", "firefox"):
        sonde("export", "--format", name, "-o", f"out.{name}", path)
    sonde("diff", path, path)
    sonde("merge", "-o", "merged.sonde", path)
    assert sonde.folded("merged.sonde").stacks == sonde.folded(path).stacks


def test_callgrind(sonde):
    run("valgrind", "-q", "--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes",
        "--callgrind-out-file=input", program("split.c"), 1, cwd=sonde.folder)
    text = run("callgrind_annotate", sonde.folder / "input").stdout.replace(",", "")
    ours = self_values(sonde, "input")
    assert sum(ours.values()) == int(re.search(r"(\d+) .*PROGRAM TOTALS", text)[1])
    assert ours["large"] == int(re.search(r"(\d+) .*:large ", text)[1])
    # Each of the two threads makes one round.
    assert sonde.folded("--metric", "calls", "input").value("timed;large") == 2
    assert codes(sonde, "input") == ["no-stacks"]
    works_everywhere(sonde, "input")


def test_gperftools(sonde):
    app = program("split.c")
    run(app, 40, cwd=sonde.folder, env={**os.environ, "CPUPROFILE": "input",
                                        "CPUPROFILE_FREQUENCY": "250",
                                        "LD_PRELOAD": "libprofiler.so.0"})
    text = run("google-pprof", "--text", app, sonde.folder / "input").stdout
    samples = int(re.search(r"(\d+) +\S+% +large\n", text)[1])
    assert sonde.folded("input").value("worker;descend;large") == samples * 4_000_000
    works_everywhere(sonde, "input")


def test_cprofile(sonde):
    script = write(sonde, "def leaf(): sum(range(9000))\nfor _ in range(70): leaf()\n", "app.py")
    run(sys.executable, "-m", "cProfile", "-o", "input", script, cwd=sonde.folder)
    theirs = {key[2]: row for key, row in pstats.Stats(str(sonde.folder / "input")).stats.items()}
    assert self_values(sonde, "input") == pytest.approx(
        {name: row[2] * 1e9 for name, row in theirs.items() if row[2] > 0}, abs=1)
    assert sonde.folded("--metric", "calls", "input").value("<module>;leaf") == 70
    works_everywhere(sonde, "input")


def test_v8(sonde):
    run("node", "--no-turbo-inlining", "--cpu-prof", "--cpu-prof-name=input",
        PROGRAMS / "formats/work.js", cwd=sonde.folder)
    file = json.loads((sonde.folder / "input").read_text())
    large = {node["id"] for node in file["nodes"] if node["callFrame"]["functionName"] == "large"}
    gaps = [gap for node, gap in zip(file["samples"], file["timeDeltas"][1:]) if node in large]
    assert sonde.folded("input").value("outer;large") == pytest.approx(sum(gaps) * 1e3, rel=0.01)
    works_everywhere(sonde, "input")


def test_jfr(sonde):
    run("javac", "-J-XX:TieredStopAtLevel=1", "-d", sonde.folder, PROGRAMS / "formats/Work.java")
    run("java", "-XX:TieredStopAtLevel=1",
        "-XX:StartFlightRecording=filename=a.jfr,settings=profile",
        "Work", cwd=sonde.folder)
    text = run("jfr", "print", "--events", "jdk.ExecutionSample", sonde.folder / "a.jfr").stdout
    stacks = sonde.folded("a.jfr")
    assert stacks.total == text.count("jdk.ExecutionSample")
    assert stacks.value("Work.main;Work.large") == text.count("Work.large(") > 0
    chunk = (sonde.folder / "a.jfr").read_bytes()
    assert sonde.folded(write(sonde, chunk * 2 + chunk[:100])).total == 2 * stacks.total
    assert "input-cut-short" in codes(sonde, "input")
    works_everywhere(sonde, "a.jfr")


def test_speedscope(sonde):
    events = [("O", 0, 0), ("O", 1, 1), ("C", 1, 3), ("C", 0, 4)]
    write(sonde, json.dumps({
        "shared": {"frames": [{"name": "main", "file": "a.py", "line": 1}, {"name": "leaf"}]},
        "profiles": [
            {"type": "sampled", "name": "one", "unit": "seconds", "samples": [[0, 1], [], [0]],
             "weights": [0.25, 9, 0.5]},
            {"type": "evented", "name": "two", "unit": "milliseconds",
             "events": [dict(zip(("type", "frame", "at"), event)) for event in events]}]}))
    assert sonde.folded("--thread", "one", "input").stacks == [
        (["[unknown]"], 9_000_000_000), (["main"], 500_000_000), (["main", "leaf"], 250_000_000)]
    assert sonde.folded("--thread", "two", "input").stacks == [
        (["main"], 2_000_000), (["main", "leaf"], 2_000_000)]
    works_everywhere(sonde, "input")


def test_folded_stacks_with_fractions_or_two_columns(sonde):
    assert sonde.folded(write(sonde, "a 1.5\nb 2e-3\n")).stacks == \
        [(["a"], 1_500_000), (["b"], 2000)]
    write(sonde, "a 1 2\nb 3 4\n")
    assert sonde.folded("input").stacks == [(["a"], 2), (["b"], 4)]
    assert sonde.folded("--metric", "before", "input").stacks == [(["a"], 1), (["b"], 3)]


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields: tuple[int, int | bytes]) -> bytes:
    return b"".join(varint(tag << 3) + varint(value) if isinstance(value, int)
                    else varint(tag << 3 | 2) + varint(len(value)) + value for tag, value in fields)


def pprof_file(stack: bytes, address: int, path: str = "") -> bytes:
    return message((1, message((1, 1), (2, 2))), (2, message((1, stack), (2, b"\7"))),
                   (3, message((1, 1), (2, 0x400000), (3, 0x500000), (5, 3))),
                   (4, message((1, 1), (2, 1), (3, address))),
                   *((6, text.encode()) for text in ("", "samples", "count", path)))


def test_a_pprof_file_of_addresses_is_named_from_its_binary(sonde):
    app = program("split.c", "-no-pie")
    address = int(re.search(r"(\w+) T timed", run("nm", app).stdout)[1], 16)
    assert sonde.folded(write(sonde, pprof_file(b"\1", address, str(app)))).value("timed") == 7
    assert "module-unreadable" in codes(sonde, write(sonde, pprof_file(b"\1", address, "/gone")))


def test_recognition_does_not_depend_on_the_time_in_a_gzip_header(sonde):
    content = pprof_file(b"\1", 0x400000) + message((6, os.urandom(200_000)))
    assert sonde.folded(write(sonde, gzip.compress(content, mtime=1700000100))).total == 7


def test_a_compressed_recording(sonde):
    path, _ = sonde.record(program("split.c"), 3)
    assert sonde.folded(write(sonde, gzip.compress(path.read_bytes()))).stacks == \
        sonde.folded(path).stacks


@pytest.mark.parametrize("make, limit", [
    (lambda: pprof_file(b"\1" * (8 << 20), 0x400000), "more than 1048576 frames"),
    (lambda: b'{"nodes":[],"callFrame":' + b"[" * (8 << 20), "values, the limit"),
    (lambda: pprof_file(b"\1", 0) + message((6, b"")) * (8 << 20), "rows, the limit")])
def test_a_small_file_that_expands_is_refused(sonde, make, limit):
    assert limit in sonde("report", write(sonde, gzip.compress(make())), status=1).stderr


@pytest.mark.parametrize("content, advice", [
    (lzma.compress(b"a 1\n"), "xz -dc"), (b'{"traceEvents": []}', "Chrome trace"),
    (b"heap profile: 1: 2 [3: 4] @ heap/5\n", "pprof -proto"), (b"<svg width=1>", "drawn from"),
    (gzip.compress(b"PERFFILE"), "perf script")], ids=["xz", "trace", "heap", "svg", "old-perf"])
def test_a_format_that_is_not_read_is_named_with_a_way_out(sonde, content, advice):
    assert advice in sonde("report", write(sonde, content), status=1).stderr


def test_the_summary_of_piped_text_suggests_what_can_be_run(sonde):
    sample = "app 7 1.{}: 1000 cpu-clock:\n\t10 {} (/opt/app)\n\t20 [unknown] ([unknown])\n\n"
    stray = "app 7 2.0: 9000 cpu-clock:\n\t30 strcmp (/lib/libc.so.6)\n\t20 [unknown] ([unknown])\n"
    text = sonde("report", "-", input=sample.format(1, "work") + stray).stdout
    assert "Next:    sonde report --view callers -f work INPUT...\n" in text
