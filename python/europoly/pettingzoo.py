"""Europoly as a PettingZoo AEC environment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from ._extras import extra
from ._game import Game
from ._lanes import RENDERING, Lanes, Reward, all_learners
from ._setup import Players, Setup, one_of

with extra("pettingzoo"):
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["env", "raw_env"]


def env(players: Players = 2, **options: Any) -> AECEnv:
    """`raw_env` behind PettingZoo's check of the order of calls."""
    return OrderEnforcingWrapper(raw_env(players, **options))


class raw_env(AECEnv):  # type: ignore[misc]
    """Agents are `player_0` and so on, by seat. The one to act is whoever must decide, even out of turn (R8)."""

    metadata: dict[str, Any] = {**RENDERING, "name": "europoly_v0", "is_parallelizable": False}  # noqa: RUF012

    def __init__(
        self,
        players: Players = 2,
        *,
        reward: Reward = "result",
        strict: bool = False,
        seed: int | None = None,
        render_mode: str | None = None,
        **setup: Unpack[Setup],
    ) -> None:
        super().__init__()
        seating = all_learners(players)
        self._lanes = lanes = Lanes(1, seating, setup, "Disabled", seed, reward, strict, render_mode=render_mode)
        self.render_mode = render_mode
        self.observation_names, self.action_names = lanes.observation_names, lanes.action_names
        self.possible_agents = [f"player_{seat}" for seat in range(len(seating[0]))]
        self.action_spaces = {agent: lanes.action_space() for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=lanes.observation_space(), action_mask=spaces.Box(0, 1, (len(lanes.action_names),), np.int8)
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        output = self._lanes.reset(seed)
        self.agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {"illegal_action": False} for agent in self.agents}
        self.agent_selection: str = self.possible_agents[output.seats[0]]
        self._skip_agent_selection = None

    def observe(self, agent: str) -> dict[str, Any]:
        one_of("agent", agent, self.possible_agents)
        observation, mask = self._lanes.native.observe(0, self.possible_agents.index(agent))
        return {"observation": observation, "action_mask": mask}

    def step(self, action: int | None) -> None:
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{mover} is still in the game, and needs an action")
        output = self._lanes.step([action])
        rewards, finished = self._lanes.native.by_seat()
        capped = [not player["bankrupt"] for player in self.game.state()["players"]] if output.truncated[0] else None
        self._cumulative_rewards[mover] = 0.0
        self.infos[mover] = {"illegal_action": bool(output.illegal[0])}
        for agent in self.agents:
            seat = self.possible_agents.index(agent)
            self.rewards[agent] = float(rewards[0, seat])
            self.truncations[agent] = capped is not None and capped[seat]
            self.terminations[agent] = bool(finished[0, seat]) and not self.truncations[agent]
        self._accumulate_rewards()
        self.agent_selection = self.possible_agents[output.seats[0]]
        self._deads_step_first()

    @property
    def game(self) -> Game:
        """A copy of the game as it stands."""
        return self._lanes.game(0)

    def render(self) -> Any:
        return self._lanes.render(0)

    def close(self) -> None:
        """There is nothing to release."""
