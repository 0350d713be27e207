"""Measures sonde beside its peers and prints a Markdown table for each topic."""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path


def main() -> int:
    here = Path(__file__).parent
    known = sorted(path.stem for path in here.glob("*.py") if "\ndef measure(" in path.read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(known)} (default: all)")
    topics = parser.parse_args().topics or known
    if unknown := set(topics) - set(known):
        parser.error(f"no topic {', '.join(unknown)}; choose from {', '.join(known)}")

    missed = 0
    for topic in topics:
        print(f"\n## {topic}\n\n| What | sonde | Peers | Target | |\n|---|---|---|---|---|")
        with tempfile.TemporaryDirectory() as work:
            for figure in importlib.import_module(topic).measure(Path(work)):
                cells = [figure.what, figure.sonde, figure.peers, figure.target]
                print("|", " | ".join(cells), "| met |" if figure.met else "| MISSED |", flush=True)
                missed += not figure.met
    print(f"\n{missed} targets missed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
