"""The choice of collectors at configure time."""

from harness import ROOT, run


def configure(folder, *options, status=0):
    return run("cmake", "-S", ROOT, "-B", folder / "build", "-G", "Ninja", "-DSONDE_TESTS=OFF",
               "-DSONDE_VIEWER=OFF", *options, status=status, timeout=600)


def test_a_missing_toolchain_names_both_remedies(tmp_path):
    compiler = tmp_path / "c++"
    compiler.write_text('#!/bin/sh\ncase "$*" in *-m32*|*-mx32*) exit 1;; esac\nexec c++ "$@"\n')
    compiler.chmod(0o755)
    refused = configure(tmp_path, f"-DCMAKE_CXX_COMPILER={compiler}", status=1)
    message = " ".join(refused.stderr.split())
    assert "-multilib" in message and '-DSONDE_COLLECTOR_ABIS="x86-64"' in message

    def targets(abis):
        configure(tmp_path, f"-DSONDE_COLLECTOR_ABIS={abis}")
        return run("ninja", "-C", tmp_path / "build", "-t", "targets", "all").stdout

    assert "libsonde-collector-x86-64.so" in targets("x86-64")
    assert "libsonde-collector" not in targets("")


def test_an_abi_without_a_compiler_is_left_out_unless_it_is_asked_for(tmp_path):
    no_compiler = "-Dsonde_cross_compiler_aarch64=/bin/false"
    assert "No aarch64 collector" in configure(tmp_path, no_compiler).stdout
    refused = configure(tmp_path, "-DSONDE_COLLECTOR_ABIS=x86-64,aarch64", status=1)
    assert "g++-aarch64-linux-gnu" in refused.stderr
