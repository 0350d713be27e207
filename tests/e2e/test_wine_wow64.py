"""Records 32-bit Windows programs that Wine 10 runs inside a 64-bit process."""

import pytest

from windows import MINGW32, check_calls_from_outside, running_wine, windows_program, wine_tree


@pytest.fixture(scope="module", autouse=True)
def prefix(tmp_path_factory):
    with running_wine(wine_tree("trixie", "wow64"), tmp_path_factory.mktemp("prefix")):
        yield


def test_shares_stacks_and_lines(sonde):
    path, done = sonde.record("wine", windows_program("winework.c", "", MINGW32), 70)
    assert done.stdout.startswith("winework done")
    folded = sonde.folded("--process", "winework.exe", path)
    values = [folded.value(f"call_thread_func;{stack}")
              for stack in ("main;outer;hot", "main;outer;cold", "worker;worker_spin")]
    assert [value / sum(values) for value in values] == pytest.approx([3 / 6, 1 / 6, 2 / 6],
                                                                      abs=0.05)
    assert sum(values) > 0.99 * sum(map(folded.value, ("hot", "cold", "worker_spin")))
    row = sonde.json("--view", "lines", "--process", "winework.exe", path)["rows"][0]
    assert row["function"] == "hot" and row["line"] > 0


def test_time_on_the_64_bit_side_stays_under_its_32_bit_caller(sonde):
    path, done = sonde.record("wine", windows_program("windows_api.c", "", MINGW32), "calls")
    assert done.stdout.strip() == "ok"
    stacks = sonde.folded("--process", "windows_api.exe", path)
    check_calls_from_outside(stacks)
    assert stacks.value("SetFilePointer;wow64_NtWriteFile") == 0
    assert stacks.value("main;syscall_32to64;__wine_syscall_dispatcher;wine_server_call") > 0


def test_a_64_bit_program_starts_one(sonde):
    path, _ = sonde.record("wine", windows_program("windows_api.c"), "child",
                           f"{windows_program('winework.c', '', MINGW32)} 20")
    assert sonde.folded("--process", "winework.exe", path).share("main;outer;hot") > 0.3
