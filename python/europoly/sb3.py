"""Europoly as a Stable-Baselines3 `VecEnv`, on which MaskablePPO trains with no wrapper."""

from __future__ import annotations

import os
import pickle
import warnings
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Unpack

from ._extras import extra
from ._lanes import RENDERING, Batched, Flags, Lanes, Output, Reward, one_call
from ._layout import Layout, Layouts, Setups, check_fits
from ._seating import Opponents, Seat, Tables
from ._setup import Masks, Observations, Players, Policy, Setup, check_keywords

with extra("sb3"):
    from stable_baselines3.common import vec_env

__all__ = ["VecEnv", "policy"]

KEYS_OF_THE_NEXT_GAME = ("action_mask", "seat", "setup")
"""The keys of a step's info that are of the next game, where one has just ended."""

Indices = int | list[int] | None


class VecEnv(Batched, vec_env.VecEnv):  # type: ignore[misc]
    """A Stable-Baselines3 `VecEnv`, on which MaskablePPO trains with no wrapper.

    For episode returns in the logs, wrap it in `VecMonitor`.

    Args:
        setups, layout: as in `EnvV1`. With either, the spaces are those of `Europoly-v1`.
        num_envs, opponents, players, seat, reward, strict, seed, threads, render_mode, ledger, **setup: as in
            `VectorEnv`.

    Example:
        >>> import europoly.sb3
        >>> from sb3_contrib import MaskablePPO
        >>> env = europoly.sb3.VecEnv(64, rules=["insurance"])
        >>> model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=2048).learn(2048)
        >>> report = europoly.evaluate(europoly.sb3.policy(model), rules=["insurance"], games=100)
    """

    def __init__(
        self,
        num_envs: int,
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
        render_mode: str | None = None,
        ledger: bool = False,
        **setup: Unpack[Setup],
    ) -> None:
        check_keywords(VecEnv, setup)
        tables = Tables.of_one_learner({"opponents": opponents, "players": players, **setup}, seat, setups, layout)
        self._lanes = lanes = Lanes(
            num_envs, tables, "SameStep", seed, reward, strict, threads, render_mode, ledger=ledger
        )
        self.num_envs, self.render_mode = lanes.count, render_mode
        self.observation_names, self.action_names = lanes.observation_names, lanes.action_names
        super().__init__(lanes.count, lanes.observation_space(), lanes.action_space())
        self.metadata = dict(RENDERING)

    @one_call
    def reset(self) -> Observations:
        """Begin a game in each lane.

        Returns:
            The observations.
        """
        options = {
            key: [(own or {}).get(key) for own in self._options] for key in set().union(*filter(None, self._options))
        }
        output = self._lanes.reset(self._seeds if any(seed is not None for seed in self._seeds) else None, options)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._infos(output)
        return output.observations

    def _infos(self, output: Output) -> list[dict[str, Any]]:
        lanes = zip(output.masks, output.illegal.tolist(), output.seats.tolist(), strict=True)
        infos = [{"action_mask": mask, "illegal_action": illegal, "seat": seat} for mask, illegal, seat in lanes]
        for key, values in self._lanes.setups().items():
            for info, value in zip(infos, values.tolist(), strict=True):
                info[key] = value
        for key, rows in self._lanes.ledger().items():
            for info, row in zip(infos, rows, strict=True):
                info[key] = row
        return infos

    def step_async(self, actions: ArrayLike) -> None:
        """Give the actions for `step_wait` to play.

        Args:
            actions: one for each lane.
        """
        self._actions = actions

    @one_call
    def step_wait(self) -> tuple[Observations, NDArray[np.float32], Flags, list[dict[str, Any]]]:
        """Play the actions. A lane whose game ends is dealt the next at once.

        Returns:
            The observations, the rewards, which games ended, and an info for each lane.
        """
        output = self._lanes.step(self._actions)
        ended = output.terminated | output.truncated
        infos = self._infos(output)
        lanes = np.flatnonzero(ended).tolist()
        for lane, *last in zip(lanes, *self._lanes.native.last(lanes), strict=True):
            info, began = infos[lane], self.reset_infos[lane]
            next_game = {key: value for key, value in info.items() if key in KEYS_OF_THE_NEXT_GAME}
            self.reset_infos[lane] = next_game | {"illegal_action": False}
            info |= {key: began[key] for key in ("seat", "setup") if key in began}
            info["terminal_observation"], info["action_mask"] = last
        for info, cut in zip(infos, output.truncated.tolist(), strict=True):
            info["TimeLimit.truncated"] = cut
        return output.observations, output.rewards.astype(np.float32), ended, infos

    def action_masks(self) -> Masks:
        """Find the legal actions.

        Returns:
            A row for each lane, with a 1 for each legal action.
        """
        return self._lanes.masks()

    def get_images(self) -> list[NDArray[np.uint8]]:
        """Draw the boards.

        Returns:
            RGB pixels for each lane.
        """
        return [self.game(lane).picture() for lane in range(self.num_envs)]

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""

    # The lanes are not objects of their own, so each has the attributes of the whole, and those that were set for it.

    @cached_property
    def _attributes(self) -> list[dict[str, Any]]:
        return [{} for _ in range(self.num_envs)]

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        """Read an attribute of some lanes.

        Args:
            attr_name: its name.
            indices: the lanes. The default is all of them.

        Returns:
            For each lane, the value that was set for it, or else the whole environment's.
        """
        lanes = (self._attributes[lane] for lane in self._get_indices(indices))
        return [own[attr_name] if attr_name in own else getattr(self, attr_name) for own in lanes]

    def set_attr(self, attr_name: str, value: object, indices: Indices = None) -> None:
        """Set an attribute of some lanes.

        Args:
            attr_name, indices: as in `get_attr`.
            value: its new value.
        """
        for lane in self._get_indices(indices):
            self._attributes[lane][attr_name] = value
        if indices is None:
            setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: object, indices: Indices = None, **kwargs: object) -> list[Any]:
        """Call a method of some lanes.

        Args:
            method_name: `"action_masks"` or `"render"`.
            *args, **kwargs: ignored.
            indices: as in `get_attr`.

        Returns:
            The result for each lane.
        """
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        if method_name == "render":
            return [self._lanes.render(lane) for lane in self._get_indices(indices)]
        raise AttributeError(f"a lane has the methods action_masks and render, not {method_name}")

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        """Say that no lane has a Gymnasium wrapper.

        Args:
            wrapper_class: ignored.
            indices: as in `get_attr`.

        Returns:
            False for each lane.
        """
        return [False for _ in self._get_indices(indices)]


def policy(model: Any, deterministic: bool = True, normalize: Any = None, layout: Layout | None = None) -> Policy:
    """Turn a trained model into a policy, for `evaluate`, `benchmark`, `play` or `opponents`.

    Args:
        model: a MaskablePPO model.
        deterministic: whether to take the likeliest action, and not a sample.
        normalize: the `VecNormalize` that it was trained under, or that wrapper's file. A model that was just trained
            has its own. A loaded model that needs one and is given none warns.
        layout: the `Layout` that it was trained on, if that was of `Europoly-v1`. The default is that of the model's
            `VecEnv`, so give it for a loaded model, or one that was trained in another class.

    Returns:
        The policy.
    """
    if isinstance(normalize, str | os.PathLike):
        normalize = pickle.loads(Path(normalize).read_bytes())
    if normalize is None and model.get_vec_normalize_env() is None and _saw_normalized(model):
        advice = "give its statistics: policy(model, normalize='vec_normalize.pkl')"
        warnings.warn(f"this model was trained under VecNormalize, and plays worse without it; {advice}", stacklevel=2)
    if not isinstance(layout, Layout | None):
        raise TypeError("a policy's layout is a europoly.Layout, such as env.layout or europoly.Layout(setups)")
    act = partial(_act, model, deterministic, normalize=normalize)
    vars(act)["layout"] = layout or getattr(model.get_env(), "layout", None)
    return act


def _saw_normalized(model: Any) -> bool:
    """A saved model keeps its last observations, whose first entry is 0 or 1 unless it was normalized."""
    last = model._last_obs
    return model._last_original_obs is not None and (last is None or not np.isin(last[:, 0], (0, 1)).all())


def _act(model: Any, deterministic: bool, observations: Observations, masks: Masks, normalize: Any = None) -> ArrayLike:
    check_fits(model.observation_space.shape[0], model.action_space.n, observations, masks)
    if normaliser := normalize or model.get_vec_normalize_env():
        observations = normaliser.normalize_obs(observations)
    actions: ArrayLike = model.predict(observations, action_masks=masks, deterministic=deterministic)[0]
    return actions
