"""Types into an interactive shell."""

import os
import pty
import subprocess
import tempfile
from pathlib import Path

START_OF_LINE = "\x01"


def completed(shell, setup, lines, cwd, env):
    """What each of the lines has become after a press of Tab at its end."""
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results")
        keys = [setup] + [f"{line}\t{START_OF_LINE}>>{results} echo " for line in lines] + ["exit"]
        keyboard, terminal = pty.openpty()
        with subprocess.Popen(["timeout", "--foreground", "-s", "KILL", "60", *shell], cwd=cwd,
                              env={**env, "HOME": folder, "TERM": "xterm"}, stdin=terminal,
                              stdout=terminal, stderr=terminal, start_new_session=True):
            os.close(terminal)
            os.write(keyboard, "\n".join(keys).encode() + b"\n")
            try:
                while os.read(keyboard, 4096):
                    pass
            except OSError:  # the shell has closed the terminal
                os.close(keyboard)
        return results.read_text().splitlines()
