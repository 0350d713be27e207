"""The views of lines, source and instructions, and how they find their files."""

import functools
import http.server
import os
import re
import shutil
import threading
from collections import Counter

import pytest

from gmon_files import profile
from harness import M32, PROGRAMS, run
from reports import about, by_function, document, rows, stages


class Project:
    """A copy of stages.c, built in a folder of its own, so that files can move and change."""

    def __init__(self, sonde, *flags, compiler="gcc"):
        self.sonde = sonde
        self.folder = sonde.folder / "my project"
        self.folder.mkdir()
        for name in ["stages.c", "spin.h"]:
            shutil.copy(PROGRAMS / name, self.folder)
        self.binary = self.folder / "stages"
        self.build(*flags, compiler=compiler)

    def build(self, *flags, compiler="gcc", output="stages"):
        run(compiler, "-O2", "-g", "-pthread", *flags, "stages.c", "-o", output, cwd=self.folder)

    def record(self, *flags, **options):
        return self.sonde.record(self.binary, 1, flags=flags, **options)[0]

    def move(self):
        return self.folder.rename(self.sonde.folder / "moved")

    def strip_into(self, folder):
        folder.mkdir()
        run("objcopy", "--only-keep-debug", self.binary, folder / "stages.debug")
        run("strip", self.binary)
        return folder / "stages.debug"


def line_with(lines, words):
    return next(row for row in lines if words in (row["source"] or ""))


def source_of_both(sonde, *arguments, **options):
    return document(sonde, "--view", "source", "-f", "both", *arguments, **options)


def assert_both_is_annotated(sonde, *arguments, **options):
    report = source_of_both(sonde, *arguments, **options)
    assert report["notices"] == [] and report["audit"]["warnings"] == []
    longer, shorter, loop = (line_with(report["rows"], words)
                             for words in ["longer call", "shorter call", "hot loop"])
    assert (longer["total"], shorter["total"], loop["self"]) == (about(90), about(30), about(120))
    assert longer["self"] == 0 and loop["inlined_in"] == "both" and loop["hot"]


def test_inlined_code_counts_at_its_own_line_and_at_its_call(sonde):
    assert_both_is_annotated(sonde, stages())
    hottest = rows(sonde, "--view", "lines", stages())[0]
    assert "hot loop" in (PROGRAMS / "spin.h").read_text().splitlines()[hottest["line"] - 1]
    assert re.search(r"> +\d+ .*the hot loop", sonde("report", "--view", "source", "--width", 0,
                                                     stages()).stdout)


@pytest.mark.parametrize("flags", ["", M32])
def test_instructions_are_objdumps_and_carry_the_functions_time(sonde, flags):
    recording = stages(flags=flags)
    code = rows(sonde, "--view", "disasm", "-f", "both", recording)
    listing = run("objdump", "--disassemble=both", "--no-show-raw-insn",
                  recording.parent / "stages").stdout
    assert [row["address"] for row in code] == \
        [f"0x{address}" for address in re.findall(r"^ +([0-9a-f]+):", listing, re.M)]
    assert sum(row["total"] for row in code) == by_function(sonde, recording)["both"]["total"]
    assert "cpu_milliseconds" in [row["target"] for row in code]
    text = sonde("report", "--view", "disasm", "-f", "main", recording).stdout
    assert re.search(r"stages.c:\d+  early\(\);\n(.*\n){0,3}.*call.* <early>", text)
    assert "<pthread_create@plt>" in text


@pytest.mark.parametrize("target", ["mips", "mips64el", "aarch64"])
def test_call_targets_are_named_on_other_cpus(sonde, target):
    gmon = profile(target=target)
    inputs = ["--metric", "calls", "-f", "main", gmon.binary, gmon.path]
    called = {row["function"] for row in rows(sonde, "--view", "tree", *inputs)
              if row["depth"] == 1}
    assert called and called <= {row["target"] for row in rows(sonde, "--view", "disasm", *inputs)}


def test_a_call_with_several_targets_is_named_after_none(sonde):
    gmon = profile("callgraph/calls.c", "mips", "-Os -mno-relax-pic-calls")
    graph = document(sonde, "--from", "merged_cases", "--depth", 1, gmon.binary,
                     command="callgraph")
    callees = Counter(site for arc in graph["arcs"] for site in arc["sites"])
    code = rows(sonde, "--view", "disasm", "--metric", "calls", "-f", "merged_cases", gmon.binary,
                gmon.path)
    assert {(callees[row["address"]] > 1, row["target"] is None)
            for row in code if row["address"] in callees} == {(True, True), (False, False)}


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_a_changed_source_is_not_shown(sonde, compiler):
    project = Project(sonde, "-Dnoipa=noinline", compiler=compiler)
    recording = project.record()
    source = project.folder / "stages.c"
    source.touch()
    assert source_of_both(sonde, recording)["notices"] == []
    source.write_text("// one more line\n" + source.read_text())
    report = source_of_both(sonde, recording)
    assert f"{source} has changed" in report["notices"][0]
    assert {row["source"] for row in report["rows"] if row["file"] == str(source)} == {None}


def test_a_source_that_was_edited_after_the_build_is_doubted(sonde):
    project = Project(sonde)
    os.utime(project.folder / "stages.c", (0, project.binary.stat().st_mtime + 5))
    assert "may not match" in source_of_both(sonde, project.record())["notices"][0]


def test_moved_and_rebuilt_files(sonde):
    project = Project(sonde)
    recording = project.record()
    disasm = ["--view", "disasm", "-f", "both", recording]
    expected = rows(sonde, *disasm)
    moved = project.move()
    assert "--source-map" in source_of_both(sonde, recording)["notices"][0]
    assert_both_is_annotated(sonde, "--source-map", f"{project.folder}=moved", recording)

    shutil.copytree(moved, project.folder)
    project.build("-O1")
    assert "has changed since it ran" in sonde("report", *disasm, status=1).stderr
    assert rows(sonde, "--symbol-path", moved, *disasm) == expected


def test_an_archive_needs_no_other_file(sonde):
    project = Project(sonde)
    recording = project.record("--archive")
    expected = sonde("report", "--view", "disasm", "-f", "both", recording).stdout
    shutil.rmtree(project.folder)
    assert sonde("report", "--view", "disasm", "-f", "both", recording).stdout == expected
    sonde("merge", "-o", "merged.sonde", recording)
    assert_both_is_annotated(sonde, "merged.sonde")


def test_a_stripped_program_gains_names_from_the_symbol_path(sonde):
    project = Project(sonde)
    folder = project.strip_into(sonde.folder / "debug").parent
    recording = project.record()
    assert "both" not in by_function(sonde, recording)
    assert_both_is_annotated(sonde, "--symbol-path", folder, recording)
    assert_both_is_annotated(sonde, project.record("--symbol-path", folder))


@pytest.mark.parametrize("version", [4, 5])
def test_split_dwarf(sonde, version):
    project = Project(sonde, "-gsplit-dwarf", f"-gdwarf-{version}")
    assert_both_is_annotated(sonde, project.record())
    dwo, = project.folder.glob("*.dwo")
    dwo.rename(sonde.folder / dwo.name)
    assert "spin" not in by_function(sonde, project.record())
    assert_both_is_annotated(sonde, project.record("--symbol-path", sonde.folder))


def test_dwz(sonde):
    project = Project(sonde)
    project.build("-O1", output="sibling")
    run("dwz", "-m", "shared.debug", "stages", "sibling", cwd=project.folder)
    assert "gnu_debugaltlink" in run("readelf", "-SW", project.binary).stdout
    assert_both_is_annotated(sonde, project.record())


@pytest.fixture
def debuginfod(sonde):
    """A server on loopback: the folder that it serves, its requests, and a client's environment."""
    root = sonde.folder / "served"
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0),
                                         functools.partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield root, requests, {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
                               "DEBUGINFOD_CACHE_PATH": str(sonde.folder / "cache")}
        server.shutdown()


def test_debuginfod_is_asked_only_on_request(sonde, debuginfod):
    root, requests, environment = debuginfod
    project = Project(sonde)
    debug_file = project.strip_into(sonde.folder / "debug")
    recording = project.record(env=environment)
    build_id = rows(sonde, "--view", "modules", recording, env=environment)[0]["build_id"]
    served = root / "buildid" / build_id
    shutil.copytree(project.folder, f"{served}/source{project.folder}")
    shutil.copy(debug_file, served / "debuginfo")
    shutil.copy(project.binary, served / "executable")
    shutil.rmtree(project.folder)
    assert "both" not in by_function(sonde, recording, env=environment)
    assert requests == []

    assert_both_is_annotated(sonde, "--debuginfod", recording, env=environment)
    assert rows(sonde, "--debuginfod", "--view", "disasm", "-f", "both", recording, env=environment)
    assert "DEBUGINFOD_URLS" in sonde("report", "--debuginfod", recording, env={}, status=1).stderr
