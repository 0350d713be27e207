"""Fails if a folder of src/ includes one that docs/architecture.md does not let it use."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def read_uses() -> dict[str, set[str]]:
    page = (ROOT / "docs/architecture.md").read_text()
    table = page.split("| Folder |")[1].split("\n\n")[0]
    uses: dict[str, set[str]] = {}
    for folder, cell in re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", table, re.MULTILINE):
        named = set(re.findall(r"`(\w+)`", cell))
        uses[folder] = set(uses) - named if "all above" in cell else named
    return uses


def reachable(folder: str, uses: dict[str, set[str]]) -> set[str]:
    return {folder, "base"}.union(*(reachable(used, uses) for used in uses.get(folder, ())))


def main() -> None:
    uses = read_uses()
    folders = {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}
    faults = [f"{name} is only in one of src/ and the table" for name in folders ^ set(uses)]
    for folder in sorted(folders):
        forbidden = folders - reachable(folder, uses)
        for path in sorted((ROOT / "src" / folder).rglob("*.*")):
            included = set(re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE))
            for name in included & forbidden:
                faults.append(f"{path.relative_to(ROOT)} includes {name}/")
    if faults:
        sys.exit("\n".join([*faults, "See the table of folders in docs/architecture.md."]))


if __name__ == "__main__":
    main()
