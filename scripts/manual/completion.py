"""Turns the commands into completion for bash and zsh."""

import re
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from commands import Command, Option


def compgen_arguments(option: Option) -> str:
    if option.choices:
        return "-W " + ",".join(option.choices)
    return "-d" if option.takes_folder else "-f" if option.takes_file else "-W ,"


def bash_case(command: Command) -> str:
    options = command.options()
    values = [f"[{option.name}]={quote(compgen_arguments(option))}"
              for option in options if option.needs_value]
    return f"""\
    {quote(" ".join(command.words))})
      children={quote(" ".join(child.words[-1] for child in command.children))}
      options={quote(" ".join(option.name for option in options))}
      values=({" ".join(values)})
      runs_a_program={str(command.runs_a_program).lower()}
      ;;
"""


def for_bash(sonde: Command) -> str:
    template = Path(__file__).with_name("completion.bash").read_text()
    return template.replace("    # CASES\n", "".join(map(bash_case, sonde.walk())))


def zsh_text(text: str) -> str:
    return re.sub(r"[][:\\]", r"\\\g<0>", text)


def zsh_option(option: Option) -> str:
    text = f"[{zsh_text(option.text)}]" if option.text else ""
    if not option.needs_value:
        return f"*{option.name}{text}"
    action = "_files -/" if option.takes_folder else "_files" if option.takes_file else " "
    if option.choices:
        action = f"({' '.join(option.choices)})"
    equals = "=" if option.name.startswith("--") else ""
    return f"*{option.name}{equals}{text}:{zsh_text(option.placeholder)}:{action}"


def zsh_function(command: Command) -> Iterator[str]:
    name = "_" + "_".join(command.words)
    specifications = [zsh_option(option) for option in command.options()]
    if command.children:
        children = [f'{child.words[-1]}\\:"{zsh_text(child.summary)}"'
                    for child in command.children]
        specifications += [f"(-)1:command:(({' '.join(children)}))", "(-)*:: :->rest"]
    elif command.runs_a_program:
        specifications += ["(-)1:program:_command_names -e", "(-)*:: :_normal"]
    else:
        specifications.append("*:file:_files")
    yield f"{name}() {{"
    yield "  local context state state_descr line; local -A opt_args"
    yield " \\\n    ".join(["  _arguments -S", *map(quote, specifications)]) + " && return"
    if command.children:
        yield f"  [[ $state == rest ]] && (($+functions[{name}_$line[1]])) && {name}_$line[1]"
    yield "}\n"


def for_zsh(sonde: Command) -> str:
    functions = [line for command in sonde.walk() for line in zsh_function(command)]
    return "\n".join(["#compdef sonde\n", *functions, '_sonde "$@"\n'])
