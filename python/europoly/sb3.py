"""Europoly as a Stable-Baselines3 `VecEnv`, on which MaskablePPO trains with no wrapper."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._extras import extra
from ._game import Game
from ._lanes import RENDERING, Flags, Lanes, Opponents, Reward, Seat, one_learner
from ._setup import Masks, Observations, Players, Policy, Setup

with extra("sb3"):
    from stable_baselines3.common import vec_env

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["VecEnv", "policy"]

Indices = int | list[int] | None


class VecEnv(vec_env.VecEnv):  # type: ignore[misc]
    """Takes the keywords of `Europoly-v0`, and `threads`."""

    def __init__(
        self,
        num_envs: int,
        opponents: Opponents | None = None,
        *,
        players: Players | None = None,
        seat: Seat = 0,
        reward: Reward = "result",
        strict: bool = False,
        seed: int | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        **setup: Unpack[Setup],
    ) -> None:
        seating = one_learner(opponents, players, seat)
        self._lanes = lanes = Lanes(num_envs, seating, setup, "SameStep", seed, reward, strict, threads, render_mode)
        self.num_envs, self.render_mode = lanes.count, render_mode
        self.observation_names, self.action_names = lanes.observation_names, lanes.action_names
        super().__init__(lanes.count, lanes.observation_space(), lanes.action_space())
        self.metadata = dict(RENDERING)

    def reset(self) -> Observations:
        output = self._lanes.reset(self._seeds if any(seed is not None for seed in self._seeds) else None)
        self._reset_seeds()
        self._reset_options()
        return output.observations

    def step_async(self, actions: ArrayLike) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observations, NDArray[np.float32], Flags, list[dict[str, Any]]]:
        output = self._lanes.step(self._actions)
        ended = output.terminated | output.truncated
        infos = [
            {"TimeLimit.truncated": truncated, "illegal_action": illegal}
            for truncated, illegal in zip(output.truncated.tolist(), output.illegal.tolist(), strict=True)
        ]
        for lane in np.flatnonzero(ended).tolist():
            infos[lane]["terminal_observation"] = self._lanes.native.last_observation(lane)
        return output.observations, output.rewards.astype(np.float32), ended, infos

    def action_masks(self) -> Masks:
        return self._lanes.masks()

    def game(self, lane: int) -> Game:
        """A copy of one lane's game as it stands."""
        return self._lanes.game(lane)

    def get_images(self) -> list[NDArray[np.uint8]]:
        return [self.game(lane).picture() for lane in range(self.num_envs)]

    def close(self) -> None:
        """There is nothing to release."""

    # The lanes are not objects of their own, so each has the attributes of the whole.

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: object, indices: Indices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: object, indices: Indices = None, **kwargs: object) -> list[Any]:
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        if method_name == "render":
            return [self._lanes.render(lane) for lane in self._get_indices(indices)]
        raise AttributeError(f"a lane has the methods action_masks and render, not {method_name}")

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def policy(model: Any, deterministic: bool = True) -> Policy:
    """A MaskablePPO model as a policy for `evaluate`, `play` or `opponents`, with its `VecNormalize` if it has one."""
    return partial(_act, model, deterministic)


def _act(model: Any, deterministic: bool, observations: Observations, masks: Masks) -> ArrayLike:
    if normaliser := model.get_vec_normalize_env():
        observations = normaliser.normalize_obs(observations)
    actions: ArrayLike = model.predict(observations, action_masks=masks, deterministic=deterministic)[0]
    return actions
