"""Windows programs of each kind under each tested Wine, against their own clocks."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import IS_X86, PROGRAMS, ROOT, SONDE, Figure, Word, run

ROUNDS = 200
TOOLS = Path(os.environ.get("SONDE_TEST_TOOLS", f"/var/tmp/sonde-test-tools-{os.getuid()}"))
# The arguments of scripts/wine-tree. None are those of the installed Wine.
WINES: list[list[str]] = [[], ["trixie"], ["trixie", "wow64"]]


def build_kinds(work: Path, tree: Path, program: str) -> dict[str, list[Word]]:
    source = PROGRAMS / f"wine/{program}.c"
    narrow, wide = tree / "usr/lib/wine/wine", tree / "usr/lib/wine/wine64"
    run("i686-w64-mingw32-gcc", "-O2", "-g", source, "-o", work / "narrow.exe")
    if not narrow.exists():
        return {"PE32 in the WoW64 mode": [wide, work / "narrow.exe"]}
    run("x86_64-w64-mingw32-gcc", "-O2", "-g", source, "-o", work / "wide.exe")
    run("winegcc", "-O2", "-g", source, "-o", work / "winelib")
    return {"PE32": [narrow, work / "narrow.exe"], "PE32+": [wide, work / "wide.exe"],
            "Winelib": [wide, work / "winelib.exe.so"]}


def from_outside(what: str, command: list[Word], work: Path, env: dict[str, str]) -> Figure:
    recording = work / "wine.sonde"
    run(SONDE, "record", "--quiet", "--force", "--engine", "kernel", "-o", recording, "--",
        *command, "calls", env=env)
    audit = json.loads(run(SONDE, "report", "--format", "json", recording).output)["audit"]
    return Figure(f"{what}, a storm of calls under the kernel engine",
                  f"{audit['whole_stacks_percent']:.0f}% whole stacks", "", "", True)


def accuracy(what: str, command: list[Word], work: Path, env: dict[str, str]) -> Figure:
    recording = work / "wine.sonde"
    lines = run(SONDE, "record", "--quiet", "--force", "-o", recording, "--", *command, ROUNDS,
                "timed", env=env).output.splitlines()
    own = {name: int(ticks) for name, ticks in map(str.split, lines[1:])}
    report = json.loads(run(SONDE, "report", "--format", "json", recording).output)
    seen = {row["function"]: row["total_percent"] for row in report["rows"]
            if row["function"] in own}
    gap = max(abs(100 * seen[name] / sum(seen.values()) - 100 * own[name] / sum(own.values()))
              for name in own)
    whole = report["audit"]["whole_stacks_percent"]
    return Figure(what, f"{gap:.1f} points off, {whole:.1f}% whole stacks", "",
                  "at most 2, and 99%", gap <= 2 and whole >= 99)


def measure(work: Path) -> Iterator[Figure]:
    for arguments in WINES if IS_X86 else ():
        tree = TOOLS / "-".join(["wine", *arguments])
        run(ROOT / "scripts/wine-tree", tree, *arguments)
        prefix = work / f"prefix-{tree.name}"
        prefix.mkdir()
        env = {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "DISPLAY": "",
               "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe="}
        version = run(tree / "bin/wine", "--version", env=env).output.split()[0]
        try:
            run(tree / "bin/wineserver", "-p", env=env)
            run(tree / "bin/wine", "wineboot", env=env)
            for kind, command in build_kinds(work, tree, "winework").items():
                yield accuracy(f"{kind} under {version}", command, work, env)
            for kind, command in build_kinds(work, tree, "windows_api").items():
                yield from_outside(f"{kind} under {version}", command, work, env)
        finally:
            for option in "-k", "-w":
                subprocess.call([tree / "bin/wineserver", option], env=env)
