"""A recording of each released format version opens whole. Never remake these files."""

from harness import ROOT


def test_version_1(sonde):
    # Made by: sonde record --heap --locks --io --wall sh -c './alloc_storm 1000; ./spin; true'
    recording = ROOT / "tests/recordings/version-1.sonde"
    report = sonde.json("--view", "processes", recording)
    assert report["audit"]["warnings"] == []
    cpu = report["audit"]["metrics"][0]
    assert (cpu["name"], cpu["total"], cpu["samples"]) == ("cpu", 49780312, 35)
    assert report["rows"][0]["process"] == "spin"
    assert sonde.folded(recording).share("_start;main") > 0.5

    assert sonde.folded("--metric", "alloc-count", recording).value("main;churn") == 1000
    assert sonde.folded("--metric", "wall-blocked", recording).total > 0
    printed = "churn allocations 1000 bytes 159856\nleak allocations 100 bytes 409600\n"
    assert sonde.folded("--metric", "io-write-bytes", recording).total == len(printed)
    leak = sonde.json("--view", "lines", "--metric", "leak-bytes", recording)["rows"][0]
    assert (leak["function"], leak["line"], leak["self"]) == ("leak", 46, 409600)
