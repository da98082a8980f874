"""A flat observation as three matrices: of the players, of the objects, and of the rest."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MISSING = -1
"""The index of an entry that a layout lacks for one row, such as a rule's variable at a table too small for it."""


class Matrices(NamedTuple):
    """What `Layout.split` returns. In `Layout.columns`, each field is the names of its columns.

    Attributes:
        players: `(..., seats, columns)`, with columns such as `cash` and `square.3`. The observer's row comes first,
            and the others follow in order of play.
        objects: `(..., objects, columns)` in board order, with columns such as `price`, `owns` and `opponent1.owns`.
        rest: `(..., columns)`, such as `round` and `step.buy`.
    """

    players: Any
    objects: Any
    rest: Any


class MatrixIndex:
    """Where each cell of the matrices lies in an observation. Every entry has exactly one cell.

    It goes by the entries' names alone, so it serves any layout, with any house rules.
    """

    def __init__(self, names: Sequence[str], objects: Sequence[str], seats: int) -> None:
        self._size = len(names)
        # A rule may give one name to a player's variable and to the game's, so a name has a list of indices.
        self._unclaimed: dict[str, list[int]] = defaultdict(list)
        for index, name in enumerate(names):
            self._unclaimed[name].append(index)

        of_objects = self._claim_object_columns(names, objects)
        of_players = self._claim_player_columns(names, seats)
        rest = sorted(index for indices in self._unclaimed.values() for index in indices)
        self.columns = Matrices(_names(of_players), _names(of_objects), [names[index] for index in rest])
        self._indices = Matrices(_cells(of_players, seats), _cells(of_objects, len(objects)), np.array(rest, np.int64))

    def _claim(self, name: str) -> int:
        return self._unclaimed[name].pop(0) if self._unclaimed[name] else MISSING

    def _claim_object_columns(self, names: Sequence[str], objects: Sequence[str]) -> list[tuple[str, list[int]]]:
        """A column is a family of names that differ only in an object's id, such as `price.kiosk` and `price.hotel`."""
        if not objects:
            return []
        first_object = re.compile(rf"([.=]){re.escape(objects[0])}(?=[.=]|$)")
        columns = []
        for name in names:
            for found in first_object.finditer(name):
                before, after = name[: found.start()], name[found.end() :]
                family = [f"{before}{found[1]}{id_}{after}" for id_ in objects]
                if all(self._unclaimed[member] for member in family):
                    columns.append((before + after, [self._claim(member) for member in family]))
        return columns

    def _claim_player_columns(self, names: Sequence[str], seats: int) -> list[tuple[str, list[int]]]:
        """A column is a name that the first opponent has too, such as `cash` and `opponent1.cash`."""
        columns = []
        for name in names:
            if self._unclaimed[name] and self._unclaimed[f"opponent1.{name}"]:
                family = [name, *(f"opponent{rank}.{name}" for rank in range(1, seats))]
                columns.append((name, [self._claim(member) for member in family]))
        return columns

    def split(self, observations: Any) -> Matrices:
        if not hasattr(observations, "shape"):
            observations = np.asarray(observations, np.float32)
        if tuple(observations.shape[-1:]) != (self._size,):
            raise ValueError(f"this layout has {self._size} entries, but the shape is {tuple(observations.shape)}")
        players, objects, rest = (observations[..., indices] for indices in self._indices)
        rows, columns = np.nonzero(self._indices.players == MISSING)
        if len(rows):
            players[..., rows, columns] = 0
        return Matrices(players, objects, rest)


def _names(columns: list[tuple[str, list[int]]]) -> list[str]:
    return [name for name, _ in columns]


def _cells(columns: list[tuple[str, list[int]]], rows: int) -> NDArray[np.int64]:
    return np.array([indices for _, indices in columns], np.int64).reshape(len(columns), rows).T.copy()
