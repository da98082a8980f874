"""Europoly for RLlib, with its masking module."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from functools import partial
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from . import _env
from ._extras import extra
from ._setup import Masks, Observations, Policy

with extra("rllib"):
    import torch
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec
    from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

__all__ = ["Env", "config", "policy"]

Masked = dict[str, Any]


class Env(gymnasium.Wrapper[Any, np.int64, Any, np.int64]):
    """`Europoly-v0` with the mask in the observation. `env_config` holds its keywords, or a loaded `env` to copy."""

    def __init__(self, env_config: Mapping[str, Any] | None = None) -> None:
        keywords = dict(env_config or {})
        super().__init__(copy.deepcopy(keywords["env"]) if "env" in keywords else _env.Env(**keywords))
        masks = gymnasium.spaces.Box(0.0, 1.0, (len(self.get_wrapper_attr("action_names")),), np.float32)
        self.observation_space = gymnasium.spaces.Dict(action_mask=masks, observations=self.env.observation_space)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Masked, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        return _masked(observation, info), info

    def step(self, action: np.int64) -> tuple[Masked, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return _masked(observation, info), reward, terminated, truncated, info


def _masked(observation: Observations, info: Mapping[str, Any]) -> Masked:
    return {"action_mask": info["action_mask"].astype(np.float32), "observations": observation}


def config(**keywords: Any) -> PPOConfig:
    """PPO with masking on `Europoly-v0`. Its files are read here, so env runners on other machines need none."""
    if "seed" in keywords:
        raise ValueError("every env runner would play the same games; seed the run with .debugging(seed=...)")
    module = RLModuleSpec(module_class=ActionMaskingTorchRLModule)
    return PPOConfig().environment(Env, env_config={"env": _env.Env(**keywords)}).rl_module(rl_module_spec=module)


def policy(module: Any) -> Policy:
    """A trained module, from `algorithm.get_module()`, as a policy for `evaluate`, `play` or `opponents`."""
    return partial(_act, module)


def _act(module: Any, observations: Observations, masks: Masks) -> ArrayLike:
    seen = {"action_mask": torch.from_numpy(masks).float(), "observations": torch.from_numpy(observations)}
    with torch.no_grad():
        actions: ArrayLike = module.forward_inference({"obs": seen})["action_dist_inputs"].argmax(dim=1).numpy()
    return actions
