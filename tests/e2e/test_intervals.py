"""`sonde record --every` and `--last`: recordings of a program that does not end."""

import re
import resource
import signal
import time

import pytest
from pytest import approx

from services import MS, attached, recorded_server, running, server_program, wait_until


def files_in(folder):
    return sorted(folder.glob("*.sonde"))


def wait_for_more(folder, count=2):
    newest = max(files_in(folder), default=folder)
    wait_until(lambda: sum(path > newest for path in files_in(folder)) >= count)


def warnings_of(sonde, *paths):
    return [entry["cause"] for entry in sonde.json("--view", "info", *paths)["audit"]["warnings"]]


@pytest.mark.parametrize("engine", ["preload", "kernel"])
def test_intervals_stand_alone_and_add_up_to_the_programs_own_clock(sonde, engine):
    folder = sonde.folder / "new/profiles"
    with recorded_server(sonde, "--every", 0.25, "--engine", engine, "-o", folder) as server:
        server.ask("aaa")
        wait_for_more(folder)
        cpu_ns = server.ask("bb")
        assert "recordings to" in server.end()
    files = files_in(folder)
    assert sorted(folder.iterdir()) == files
    together = sonde.folded(*files)
    assert together.total == approx(cpu_ns, rel=0.05)
    assert together.value("main;alpha") == approx(600 * MS, rel=0.1)
    assert together.value("main;beta") == approx(400 * MS, rel=0.1)
    assert sonde.json("--view", "info", *files)["audit"]["explained_percent"] == approx(100, abs=6)

    elapsed_ns = sum(row["duration_ns"] for row in sonde.json("--view", "info", *files)["rows"])
    seconds = re.search(r"([\d.]+)\s+s\s+elapsed", sonde("report", *files).stdout)
    assert seconds and float(seconds[1]) == approx(elapsed_ns / 1e9, abs=0.001)

    parts = [sonde.folded(path) for path in files]
    assert not any(part.value("alpha") and part.value("beta") for part in parts)
    assert sum(part.value("alpha") > 0 for part in parts) >= 2


def test_traced_calls_are_in_exactly_one_interval(sonde):
    folder = sonde.folder / "profiles"
    with recorded_server(sonde, "--every", 0.1, "--heap", "--wall", "-o", folder) as server:
        for _ in range(3):
            server.ask("mt")
            wait_for_more(folder)
        server.end()
    files = files_in(folder)
    counts = [sonde.folded("--metric", "alloc-count", path).value("allocate") for path in files]
    assert sum(counts) == 3000
    assert sum(count > 0 for count in counts) >= 3
    assert sonde.folded("--metric", "leak-bytes", *files).value("allocate") == 30 * 100


def test_only_so_many_are_kept_and_other_files_stay(sonde):
    strangers = [sonde.folder / name for name in
                 ("server.1.sonde", "server.20200101T000000.000Z.1.sonde", "notes.txt")]
    for path in strangers:
        path.write_text("These are the user's own words.")
    for _ in range(2):
        with recorded_server(sonde, "--every", 0.1, "--keep", 2) as server:
            server.ask("aa")
            server.end()
    ours = set(sonde.folder.iterdir()) - set(strangers)
    assert [path.name.split(".")[-2] for path in ours] == [str(server.pid)] * 2
    assert all(path.exists() for path in strangers)


def test_a_full_disk_loses_only_its_intervals(sonde):
    folder = sonde.folder / "profiles"
    with recorded_server(sonde, "--every", 0.1, "-o", folder) as server:
        wait_for_more(folder)
        limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (20, limits[1]))
        assert "That part of the recording is lost" in server.stderr.readline()
        server.ask("aa")
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
        wait_for_more(folder)
        server.ask("b")
        assert "lost" not in server.end(status=125)
    files = files_in(folder)
    assert sorted(folder.iterdir()) == files
    assert sonde.folded(*files).value("beta") == approx(200 * MS, rel=0.15)
    assert any("could not be written" in warning for warning in warnings_of(sonde, *files))


def test_a_killed_recorder_leaves_whole_files_and_a_working_server(sonde):
    with recorded_server(sonde, "--every", 0.1, "--heap") as server:
        server.ask("a")
        wait_for_more(sonde.folder)
        server.kill()
        server.wait()
        server.ask("mtpb")
    assert sonde.folded(*files_in(sonde.folder)).value("alpha") == approx(200 * MS, rel=0.15)
    assert not any("ends early" in cause for cause in warnings_of(sonde, *files_in(sonde.folder)))


def test_the_flight_recorder_saves_on_a_signal_and_at_a_crash(sonde):
    with recorded_server(sonde, "--last", 1, "-o", "box.sonde") as server:
        server.ask("a")
        server.send_signal(signal.SIGUSR2)
        saved = server.stderr.readline().split()[-1]
        time.sleep(1.5)
        server.ask("b")
        server.stdin.write("x")
        server.end(status=128 + signal.SIGABRT)
    assert saved.startswith("box.")
    assert sonde.folded(saved).value("alpha") > 100 * MS
    last = sonde.folded("box.sonde")
    assert last.value("beta") > 100 * MS
    assert last.value("alpha") == 0


def test_a_running_process_is_recorded_in_intervals(sonde):
    with running(server_program()) as server, attached(sonde, server, "--every", 0.1):
        server.ask("aa")
        server.end()
    assert len(files_in(sonde.folder)) >= 4
    assert sonde.folded(*files_in(sonde.folder)).value("alpha") == approx(400 * MS, rel=0.1)


def test_a_duration_of_whole_intervals_leaves_no_sliver(sonde):
    with running(server_program()) as server:
        sonde("record", "--pid", server.pid, "--every", 1, "--duration", 2)
        server.end()
    assert len(files_in(sonde.folder)) == 2


@pytest.mark.parametrize("flags, message", [
    ("--every 1 --last 1", "either --every or --last"),
    ("--keep 3", "give one of those too"),
    ("--every 0", "from 0.1 to"),
    ("--last 1 --toggle-signal USR2", "--save-signal"),
    ("--every 1 -o /dev/null", "is no folder"),
])
def test_wrong_calls_are_refused_before_the_program_runs(sonde, flags, message):
    assert message in sonde("record", *flags.split(), "touch", "ran", status=125).stderr
    assert not list(sonde.folder.iterdir())
