"""What the benchmarks share: building workloads, measuring commands, and the figures."""

import os
import platform
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "tests/programs"
BUILD = Path(os.environ.get("SONDE_BUILD", ROOT / "build"))
SONDE = BUILD / "bin/sonde"
LIBRARIES = Path(f"/usr/lib/{platform.machine()}-linux-gnu")
IS_X86 = platform.machine() == "x86_64"
# The compiler flags for each ABI that this machine runs.
ABIS = ({"x86-64": "", "i386": "-m32 -idirafter /usr/include/x86_64-linux-gnu"} if IS_X86
        else {platform.machine(): ""})

Word = str | Path | int


@dataclass
class Figure:
    what: str
    sonde: str
    peers: str
    target: str
    met: bool


@dataclass
class Cost:
    seconds: float
    peak_bytes: int
    output: str


def run(*command: Word, cwd: Path | None = None, env: dict[str, str] | None = None) -> Cost:
    """Runs a command that must succeed. `env` adds to the environment."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors, \
            tempfile.NamedTemporaryFile("r") as peak:
        # GNU time, since a child of this interpreter would start with the interpreter's peak.
        timed = ["/usr/bin/time", "--format=%M", f"--output={peak.name}", *words]
        start = time.perf_counter()
        status = subprocess.call(timed, cwd=cwd, env={**os.environ, **(env or {})},
                                 stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            raise RuntimeError(f"{shlex.join(words)} failed:\n{errors.read()[-2000:]!r}")
        return Cost(seconds, int(peak.read()) * 1024, output.read().decode(errors="replace"))


def on_one_cpu(*command: Word) -> list[Word]:
    return ["taskset", "--cpu-list", min(os.sched_getaffinity(0)), *command]


def side_by_side(*commands: list[Word], cwd: Path, env: dict[str, str] | None = None) -> list[str]:
    """Runs commands at once, and returns what each prints. Programs that share one CPU and time
    themselves by CPU time see the same machine, however its speed drifts."""
    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(lambda command: run(*command, cwd=cwd, env=env).output, commands))


def median(times: int, measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(times))


def build(source: Path, binary: Path, flags: str = "") -> Path:
    compiler = "g++" if source.suffix == ".cpp" else "gcc"
    run(compiler, "-O2", "-g", "-pthread", source, *shlex.split(flags), "-o", binary)
    return binary


def mebibytes(count: float) -> str:
    return f"{count / 2**20:.1f} MiB"
