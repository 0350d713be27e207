"""What all commands have in common."""

import re


def test_an_unknown_command_is_a_wrong_call(sonde):
    assert "unknown command 'recrod'" in sonde("recrod", status=2).stderr


def test_every_command_has_help_with_examples(sonde):
    overview = sonde("--help").stdout
    assert "Examples:" in overview
    for command in re.findall(r"^  (\w+) {2,}", overview, re.MULTILINE):
        text = sonde(command, "--help").stdout
        assert f"sonde {command}" in text.partition("Examples:")[2]
