"""The command `sonde html`. viewer/tests has the tests of the page itself."""

import os

import pytest

PAGE_START = "<!doctype html>"


@pytest.fixture
def stacks(tmp_path):
    path = tmp_path / "my app é.folded"
    path.write_text("main;work 3\n")
    return path


def test_the_page_is_named_after_its_input_and_replaces_an_earlier_page(sonde, stacks):
    page = stacks.with_suffix(".html")
    assert page.name in sonde("html", stacks).stderr
    first = page.read_text()
    assert first.startswith(PAGE_START)
    stacks.write_text("main;other 5\n")
    sonde("html", stacks)
    assert page.read_text() != first


def test_without_an_input_it_takes_the_newest_recording(sonde):
    recording, _ = sonde.record("true")
    sonde("html")
    assert recording.with_suffix(".html").read_text().startswith(PAGE_START)


def test_a_page_on_stdout_equals_the_file(sonde, stacks):
    sonde("html", stacks)
    assert sonde("html", "-o", "-", stacks).stdout == stacks.with_suffix(".html").read_text()


def test_it_replaces_nothing_of_value(sonde, stacks):
    recording, _ = sonde.record("true")
    users = stacks.with_suffix(".html")
    users.write_text("<p>mine")
    before = [path.read_bytes() for path in (users, stacks, recording)]
    assert "is no page of sonde's" in sonde("html", stacks, status=1).stderr
    assert "both an input and the output" in sonde("html", "-o", stacks, stacks, status=1).stderr
    assert "is a recording" in sonde("html", "-o", recording, stacks, status=1).stderr
    sonde("html", "-o", users, "--metric", "none", stacks, status=1)
    assert [path.read_bytes() for path in (users, stacks, recording)] == before


@pytest.mark.parametrize("words, message", [
    (["--diff"], "give two profiles"),
    (["--vs", "other"], "--vs needs --diff"),
    (["--open", "-o", "-"], "--open needs a file"),
    (["--source-map", "old"], "OLD=NEW"),
])
def test_wrong_calls(sonde, stacks, words, message):
    assert message in sonde("html", stacks, *words, status=2).stderr
    assert list(stacks.parent.iterdir()) == [stacks]


def test_profiles_without_a_common_metric_cannot_be_compared(sonde, stacks):
    recording, _ = sonde.record("true")
    assert "cannot compare" in sonde("html", "--diff", stacks, recording, status=1).stderr


def test_open_hands_the_page_to_the_desktop(sonde, stacks, tmp_path):
    environment = {**os.environ, "PATH": str(tmp_path)}
    done = sonde("html", "--open", stacks, env=environment, status=1)
    assert "Install xdg-utils" in done.stderr
    assert stacks.with_suffix(".html").exists()

    opener = tmp_path / "xdg-open"
    opener.write_text('#!/bin/sh\necho "opened $1"\n')
    opener.chmod(0o755)
    done = sonde("html", "--open", stacks, env=environment)
    assert done.stdout == f"opened {stacks.with_suffix('.html')}\n"
