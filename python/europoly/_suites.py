"""The benchmark's fixed suites of setups.

A suite is part of what stays stable: to change anything in one, add a version.
"""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeAlias, TypeVar

from ._expert import Expert
from ._layout import Layout
from ._reference import reference_expert
from ._setup import one_of

Item = TypeVar("Item")
Setups: TypeAlias = list[dict[str, Any]]


@dataclass(frozen=True)
class Suite:
    """Setups to train on, and others to be scored on by `benchmark`. Get a fixed one from `suite`, or make your own.

    Its arguments are also its attributes.

    Args:
        name, version: what a score calls it.
        train, test: the setups, as dicts like an environment's `setups`.
        games: how many `benchmark` plays in each setup.
        seed: setup `i` is scored with `seed + i`. The default is larger than any seed that is drawn at random.
        opponent: whom `benchmark` seats against a policy, unless the call or a setup names another.
    """

    name: str
    version: int
    train: Setups
    test: Setups
    games: int
    seed: int = 7_000_000_000_000
    opponent: str = "buyer"

    @cached_property
    def layout(self) -> Layout:
        """The layout of all its setups, which `benchmark` shows a policy."""
        return Layout(self.train + self.test)

    def expert(self, setup: int = 0) -> Expert:
        """Get a reference expert, to play against or to learn from.

        Args:
            setup: an index into `test`.

        Returns:
            The expert of that setup. It knows of no hidden rule.
        """
        if not -len(self.test) <= setup < len(self.test):
            raise IndexError(f"the test setups of {self.name} are 0 to {len(self.test) - 1}, not {setup}")
        return reference_expert(self.test[setup])

    def __repr__(self) -> str:
        return f"<europoly.Suite {self.name}-v{self.version}: {len(self.train)} to train, {len(self.test)} to test>"


def shuffled(items: Iterable[Item], key: str) -> list[Item]:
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
        dealt = {term: shuffled(sums, f"{term} {number}") for term, sums in TERMS.items()}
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
            f"rules.{rule}.{key}": shuffled(values[first::2], f"{' '.join(rules)} {rule} {key} {draw}")[0]
            for rule in rules
            for key, values in PARAMETERS[rule].items()
        }
        # An agreed duration, since some of these rules keep everyone solvent for ever.
        return {"rules": list(rules), "settings": settings, "rounds": 60}

    several = (it for size in (2, 3) for it in itertools.combinations(PARAMETERS, size) if set(it) & set(DECIDING))
    known, unseen = shuffled(several, "rules"), []
    for rule in DECIDING * 3:
        unseen.append(next(rules for rules in known if rule in rules))
        known.remove(unseen[-1])
    known += [(rule,) for rule in PARAMETERS]
    train = [setup(rules, 0, draw) for rules in known for draw in range(4)]
    return Suite("rules", 1, train, [setup(rules, 1, 0) for rules in unseen], 4000)


def _classic() -> Suite:
    train, test = ([{"edition": "classic", "players": 4}] for _ in range(2))
    return Suite("classic", 1, train, test, 1000, opponent="expert")


def _bargain() -> Suite:
    train, test = ([{"edition": "bargain", "players": 3}] for _ in range(2))
    return Suite("bargain", 1, train, test, 3000, opponent="expert")


NOVELTIES = ["upside_down", "fee_cap", "two_halves", "fire_sale", "loaded", "swapped", "hurdles", "magnet"]
"""Kinds of the rule `novelty`. Its other kinds are left for users to practise on."""


def _novelty() -> Suite:
    # In an auction, it pays to know what an object will earn. Some of the changes keep everyone solvent for ever.
    def known() -> dict[str, Any]:
        return {"rules": ["auction"], "rounds": 60}

    test = [known() | {"hidden_rules": ["novelty"], "settings": {"rules.novelty.kind": kind}} for kind in NOVELTIES]
    return Suite("novelty", 1, [known()], test, 2000, opponent="expert")


SUITES: dict[str, Callable[[], Suite]] = {
    "tycoon": _tycoon,
    "boards": _boards,
    "rules": _rules,
    "classic": _classic,
    "bargain": _bargain,
    "novelty": _novelty,
}


def suite(name: str) -> Suite:
    """Get one of the benchmark's fixed suites.

    Args:
        name: `classic`, `bargain`, `novelty`, `tycoon`, `boards` or `rules`. In every release a bare name means version
            1, as does `boards-v1`.

    Returns:
        A fresh copy of the suite.

    Example:
        >>> europoly.suite("rules")
        <europoly.Suite rules-v1: 280 to train, 12 to test>
    """
    one_of("suite", name, [*SUITES, *(f"{known}-v1" for known in SUITES)])
    return SUITES[name.removesuffix("-v1")]()


fixed_suite = cache(suite)
"""Never handed out, so nobody changes one, and its layout is worked out once."""


def name_in_scores(chosen: Suite) -> str:
    """A score is not passed off as that of a fixed suite."""
    is_changed = chosen.name in SUITES and chosen != fixed_suite(chosen.name)
    return f"{chosen.name} (changed)" if is_changed else chosen.name
