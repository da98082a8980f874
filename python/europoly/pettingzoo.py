"""Europoly as a PettingZoo environment: AEC, or parallel."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium import spaces
from typing_extensions import Unpack

from . import _native
from ._extras import extra
from ._lanes import RENDERING, Lanes, Reward, SingleLane, Weighted, one_call
from ._layout import Layouts, Setups
from ._seating import Tables
from ._setup import Observations, Players, Setup, check_keywords, one_of

with extra("pettingzoo"):
    from pettingzoo import AECEnv, ParallelEnv
    from pettingzoo.utils.conversions import turn_based_aec_to_parallel_wrapper
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

__all__ = ["env", "parallel_env", "raw_env"]

MODES = ["human", "ansi", "rgb_array"]

ByAgent = dict[str, Any]


def env(players: Players = 2, **options: Any) -> AECEnv:
    """Make the turn-by-turn (AEC) environment.

    Args:
        players, **options: as in `raw_env`.

    Returns:
        A `raw_env`, behind PettingZoo's check of the order of calls.

    Example:
        >>> import europoly.pettingzoo
        >>> env = europoly.pettingzoo.env(players=4)
        >>> env.reset(seed=1)
        >>> for agent in env.agent_iter():
        ...     seen, reward, terminated, truncated, info = env.last()
        ...     is_out = terminated or truncated
        ...     env.step(None if is_out else env.action_space(agent).sample(seen["action_mask"]))
    """
    check_keywords(env, options, passes_to=raw_env)
    return _InOrder(raw_env(players, **options))


def parallel_env(players: Players = 2, **options: Any) -> ParallelEnv:
    """Make the environment for libraries that step all agents at once.

    Each step plays only the action of the agent that `info["active_agent"]` names. The others' masks allow only action
    0, and their actions are ignored or may be left out.

    Args:
        players, **options: as in `raw_env`.

    Returns:
        A PettingZoo `ParallelEnv`.
    """
    check_keywords(parallel_env, options, passes_to=raw_env)
    return _TurnByTurn(raw_env(players, **options))


class _PassesWeightsOn(Weighted):
    """Assigned to a plain wrapper, `weights` would silently change nothing."""

    unwrapped: raw_env

    @property
    def _lanes(self) -> Lanes:  # type: ignore[override]
        return self.unwrapped._lanes


class _InOrder(_PassesWeightsOn, OrderEnforcingWrapper):  # type: ignore[misc]
    def __str__(self) -> str:
        return str(self.unwrapped)


class _TurnByTurn(_PassesWeightsOn, turn_based_aec_to_parallel_wrapper):  # type: ignore[misc]
    """PettingZoo's own conversion, with masks that can be sampled from, and the active agent from the start."""

    def __init__(self, aec_env: raw_env) -> None:
        super().__init__(aec_env)
        self.agents: list[str] = []
        aec_env._gathers_ledger = False

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        observations, infos = super().reset(seed, options)
        return _with_idle_action(observations), self._with_active_agent(infos)

    def step(self, actions: Mapping[str, int]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not isinstance(actions, Mapping):
            raise TypeError(f"the actions are a dict, such as {{'player_0': 1}}, not {type(actions).__name__}")
        if self.agents and self.aec_env.agent_selection not in actions:
            raise ValueError(f"{self.aec_env.agent_selection} is the active agent, and needs an action")
        observations, rewards, terminations, truncations, infos = super().step(actions)
        self.agents = list(self.agents)
        return _with_idle_action(observations), rewards, terminations, truncations, self._with_active_agent(infos)

    def _with_active_agent(self, infos: ByAgent) -> ByAgent:
        active = self.aec_env.agent_selection if self.agents else ""
        return {agent: info | {"active_agent": active} for agent, info in infos.items()}


def _with_idle_action(observations: ByAgent) -> ByAgent:
    """Gives each agent who is not to move action 0, so that its mask can be sampled from."""
    for seen in observations.values():
        if not seen["action_mask"].any():
            seen["action_mask"][0] = 1
    return observations


class raw_env(SingleLane, AECEnv):  # type: ignore[misc]
    """The AEC environment, with no wrapper. Its agents are `player_0` and so on, by seat.

    The agent to act is whoever must decide, even out of turn. A bankrupt agent is selected once more with its whole
    reward, takes `step(None)`, and leaves.

    Args:
        players: a count of agents, or a list such as `["human", "shrewd", "human"]`. Each `"human"` is an agent, and
            the bots move by themselves.
        setups, layout: as in `EnvV1`. With either, the spaces are those of `Europoly-v1`. `possible_agents` are then
            those of the largest table, and `agents` those of this game.
        render_mode: `"ansi"`, `"rgb_array"`, or `"human"`, which prints the board after each step.
        keep_bankrupt: a bankrupt agent gets its reward at once, but stays until the game ends. TorchRL and Tianshou
            need this with more than two players.
        reward, strict, seed, ledger, **setup: as in `Env`.
    """

    metadata: dict[str, Any] = {**RENDERING, "render_modes": MODES, "name": "europoly_v0", "is_parallelizable": False}  # noqa: RUF012
    _keep_bankrupt = False
    _gathers_ledger = True
    """Whether an agent's info covers all the steps since its own last one, as its reward does, or only the last."""
    _counts: Sequence[int] = ()
    """The players in each setup."""
    _bots: Sequence[set[int]] = ()
    """The seats of each setup that are no agent's."""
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
        ledger: bool = False,
        **setup: Unpack[Setup],
    ) -> None:
        super().__init__()
        check_keywords(raw_env, setup)
        if render_mode is not None:
            one_of("render_mode", render_mode, MODES)
        drawn = None if render_mode == "human" else render_mode
        tables = Tables.of_any_learners({"players": players, **setup}, 0, setups, layout)
        self._lanes = lanes = Lanes(1, tables, "Disabled", seed, reward, strict, render_mode=drawn, ledger=ledger)
        self.render_mode, self._keep_bankrupt = render_mode, keep_bankrupt
        self.observation_names, self.action_names = lanes.observation_names, lanes.action_names
        self._counts = [len(table.players) for table in tables.each]
        self._bots = [table.seats_of_bots() for table in tables.each]
        self.possible_agents = sorted({agent for index in range(len(tables.each)) for agent in self._agents_in(index)})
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
        """Get an agent's space of observations.

        Args:
            agent: such as `"player_0"`.

        Returns:
            A `Dict` of `observation` and `action_mask`.
        """
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        """Get an agent's space of actions.

        Args:
            agent: such as `"player_0"`.

        Returns:
            The same `Discrete` as in `Env`.
        """
        return self.action_spaces[agent]

    @property
    def state_space(self) -> spaces.Box:
        """The space of `state()`."""
        size = len(self.observation_names) * len(self.possible_agents)
        return spaces.Box(-_native.BOUND, _native.BOUND, (size,), np.float32)

    @one_call
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin a game.

        Args:
            seed, options: as in `Env.reset`.
        """
        output = self._lanes.reset(
            seed, None if options == {"options": 1} else options
        )  # PettingZoo's test passes that.
        self._setup = {key: int(values[0]) for key, values in self._lanes.setups().items()}
        gone = self._lanes.native.by_seat()[1][0] & (not self._keep_bankrupt)
        self.agents = [agent for agent in self._seated() if not gone[_seat_of(agent)]]
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {
            agent: {"illegal_action": False, **self._setup} for agent in self.agents
        }
        self._add_ledger()
        self.agent_selection: str = _agent_in(output.seats[0])
        self._skip_agent_selection = None
        if self.render_mode == "human":
            self.render()

    def _agents_in(self, setup: int) -> list[str]:
        bots = self._bots[setup] if self._bots else set()
        return [_agent_in(seat) for seat in range(self._counts[setup]) if seat not in bots]

    def _seated(self) -> list[str]:
        return self._agents_in(self._setup["setup"]) if self._setup else self.possible_agents

    def _add_ledger(self) -> None:
        ledger = self._lanes.ledger(by_seat=True)
        if not ledger:
            return
        for agent in self.agents:
            seat = _seat_of(agent)
            earlier = self.infos[agent] if self._gathers_ledger else {}
            sums = {key: earlier.get(key, 0) + int(ledger[key][0, seat]) for key in ("paid", "got")}
            objects = {key: earlier.get(key, False) | ledger[key][0, seat] for key in ("bought", "lost")}
            end = {"ending": str(ledger["ending"][0]), "winners": ledger["winners"][0]}
            self.infos[agent] = self.infos[agent] | sums | objects | end

    def observe(self, agent: str) -> dict[str, Any]:
        """See the game from an agent's seat.

        Args:
            agent: such as `"player_0"`.

        Returns:
            Its `observation` and `action_mask`. Both are all zero if this game's setup does not seat it.
        """
        one_of("agent", agent, self.possible_agents)
        if agent not in self._seated():
            return {key: np.zeros(it.shape or 0, it.dtype) for key, it in self.observation_spaces[agent].items()}
        observation, mask = self._lanes.native.observe(0, _seat_of(agent))
        return {"observation": observation, "action_mask": mask}

    def state(self) -> Observations:
        """See the game from all seats, for a central critic.

        Returns:
            Every agent's observation, side by side.
        """
        return np.concatenate([self.observe(agent)["observation"] for agent in self.possible_agents])

    @one_call
    def step(self, action: int | None) -> None:
        """Make the selected agent's decision.

        Args:
            action: an index into `action_names`, or None for an agent whose game is over.
        """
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
        self._add_ledger()
        for agent in self.agents:
            seat = _seat_of(agent)
            self.rewards[agent] = float(rewards[0, seat])
            self.truncations[agent] = capped is not None and capped[seat]
            ends = over if self._keep_bankrupt else bool(finished[0, seat])
            self.terminations[agent] = ends and not self.truncations[agent]
        self._accumulate_rewards()
        self.agent_selection = _agent_in(output.seats[0])
        self._deads_step_first()
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        """Draw the board.

        Returns:
            Text or RGB pixels, as `render_mode` says. With `"human"` it prints the board, and returns None.
        """
        return print(self.game) if self.render_mode == "human" else self._lanes.render(0)

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""


def _agent_in(seat: int) -> str:
    return f"player_{seat}"


def _seat_of(agent: str) -> int:
    return int(agent.removeprefix("player_"))
