"""A policy from a file, for the command's `--players FILE.py:NAME`."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import operator
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType

from . import _native
from ._layout import layout_of, native_of
from ._setup import Masks, Observations, Policies

_modules: defaultdict[Path, dict[str, ModuleType]] = defaultdict(dict)


@contextlib.contextmanager
def _blaming(file: str) -> Iterator[None]:
    """Name the file's line in what is raised. Whatever it prints goes to standard error, apart from the reports."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename) == Path(file).resolve()]
        line = lines[-1] if lines else error.lineno if isinstance(error, SyntaxError) else None
        why = error.msg if isinstance(error, SyntaxError) else error
        raise RuntimeError(f"{file}{f':{line}' if line else ''}: {type(error).__name__}: {why}") from error


@contextlib.contextmanager
def _within(folder: Path) -> Iterator[None]:
    """The folder's modules are found, and only meanwhile: another agent may have a `model.py` of its own."""
    own = _modules[folder]
    sys.path.insert(0, str(folder))
    sys.modules.update(own)
    before = set(sys.modules)
    try:
        yield
    finally:
        own.update({name: sys.modules[name] for name in sys.modules.keys() - before if _lies_in(folder, name)})
        sys.path.remove(str(folder))
        for name in own:
            sys.modules.pop(name, None)


def _lies_in(folder: Path, name: str) -> bool:
    top = getattr(sys.modules.get(name.partition(".")[0]), "__dict__", {})
    return any(Path(place).parent == folder for place in top.get("__path__") or [top.get("__file__") or ""])


@functools.cache
def _module(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if spec is None or spec.loader is None:
        raise ImportError("it cannot be imported")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module


def load(file: str, name: str) -> tuple[Callable[..., list[int]], _native.Layout | None]:
    if not (path := Path(file).resolve()).is_file():
        raise RuntimeError(f"{file}: there is no such file")
    with _within(path.parent), _blaming(file):
        policy = operator.attrgetter(name)(_module(path))
        if not callable(policy):
            raise TypeError(f"`{name}` is not a function of (observations, masks)")
    policies = Policies([policy])

    def ask(player: int, count: int, observations: Observations, masks: Masks) -> list[int]:
        with _within(path.parent), _blaming(file):
            return policies(player, count, observations, masks)

    return ask, native_of(layout_of(policy))
