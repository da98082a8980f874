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
from ._layout import check_fits
from ._setup import Masks, Observations, Policy, check_keywords

with extra("rllib"):
    import torch
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec
    from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

__all__ = ["Env", "config", "policy"]

Masked = dict[str, Any]


class Env(gymnasium.Wrapper[Any, np.int64, Any, np.int64]):
    """The Gymnasium environment as RLlib wants it, with the mask in the observation.

    RLlib gives neighbouring runners overlapping seeds, so a seed is mixed with the runner's and the copy's numbers.

    Args:
        env_config: the keywords of `europoly.Env`. With `setups` or `layout`, the spaces are those of `Europoly-v1`.
            Or it is `{"env": env}`, to copy an environment that exists.
    """

    _place = (0, 0)

    def __init__(self, env_config: Mapping[str, Any] | None = None) -> None:
        keywords = dict(env_config or {})
        loaded, loaded_with = keywords.pop("env", None), keywords.pop("env_keywords", None)
        if loaded is not None and keywords and loaded_with is None:
            raise ValueError(f"a loaded `env` cannot take {', '.join(keywords)}; give all as keywords instead")
        check_keywords(Env, keywords, passes_to=_env.EnvV1)
        self._place = getattr(env_config, "worker_index", 0), getattr(env_config, "vector_index", 0)
        if keywords.get("seed") is not None:
            keywords["seed"] = self._own(keywords["seed"])
        copies = loaded is not None and not keywords
        super().__init__(copy.deepcopy(loaded) if copies else _env.either(**(loaded_with or {}) | keywords))
        masks = gymnasium.spaces.Box(0.0, 1.0, (len(self.get_wrapper_attr("action_names")),), np.float32)
        self.observation_space = gymnasium.spaces.Dict(action_mask=masks, observations=self.env.observation_space)

    def _own(self, seed: int) -> int:
        return (
            int(np.random.SeedSequence(seed, spawn_key=self._place).generate_state(1)[0]) if any(self._place) else seed
        )

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Masked, dict[str, Any]]:
        """Begin a game.

        Args:
            seed, options: as in `europoly.Env.reset`.

        Returns:
            A dict of `observations` and `action_mask`, and the info.
        """
        observation, info = self.env.reset(seed=None if seed is None else self._own(seed), options=options)
        return _masked(observation, info), info

    def step(self, action: np.int64) -> tuple[Masked, SupportsFloat, bool, bool, dict[str, Any]]:
        """Make a decision.

        Args:
            action: an index into `action_names`.

        Returns:
            The same as `europoly.Env.step`, with such a dict as the observation.
        """
        observation, reward, terminated, truncated, info = self.env.step(action)
        return _masked(observation, info), reward, terminated, truncated, info


def _masked(observation: Observations, info: Mapping[str, Any]) -> Masked:
    return {"action_mask": info["action_mask"].astype(np.float32), "observations": observation}


def config(**keywords: Any) -> PPOConfig:
    """Set up PPO with masking on `Env`.

    The setup's files are read here, so runners on other machines need none. A later `env_config` overrides the
    keywords, and each runner then reads the files itself.

    Args:
        **keywords: those of `europoly.EnvV1`, but no `seed`. Seed the run with `.debugging(seed=...)`.

    Returns:
        The configuration, to change further or to build.
    """
    check_keywords(config, keywords, passes_to=_env.EnvV1)
    if "seed" in keywords:
        raise ValueError("every env runner would play the same games; seed the run with .debugging(seed=...)")
    module = RLModuleSpec(module_class=ActionMaskingTorchRLModule)
    env_config = {"env": _env.either(**keywords), "env_keywords": keywords}
    return PPOConfig().environment(Env, env_config=env_config).rl_module(rl_module_spec=module)


def policy(module: Any) -> Policy:
    """Turn a trained module into a policy, for `evaluate`, `benchmark`, `play` or `opponents`.

    Args:
        module: from `algorithm.get_module()`.

    Returns:
        The policy.
    """
    return partial(_act, module)


def _act(module: Any, observations: Observations, masks: Masks) -> ArrayLike:
    check_fits(module.observation_space["observations"].shape[0], module.action_space.n, observations, masks)
    seen = {"action_mask": torch.from_numpy(masks).float(), "observations": torch.from_numpy(observations)}
    with torch.no_grad():
        actions: ArrayLike = module.forward_inference({"obs": seen})["action_dist_inputs"].argmax(dim=1).numpy()
    return actions
