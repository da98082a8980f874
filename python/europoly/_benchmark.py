"""Fixed suites of setups, and a policy's score on one.

A suite is part of what stays stable: to change anything in one, add a version.
"""

from __future__ import annotations

import hashlib
import itertools
import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, TypeAlias, TypeVar

from ._lab import Result, evaluate
from ._layout import Keywords, Layout, for_each, setup_of
from ._seating import one_learner
from ._setup import Player, Setup, one_of

Item = TypeVar("Item")
Setups: TypeAlias = list[dict[str, Any]]


@dataclass(frozen=True)
class Suite:
    name: str
    version: int
    train: Setups
    test: Setups
    games: int
    """How many `benchmark` plays in each setup, unless it is told."""
    seed: int = 7_000_000_000_000
    """That of the first setup's games, and one more for each other's. No fresh seed is so large."""

    @cached_property
    def layout(self) -> Layout:
        """That of all its setups, which `benchmark` shows a policy."""
        return Layout(self.train + self.test)

    def __repr__(self) -> str:
        return f"<europoly.Suite {self.name}-v{self.version}: {len(self.train)} to train, {len(self.test)} to test>"


def _shuffled(items: Iterable[Item], key: str) -> list[Item]:
    """By a hash, so that no release of Python or NumPy changes it."""
    ranked = sorted(enumerate(items), key=lambda it: hashlib.sha256(f"{key} {it[0]}".encode()).digest())
    return [item for _, item in ranked]


def _tycoon() -> Suite:
    # Otherwise the opponent sells anything to one who has spent all their cash, and a learner wins every game.
    train, test = ([{"edition": "tycoon", "settings": {"rules.deal.wary": True}}] for _ in range(2))
    return Suite("tycoon", 1, train, test, 4000)


OBJECTS = "kiosk airport aquapark cafe museum stadium disco carousel theatre diner gallery hotel"
TERMS = {
    "price": [100, 500, 300, 200, 300, 400, 200, 100, 400, 300, 400, 500],
    "fee": [50, 200, 300, 100, 100, 400, 200, 100, 250, 150, 150, 450],
}


def _boards() -> Suite:
    def board(number: int) -> dict[str, Any]:
        dealt = {term: _shuffled(sums, f"{term} {number}") for term, sums in TERMS.items()}
        objects = enumerate(OBJECTS.split())
        return {"settings": {f"objects.{name}.{term}": dealt[term][at] for at, name in objects for term in TERMS}}

    boards = [board(number) for number in range(256 + 16)]
    return Suite("boards", 1, boards[:256], boards[256:], 4000)


PARAMETERS: dict[str, dict[str, Sequence[int]]] = {
    "auction": {"opening": [25, 50, 100, 150, 200], "raise": [25, 50, 75, 100, 125]},
    "gamble": {"stake": [50, 100, 200, 300, 400], "wins_from": [2, 3, 4, 5, 6]},
    "insurance": {"premium": [25, 75, 150, 250, 350, 450, 550]},
    "loan": {"limit": [200, 350, 500, 750, 1000], "interest": [0, 20, 50, 100, 150]},
    "inflation": {"rate": [5, 10, 15, 20, 25]},
    "jackpot": {"share": [20, 40, 60, 80, 100]},
    "neighbours": {"bonus": [25, 50, 75, 100, 125]},
    "salary": {"amount": [20, 40, 60, 80, 100]},
}
"""Training has the first value of each, the third and so on, and the test those between."""
DECIDING = ["auction", "gamble", "insurance", "loan"]


def _rules() -> Suite:
    def setup(rules: Sequence[str], first: int, draw: int) -> dict[str, Any]:
        settings = {
            f"rules.{rule}.{key}": _shuffled(values[first::2], f"{' '.join(rules)} {rule} {key} {draw}")[0]
            for rule in rules
            for key, values in PARAMETERS[rule].items()
        }
        # An agreed duration, since some of these rules keep everyone solvent for ever.
        return {"rules": list(rules), "settings": settings, "rounds": 60}

    several = (it for size in (2, 3) for it in itertools.combinations(PARAMETERS, size) if set(it) & set(DECIDING))
    known, unseen = _shuffled(several, "rules"), []
    for rule in DECIDING * 3:
        unseen.append(next(rules for rules in known if rule in rules))
        known.remove(unseen[-1])
    known += [(rule,) for rule in PARAMETERS]
    train = [setup(rules, 0, draw) for rules in known for draw in range(4)]
    return Suite("rules", 1, train, [setup(rules, 1, 0) for rules in unseen], 4000)


SUITES: dict[str, Callable[[], Suite]] = {"tycoon": _tycoon, "boards": _boards, "rules": _rules}


def suite(name: str) -> Suite:
    """`tycoon`, `boards` or `rules`. A bare name is its version 1, which is also `NAME-v1`, in every release."""
    one_of("suite", name, [*SUITES, *(f"{known}-v1" for known in SUITES)])
    return SUITES[name.removesuffix("-v1")]()


_fixed = cache(suite)
"""Never handed out, so nobody changes one, and its layout is worked out once."""


def _name_of(chosen: Suite) -> str:
    """A score is not passed off as that of a fixed suite."""
    return f"{chosen.name} (changed)" if chosen.name in SUITES and chosen != _fixed(chosen.name) else chosen.name


def _table(_name: str, keywords: Keywords) -> tuple[list[Player], Setup]:
    """A setup's opponents, and its other keywords."""
    (_learner, *opponents), _seat = one_learner(keywords.get("opponents"), keywords.get("players"), 0)
    return opponents, setup_of(keywords)


def benchmark(
    policy: Player,
    suite: str | Suite,
    *,
    games: int | None = None,
    split: Literal["test", "train"] = "test",
    threads: int = 1,
) -> Result:
    """The policy's mean win rate over a suite's setups, with each deal played from every seat.

    It plays against `buyer`, unless a setup names its opponents.
    """
    one_of("split", split, ["test", "train"])
    chosen, results = suite if isinstance(suite, Suite) else _fixed(suite), []
    batch: dict[str, Any] = {"games": chosen.games if games is None else games, "threads": threads, "duplicate": True}
    tables = for_each(split, getattr(chosen, split), {}, _table)
    if not tables:
        raise ValueError(f"the suite {chosen.name} has no {split} setups")
    for number, (opponents, setup) in enumerate(tables):
        seed = chosen.seed + number
        report = evaluate({"ours": policy}, opponents, seed=seed, layout=chosen.layout, **batch, **setup)
        rate = {key: report["bots"][0][key] for key in ("win_rate", "interval")}
        results.append({"setup": number, "games": report["games"], **rate})
    mean = statistics.fmean(it["win_rate"] for it in results)
    # Each setup has dice of its own, so their errors add in squares.
    below, above = (math.hypot(*(it["interval"][end] - it["win_rate"] for it in results)) for end in (0, 1))
    return {
        "suite": _name_of(chosen),
        "version": chosen.version,
        "split": split,
        "games": sum(it["games"] for it in results),
        "win_rate": mean,
        "interval": [mean - below / len(results), mean + above / len(results)],
        "worst": min(results, key=lambda it: it["win_rate"]),
        "results": results,
    }
