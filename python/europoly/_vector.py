"""`Europoly-v0` and `Europoly-v1` in many lanes, all stepped inside the engine."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Unpack

from ._lanes import RENDERING, Batched, Flags, Lanes, Reward, Seeds, one_call
from ._layout import Layouts, Setups
from ._seating import Opponents, Seat, Tables
from ._setup import Masks, Observations, Players, Setup, check_keywords, one_of


class VectorEnv(Batched, gymnasium.vector.VectorEnv[Observations, Any, Any]):
    """`Europoly-v0` for many games at once, which are called lanes. They are all stepped inside the engine.

    Args:
        num_envs: how many lanes.
        threads: how many to step the lanes on. It does not change the results.
        autoreset_mode: Gymnasium's `"NextStep"`, `"SameStep"` or `"Disabled"`.
        max_episode_steps: truncates an episode at that step.
        copy: if false, every call fills the same array of observations, so copy what you keep.
        opponents, players, seat, reward, strict, seed, render_mode, ledger, **setup: as in `Env`. A policy among the
            opponents is called once for all the lanes that wait for it.

    Attributes:
        observation_names, action_names: as in `Env`.

    Example:
        >>> envs = europoly.VectorEnv(64, rules=["auction"])
        >>> observations, info = envs.reset(seed=1)
        >>> observations, rewards, terminated, truncated, info = envs.step(envs.sample_actions())
        >>> rewards.shape
        (64,)
    """

    metadata: dict[str, Any] = {**RENDERING, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    _setups: Mapping[str, NDArray[np.int64]] = MappingProxyType({})

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Opponents | None = None,
        *,
        players: Players | None = None,
        seat: Seat = 0,
        reward: Reward = "result",
        strict: bool = False,
        seed: int | None = None,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        copy: bool = True,
        ledger: bool = False,
        **setup: Unpack[Setup],
    ) -> None:
        check_keywords(VectorEnv, setup)
        tables = Tables.of_one_learner({"opponents": opponents, "players": players, **setup}, seat)
        self._open(
            num_envs,
            tables,
            reward,
            strict,
            seed,
            threads,
            autoreset_mode,
            render_mode,
            max_episode_steps,
            copy,
            ledger,
        )

    def _open(
        self,
        num_envs: int,
        tables: Tables,
        reward: Reward,
        strict: bool,
        seed: int | None,
        threads: int,
        autoreset_mode: AutoresetMode | str,
        render_mode: str | None,
        max_episode_steps: int | None,
        copy: bool,
        ledger: bool,
    ) -> None:
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        if isinstance(autoreset_mode, str):
            one_of("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        # To `gymnasium.make`, -1 is no limit.
        mode, max_steps = AutoresetMode(autoreset_mode), None if max_episode_steps == -1 else max_episode_steps
        self._lanes = lanes = Lanes(
            num_envs, tables, mode.value, seed, reward, strict, threads, render_mode, max_steps, copy, ledger
        )
        self._same_step = mode is AutoresetMode.SAME_STEP
        self.num_envs, self.render_mode = lanes.count, render_mode
        self.metadata = {**RENDERING, "autoreset_mode": mode}
        self.single_observation_space, self.single_action_space = lanes.observation_space(), lanes.action_space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_names, self.action_names = lanes.observation_names, lanes.action_names

    @functools.cached_property
    def observation_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        """The space of all the lanes' observations. It takes much memory, so it is made when it is first read."""
        return batch_space(self.single_observation_space, self.num_envs)

    @property
    def autoreset_mode(self) -> AutoresetMode:
        """When a lane whose game has ended gets its next one."""
        mode: AutoresetMode = self.metadata["autoreset_mode"]
        return mode

    @one_call
    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Begin a game in each lane.

        Args:
            seed: a list, or a number `s`. Lane `i` then plays as a single environment with seed `s + i`.
            options: as in `Env.reset`, each with one value for all the lanes or a list. `{"reset_mask": flags}` resets
                only some lanes.

        Returns:
            The observations and the info, with a row for each lane.
        """
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        chosen = (options or {}).get("reset_mask")
        output = self._lanes.reset(seed, options, "reset_mask")
        lanes = None if chosen is None else np.ravel(chosen) != 0
        info = _info(output.masks, output.illegal, output.seats, self._lanes.setups(), lanes)
        info |= _flagged(self._lanes.ledger(), info["_seat"])
        self._seats, self._setups = output.seats.copy(), self._lanes.setups()
        return output.observations, info

    @one_call
    def step(self, actions: ArrayLike) -> tuple[Observations, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        """Make a decision in each lane.

        Args:
            actions: one for each lane.

        Returns:
            The same as `Env.step`, with a row for each lane.
        """
        output = self._lanes.step(actions)
        info = _info(output.masks, output.illegal, output.seats, self._lanes.setups())
        ledger = self._lanes.ledger()
        info |= _flagged(ledger, info["_seat"])
        if self._same_step and (ended := output.terminated | output.truncated).any():
            last, masks = np.full(self.num_envs, None, object), np.zeros_like(output.masks)
            lanes = np.flatnonzero(ended)
            observations, masks[lanes] = self._lanes.native.last(lanes.tolist())
            last[lanes] = np.fromiter(observations, object, len(lanes))
            final = _info(masks, output.illegal, self._seats, self._setups, ended) | _flagged(ledger, ended)
            info |= {"final_obs": last, "_final_obs": ended, "final_info": final, "_final_info": ended.copy()}
            info["illegal_action"] = output.illegal & ~ended
            self._seats, self._setups = output.seats.copy(), self._lanes.setups()
        return output.observations, output.rewards, output.terminated, output.truncated, info

    def action_masks(self) -> Masks:
        """Find the legal actions.

        Returns:
            A row for each lane, with a 1 for each legal action.
        """
        return self._lanes.masks()

    def sample_actions(self) -> NDArray[np.int64]:
        """Draw a legal action in each lane.

        The draws depend only on the games and their seeds, so calls between two steps give the same actions.

        Returns:
            An action for each lane.
        """
        return self._lanes.native.sample()

    def render(self) -> Any:
        """Draw the boards.

        Returns:
            A tuple of what `Env.render` gives for each lane, or None without a `render_mode`.
        """
        return tuple(map(self._lanes.render, range(self.num_envs))) if self.render_mode else None


class VectorEnvV1(VectorEnv):
    """`Europoly-v1` for many games at once: a `VectorEnv` that draws each game from several setups.

    Args:
        num_envs: how many games, which are called lanes.
        setups: dicts of `players`, `opponents` and the setup keywords, and perhaps `weight` and `hidden_rules`.
        layout: more setups, which only get room in the observation and the actions. Or it is a `Layout`.
        opponents, players, **setup: defaults for every setup, as in `EnvV1`.
        seat, reward, strict, seed, render_mode, ledger: as in `Env`.
        threads, autoreset_mode, max_episode_steps, copy: as in `VectorEnv`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Opponents | None = None,
        *,
        setups: Setups | None = None,
        layout: Layouts | None = None,
        players: Players | None = None,
        seat: Seat = 0,
        reward: Reward = "result",
        strict: bool = False,
        seed: int | None = None,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        copy: bool = True,
        ledger: bool = False,
        **setup: Unpack[Setup],
    ) -> None:
        check_keywords(VectorEnvV1, setup)
        tables = Tables.of_one_learner(
            {"opponents": opponents, "players": players, **setup}, seat, setups, [] if layout is None else layout
        )
        self._open(
            num_envs,
            tables,
            reward,
            strict,
            seed,
            threads,
            autoreset_mode,
            render_mode,
            max_episode_steps,
            copy,
            ledger,
        )


def _info(
    masks: Masks, illegal: Flags, seats: NDArray[np.int64], more: Mapping[str, Any], lanes: Flags | None = None
) -> dict[str, Any]:
    """As Gymnasium's vectors gather their environments' infos: of all lanes or only of these, with flags for which."""
    present = np.ones((3, len(seats)), bool)
    if lanes is not None:
        present, masks, illegal, seats = present & lanes, masks * lanes[:, None], illegal & lanes, seats * lanes
    info = {
        "action_mask": masks,
        "_action_mask": present[0],
        "illegal_action": illegal,
        "_illegal_action": present[1],
        "seat": seats,
        "_seat": present[2],
    }
    if lanes is not None:
        more = {key: values * lanes for key, values in more.items()}
    return info | _flagged(more, present[2])


def _flagged(arrays: Mapping[str, NDArray[Any]], lanes: Flags) -> dict[str, Any]:
    """Each array, with Gymnasium's flags for the lanes in which it counts."""
    return {**arrays, **{f"_{key}": lanes.copy() for key in arrays}}
