"""Batched games in which several seats are learners."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Unpack

from ._game import Game
from ._lanes import Batched, Flags, Lanes, Options, Output, Reward, Seeds, one_call
from ._layout import Layouts, Setups
from ._seating import Seat, Tables
from ._setup import Masks, Observations, Players, Setup, check_keywords


class Turn(NamedTuple):
    """Each field has a row for each lane."""

    seats: NDArray[np.int64]
    """Who must move."""
    observations: Observations
    masks: Masks
    rewards: NDArray[np.float32]
    """For every seat, since a seat's reward often comes on another's step."""
    finished: Flags
    """For every seat: whether its game ended in this step."""
    terminated: Flags
    truncated: Flags
    illegal: Flags


class SelfPlay(Batched):
    """Many games at once, in which one policy plays every learner's seat.

    `players` is a count, or a list such as `["human", "human", "shrewd"]`, in which each "human" is a learner. A lane
    whose game ends is dealt the next in the same step: its seat, observation and mask are the new game's.
    """

    _info: Mapping[str, NDArray[Any]] = MappingProxyType({})

    def __init__(
        self,
        num_envs: int,
        players: Players = 2,
        *,
        setups: Setups | None = None,
        layout: Layouts | None = None,
        seat: Seat = 0,
        reward: Reward = "result",
        strict: bool = False,
        seed: int | None = None,
        threads: int = 1,
        copy: bool = True,
        ledger: bool = False,
        **setup: Unpack[Setup],
    ) -> None:
        check_keywords(SelfPlay, setup)
        tables = Tables.of_any_learners({"players": players, **setup}, seat, setups, layout)
        self._lanes = lanes = Lanes(
            num_envs, tables, "SameStep", seed, reward, strict, threads, copy=copy, ledger=ledger
        )
        self.num_envs, self.players = lanes.count, max(len(table.players) for table in tables.each)
        self.single_observation_space, self.single_action_space = lanes.observation_space(), lanes.action_space()
        self.observation_names, self.action_names = lanes.observation_names, lanes.action_names

    @one_call
    def reset(self, seed: Seeds = None, options: Options = None) -> Turn:
        return self._turn(self._lanes.reset(seed, options))

    @one_call
    def step(self, actions: ArrayLike) -> Turn:
        return self._turn(self._lanes.step(actions))

    @property
    def setup(self) -> NDArray[np.int64]:
        """For each lane, the place in `setups` of the game that is under way."""
        return self._lanes.native.setups()

    @property
    def learners(self) -> Flags:
        """For each lane and seat, whether a learner sits there in the game that is under way."""
        return self._lanes.native.learners()

    @property
    def info(self) -> dict[str, NDArray[Any]]:
        """With `ledger=True`: what every seat `paid`, `got`, `bought` and `lost` in the last step, and the `ending` and
        `winners`. Like a `Turn`'s rewards, it is of the game that the step was in.
        """
        return dict(self._info)

    def sample_actions(self) -> NDArray[np.int64]:
        """For each lane a legal action, as `random` would draw it: it follows from the game and its seed."""
        return self._lanes.native.sample()

    def game(self, lane: int) -> Game:
        """A copy of one lane's game as it stands."""
        return self._lanes.game(lane)

    def _turn(self, out: Output) -> Turn:
        rewards, finished = self._lanes.native.by_seat()
        self._info = self._lanes.ledger(by_seat=True)
        return Turn(
            out.seats, out.observations, out.masks, rewards, finished, out.terminated, out.truncated, out.illegal
        )
