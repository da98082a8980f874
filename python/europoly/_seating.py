"""Who sits where: learners and their opponents in an environment, and policies in a batch."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from . import _native
from ._layout import Keywords, Layout, Layouts, Setups, bare, fitted, for_each, layout_of, load, native_of, weight_of
from ._setup import Entrants, Player, Players, Policies, Policy, Seated, listed, names, seated

Seat: TypeAlias = int | Literal["random"]
Opponents: TypeAlias = Player | Sequence[Player]
Entrant: TypeAlias = tuple[str | None, Player]
"""A player of a batch, after its name if it was given one."""
Seating: TypeAlias = tuple[list[Player], Seat]
"""The players, and the seat of the first."""


def one_learner(opponents: Opponents | None, players: Players | None, seat: Seat) -> Seating:
    """The learner and then its opponents, and its seat, from either way of naming them."""
    table = seated(2 if players is None else players, "human", "buyer")
    if opponents is not None:
        others = listed(opponents)
        if players is not None and table != seated(len(others) + 1, "human", "buyer"):
            raise ValueError("`players` and `opponents` disagree; give only one of them")
        table = ["human", *others]
    if table.count("human") != 1:
        raise ValueError("there is one learner, called 'human' in `players`; for more, use SelfPlay or PettingZoo")
    return _learner_first(table, seat)


def _any_learners(keywords: Keywords, seat: Seat) -> Seating:
    """A count makes every seat a learner's."""
    if keywords.get("opponents") is not None:
        return one_learner(keywords["opponents"], keywords["players"], seat)
    table = seated(keywords["players"], "human", "human")
    if "human" not in table:
        raise ValueError("`players` is a count, or a list in which each learner is called 'human'")
    return _learner_first(table, seat)


def _learner_first(table: list[Player], seat: Seat) -> Seating:
    """The engine seats its first player, who must be a learner, and fills the other seats in order."""
    first = table.index("human")
    if first > 0 and seat not in (0, first):
        raise ValueError("`players` and `seat` disagree; with `seat`, give `opponents`, or put a learner first")
    return ["human", *table[:first], *table[first + 1 :]], first or seat


class Table(NamedTuple):
    name: str
    players: list[Player]
    seat: Seat
    setup: _native.Setup
    """As its players know it."""
    actual: _native.Setup | None
    """With its hidden rules, if it has any."""
    weight: float

    def seats_of_bots(self) -> set[int]:
        """The seats in which no learner sits, if `seat` is fixed."""
        by_seat = self.players[1:]
        by_seat.insert(0 if self.seat == "random" else self.seat, self.players[0])
        return {seat for seat, player in enumerate(by_seat) if player != "human"}


class Tables(NamedTuple):
    """An environment's setups. With no layout there is one, as in `Europoly-v0`."""

    each: list[Table]
    layout: Layout | None

    @classmethod
    def of_one_learner(
        cls, common: Keywords, seat: Seat, setups: Setups | None = None, layout: Layouts | None = None
    ) -> Tables:
        return cls._of(lambda it: one_learner(it["opponents"], it["players"], seat), common, setups, layout)

    @classmethod
    def of_any_learners(cls, common: Keywords, seat: Seat, setups: Setups | None, layout: Layouts | None) -> Tables:
        return cls._of(lambda it: _any_learners(it, seat), common, setups, layout)

    @classmethod
    def _of(
        cls, seating: Callable[[Keywords], Seating], common: Keywords, setups: Setups | None, layout: Layouts | None
    ) -> Tables:
        def table(name: str, keywords: Keywords) -> Table:
            players, seat = seating(keywords)
            return Table(name, players, seat, *load(players, keywords), weight_of(keywords))

        each = [table("the setup", common)] if setups is None else for_each("setups", setups, common, table)
        if not each:
            raise ValueError("`setups` needs at least one setup")
        is_v0, playing = setups is None and layout is None, [(it.name, it.setup) for it in each]
        shown = None if is_v0 else fitted([] if layout is None else layout, playing, common)
        if any(layout_of(player) not in (None, shown) for it in each for player in it.players):
            raise ValueError("an opponent is shown the environment's layout; give its own as `layout` to Europoly-v1")
        return cls(each, shown)


def entrants(players: Entrants) -> list[Entrant]:
    """A count seats `buyer`s."""
    if not isinstance(players, Mapping):
        return [(None, player) for player in seated(players, "buyer", "buyer")]
    if not all(isinstance(name, str) for name in players):
        raise TypeError("players go by names, as in {'ours': policy, 'base': 'shrewd'}")
    return list(players.items())


def batch_layout(layout: Layouts | None, common: Keywords, *others: _native.Setup) -> Layout | None:
    """That of a batch's policies which have none of their own."""
    if layout is None or isinstance(layout, Layout):
        return layout
    return fitted(layout, [("the setup", bare(common)), *(("the variant", other) for other in others)], common)


class PolicyRegistry:
    """Makes players that the engine asks by itself, in whole batches: one for each policy, wherever it sits."""

    def __init__(self, layout: Layout | None = None) -> None:
        self._layout = layout
        self._known: dict[int, _native.Player] = {}

    def policy(self, policy: Policy) -> _native.Player:
        if id(policy) not in self._known:
            layout = native_of(layout_of(policy) or self._layout)
            self._known[id(policy)] = _native.Player.policy(Policies([policy]), layout)
        return self._known[id(policy)]

    def __call__(self, players: Sequence[Entrant]) -> list[Seated]:
        table: list[Seated] = []
        for name, player in players:
            [engines] = names([self.policy(player) if callable(player) else player])
            if engines is not None and name is not None:
                engines = _native.Player.named(engines, name)
            table.append(engines if isinstance(engines, _native.Player) else player)
        return table
