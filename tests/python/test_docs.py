"""The manual: its examples, its links, and the files that it names. And the examples of `--help`."""

import re

import europoly
import examples
import pytest
from conftest import ROOT, finish, run, write
from terminal import Terminal

each_page = pytest.mark.parametrize("page", examples.PAGES, ids=examples.name_of)


def typed(arguments, lines):
    terminal = Terminal(arguments, rows=200)
    for line in lines:
        terminal.type(line + "\r")
    return "\n".join(line.rstrip() for line in terminal.screen.display).strip() + "\n"


def links_of(page):
    """Each link's file and anchor."""
    links = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in links]


@each_page
def test_the_examples(page):
    """Those that need torch are run by `tests/learning/test_manual.py`."""
    examples.run(examples.split_at_torch(page)[0], typed)


@pytest.mark.parametrize(
    "block",
    [
        ("sh", "europoly simulate --rule nonsense\n"),
        ("console", "$ europoly --version\neuropoly 0.0.0\n"),
        ("pycon", ">>> europoly.Game(seed=1).seed\n2\n"),
        ("lua", "return {}\n"),
    ],
    ids=lambda block: block[0],
)
def test_a_wrong_example_is_found(block, monkeypatch):
    monkeypatch.setattr(examples, "SECONDS_TO_START", (0.05, 60))
    with pytest.raises(AssertionError):
        examples.run([block])


@each_page
def test_the_links(page):
    for target, anchor in links_of(page):
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], target


def test_the_readme_links_to_every_page():
    readme, *pages = examples.PAGES
    assert set(pages) - {target for target, _ in links_of(readme)} == set()


def test_the_readme_cites_this_version():
    [citation] = [body for kind, body in examples.blocks_of(ROOT / "README.md") if kind == "bibtex"]
    assert re.search(r"version += \{(.*)\}", citation)[1] == europoly.__version__


def test_the_source_files_that_the_manual_names_exist():
    folders = ["core", "repl", "python", "scripts", "tests"]
    paths = [path.as_posix() for folder in folders for path in source_paths(ROOT / folder)]
    text = "".join(page.read_text(encoding="utf-8") for page in examples.PAGES)
    named = re.findall(rf"`([\w/]+\.(?:rs|js)|(?:{'|'.join(folders)})/[\w/.]+)`", text)
    assert "core/src/engine" in named
    assert [name for name in named if not any(path.endswith("/" + name.rstrip("/")) for path in paths)] == []


def source_paths(folder):
    for path in folder.iterdir():
        yield path
        if path.is_dir() and path.name not in ("target", "node_modules", "corpus"):
            yield from source_paths(path)


def test_the_pages_that_the_source_names_exist():
    files = [path for folder in ("core", "repl", "python", "tests") for path in source_paths(ROOT / folder)]
    text = "".join(file.read_text(encoding="utf-8") for file in files if file.suffix in (".rs", ".py", ".js"))
    named = set(re.findall(r"docs/[\w/]+\.\w+", text))
    assert "docs/architecture.md" in named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_help_groups_the_commands_as_the_manual_does():
    groups = dict(re.findall(r"^(\w+):\n((?:  .*\n)+)", run("--help").stdout, re.MULTILINE))
    commands = {heading: re.findall(r"^  (\w+)", lines, re.MULTILINE) for heading, lines in groups.items()}
    assert list(commands) == ["Play", "Design", "Research", "Other"]
    assert (commands["Play"], commands["Research"]) == (["play", "serve", "review"], ["train", "tournament"])


def test_each_commands_help_ends_with_an_example_that_works():
    finish(game := europoly.Game(seed=1))
    game.save("game.json")
    write("scenarios.txt", "# The big die moves the pawn.\nroll 6 1\nexpect red square 6\n")
    for command in re.findall(r"^  (\w+) ", run("--help").stdout, re.MULTILINE):
        heading, example = run([command, "--help"]).stdout.splitlines()[-2:]
        assert (heading, example.split()[:2]) == ("Example:", ["europoly", command])
        examples.assert_starts(example)
