import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
COMMAND = str(Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug" / "europoly")
SEATS = {"rulings.turn_order": "seats"}

# A background job inherits Ctrl-C as ignored, and one under `nohup` the hang-up too. It would pass that on to the
# programs under test.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EUROPOLY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("TERM", "xterm")
    for name in "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE":
        monkeypatch.delenv(name, raising=False)


def run(arguments, typed="", status=0):
    """Run the command, and check its exit status."""
    arguments = arguments.split() if isinstance(arguments, str) else arguments
    typed = typed.encode() if isinstance(typed, str) else typed
    done = subprocess.run([COMMAND, *map(str, arguments)], input=typed, capture_output=True, timeout=120)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    return done


def report(arguments):
    return json.loads(run(arguments + " --json").stdout)


def states(arguments, typed):
    """What each `state` among the typed lines printed."""
    return [json.loads(line) for line in run(arguments, typed).stdout.splitlines() if line.startswith('{"round"')]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def until_it_writes(process):
    """A draft has no name, so this goes by the bytes that the process has written."""
    deadline = time.monotonic() + 20
    while int(Path(f"/proc/{process.pid}/io").read_text().split()[3]) < 100_000 and time.monotonic() < deadline:
        time.sleep(0.02)


def finish(game, bot="buyer"):
    while game.pending:
        game.play(game.advice(bot))
    return game.state()


class Alarmist:
    """A policy that says after every game that the rules have changed."""

    def __call__(self, observations, masks):
        return masks.argmax(axis=1)

    def end_game(self, result):
        return True


def expect_snapshot(name, text):
    """Compare with a fixture, or with the file at an absolute path. UPDATE_SNAPSHOTS=1 writes it instead."""
    file = FIXTURES / name
    if os.environ.get("UPDATE_SNAPSHOTS"):
        file.write_text(text, encoding="utf-8")
    assert text == file.read_text(encoding="utf-8")
