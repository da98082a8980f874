"""The engine's lanes, as every environment and adapter uses them."""

from __future__ import annotations

import functools
import itertools
import json
import operator
import os
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, cast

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
Method = TypeVar("Method", bound=Callable[..., object])

RENDERING = {"render_modes": ["ansi", "rgb_array"], "render_fps": 2}
TICKETS = itertools.count(1)
"""Numbers for steps and resets, by which one can be taken back."""

# Apart from the lanes, so that those pickle.
_locks: weakref.WeakKeyDictionary[Lanes, threading.RLock] = weakref.WeakKeyDictionary()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_locks.clear)
    os.register_at_fork(after_in_child=_native.forked)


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


def one_call(method: Method) -> Method:
    """Make a `step` or `reset` one call: threads take turns, and if Ctrl-C loses its result, no lane has changed."""

    @functools.wraps(method)
    def call(self: Any, *args: object, **keywords: object) -> object:
        lanes: Lanes = self._lanes
        lock, ticket = _locks.get(lanes) or _locks.setdefault(lanes, threading.RLock()), next(TICKETS)
        before: dict[str, Any] = {}
        try:
            with lock:
                before = {name: it.copy() if type(it) in (dict, list) else it for name, it in vars(self).items()}
                lanes.ticket = ticket
                return method(self, *args, **keywords)
        except KeyboardInterrupt:
            lanes.native.take_back(ticket)
            vars(self).update(before)
            raise

    return cast(Method, call)


class Lanes:
    ticket = 0
    _kept: Observations | None = None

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
        max_steps: int | None = None,
        copy: bool = True,
    ) -> None:
        players, seat = seating
        one_of("reward", reward, ["result", "dense"])
        if render_mode is not None:
            one_of("render_mode", render_mode, ["ansi", "rgb_array"])
        if isinstance(seat, str) and seat != "random":
            raise ValueError(f"a seat is a number from 0, or 'random', not {seat!r}")
        config = {
            "lanes": _within("num_envs", count, 1, 2**20),
            "threads": _within("threads", threads, 1, 1024),
            "seat": None if seat == "random" else _within("seat", seat, 0, len(players) - 1),
            "dense": reward == "dense",
            "strict": bool(strict),
            "autoreset": autoreset,
            "max_steps": None if max_steps is None else _within("max_episode_steps", max_steps, 1, 2**63),
        }
        self.native = _native.Lanes(options(players, setup).load(), json.dumps(config))
        self.policies = Policies(players, strict)
        self.count, self.first_seed, self.render_mode = int(count), seed, render_mode
        self.action_names, self.observation_names = self.native.names()
        self._dealt = False
        if not copy:
            self._kept = self._arrays()[0]

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(-_native.BOUND, _native.BOUND, (len(self.observation_names),), np.float32)

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(len(self.action_names))

    def _arrays(self) -> tuple[Observations, Masks]:
        return (
            np.empty((self.count, len(self.observation_names)), np.float32) if self._kept is None else self._kept,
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
        output = Output._make(arrays + self.native.reset(seeds, flags, arrays, self.policies, self.ticket))
        self._dealt = True
        return output

    def step(self, actions: ArrayLike) -> Output:
        arrays = self._arrays()
        return Output._make(
            arrays + self.native.step(as_actions(actions, self.count), arrays, self.policies, self.ticket)
        )

    def masks(self) -> Masks:
        return self.native.masks()

    def game(self, lane: int) -> Game:
        return Game._of(self.native.game(lane))

    def render(self, lane: int) -> Frame | None:
        if self.render_mode is None:
            return None
        return self.game(lane).board() if self.render_mode == "ansi" else self.game(lane).picture()


def _within(name: str, value: int, least: int, most: int) -> int:
    if not least <= operator.index(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)
