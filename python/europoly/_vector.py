"""`Europoly-v0` in many lanes, all stepped inside the engine."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._game import Game
from ._lanes import RENDERING, Flags, Lanes, Opponents, Output, Reward, Seat, Seeds, one_learner
from ._setup import Masks, Observations, Players, Setup, one_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class VectorEnv(gymnasium.vector.VectorEnv[Observations, Any, Any]):
    """Lane `i` of `reset(seed=s)` plays exactly as a single environment with seed `s + i`, for any `threads`."""

    metadata: dict[str, Any] = {**RENDERING, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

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
        **setup: Unpack[Setup],
    ) -> None:
        seating = one_learner(opponents, players, seat)
        if isinstance(autoreset_mode, str):
            one_of("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        mode = AutoresetMode(autoreset_mode)
        self._lanes = lanes = Lanes(num_envs, seating, setup, mode.value, seed, reward, strict, threads, render_mode)
        self._same_step = mode is AutoresetMode.SAME_STEP
        self.num_envs, self.render_mode = lanes.count, render_mode
        self.metadata = {**RENDERING, "autoreset_mode": mode}
        self.single_observation_space, self.single_action_space = lanes.observation_space(), lanes.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_names, self.action_names = lanes.observation_names, lanes.action_names

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """`options={"reset_mask": flags}` resets only some lanes."""
        super().reset(seed=seed if isinstance(seed, int) else None)
        output = self._lanes.reset(seed, (options or {}).get("reset_mask"))
        self._seats = output.seats.copy()
        return output.observations, self._info(output)

    def step(self, actions: ArrayLike) -> tuple[Observations, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        output = self._lanes.step(actions)
        info = self._info(output)
        if self._same_step and (ended := output.terminated | output.truncated).any():
            last = np.full(self.num_envs, None, object)
            for lane in np.flatnonzero(ended).tolist():
                last[lane] = self._lanes.native.last_observation(lane)
            masks = np.zeros_like(output.masks)
            masks[ended, 0] = 1
            final = {"action_mask": masks, "illegal_action": output.illegal & ended, "seat": self._seats * ended}
            final |= {f"_{key}": ended.copy() for key in final}
            info |= {"final_obs": last, "_final_obs": ended, "final_info": final, "_final_info": ended.copy()}
            self._seats = output.seats.copy()
        return output.observations, output.rewards, output.terminated, output.truncated, info

    def _info(self, output: Output) -> dict[str, Any]:
        present = np.ones((3, self.num_envs), bool)
        return {
            "action_mask": output.masks,
            "_action_mask": present[0],
            "illegal_action": output.illegal,
            "_illegal_action": present[1],
            "seat": output.seats,
            "_seat": present[2],
        }

    def action_masks(self) -> Masks:
        return self._lanes.masks()

    def game(self, lane: int) -> Game:
        """A copy of one lane's game as it stands."""
        return self._lanes.game(lane)

    def render(self) -> Any:
        return tuple(map(self._lanes.render, range(self.num_envs))) if self.render_mode else None
