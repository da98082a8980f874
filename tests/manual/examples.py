"""Runs the manual's examples as they are written.

| Block | Is |
|---|---|
| `lua`, `toml`, `text` or `python` that begins with a comment that names a file | written to that file |
| other `python`; `pycon` | run; run by doctest |
| `console` | a `$` line, which must print what follows it. A line of `…` skips any lines. |
| `transcript` | the same, typed into a terminal |
| `sh` | commands. Each `europoly` among them is started, and must not fail before Ctrl-C stops it. |
"""

import doctest
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import europoly

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SECONDS_TO_START = (2, 10, 60)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks_of(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def file_named_by(body):
    named = re.match(r"(?:--|#) (\w+\.\w+)\n", body)
    return named and named[1]


def split_at_torch(page):
    """The blocks before the first one that needs torch, and the rest with the files that it may use."""
    blocks = blocks_of(page)
    first = next((at for at, (kind, body) in enumerate(blocks) if kind != "sh" and "sb3_contrib" in body), None)
    if first is None:
        return blocks, []
    files = [(kind, body) for kind, body in blocks[:first] if file_named_by(body)]
    return blocks[:first], files + blocks[first:]


def launch(command):
    """Start a shell command, in which `europoly` is that of the installed wheel, as it is for users."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.Popen(
        command,
        shell=True,
        env=environment | {"BROWSER": "true"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def stopped_after(seconds, command):
    """Run a command, with Ctrl-C if it lasts that long, and return its exit status and its output."""
    process = launch("exec " + command)
    try:
        output = process.communicate(timeout=seconds)[0]
    except subprocess.TimeoutExpired:
        process.send_signal(signal.SIGINT)
        output = process.communicate(timeout=120)[0]
    return process.returncode, output


def assert_starts(command):
    command = command.replace(" --lan", " --port 0")  # Tests listen on loopback only.
    for seconds in SECONDS_TO_START:
        status, output = stopped_after(seconds, command)
        # The signal itself ends only a Python that is still importing, which has shown nothing yet.
        if status != -signal.SIGINT:
            break
    assert status in (0, 130), f"{command}\n{output}"


def assert_shows(output, expected):
    pattern = "".join(r"(?:.*\n)*" if line == "…" else re.escape(line) + "\n" for line in expected.splitlines())
    assert re.fullmatch(pattern, output), output


def assert_doctest(body):
    test = doctest.DocTestParser().get_doctest(body, {"europoly": europoly}, "the example", None, None)
    assert doctest.DocTestRunner(verbose=False).run(test).failed == 0


def run(blocks, type_into_terminal=None):
    """Returns the variables that the Python blocks made."""
    names = {}
    for kind, body in blocks:
        first, rest = body.split("\n", 1)
        if file := file_named_by(body):
            Path(file).write_text(body, encoding="utf-8")
        elif kind == "python":
            exec(body, names)
        elif kind == "pycon":
            assert_doctest(body)
        elif kind == "console":
            assert_shows(launch(first.removeprefix("$ ")).communicate()[0], rest)
        elif kind == "transcript":
            lines = re.findall(r"\)> ?(.*)", rest)[:-1]
            assert_shows(type_into_terminal(first.removeprefix("$ europoly "), lines), rest)
        elif kind == "sh":
            for command in re.findall(r"^europoly\b.*", body, re.MULTILINE):
                assert_starts(command)
        else:
            assert kind in ("output", "bibtex"), f"nothing runs a block of `{kind}` that names no file"
    return names
