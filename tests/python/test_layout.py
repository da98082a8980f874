"""No two Rust files depend on each other, by what they import or by the methods that they call."""

import graphlib
import re

import pytest
from conftest import ROOT

ITEM = r"^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait|fn|const|static|type|macro_rules!) (\w+)"
IN_A_TABLE = r"^ +(?:pub(?:\(\w+\))? enum (\w+)|([A-Z]\w+) (?:\{$|< \d))"


def paths(tree):
    """`a::{b, c::d}` as `a::b` and `a::c::d`."""
    if group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        flat = ",".join(group[1] + part.strip() for part in group[2].split(",") if part.strip())
        return paths(tree[: group.start()] + flat + tree[group.end() :])
    return [tuple(path.split()[0].removesuffix("::self").split("::")) for path in tree.split(",")]


class Crate:
    def __init__(self, folder):
        self.code = {}
        for file in folder.rglob("*.rs"):
            module = file.relative_to(folder).with_suffix("").parts
            text = re.sub(r"//.*", "", file.read_text(encoding="utf-8").split("#[cfg(test)]\nmod tests {")[0])
            if file.stem not in ("tests", "random_rules"):
                self.code[module[:-1] if file.stem in ("mod", "lib") else module] = text

    def items(self, module):
        tabled = re.findall(IN_A_TABLE, self.code[module], re.MULTILINE)
        return {*re.findall(ITEM, self.code[module], re.MULTILINE), *(name for names in tabled for name in names)}

    def imports(self, module):
        return [path for tree in re.findall(r"\buse ([^;<]+);", self.code[module]) for path in paths(tree)]

    def home(self, module, path, seen=()):
        """The module that defines what `path` names, if it is in this crate."""
        if (module, *path) in seen:
            return None
        (first, *rest), seen = path, (*seen, (module, *path))
        inner = {"crate": (), "super": module[:-1]}.get(first, (*module, first))
        if inner in self.code:
            return self.home(inner, rest, seen) if rest else inner
        if first in self.items(module):
            return module
        onward = [(*path[:-1], first) for path in self.imports(module) if path[-1] in (first, "*") and len(path) > 1]
        ours = ("crate", "super", *self.children(module))
        found = (self.home(module, path, seen) for path in onward if path[0] in ours)
        return next((home for home in found if home is not None), None)

    def children(self, module):
        return [other[-1] for other in self.code if other and other[:-1] == module]

    def methods(self, module):
        """Those of the types that the file implements, with each type's home."""
        blocks = re.findall(r"^impl(?:<.*?>)? (\w+)(?:<.*>)? \{$([\s\S]*?)^\}", self.code[module], re.M)
        return {
            (self.home(module, [kind]), kind, name) for kind, body in blocks for name in re.findall(r"fn (\w+)", body)
        }

    def needs(self):
        methods = {module: self.methods(module) for module in self.code}
        graph = {}
        for module, code in self.code.items():
            named = self.imports(module) + [path.split("::") for path in re.findall(r"(?:crate|super)(?:::\w+)+", code)]
            called = {
                (home, kind, name) for home, kind, _ in methods[module] for name in re.findall(r"self\.(\w+)\(", code)
            }
            homes = {self.home(module, path) for path in named} | {it for it in methods if methods[it] & called}
            graph[module] = {home for home in homes if home not in (None, module) and not self.children(home)}
        return graph


@pytest.mark.parametrize("name", ["core", "repl", "python"])
def test_no_files_depend_on_each_other(name):
    crate = Crate(ROOT / name / "src")
    assert any(crate.needs().values())
    graphlib.TopologicalSorter(crate.needs()).prepare()
    assert [module for module in crate.code if crate.children(module) and crate.items(module) - {""}] == []


@pytest.mark.parametrize("back", ["use super::One;", "impl Two {\n    fn two(&self) { self.one() }\n}"])
def test_a_circle_is_found(tmp_path, back):
    (tmp_path / "lib.rs").write_text("pub use {one::One, two::*};")
    (tmp_path / "one.rs").write_text("use crate::Two;\npub struct One;\nimpl Two {\n    fn one(&self) {}\n}")
    (tmp_path / "two.rs").write_text(f"pub struct Two;\n{back}")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(Crate(tmp_path).needs()).prepare()
