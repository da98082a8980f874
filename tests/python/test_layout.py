"""The shape of the Rust source: which folder may use which, and what is kept apart."""

import ast
import graphlib
import re
import subprocess
from collections import defaultdict

import pytest
from conftest import ROOT

# Each folder may use those that it lists, whatever they may use, and the files beside `lib.rs` that are not listed.
ARROWS = {
    "core": {
        "edition": [],
        "engine": ["edition"],
        "spaces": ["engine"],
        "chance": ["engine"],
        "heuristics": ["chance"],
        "playout": ["chance"],
        "lua": ["heuristics"],
        "eval": ["heuristics", "playout"],
        "expert": ["eval", "lua"],
        "rulebook": ["expert"],
        "agent": ["rulebook", "spaces"],
        "game": ["agent"],
        "scenario": ["game"],
        "narration": ["game"],
        "session": ["narration"],
        "gym": ["game"],
        "lab": ["gym"],
    },
    "repl": {
        "render": [],
        "lab": ["render"],
        "web": ["render"],
        "review": ["lab", "web"],
        "play": ["review"],
        "serve": ["play"],
        "cli": ["serve"],
    },
}
# The only names at the top of the core that are not from `compat.rs`.
SHARED = {"internal", "Error", "ErrorKind", "Fault", "Place", "Result", "phrase", "tr", "tr_styled"}


def sources(folder):
    """Each file's code, without its comments and its tests."""
    for file in sorted(folder.rglob("*.rs")):
        if not file.stem.endswith("tests") and file.stem != "compat" and file.parent.name != "differential":
            code = file.read_text(encoding="utf-8").split("#[cfg(test)]\nmod tests {")[0]
            yield file, re.sub(r"//.*", "", code)


def names_after(prefix, code):
    """The `a` of each `prefix::a`, and the `a` and `b` of each `prefix::{a, b::c}`."""
    names = set(re.findall(rf"\b{prefix}::(\w+)", code))
    for group in re.findall(rf"\b{prefix}::\{{(.*?)\}};", code, re.DOTALL):
        names |= set(re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^{}]*\}", "", group)))
    return names


def uses(folder, prefix):
    """For each folder or file at the top of a crate, the others that it names."""
    graph = defaultdict(set)
    for file, code in sources(folder):
        part = file.relative_to(folder).with_suffix("").parts[0]
        if part != "lib":
            graph[part] |= names_after(prefix, code) - {part}
    return graph


def reachable(arrows, part):
    return {found for listed in arrows.get(part, []) for found in (listed, *reachable(arrows, listed))}


def forbidden(graph, arrows):
    return [
        (part, used)
        for part, all_used in graph.items()
        for used in sorted(all_used)
        if used in arrows and used not in reachable(arrows, part)
    ]


@pytest.mark.parametrize(("crate", "prefix"), [("core", "internal"), ("repl", "crate")])
def test_folders_follow_the_arrows(crate, prefix):
    folder = ROOT / crate / "src"
    graph, arrows = uses(folder, prefix), ARROWS[crate]
    assert {path.name for path in folder.iterdir() if path.is_dir()} <= arrows.keys()
    assert all(listed in graph[part] for part in arrows for listed in arrows[part])
    assert forbidden(graph, arrows) == []
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("use", ["use crate::high::One;", "use crate::{Error, high::{One, Two}};", "crate::high::f()"])
def test_an_arrow_the_wrong_way_is_found(tmp_path, use):
    (tmp_path / "low").mkdir()
    (tmp_path / "low/part.rs").write_text(use)
    (tmp_path / "high.rs").write_text("use crate::low::Zero;")
    assert forbidden(uses(tmp_path, "crate"), {"low": [], "high": ["low"]}) == [("low", "high")]


@pytest.mark.parametrize(
    ("folder", "prefix"),
    [("core/src", "crate"), *((door, "europoly_core") for door in ("repl/src", "python/src", "tests/fuzz/targets"))],
)
def test_nothing_uses_the_released_names(folder, prefix):
    used = {name for _, code in sources(ROOT / folder) for name in names_after(prefix, code)}
    assert "internal" in used
    assert used - SHARED == set()


def test_one_word_names_one_type():
    homes = defaultdict(list)
    for crate in "core", "repl", "python":
        for file, code in sources(ROOT / crate / "src"):
            for name in re.findall(r"^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait|type) (\w+)", code, re.MULTILINE):
                homes[name].append(file.relative_to(ROOT).as_posix())
    assert homes["Agent"] == ["core/src/agent/description.rs"]
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


RUST_WRITERS = (
    r"File::(?:create\w*|options)|OpenOptions|fs::(?:write|copy|rename|hard_link)|tempfile::|from_path\(|_history\("
)
PYTHON_WRITERS = re.compile(
    r"open|fdopen|write_text|write_bytes|save|savez|savez_compressed|savetxt|tofile|dump|to_csv|mkstemp"
    r"|\w*TemporaryFile|ZipFile|FileIO|copyfile|rename"
)


def rust_writers(folder):
    return {
        (file.name, call)
        for file, code in sources(folder)
        if file != ROOT / "core/src/output.rs"
        for call in re.findall(RUST_WRITERS, code)
    }


def python_writers(folder):
    """Each call that could write a file, with its first argument."""
    calls = (
        (file.name, node)
        for file in folder.glob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call)
    )
    return {
        (file, f"{ast.unparse(call.func)}({', '.join(map(ast.unparse, call.args[:1]))})")
        for file, call in calls
        if PYTHON_WRITERS.fullmatch(ast.unparse(call.func).rpartition(".")[2])
    }


def test_there_is_one_way_to_write_a_file():
    """It is `core/src/output.rs`. What is listed here writes through it, or writes nothing of the user's."""
    assert set().union(*(rust_writers(ROOT / crate / "src") for crate in ("core", "repl", "python"))) == {
        ("file_lock.rs", "File::options"),  # A lock's file is empty.
        ("input.rs", "_history("),  # The line editor keeps its own history.
    }
    assert python_writers(ROOT / "python/europoly") == {
        ("_expert.py", "self._native.save(path)"),
        ("_game.py", "self._game.save(path)"),
        ("_record.py", "np.savez_compressed(file)"),
    }


def test_another_way_to_write_a_file_is_found(tmp_path):
    (tmp_path / "new.rs").write_text("std::fs::write(path, text)")
    (tmp_path / "new.py").write_text("with draft.open('xb') as file: pass")
    assert rust_writers(tmp_path) == {("new.rs", "fs::write")}
    assert python_writers(tmp_path) == {("new.py", "draft.open('xb')")}


def test_the_tests_the_command_and_the_wheel_share_one_build():
    """Cargo builds a library again, and all that depends on it, if another target turns on more of its features."""

    def features(*arguments):
        tree = ["cargo", "tree", "--locked", "--offline", "--prefix=none", "--format={p} {f}", *arguments]
        lines = subprocess.check_output(tree, cwd=ROOT, text=True).splitlines()
        return {line.removesuffix(" (*)").strip() for line in lines if line}

    command = features("--edges=no-dev")
    assert len(command) > 100
    assert command - features("--edges=normal,build,dev") == set()
    assert command - features("--edges=no-dev", "--package=europoly-python") == set()
