"""Europoly as a PettingZoo AEC environment."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium import spaces
from typing_extensions import Unpack

from . import _native
from ._extras import extra
from ._game import Game
from ._lanes import RENDERING, Lanes, Reward, one_call
from ._layout import Layout, Layouts, Setups
from ._seating import Tables
from ._setup import Bot, Observations, Players, Setup, check_keywords, one_of

with extra("pettingzoo"):
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

__all__ = ["env", "raw_env"]

MODES = ["human", "ansi", "rgb_array"]


def env(players: Players = 2, **options: Any) -> AECEnv:
    """`raw_env` behind PettingZoo's check of the order of calls."""
    check_keywords(env, options, passes_to=raw_env)
    return OrderEnforcingWrapper(raw_env(players, **options))


class raw_env(AECEnv):  # type: ignore[misc]
    """Agents are `player_0` and so on, by seat. The one to act is whoever must decide, even out of turn (R8).

    With `keep_bankrupt`, a bankrupt agent gets its reward and stays, never to act again, until the game ends.
    With `setups` or `layout`, the spaces are those of `Europoly-v1`.
    """

    metadata: dict[str, Any] = {**RENDERING, "render_modes": MODES, "name": "europoly_v0", "is_parallelizable": False}  # noqa: RUF012
    _keep_bankrupt = False
    _counts: Sequence[int] = ()
    """The players in each setup."""
    _setup: Mapping[str, int] = MappingProxyType({})

    def __init__(
        self,
        players: Players = 2,
        *,
        setups: Setups | None = None,
        layout: Layouts | None = None,
        reward: Reward = "result",
        strict: bool = False,
        seed: int | None = None,
        render_mode: str | None = None,
        keep_bankrupt: bool = False,
        **setup: Unpack[Setup],
    ) -> None:
        super().__init__()
        check_keywords(raw_env, setup)
        if render_mode is not None:
            one_of("render_mode", render_mode, MODES)
        drawn = None if render_mode == "human" else render_mode
        tables = Tables.of_all_learners({"players": players, **setup}, setups, layout)
        self._lanes = lanes = Lanes(1, tables, "Disabled", seed, reward, strict, render_mode=drawn)
        self.render_mode, self._keep_bankrupt = render_mode, keep_bankrupt
        self.observation_names, self.action_names = lanes.observation_names, lanes.action_names
        self._counts = [len(table.players) for table in tables.each]
        self.possible_agents = [f"player_{seat}" for seat in range(max(self._counts))]
        if tables.layout:
            self.metadata = self.metadata | {"name": "europoly_v1"}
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

    @property
    def state_space(self) -> spaces.Box:
        size = len(self.observation_names) * len(self.possible_agents)
        return spaces.Box(-_native.BOUND, _native.BOUND, (size,), np.float32)

    @one_call
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        output = self._lanes.reset(
            seed, None if options == {"options": 1} else options
        )  # PettingZoo's test passes that.
        self._setup = {key: int(values[0]) for key, values in self._lanes.setups().items()}
        gone = self._lanes.native.by_seat()[1][0] & (not self._keep_bankrupt)
        self.agents = [agent for seat, agent in enumerate(self._seated()) if not gone[seat]]
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {
            agent: {"illegal_action": False, **self._setup} for agent in self.agents
        }
        self.agent_selection: str = self.possible_agents[output.seats[0]]
        self._skip_agent_selection = None
        if self.render_mode == "human":
            self.render()

    def _seated(self) -> list[str]:
        return self.possible_agents[: self._counts[self._setup["setup"]]] if self._setup else self.possible_agents

    def observe(self, agent: str) -> dict[str, Any]:
        """All zero for an agent whom this game's setup does not seat."""
        one_of("agent", agent, self.possible_agents)
        if agent not in self._seated():
            return {key: np.zeros(it.shape or 0, it.dtype) for key, it in self.observation_spaces[agent].items()}
        observation, mask = self._lanes.native.observe(0, self.possible_agents.index(agent))
        return {"observation": observation, "action_mask": mask}

    def state(self) -> Observations:
        """Every seat's observation, side by side."""
        return np.concatenate([self.observe(agent)["observation"] for agent in self.possible_agents])

    @one_call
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
        over = bool(output.terminated[0] or output.truncated[0])
        self._cumulative_rewards[mover] = 0.0
        self.infos[mover] = {"illegal_action": bool(output.illegal[0]), **self._setup}
        for agent in self.agents:
            seat = self.possible_agents.index(agent)
            self.rewards[agent] = float(rewards[0, seat])
            self.truncations[agent] = capped is not None and capped[seat]
            ends = over if self._keep_bankrupt else bool(finished[0, seat])
            self.terminations[agent] = ends and not self.truncations[agent]
        self._accumulate_rewards()
        self.agent_selection = self.possible_agents[output.seats[0]]
        self._deads_step_first()
        if self.render_mode == "human":
            self.render()

    @property
    def game(self) -> Game:
        """A copy of the game as it stands."""
        return self._lanes.game(0)

    @property
    def layout(self) -> Layout | None:
        """None for the spaces of `Europoly-v0`."""
        return self._lanes.layout

    def advice(self, bot: Bot = "shrewd") -> int:
        """The action that a bot or an expert would take for the agent who must decide."""
        return int(self._lanes.advice(bot)[0])

    def finished_game(self) -> Game | None:
        """A copy of the last game that ended, even after a reset; None before any has."""
        return self._lanes.finished_game(0)

    def render(self) -> Any:
        return print(self.game) if self.render_mode == "human" else self._lanes.render(0)

    def close(self) -> None:
        """There is nothing to release."""
