"""`sonde display text` beside the real gprofng, on the same experiments."""

import re
import shlex
import shutil
import struct

import pytest

from display_runs import experiment, table
from harness import PROGRAMS, program, run

# With debug files, sonde names what gprofng calls <static>, and has lines for the C library.
UNNAMED = (r"<static>@0x\w+ \(<[^>]+>\)|__libc_start_call_main|__libc_start_main\w*|start_thread"
           r"|allocate_dtv")
# gprofng drops levels of inlining, and may give the line of the call for the inlined code.
INLINED = r" +<-- .*"
OWN = r"<Total>|\b(main|hot|warm|descend|leak|churn|worker|move_bytes)\b"
IO_COUNTS = "i+ioreadcnt:i+ioreadbytes:i+iowritecnt:i+iowritebytes:i+ioothercnt:i+ioerrorcnt"


def both(sonde, kinds, commands):
    arguments = ["display", "text", *shlex.split(commands), *map(experiment, kinds.split())]
    outputs = run("gprofng", *arguments, cwd=sonde.folder).stdout, sonde(*arguments).stdout
    return [re.sub(INLINED, "", re.sub(UNNAMED, "<static>", text)) for text in outputs]


def lines_with(pattern, text):
    return [line for line in text.splitlines() if re.search(pattern, line)]


@pytest.mark.parametrize("kinds, commands", [
    ("clock", "-metric_list"),
    ("all", "-metric_list -limit 1 -functions -metrics e.any -threads"),
    ("clock", "-threads -cpus -processes -samples -seconds -experiment_ids -GCEvents"),
    ("clock", "-exp_list -thread_list -cpu_list -sample_list -lwp_list"),
    ("clock", "-statistics -sample_detail"),
    ("clock", "-csingle descend -csingle warm -cprepend descend -cprepend descend -crmfirst"),
    ("clock", "-metrics i.%totalcpu -csingle descend -cappend warm -crmlast"),
    ("clock", "-metrics i%totalcpu:e!totalcpu -limit 1 -functions -metrics default"),
    ("clock", "-printmode , -limit 1 -functions -limit 0 -threads"),
    ("clock", "-sample_select 1 -threads -thread_select 2,3-5 -threads"),
    ("clock", "-indxobj_define Half TSTAMP/500000000 -indxobj half"),
    ("clock", "-setpath a:b -addpath c -pathmap d e"),
    ("forked", "-exp_list -threads -thread_list -samples -seconds -statistics"),
    ("clock short", "-threads -processes -experiment_ids -exp_list"),
    ("clock short", "-compare on -metric_list -threads -processes -experiment_ids -csingle warm"),
    ("clock short", "-compare delta -threads -csingle warm -compare ratio -threads"),
    (" ".join(["clock"] * 10), "-metrics e.totalcpu:i%totalcpu -limit 1 -functions"),
    ("heap", "-heapstat -threads -datasize -duration -csingle leak"),
    ("heap", "-thread_select 2-3 -threads -thread_select all -threads"),
    ("heap all", "-metrics i+%heapallocbytes -compare delta -csingle leak -compare ratio -threads"),
    ("io", f"-iostat -metrics {IO_COUNTS} -limit 2 -ioactivity -iodetail"),
], ids=lambda text: text[:40])
def test_the_output_is_the_same(sonde, kinds, commands):
    theirs, ours = both(sonde, kinds, commands)
    assert ours == theirs != ""


@pytest.mark.parametrize("kinds, commands", [
    ("clock", "-functions"),
    ("clock", "-lines"),
    ("clock", "-pcs"),
    ("clock", "-calltree"),
    ("clock", "-metrics ie.%totalcpu -sort -name -functions"),
    ("clock", "-sort i.totalcpu -name short:soname -functions"),
    ("clock", "-object_hide libc.so.6 -functions"),
    ("clock", "-printmode : -functions"),
    ("forked", "-functions -calltree"),
    ("clock short", "-functions -compare on -functions -lines -compare delta -functions"),
    ("clock short", "-compare ratio -functions"),
    ("heap", "-functions -lines -pcs -calltree"),
    ("heap", "-object_api display_work -functions"),
    ("io", f"-functions -metrics {IO_COUNTS} -functions"),
    ("all", "-functions"),
])
def test_the_programs_own_rows_and_the_headings_are_the_same(sonde, kinds, commands):
    theirs, ours = (
        [line for line in lines_with(OWN + r'|metric|Name| sec\.|"V', text) if "Sel " not in line]
        for text in both(sonde, kinds, commands))
    assert ours == theirs
    assert any("main" in line for line in ours)


@pytest.mark.parametrize("options, metrics", [
    ("-p off -H on", "e+heapallocbytes"),
    ("-p 100 -H on -s all -i on", "e+heapallocbytes:e+syncn:e+iowritebytes")])
def test_threads_are_numbered_as_in_gprofng(sonde, options, metrics):
    run("gprofng", "collect", "app", *options.split(), program("gprofng/many_threads.c"),
        cwd=sonde.folder)
    arguments = ["display", "text", "-metrics", metrics, "-sort", "name", "-threads",
                 "-thread_list", "test.1.er"]
    theirs = run("gprofng", *arguments, cwd=sonde.folder).stdout
    assert sonde(*arguments).stdout == theirs and theirs.count("Thread ") > 30


@pytest.mark.parametrize("wait_ns", [750_400, 2_250_400, 2_750_900])
def test_waits_round_as_in_gprofng(sonde, wait_ns):
    shutil.copytree(experiment("all"), sonde.folder / "waits.er")
    trace = sonde.folder / "waits.er/synctrace"
    packets = bytearray(trace.read_bytes())
    for head in re.finditer(rb"\x40\x00\x02\x00", bytes(packets)):
        if head.start() % 64 == 0:
            granted, = struct.unpack_from("<q", packets, head.start() + 32)
            struct.pack_into("<q", packets, head.start() + 48, granted - wait_ns)
    trace.write_bytes(packets)
    for selection in ([], ["-filters", "1"]):
        arguments = ["display", "text", *selection, "-metrics", "i.sync", "-functions", "waits.er"]
        theirs = lines_with("<Total>", run("gprofng", *arguments, cwd=sonde.folder).stdout)
        assert lines_with("<Total>", sonde(*arguments).stdout) == theirs
        assert float(theirs[0].split()[0]) == pytest.approx(2 * wait_ns / 1e9, abs=0.0006)


SECOND = 10**9


@pytest.mark.parametrize("intervals", [
    *([(SECOND + asleep, SECOND, 0)] * 2 for asleep in (-400, 0, 400, 40_000)),
    [(SECOND, 3 * SECOND, 0), (SECOND, SECOND // 4, 0)],
    [(9 * SECOND, SECOND, 0), (2 * SECOND, SECOND, 0)],
    [(SECOND, SECOND, 1_234_567), (SECOND, SECOND, 5)],
    [(2 * SECOND, 1_059_500_000, 0), (2 * SECOND, 1_996_500_000, 0)],
], ids=["-400 ns", "0 ns", "400 ns", "40 us", "parallel", "long", "many faults", "half a ms"])
def test_statistics_are_summed_and_rounded_as_in_gprofng(sonde, intervals):
    """Each interval is elapsed time, user time and page faults."""
    path = shutil.copytree(experiment("short"), sonde.folder / "made.er")
    record = bytearray((path / "overview").read_bytes()[:504])
    seconds, nanoseconds = struct.unpack_from("<2q", record, 8)
    start = seconds * SECOND + nanoseconds
    with open(path / "overview", "wb") as overview:
        for count in range(len(intervals) + 1):
            elapsed, user, faults = map(sum, zip((0, 0, 0), *intervals[:count]))
            struct.pack_into("<2q", record, 8, *divmod(start + elapsed, SECOND))
            struct.pack_into("<6q", record, 56, *divmod(elapsed, SECOND), *divmod(user, SECOND),
                             0, 0)
            struct.pack_into("<q", record, 328, faults)
            overview.write(record)
    arguments = ["display", "text", "-statistics", "-sample_detail", "made.er"]
    theirs, ours = (lines_with("^(?!.*Label)", done.stdout) for done in (
        run("gprofng", *arguments, cwd=sonde.folder), sonde(*arguments)))
    assert ours == theirs != []


def test_sizes_are_the_same(sonde):
    # The column is as wide as the largest function, and the tools cut unnamed code differently.
    theirs, ours = ([line.split() for line in lines_with(OWN + "|Size", text)]
                    for text in both(sonde, "clock", "-metrics e.totalcpu:size -functions"))
    assert ours == theirs and len(ours) >= 5


@pytest.mark.parametrize("kind", ["clock", "heap", "all"])
def test_callers_and_callees_are_the_same_also_in_recursion(sonde, kind):
    def own_blocks(text):
        blocks = [sorted(block.splitlines()) for block in text.split("\n\n")]
        # A rare sample falls into the C library or gprofng, whose code the tools name differently.
        return [lines_with(OWN + r"|Name|sec\.", "\n".join(block)) for block in blocks
                if lines_with(rf"\*({OWN})", "\n".join(block))]

    theirs, ours = map(own_blocks, both(sonde, kind, "-callers-callees"))
    assert ours == theirs and len(ours) >= 5


@pytest.mark.parametrize("kind, command", [
    ("heap", "-leaks"), ("heap", "-allocs"), ("heap", "-heap"), ("io", "-iocallstack")])
def test_each_stack_has_the_same_figures(sonde, kind, command):
    def stacks(text):
        return sorted(lines_with(OWN + "|=", re.sub(r"#\d+", "#", block))
                      for block in text.split("\n\n"))

    theirs, ours = map(stacks, both(sonde, kind, command))
    assert ours == theirs and len(ours) > 4


@pytest.mark.parametrize("commands, different", [
    ("-fsingle hot -fsingle descend", "File"),
    ("-limit 2 -fsummary", "File"),
    ("-limit 2 -lsummary -psummary", "File|Size|PC Address")])
def test_panels_are_the_same_but_for_paths(sonde, commands, different):
    theirs, ours = (re.sub(f"({different}): .*", r"\1", text)
                    for text in both(sonde, "clock", commands))
    assert ours == theirs and "Inclusive Total CPU Time" in ours


def test_header_and_overview_give_the_same_facts(sonde):
    theirs, ours = both(sonde, "clock", "-header -overview")
    missing = [line for line in theirs.splitlines() if line not in ours.splitlines()]
    assert all(re.search("[Ww]arning|Archive command|Notes: '|metrics command", line)
               for line in missing), missing
    assert "a note" in ours


@pytest.mark.parametrize("threshold", ["on", "all", "all,n"])
def test_the_header_gives_the_same_threshold(sonde, threshold):
    run("gprofng", "collect", "app", "-s", threshold, "/bin/true", cwd=sonde.folder)
    arguments = ["display", "text", "-header", "test.1.er"]
    theirs = lines_with("threshold", run("gprofng", *arguments, cwd=sonde.folder).stdout)
    assert lines_with("threshold", sonde(*arguments).stdout) == theirs != []


def test_source_lines_have_the_same_figures_and_marks(sonde):
    commands = f"-addpath {PROGRAMS} -metrics ei.totalcpu -source warm"
    theirs, ours = (lines_with(r"^(##|   )+ *\d+\.\d|<Function|^ +(Excl|Total|CPU)", text)
                    for text in both(sonde, "clock", commands))
    # gprofng puts a function's title at its first instruction, and sonde at its declaration.
    assert sorted(ours) == sorted(theirs)
    assert any(line.startswith("## ") and "sink += step" in line for line in ours)


def display_of_inlined_calls(sonde, command):
    run("gprofng", "collect", "app", "-p", "off", "-H", "on",
        program("gprofng/inlined_calls.c", "-gdwarf-4"), cwd=sonde.folder)
    return ["display", "text", "-metrics", "i.heapallocbytes", *command.split(), "test.1.er"]


def test_what_lies_exactly_at_the_threshold_is_not_hot(sonde):
    arguments = display_of_inlined_calls(sonde, "-disasm main")
    theirs, ours = (re.findall(r"(?m)^(##|  ) *([34]00) ", done.stdout) for done in (
        run("gprofng", *arguments, cwd=sonde.folder), sonde(*arguments)))
    assert ours == theirs == [("##", "400"), ("  ", "300")]


def test_an_instruction_lists_each_level_of_inlining(sonde):
    source = (PROGRAMS / "gprofng/inlined_calls.c").read_text().splitlines()
    line = {text.split()[-1]: number for number, text in enumerate(source, 1) if "// in " in text}
    assert (f'line {line["main"]} in "inlined_calls.c" <-- outer inlined_calls.c:{line["outer"]}'
            f' <-- inner inlined_calls.c:{line["inner"]}\n'
            ) in sonde(*display_of_inlined_calls(sonde, "-pcs")).stdout


def test_instructions_have_the_same_figures(sonde):
    theirs, ours = (re.findall(r"(?m)^.*\] +[0-9a-f]+:  ", text)
                    for text in both(sonde, "clock", "-metrics ei.totalcpu -disasm hot"))
    sampled = [[re.sub(r"\[.*\]", "", line) for line in lines if re.search(r"\.\d", line)]
               for lines in (theirs, ours)]
    assert sampled[0] == sampled[1] != [] and len(ours) == len(theirs)


FILTERS = {
    "heap": [
        "EVT_TIME>1000000", "TSTAMP_HI-TSTAMP_LO>1000000",
        "HSIZE>1000", "HLEAKED>0", "HTYPE==0", "THRID==2", "lwpid IN (2,3)", "-THRID+3==1",
        "THRID IN (2,3) && 1", "!THRID IN (2,3)", "!(THRID IN (2,3))", "THRID>1?HSIZE==100:0",
        "(2+3*4)==20", "1||0&&0", "1|2==2", "(1|2&0)==0", "(1<<2+1)==5", "-1<0", "1/0", "1%0==0",
        "0x10==16&&010==8", "(1,0)", "0,1", "1,2 IN 1,2,3", "0 && 1 IN (0)", "~0==-1", "TRUE",
        "IOFD==3", "!(IOFD==3)", "IOFD==3&&0", "EXPID==1&&EXPGRID==1", "SAMPLE_MAP==2",
        'FNAME("lea") SOME IN USTACK', 'FNAME("lea.*") SOME IN USTACK', 'LEAF IN FNAME("calloc")',
        'FNAME("lea|churn") SOME IN USTACK', 'FNAME("(leak|worker)") IN USTACK',
        'FNAME("leak") ORDERED IN USTACK', 'USTACK SOME IN FNAME("churn")'],
    "io": ["IOTYPE==1", "IOTYPE>=5", "IOFD==3", "IOVFD==10", "IONBYTE>100"],
    "clock": ["TSTAMP<700000000", "CPUID==0", "NTICK==1&&MSTATE==10"],
}


@pytest.mark.parametrize("kind", FILTERS)
def test_filters_keep_the_same_events(sonde, kind):
    commands = " ".join(f"-filters {shlex.quote(text)} -functions" for text in FILTERS[kind])
    metrics = f"-metrics {IO_COUNTS}" if kind == "io" else ""
    theirs, ours = ([table(part)["<Total>"] for part in text.split("current filter setting")[1:]]
                    for text in both(sonde, kind, f"{metrics} {commands}"))
    assert dict(zip(FILTERS[kind], ours, strict=True)) == dict(zip(FILTERS[kind], theirs))
