"""sonde record --io, against the program's own counts."""

from harness import program
from traces import all_variants, nearly, own_times, view


def files_of(sonde, path):
    return [row for row in view(sonde, "io", path) if row["function"] is None]


def check_bytes(sonde, binary):
    path, done = sonde.record(binary, flags=["--io"])
    files = files_of(sonde, path)
    own = {
        name: (int(read), int(written))
        for name, read, written in (line.rsplit(" ", 2) for line in done.stdout.splitlines())
    }
    assert len(own) == 9
    for name, counts in own.items():
        found = [
            row for row in files
            if (name in row["file"] if "->" in name else row["file"] == str(sonde.folder / name))
        ]
        assert [(row["read_bytes"], row["write_bytes"]) for row in found] == [counts], name

    written = sonde.folded("--metric", "io-write-bytes", path)
    assert written.total == sum(count for _, count in own.values()) + len(done.stdout.encode())
    assert written.value("main;streams") == own["stream"][1]
    assert written.value("interrupted;write_in_handler") == own["handler"][1]


@all_variants
def test_every_byte_counts_once(sonde, abi):
    check_bytes(sonde, program("tracing/io.c", abi))


def test_time_in_a_blocking_read(sonde):
    path, done = sonde.record(program("tracing/wall.c", ""), flags=["--io"])
    slowest = files_of(sonde, path)[0]
    assert (slowest["kind"], slowest["calls"], slowest["read_bytes"]) == ("pipe", 2, 1)
    assert sonde.folded("--metric", "io-time",
                        path).value("reading") == nearly(own_times(done.stdout)["reading"])


def test_pipeline_of_real_programs_and_a_hostile_name(sonde):
    name = "a\x1b[31m b"
    path, _ = sonde.record("sh", "-c", 'seq 100000 | tac > "$0"', name, flags=["--io"])
    size = (sonde.folder / name).stat().st_size
    counts = {row["file"]: (row["read_bytes"], row["write_bytes"]) for row in files_of(sonde, path)}
    assert counts[str(sonde.folder / name)] == (0, size)
    assert (size, size) in [value for file, value in counts.items() if file.startswith("pipe:")]
    assert "\x1b" not in sonde("report", "--view", "io", path).stdout


def test_the_connections_of_a_server_are_summed(sonde):
    script = """import socket
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1])
pairs = [(socket.create_connection(server.getsockname()), server.accept()[0]) for _ in range(12)]
for client, served in pairs: client.send(b"?"); served.recv(1)"""
    path, done = sonde.record("/usr/bin/python3", "-c", script, flags=["--io"])
    text = " ".join(sonde("report", "--view", "io", path).stdout.split())
    assert f"on the 12 connections of tcp 127.0.0.1:{int(done.stdout)} -> *." in text
