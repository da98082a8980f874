"""The manual's examples, run as they are written.

A `lua`, `toml` or `text` block that begins with a file's name becomes that file. `python` blocks run. In a `console`
block the `$` line must print what follows it, and a `transcript` is typed into a terminal. A line of `…` skips any.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import COMMAND, ROOT, write
from terminal import Terminal

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def shell(command):
    path = {"PATH": f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        f"exec 2>&1; {command}", shell=True, env=os.environ | path, stdout=subprocess.PIPE, text=True
    ).stdout


def typed(command, lines):
    terminal = Terminal(command.removeprefix("europoly "), rows=200)
    for line in lines:
        terminal.type(line + "\r")
    return "\n".join(line.rstrip() for line in terminal.screen.display).strip() + "\n"


def assert_shows(output, expected):
    pattern = "".join(r"(?:.*\n)*" if line == "…" else re.escape(line) + "\n" for line in expected.splitlines())
    assert re.fullmatch(pattern, output), output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples(page):
    names = {}
    for kind, body in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE):
        first, rest = body.split("\n", 1)
        if kind in ("lua", "toml", "text"):
            write(first.split()[1], body)
        elif kind == "python":
            exec(body, names)
        elif kind == "console":
            assert_shows(shell(first.removeprefix("$ ")), rest)
        elif kind == "transcript":
            assert_shows(typed(first.removeprefix("$ "), re.findall(r"\)> ?(.*)", rest)[:-1]), rest)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
