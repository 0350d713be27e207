"""Turns a command's help into a man page."""

import re
from collections.abc import Iterator

from commands import Command, Section

GLYPHS = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha",
                        "~": r"\(ti"})


def name_of(command: Command) -> str:
    return "-".join(command.words)


def escaped(text: str) -> str:
    return re.sub(r"^\.", r"\\&.", text.strip().translate(GLYPHS))


def term(text: str) -> str:
    """Bold, but for placeholders, which are in italics."""
    spaced = escaped(re.sub(",-", ", -", text))
    return r"\fB" + re.sub(r"\b[A-Z][A-Z_]+\b|(?<= )N\b", r"\\fI\g<0>\\fB", spaced) + r"\fR"


def lines_of(section: Section) -> Iterator[str]:
    if section.heading == "Examples":
        yield from [".SH EXAMPLES", ".EX", *map(escaped, section.lines), ".EE"]
        return
    if not section.heading:
        yield from [".PP", *map(escaped, section.lines)]
        return
    if section.heading in ("Commands", "Options", "Environment"):
        yield f".SH {section.heading.upper()}"
    else:
        yield f".SS {escaped(section.heading)}"
    for entry in section.entries():
        yield from [".TP", term(entry.term), escaped(entry.text) or r"\&"]


def page(command: Command, related: list[Command], version: str, date: str) -> str:
    name = escaped(name_of(command))
    body = [line for section in command.sections for line in lines_of(section)]
    if body[0] == ".PP":
        body[0] = ".SH DESCRIPTION"
    references = [f".BR {escaped(name_of(other))} (1)" for other in related]
    return "\n".join([
        f'.TH {name.upper()} 1 {date} "{version}" "User Commands"',
        ".nh", ".ad l",
        ".SH NAME", rf"{name} \- {escaped(command.summary)}",
        ".SH SYNOPSIS", "\n.br\n".join(map(term, command.usage)),
        *body,
        ".SH SEE ALSO", ",\n".join(references),
        ".PP", "The manual is in the folder", ".I share/doc/sonde", "of the installation.", ""])
