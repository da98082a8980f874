"""The engine's lanes, as every environment and adapter uses them."""

from __future__ import annotations

import json
import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._game import Game
from ._setup import Masks, Observations, Player, Players, Policies, Setup, as_actions, listed, one_of, options, seated

Flags: TypeAlias = NDArray[np.bool_]
Seat: TypeAlias = int | Literal["random"]
Reward: TypeAlias = Literal["result", "dense"]
Opponents: TypeAlias = Player | Sequence[Player]
Seeds: TypeAlias = int | Sequence[int | None] | None
Frame: TypeAlias = str | NDArray[np.uint8]

RENDERING = {"render_modes": ["ansi", "rgb_array"], "render_fps": 2}


class Output(NamedTuple):
    observations: Observations
    masks: Masks
    rewards: NDArray[np.float64]
    terminated: Flags
    truncated: Flags
    illegal: Flags
    seats: NDArray[np.int64]


def whole(seed: int | None) -> int | None:
    """Gymnasium takes no NumPy integer for a seed."""
    return None if seed is None else operator.index(seed)


def engine_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(2**63))


def one_learner(opponents: Opponents | None, players: Players | None, seat: Seat) -> tuple[list[Player], Seat]:
    """The learner and then its opponents, and its seat, from either way of naming them."""
    table = seated(2 if players is None else players, "human", "buyer")
    if opponents is not None:
        others = listed(opponents)
        if players is not None and table != seated(len(others) + 1, "human", "buyer"):
            raise ValueError("`players` and `opponents` disagree; give only one of them")
        table = ["human", *others]
    if table.count("human") != 1:
        raise ValueError("there is one learner, called 'human' in `players`; for more, use SelfPlay or PettingZoo")
    if table[0] != "human" and seat not in (0, table.index("human")):
        raise ValueError("`players` and `seat` disagree; give `opponents` with `seat`")
    return ["human", *(player for player in table if player != "human")], table.index("human") or seat


def all_learners(players: Players) -> tuple[list[Player], Seat]:
    table = seated(players, "human", "human")
    if any(player != "human" for player in table):
        raise ValueError("every seat is a learner here, so `players` is a count")
    return table, 0


class Lanes:
    def __init__(
        self,
        count: int,
        seating: tuple[Sequence[Player], Seat],
        setup: Setup,
        autoreset: str,
        seed: int | None,
        reward: Reward,
        strict: bool,
        threads: int = 1,
        render_mode: str | None = None,
    ) -> None:
        players, seat = seating
        one_of("reward", reward, ["result", "dense"])
        if render_mode is not None:
            one_of("render_mode", render_mode, ["ansi", "rgb_array"])
        if isinstance(seat, str) and seat != "random":
            raise ValueError(f"a seat is a number from 0, or 'random', not {seat!r}")
        config = {
            "lanes": _natural("num_envs", count),
            "threads": _natural("threads", threads),
            "seat": None if seat == "random" else _natural("seat", seat),
            "dense": reward == "dense",
            "strict": bool(strict),
            "autoreset": autoreset,
        }
        self.native = _native.Lanes(options(players, setup).load(), json.dumps(config))
        self.policies = Policies(players)
        self.count, self.first_seed, self.render_mode = int(count), seed, render_mode
        self.action_names, self.observation_names = self.native.names()
        self._dealt = False

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(-_native.BOUND, _native.BOUND, (len(self.observation_names),), np.float32)

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(len(self.action_names))

    def _arrays(self) -> tuple[Observations, Masks]:
        return (
            np.empty((self.count, len(self.observation_names)), np.float32),
            np.empty((self.count, len(self.action_names)), np.int8),
        )

    def reset(self, seed: Seeds = None, chosen: ArrayLike | None = None) -> Output:
        """Lane `i` of seed `s` is a single environment's seed `s + i`. With no seed, each lane goes on with its own."""
        if seed is None and not self._dealt:
            seed = self.first_seed
        if isinstance(seed, int | np.integer):
            seed = range(int(seed), int(seed) + self.count)
        seeds = [
            None if one is None and self._dealt else engine_seed(seeding.np_random(whole(one))[0])
            for one in ([None] * self.count if seed is None else seed)
        ]
        flags = [True] * self.count if chosen is None else np.asarray(chosen, bool).ravel().tolist()
        arrays = self._arrays()
        output = Output._make(arrays + self.native.reset(seeds, flags, arrays, self.policies))
        self._dealt = True
        return output

    def step(self, actions: ArrayLike) -> Output:
        arrays = self._arrays()
        return Output._make(arrays + self.native.step(as_actions(actions, self.count), arrays, self.policies))

    def masks(self) -> Masks:
        arrays = self._arrays()
        self.native.show(arrays)
        return arrays[1]

    def game(self, lane: int) -> Game:
        return Game._of(self.native.game(_natural("lane", lane)))

    def render(self, lane: int) -> Frame | None:
        if self.render_mode is None:
            return None
        return self.game(lane).board() if self.render_mode == "ansi" else self.game(lane).picture()


def _natural(name: str, value: int) -> int:
    if operator.index(value) < 0:
        raise ValueError(f"{name} cannot be negative: {value}")
    return int(value)
