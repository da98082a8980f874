"""A policy's score on a suite."""

from __future__ import annotations

import os
from typing import Literal, cast

from . import _native, reports
from ._expert import Expert
from ._lab import evaluate
from ._layout import Keywords, Layout, for_each, setup_of, table_size
from ._novelty import novelty_score
from ._reference import informed_keywords, reference_expert
from ._scores import ScoredTable, score_of
from ._seating import one_learner
from ._setup import Bot, Player, names, one_of, seated
from ._suites import Suite, fixed_suite, name_in_scores, suite

__all__ = ["Suite", "benchmark", "suite"]  # Pickles look for all three here.


def benchmark(
    policy: Player,
    suite: str | Suite,
    *,
    games: int | None = None,
    split: Literal["test", "train"] = "test",
    threads: int = 1,
    opponent: Player | None = None,
) -> reports.Score:
    """Score a policy on a suite. Every policy meets the same dice.

    Args:
        policy: a policy, a bot or an expert. A policy is shown `suite.layout`, unless it has a `layout` of its own. In
            `novelty` it may have the methods `begin_run()` and `end_game(result)`.
        suite: a `Suite`, or the name of a fixed one.
        games: how many to play in each setup, for a quick look. It is rounded up, so that every seat gets each
            deal. The default is the suite's own number.
        split: `"train"` scores the training setups instead, to show the gap.
        threads: how many to play on. It does not change the score.
        opponent: who takes all the other seats: a bot, an expert, a policy, or `"expert"` for each setup's reference
            expert. The default is a setup's own `opponents`, or else the suite's `opponent`.

    Returns:
        The mean win rate over the setups, and the rate in each.

    Example:
        >>> score = europoly.benchmark("shrewd", "tycoon", opponent="expert", games=20)
        >>> score["games"], score["opponent"]
        (20, 'expert')
    """
    one_of("split", split, ["test", "train"])
    chosen = suite if isinstance(suite, Suite) else fixed_suite(suite)
    setups = getattr(chosen, split)
    default = chosen.opponent if opponent is None else opponent
    names([policy, default])
    games = chosen.games if games is None else games
    _native.Batch(games, 0, 0, threads)  # It refuses a wrong count before any expert is trained.

    # For each setup, its own opponents, or None where the default takes their seats.
    named = for_each(split, setups, {}, lambda _, keywords: _named_opponents(keywords))
    if not named:
        raise ValueError(f"the suite {chosen.name} has no {split} setups")
    if opponent is not None:
        named = [None] * len(setups)
    tables = [
        _table(keywords, own, default, chosen.seed + number, threads)
        for number, (keywords, own) in enumerate(zip(setups, named, strict=True))
    ]

    has_hidden_rules = [bool(keywords.get("hidden_rules")) for keywords in setups]
    if all(has_hidden_rules):
        score = novelty_score(policy, tables, chosen.layout, games, threads)
    elif any(has_hidden_rules):
        raise ValueError(f"either all the {split} setups must have `hidden_rules`, or none")
    else:
        results = [_result(index, policy, table, chosen.layout, games, threads) for index, table in enumerate(tables)]
        score = score_of(results)

    opponents_name = "the setups' own" if any(named) else _name_of(default)
    heading = {"suite": name_in_scores(chosen), "version": chosen.version, "split": split, "opponent": opponents_name}
    return cast(reports.Score, heading | score)


def _named_opponents(keywords: Keywords) -> list[Player] | None:
    """None if the setup gives only the size of its table."""
    players = keywords.get("players")
    (_learner, *opponents), _seat = one_learner(keywords.get("opponents"), players, 0)
    is_a_count = players is None or not any(seated(players, "", ""))
    return None if is_a_count and keywords.get("opponents") is None else opponents


def _table(keywords: Keywords, own: list[Player] | None, default: Player, seed: int, threads: int) -> ScoredTable:
    others = table_size(keywords) - 1
    uninformed: list[Bot | None] = [None] * (1 + others)
    if own is not None:
        return ScoredTable(keywords, own, uninformed, seed)
    if not _is_reference(default):
        return ScoredTable(keywords, [default] * others, uninformed, seed)
    opponents: list[Player] = [reference_expert(keywords, threads)] * others
    if not keywords.get("hidden_rules"):
        return ScoredTable(keywords, opponents, uninformed, seed)
    # If the change misled the opponents too, a policy could gain from it without noticing it.
    informed = reference_expert(informed_keywords(keywords), threads)
    return ScoredTable(keywords, opponents, [None, *[informed] * others], seed)


def _is_reference(opponent: Player) -> bool:
    return isinstance(opponent, str) and opponent.strip().lower() == "expert"


def _name_of(opponent: Player) -> str:
    """Only the reference expert is called "expert"."""
    if isinstance(opponent, Expert):
        return "an expert of one's own"
    return "a policy" if callable(opponent) else os.fspath(opponent)


def _result(
    setup: int, policy: Player, table: ScoredTable, layout: Layout, games: int, threads: int
) -> reports.SetupScore:
    """Each deal is played from every seat."""
    report = evaluate(
        {"ours": policy},
        table.opponents,
        games=games,
        seed=table.seed,
        threads=threads,
        duplicate=True,
        layout=layout,
        **setup_of(table.keywords),
    )
    return {"setup": setup, "games": report["games"], "win_rate": report["win_rate"], "interval": report["interval"]}
