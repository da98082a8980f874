"""Games of bots or policies as arrays, to learn from."""

from __future__ import annotations

import contextlib
import pathlib
from typing import cast

import numpy as np
from typing_extensions import Unpack

from . import _native, reports
from ._layout import Keywords, Layouts, Setups, fitted, for_each, native_of, setup_of, weight_of
from ._output import output
from ._seating import PolicyRegistry, entrants
from ._setup import Path, Players, Setup, check_keywords, options, trains_on_its_threads

FORMAT = 1


@trains_on_its_threads
def record(
    players: Players = 2,
    *,
    games: int = 1000,
    out: Path | None = None,
    setups: Setups | None = None,
    layout: Layouts | None = None,
    seed: int | None = None,
    first_game: int = 0,
    threads: int | None = None,
    **setup: Unpack[Setup],
) -> reports.Record:
    """Play the games that `simulate` would, and keep every decision, to learn from.

    It is all held in memory: about 10 KB for a standard game of two. A record that does not fit is a `MemoryError`.

    Args:
        players: a count of `buyer`s, or the bot, expert or policy in each seat.
        out: an `.npz` file, for `numpy.load`.
        setups, layout: as in `EnvV1`, but with no hidden rules. With either, the spaces are those of `Europoly-v1`.
        games, seed, first_game, threads, **setup: as in `simulate`.

    Returns:
        Arrays with a row for each decision of every seat.

    Example:
        >>> data = europoly.record(["shrewd", "buyer"], games=100, seed=1)
        >>> shrewd = data["seats"] == 0
        >>> examples, labels = data["observations"][shrewd], data["actions"][shrewd]
    """
    check_keywords(record, setup)
    if out is not None and pathlib.Path(out).suffix != ".npz":
        raise ValueError(f"{out}: a record's name ends in .npz")
    common = {"players": players, **setup}
    registry = PolicyRegistry()

    def load(name: str, keywords: Keywords) -> tuple[str, _native.Setup]:
        if keywords.get("opponents") is not None:
            raise ValueError("every seat is recorded, so name them all in `players`")
        if keywords.get("hidden_rules"):
            raise ValueError("a record has no hidden rules; name them in `rules`")
        return name, options(registry(entrants(keywords["players"])), setup_of(keywords)).load()

    loaded = [load("the setup", common)] if setups is None else for_each("setups", setups, common, load)
    shown = None if setups is None and layout is None else fitted([] if layout is None else layout, loaded, common)
    batch = _native.Batch(games, seed, first_game, threads)
    played = [it for _, it in loaded]
    weights = [1.0] if setups is None else for_each("setups", setups, {}, lambda _, keywords: weight_of(keywords))
    with contextlib.nullcontext() if out is None else output(out, played) as file:
        flat = _native.record(played, weights, native_of(shown), batch)
        arrays = {key: np.asarray(it) for key, it in (flat | {"seed": batch.seed, "format": FORMAT}).items()}
        for key, names in ("observations", "observation_names"), ("masks", "action_names"):
            arrays[key] = arrays[key].reshape(-1, len(arrays[names]))
        # With a signed array, NumPy would turn an unsigned one into floats.
        if int(first_game) + int(games) <= np.iinfo(np.int64).max:
            arrays["games"] = arrays["games"].view(np.int64)
        if file:
            np.savez_compressed(file, **arrays)  # type: ignore[arg-type]
    return cast(reports.Record, arrays)
