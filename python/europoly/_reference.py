"""The reference experts, which are the same on every machine.

Those of the fixed suites' test setups are shipped, in `references`. `tests/bench/references.py` made them.
"""

from __future__ import annotations

import hashlib
import json
import pathlib
import pickle
import warnings
from typing import Any

from . import _native
from ._expert import Expert
from ._lab import train
from ._layout import Keywords, bare, setup_of, table_size
from ._setup import options, rules_of

FOLDER = pathlib.Path(__file__).with_name("references")
SEED = 0
GAMES = 10_000
"""For a setup that has no shipped one. With a seed and a number of games, training gives the same bytes anywhere."""

_trained: dict[bytes, Expert] = {}
"""By the contents of their setups."""


def reference_expert(keywords: Keywords, threads: int | None = None) -> Expert:
    """That of a setup as its players know it."""
    known = known_keywords(keywords)
    for file in FOLDER.glob(f"*-{digest(known)}.expert"):
        return Expert(_native.Expert(file.read_bytes(), "expert"))

    contents = pickle.dumps(bare(known))
    if contents not in _trained:
        warnings.warn(f"a setup has no shipped reference expert, so one is trained on {GAMES:,} games", stacklevel=1)
        _trained[contents] = train(games=GAMES, seed=SEED, threads=threads, **known)
    return _trained[contents]


def known_keywords(keywords: Keywords) -> dict[str, Any]:
    """The size of a setup's table, and its setup keywords without the parameters of hidden rules."""
    hidden = {pathlib.Path(rule).stem for rule in rules_of(keywords.get("hidden_rules"))}
    known: dict[str, Any] = {**setup_of(keywords), "players": table_size(keywords)}
    settings = {
        key: value
        for key, value in (known.pop("settings", None) or {}).items()
        if hidden.isdisjoint(options([], {"settings": {key: value}}).rules_with_settings())
    }
    return known | {"settings": settings}


def informed_keywords(keywords: Keywords) -> dict[str, Any]:
    """A setup with its hidden rules among the others."""
    rules = rules_of(keywords.get("rules")) + rules_of(keywords.get("hidden_rules"))
    return {**setup_of(keywords), "players": table_size(keywords), "rules": rules}


def digest(known: Keywords) -> str:
    """The end of the name of a shipped expert's file."""
    return hashlib.sha256(json.dumps(known, sort_keys=True, default=str).encode()).hexdigest()[:12]
