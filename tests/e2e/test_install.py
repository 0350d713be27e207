"""The installed tree and the Debian package."""

import os
import re
import tempfile
from pathlib import Path

import pytest

from harness import AS_NOBODY, BUILD, M32, SONDE, Folded, program, run
from terminal import completed


def install(prefix, *options, status=0):
    return run("cmake", "--install", BUILD, "--prefix", prefix, *options, umask=0o077,
               status=status)


@pytest.fixture(scope="module")
def tree():
    """Installed under a strict umask, then moved to an awkward place."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        install(Path(folder, "first"))
        yield Path(folder, "first").rename(Path(folder, "moved: café $HOME"))


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def help_of(*words):
    return run(SONDE, *words, "--help").stdout


def all_commands(*words):
    listed = re.search(r"^Commands:\n((?:  .*\n)+)", help_of(*words), re.MULTILINE)
    names = re.findall(r"^  (\S+) ", listed[1], re.MULTILINE) if listed else []
    return [words] + [command for name in set(names) for command in all_commands(*words, name)]


def profile_with(sonde, folder, flags, *options):
    path = folder / "run.sonde"
    run(*AS_NOBODY, sonde, "record", *options, "-o", path, program("split.c", flags), 10,
        cwd=folder)
    return Folded(run(*AS_NOBODY, sonde, "export", "--format", "folded", path).stdout)


@pytest.mark.parametrize("flags, options", [("", []), (M32, ["--heap"])], ids=["64", "32"])
def test_a_moved_tree_works_for_any_user_through_a_link(tree, open_folder, flags, options):
    link = open_folder / "profiler"
    link.symlink_to(tree / "bin/sonde")
    assert profile_with(link, open_folder, flags, *options).share("large") > 0.4


def test_the_tree_uses_its_own_collector(tree, tmp_path):
    maps = run(tree / "bin/sonde", "record", "cat", "/proc/self/maps", cwd=tmp_path).stdout
    assert f"{tree}/lib/sonde/" in maps and str(BUILD) not in maps


def test_only_the_product_is_installed_and_all_may_read_it(tree):
    outside = {name for name in files_in(tree) if not name.startswith(("share/", "lib/sonde/"))}
    assert outside == {"bin/sonde", "include/sonde.h"}
    libraries = {name for name in files_in(tree / "lib/sonde") if not name.startswith("private/")}
    assert libraries == files_in(BUILD / "lib/sonde")
    assert all("libsonde-collector-" in name for name in libraries)
    assert [path for path in [tree, *tree.rglob("*")] if not path.stat().st_mode & 0o004] == []


def test_the_installed_manual_has_all_that_it_links_to(tree):
    links = [(page, target) for page in (tree / "share/doc/sonde").rglob("*.md")
             for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert len(links) > 100
    assert [(page.name, target) for page, target in links
            if not (page.parent / target).exists()] == []


def test_a_private_folder_stays_private(tmp_path):
    (tmp_path / "share").mkdir(mode=0o700)
    install(tmp_path)
    assert (tmp_path / "share").stat().st_mode & 0o777 == 0o700


def test_the_header_stands_alone(tree):
    run("gcc", "-fsyntax-only", "-Werror", "-I", tree / "include", "-xc", "-",
        input="#include <sonde.h>\nint main(void) { sonde_pause(); return 0; }\n")


def test_links_with_gnu_names_come_on_request_and_replace_nothing(tmp_path):
    assert "no sonde" in install(tmp_path, "--component", "gnu-links", status=1).stderr
    install(tmp_path)
    other = tmp_path / "bin/gprofng"
    other.write_text("another program")
    install(tmp_path, "--component", "gnu-links", status=1)
    assert other.read_text() == "another program" and not (tmp_path / "bin/gprof").exists()

    other.unlink()
    for _ in range(2):
        install(tmp_path, "--component", "gnu-links")
    assert [os.readlink(tmp_path / "bin" / name) for name in ("gprof", "gprofng")] == ["sonde"] * 2
    assert run(tmp_path / "bin/gprof", "--help").stdout == help_of("gprof")


def test_man_pages_render_cleanly_and_hold_all_of_the_help(tree):
    commands = all_commands()
    assert ("record",) in commands
    assert len(files_in(tree / "share/man")) == len(commands)
    for words in commands:
        page = tree / "share/man/man1" / ("-".join(["sonde", *words]) + ".1")
        assert run("mandoc", "-Tlint", "-Wwarning", page).stdout == ""
        shown = run("man", "--warnings=w", "--local-file", page,
                    env={"PATH": os.defpath, "MANWIDTH": "80", "LC_ALL": "C.UTF-8"})
        assert shown.stderr == ""
        missing = set(re.findall(r"-*\w+", help_of(*words).lower())) - {"usage"}
        assert missing - set(re.findall(r"-*\w+", shown.stdout.lower())) == set(), words


COMPLETIONS = {
    "sonde rep": "sonde report",
    "sonde --vers": "sonde --version",
    "sonde report --vi": "sonde report --view",
    "sonde report --view dis": "sonde report --view disasm",
    "sonde report --view=dis": "sonde report --view=disasm",
    "sonde report --metric leak-b": "sonde report --metric leak-bytes",
    "sonde report --view tree my": "sonde report --view tree my run.sonde",
    "sonde report --limit my": "sonde report --limit my",
    "sonde report --symbol-path m": "sonde report --symbol-path more/",
    "sonde export --format fire": "sonde export --format firefox",
    "sonde diff a --v": "sonde diff a --vs",
    "sonde merge -o my": "sonde merge -o my run.sonde",
    "sonde record --rate 100 --engine k": "sonde record --rate 100 --engine kernel",
    "sonde record --heap-sample sha256s": "sonde record --heap-sample sha256sum",
    "sonde record -o x -- sha256s": "sonde record -o x -- sha256sum",
    "sonde record sha256sum my": "sonde record sha256sum my run.sonde",
    "sonde record sha256sum --engi": "sonde record sha256sum --engi",
    "sonde display te": "sonde display text",
    "sonde display text -limit 5 -fsum": "sonde display text -limit 5 -fsummary",
    "sonde display text -functions my": "sonde display text -functions my run.sonde",
    "sonde gprof --no-d": "sonde gprof --no-demangle",
}
BASH = ["bash", "--norc", "-i"]
SHELLS = {
    "bash": (BASH, '. "$SHARE/bash-completion/completions/sonde"'),
    "bash-completion": (BASH, ". /usr/share/bash-completion/bash_completion"),
    "zsh": (["zsh", "-fi"], 'fpath+=("$SHARE/zsh/site-functions"); bindkey -e; '
            "autoload compinit; compinit -u -D; unsetopt auto_remove_slash"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(tree, tmp_path, shell):
    (tmp_path / "my run.sonde").touch()
    (tmp_path / "more").mkdir()
    (tmp_path / "share").symlink_to(tree / "share")
    env = {"PATH": os.defpath, "SHARE": tmp_path / "share", "XDG_DATA_DIRS": tmp_path / "share"}
    results = completed(*SHELLS[shell], COMPLETIONS, tmp_path, env)
    assert dict(zip(COMPLETIONS, results)) == COMPLETIONS


def test_the_help_names_each_metric_that_can_be_recorded(sonde):
    path, _ = sonde.record("true", flags=["--heap", "--locks", "--io", "--wall", "--calls"])
    refusal = sonde("report", "--metric", "none", path, status=1).stderr
    offered = re.search(r"--metric METRIC [^:]*:([^(]*)", help_of("report"))[1]
    recorded = refusal.partition("only ")[2].strip().split(", ")
    assert set(recorded) <= set(re.split(r"[,\s]+", offered))


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "DEB", "-B", folder, umask=0o077,
        timeout=600)
    return folder


def test_the_debian_package_names_what_it_needs(packages, open_folder):
    [package] = packages.glob("sonde_*.deb")
    depends = re.findall(r"(?:^|, )([^\s,]+)", run("dpkg-deb", "-f", package, "Depends").stdout)
    run("dpkg-deb", "--extract", package, open_folder)
    sonde = open_folder / "usr/bin/sonde"
    needed = re.findall(r"NEEDED +(?!libsonde)(\S+)", run("objdump", "-p", sonde).stdout)
    shipped = {Path(name).name for name in run("dpkg-query", "-L", *depends).stdout.split()}
    assert needed and set(needed) <= shipped
    assert [name for name in depends if re.search("i386|x32|cross|-dev", name)] == []

    assert {"share/man/man1/sonde.1.gz", "share/zsh/vendor-completions/_sonde",
            "share/doc/sonde/copyright"} <= files_in(open_folder / "usr")
    for entry in run("dpkg-deb", "--contents", package).stdout.splitlines():
        assert re.match("(-rw-r--r--|[-d]rwxr-xr-x) root/root ", entry)
    open_folder.chmod(0o777)
    assert profile_with(sonde, open_folder, "").share("large") > 0.4
