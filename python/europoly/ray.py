"""`simulate` shared out over Ray tasks."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

from typing_extensions import Unpack

from . import _native, reports
from ._extras import extra
from ._layout import Layout, Layouts
from ._seating import Entrant, PolicyRegistry, batch_layout, entrants
from ._setup import Entrants, Path, Setup, check_keywords, options, trains_on_its_threads

with extra("ray"):
    import ray

__all__ = ["simulate"]


@dataclass(frozen=True)
class _Job:
    """All that the shards have in common."""

    setup: _native.Setup
    players: list[Entrant]
    """For the policies among them, which a setup leaves behind when it is pickled."""
    layout: Layout | None
    expert: _native.Expert | None
    seed: int
    threads: int
    rotate: bool
    detail: bool
    duplicate: bool
    with_rows: bool


def _play(job: _Job, first_deal: int, games: int) -> tuple[str, bytes]:
    registry, policies = PolicyRegistry(job.layout), {}
    for index, (name, player) in enumerate(job.players):
        if callable(player):
            policy = registry.policy(player)
            policies[index] = policy if name is None else _native.Player.named(policy, name)
    batch = _native.Batch(games, job.seed, first_deal, job.threads, job.rotate, job.detail)
    variance = job.duplicate, job.expert is not None
    return _native.tally(job.setup.with_policies(policies), batch, variance, job.expert, job.with_rows)


@trains_on_its_threads
def simulate(
    players: Entrants = 2,
    *,
    games: int = 10_000,
    seed: int | None = None,
    first_game: int = 0,
    shards: int | None = None,
    threads: int | None = None,
    rotate: bool = False,
    detail: bool = False,
    csv: Path | None = None,
    html: Path | None = None,
    duplicate: bool = False,
    luck: bool = False,
    layout: Layouts | None = None,
    **setup: Unpack[Setup],
) -> reports.Simulation:
    """Run `europoly.simulate` on a Ray cluster.

    Call `ray.init()` first. Other machines need the package, but not your files.

    Args:
        shards: how many tasks share the games. The default is four for each core.
        threads: the cores that each task takes. The default is one.
        players, games, seed, first_game, rotate, detail, csv, html, duplicate, luck, layout, **setup: as in
            `europoly.simulate`.

    Returns:
        Exactly the report that one machine would give. The files are the same too.
    """
    check_keywords(simulate, setup)
    if not ray.is_initialized():
        raise RuntimeError("call ray.init() first")
    cores, threads = int(ray.cluster_resources().get("CPU", 1)), threads or 1
    shards = 4 * cores if shards is None else shards
    if min(games, shards) < 1:
        raise ValueError(f"there must be at least one game and one shard, not {games} and {shards}")

    table = entrants(players)
    shown = batch_layout(layout, {"players": len(table), **setup})
    loaded = options(PolicyRegistry(shown)(table), setup).for_batch().load()
    detail = detail or html is not None
    batch = _native.Batch(games, seed, first_game, threads, rotate, detail)
    games_per_deal = len(table) if duplicate else 1
    deals = -(-games // games_per_deal)

    def played() -> Iterator[tuple[str, bytes]]:
        expert = loaded.luck_expert() if luck else None
        job = _Job(loaded, table, shown, expert, batch.seed, threads, rotate, detail, duplicate, csv is not None)
        # A task that asks for more cores than a node has would wait for ever.
        most = max(int(node["Resources"].get("CPU", 0)) for node in ray.nodes())
        task, shared = ray.remote(num_cpus=min(threads, max(most, 1)))(_play), ray.put(job)
        count = min(shards, deals)
        edges = [first_game + deals * shard // count for shard in range(count + 1)]
        pending = [task.remote(shared, first, (end - first) * games_per_deal) for first, end in pairwise(edges)]
        while pending:
            yield ray.get(pending.pop(0))

    text = _native.merge(loaded, batch, (csv, html), (duplicate, luck), played())
    return cast(reports.Simulation, json.loads(text))
