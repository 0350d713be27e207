"""Reads sonde's commands and options from what --help prints."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ENTRY = re.compile(r"  (\S.*?)(?: {2,}(.*))?")
OPTION = re.compile(r"(?:^|, ?)(--?\w[\w-]*)(?:[ =]([^,]+))?")
CHOICES = re.compile(r": ([\w-]+(?:, [\w-]+)+)(?: \(default: [^)]*\))?$")


@dataclass
class Entry:
    """A row of a table, such as `-o,--output FILE` and what it does."""
    term: str
    text: str


@dataclass
class Section:
    """A paragraph. Under a heading it is a table, or else the examples."""
    heading: str
    lines: list[str]

    def entries(self) -> list[Entry]:
        entries: list[Entry] = []
        for line in self.lines:
            if row := ENTRY.fullmatch(line):
                entries.append(Entry(row[1], row[2] or ""))
            elif entries:
                entries[-1].text = f"{entries[-1].text} {line.strip()}".strip()
        return entries


@dataclass
class Option:
    name: str
    text: str
    placeholder: str = ""
    choices: list[str] = field(default_factory=list)

    @property
    def needs_value(self) -> bool:
        return bool(self.placeholder) and not self.placeholder.startswith("[")

    @property
    def takes_folder(self) -> bool:
        return bool(re.match("FOLDER|DIR", self.placeholder))

    @property
    def takes_file(self) -> bool:
        return bool(re.search("FILE|PATH|EXPERIMENT", self.placeholder))


@dataclass
class Command:
    words: list[str]  # from `sonde` on
    summary: str
    usage: list[str]
    sections: list[Section]
    children: list["Command"]

    @property
    def runs_a_program(self) -> bool:
        return not self.children and "[ARG" in self.usage[0]

    def options(self) -> list[Option]:
        found: dict[str, Option] = {}
        for section in self.sections:
            for entry in section.entries():
                found |= {option.name: option for option in options_of(entry)}
        for name in re.findall(r"--\w[\w-]*", " ".join(self.usage)) + ["--help"]:
            found.setdefault(name, Option(name, ""))
        return list(found.values())

    def walk(self) -> Iterator["Command"]:
        yield self
        for child in self.children:
            yield from child.walk()


def options_of(entry: Entry) -> list[Option]:
    """The names of an entry share the placeholder of the last."""
    if not entry.term.startswith("-"):
        return []
    names = OPTION.findall(entry.term)
    listed = CHOICES.search(entry.text)
    choices = listed[1].split(", ") if listed else []
    return [Option(name, entry.text, names[-1][1], choices) for name, _ in names]


def section_of(paragraph: str) -> Section:
    first, *rest = paragraph.splitlines()
    if first.endswith(":") and rest and rest[0].startswith("  "):
        return Section(first.removesuffix(":"), rest)
    return Section("", [first, *rest])


def summaries(sections: list[Section]) -> dict[str, str]:
    """The words that may come next. `display text` and `display html` are both under `display`."""
    found = {}
    for section in sections:
        for entry in section.entries() if section.heading == "Commands" else []:
            name, *rest = entry.term.split()
            found[name] = f"The {name} commands of gprofng" if rest else entry.text
    return found


def read(sonde: Path, words: list[str], summary: str) -> Command:
    text = subprocess.run([str(sonde), *words[1:], "--help"], check=True, stdout=subprocess.PIPE,
                          encoding="utf-8").stdout
    usage, *paragraphs = re.split(r"\n{2,}", text.strip())
    sections = [section_of(paragraph) for paragraph in paragraphs]
    children = [read(sonde, [*words, name], line) for name, line in summaries(sections).items()]
    forms = [line.strip() for line in usage.removeprefix("Usage:").splitlines()]
    return Command(words, summary, forms, sections, children)
