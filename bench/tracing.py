"""What tracing costs, beside heaptrack."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from harness import PROGRAMS, SONDE, Cost, Figure, Word, build, mebibytes, run

ALLOCATIONS = 2_000_000
ROUNDS = 5
PAIRS = 15
PYTHON: list[Word] = ["/usr/bin/python3", PROGRAMS / "interpreter.py"]
MALLOC = {"PYTHONMALLOC": "malloc"}


def record(work: Path, option: str, *command: Word) -> Cost:
    return run(SONDE, "record", "--quiet", "--force", "-o", work / "traced.sonde", option, "--",
               *command, env=MALLOC)


def exact_heap(work: Path, name: str, command: list[Word]) -> Iterator[Figure]:
    # In turns, since the machine's speed drifts.
    rounds = [(run(*command, env=MALLOC), record(work, "--heap", *command),
               run("heaptrack", "-o", work / "peer", *command, env=MALLOC)) for _ in range(ROUNDS)]
    alone, ours, theirs = (statistics.median(cost.seconds for cost in costs)
                           for costs in zip(*rounds))
    ours, theirs = ours - alone, theirs - alone
    yield Figure(f"--heap, time added to {name} ({alone:.2f} s alone)", f"{ours:.2f} s",
                 f"heaptrack {theirs:.2f} s", "a third", ours <= theirs / 3)

    size = (work / "traced.sonde").stat().st_size
    peer, = work.glob("peer.*")
    peer_size = peer.stat().st_size
    peer.unlink()
    yield Figure(f"--heap, file of {name}", f"{size / 1000:.0f} KB",
                 f"heaptrack {peer_size / 1000:.0f} KB", "no larger", size <= peer_size)


def memory(work: Path, storm: Path) -> Iterator[Figure]:
    def peaks(allocations: int) -> tuple[int, int]:
        recorder = record(work, "--heap", storm, allocations).peak_bytes
        return recorder, run(SONDE, "report", "--view", "heap", work / "traced.sonde").peak_bytes

    for what, usual, tenfold in zip(("recorder", "report"), peaks(ALLOCATIONS),
                                    peaks(10 * ALLOCATIONS)):
        yield Figure(f"--heap, memory of the {what} at ten times the calls",
                     f"{mebibytes(usual)}, then {mebibytes(tenfold)}", "", "within 25%",
                     tenfold <= 1.25 * usual)


def sampled_heap(work: Path) -> Figure:
    # By the program's own clock, since naming the code afterwards does not grow with the run.
    script = f"import runpy, time; runpy.run_path({str(PYTHON[1])!r}); print(time.process_time())"
    command: list[Word] = [PYTHON[0], "-c", script, 10]

    def ratio() -> float:
        alone, ours = (float(cost.output.split()[-1]) for cost in
                       (run(*command, env=MALLOC), record(work, "--heap-sample", *command)))
        return ours / alone

    low, middle, high = statistics.quantiles(ratio() - 1 for _ in range(PAIRS))
    return Figure("--heap-sample, CPU time added to Python",
                  f"{middle:.1%} (quartiles {low:.1%} and {high:.1%})", "", "under 5%",
                  middle < 0.05)


def free_locks(work: Path) -> Iterator[Figure]:
    loop = build(PROGRAMS / "tracing/lock_loop.c", work / "lock_loop")
    cases: dict[str, list[Word]] = {"one thread": [], "threads": ["threaded"]}
    for name, arguments in cases.items():
        rounds = [(run(loop, *arguments), record(work, "--locks", loop, *arguments))
                  for _ in range(PAIRS)]
        alone, ours = (statistics.median(float(cost.output) for cost in costs)
                       for costs in zip(*rounds))
        yield Figure(f"--locks, free mutex with {name} ({alone:.1f} ns alone)",
                     f"{ours / alone:.2f} times", "", "1.5 times", ours <= 1.5 * alone)


def measure(work: Path) -> Iterator[Figure]:
    storm = build(PROGRAMS / "alloc_storm.c", work / "alloc_storm")
    threads = build(PROGRAMS / "tracing/alloc_threads.c", work / "alloc_threads")
    yield from exact_heap(work, "alloc_storm", [storm, ALLOCATIONS])
    yield from exact_heap(work, "alloc_storm in 4 threads", [threads, ALLOCATIONS, 4])
    yield from exact_heap(work, "Python", [*PYTHON, 5])
    yield from memory(work, storm)
    yield sampled_heap(work)
    yield from free_locks(work)
