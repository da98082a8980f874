"""Batched games in which several seats are learners."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Unpack

from ._lanes import Batched, Flags, Lanes, Options, Output, Reward, Seeds, one_call
from ._layout import Layouts, Setups
from ._seating import Seat, Tables
from ._setup import Masks, Observations, Players, Setup, check_keywords


class Turn(NamedTuple):
    """What `SelfPlay` returns. Each field has a row for each lane.

    Attributes:
        seats, observations, masks: who must move, what they see, and their legal actions.
        rewards: a column for every seat, since a seat's reward often comes on another's step.
        finished: a column for every seat, which says whether its game ended in this step.
        terminated, truncated: whether the lane's game ended, or reached the cap.
        illegal: whether the action was illegal.
    """

    seats: NDArray[np.int64]
    observations: Observations
    masks: Masks
    rewards: NDArray[np.float32]
    finished: Flags
    terminated: Flags
    truncated: Flags
    illegal: Flags


class SelfPlay(Batched):
    """Many games at once, in which your learner plays several seats.

    A lane whose game ends is dealt the next in the same step, so its seat, observation and mask are then the new
    game's. A game ends early once all its learners are bankrupt.

    Args:
        players: a count of learners, or a list such as `["human", "human", "shrewd"]`, in which each `"human"` is a
            learner.
        seat: the first learner's seat, or `"random"` for each game.
        setups, layout: as in `EnvV1`. With either, the spaces are those of `Europoly-v1`.
        num_envs, reward, strict, seed, threads, copy, ledger, **setup: as in `VectorEnv`.

    Attributes:
        players: the seats of the largest table. An array by seat has that many columns.
        num_envs, single_observation_space, single_action_space, observation_names, action_names: as in `VectorEnv`.

    Example:
        >>> env = europoly.SelfPlay(64, players=3, rules=["auction"])
        >>> turn = env.reset(seed=1)
        >>> turn = env.step(env.sample_actions())
        >>> turn.rewards.shape
        (64, 3)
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
        """Begin a game in each lane.

        Args:
            seed, options: as in `VectorEnv.reset`, but without `reset_mask`.

        Returns:
            The first decision of each lane.
        """
        return self._turn(self._lanes.reset(seed, options))

    @one_call
    def step(self, actions: ArrayLike) -> Turn:
        """Make a decision in each lane, for the seat that is to move there.

        Args:
            actions: one for each lane.

        Returns:
            The rewards, and the next decision of each lane.
        """
        return self._turn(self._lanes.step(actions))

    @property
    def setup(self) -> NDArray[np.int64]:
        """For each lane, the index in `setups` of the game that is under way."""
        return self._lanes.native.setups()

    @property
    def learners(self) -> Flags:
        """For each lane and seat, whether a learner sits there in the game that is under way."""
        return self._lanes.native.learners()

    @property
    def info(self) -> dict[str, NDArray[Any]]:
        """With `ledger=True`, the last step's ledger, with a column for every seat. Otherwise it is empty."""
        return dict(self._info)

    def sample_actions(self) -> NDArray[np.int64]:
        """Draw a legal action in each lane.

        The draws depend only on the games and their seeds, so calls between two steps give the same actions.

        Returns:
            An action for each lane.
        """
        return self._lanes.native.sample()

    def _turn(self, out: Output) -> Turn:
        rewards, finished = self._lanes.native.by_seat()
        self._info = self._lanes.ledger(by_seat=True)
        return Turn(
            out.seats, out.observations, out.masks, rewards, finished, out.terminated, out.truncated, out.illegal
        )
