"""`simulate` shared out over Ray tasks."""

from __future__ import annotations

from itertools import pairwise

from typing_extensions import Unpack

from . import _native
from ._extras import extra
from ._lab import Result, bots, parsed
from ._setup import Players, Setup, check_keywords, options

with extra("ray"):
    import ray

__all__ = ["simulate"]


def _tally(setup: _native.Setup, seed: int, first: int, end: int, rotate: bool, detail: bool) -> str:
    return _native.tally(setup, _native.Batch(end - first, seed, first, 1, rotate, detail))


def simulate(
    players: Players = 2,
    *,
    games: int = 10_000,
    seed: int | None = None,
    first_game: int = 0,
    shards: int | None = None,
    rotate: bool = False,
    detail: bool = False,
    **setup: Unpack[Setup],
) -> Result:
    """Exactly the report of `europoly.simulate`, from `shards` one-core tasks: four for each core unless given."""
    check_keywords(simulate, setup)
    if not ray.is_initialized():
        raise RuntimeError("call ray.init() first")
    shards = 4 * int(ray.cluster_resources().get("CPU", 1)) if shards is None else shards
    if min(games, shards) < 1:
        raise ValueError(f"there must be at least one game and one shard, not {games} and {shards}")
    loaded, batch = options(bots(players), setup).load(), _native.Batch(games, seed, first_game, None, rotate, detail)
    edges = sorted({first_game + games * shard // shards for shard in range(shards + 1)})
    task, shared = ray.remote(_tally), ray.put(loaded)
    tallies = ray.get([task.remote(shared, batch.seed, first, end, rotate, detail) for first, end in pairwise(edges)])
    return parsed(_native.merge(loaded, batch, tallies))
