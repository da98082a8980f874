"""Registers `europoly` with OpenSpiel, as a game with explicit chance.

A game's name cannot hold commas or `=`, so lists are written `rules="jackpot;auction"` and
`settings="start_cash:800;start_bonus:50"`. `rounds=0` is no agreed duration.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _native
from ._extras import extra
from ._game import Game

with extra("openspiel"):
    import pyspiel

__all__: list[str] = []

_DEFAULTS = {"players": 2, "edition": "standard", "rules": "", "settings": "", "rounds": 0}
# An outcome's number is the same at every step. A lower one is read as a place among the step's moves.
_FIRST_OUTCOME = 400
_ONE_SEAT = pyspiel.PrivateInfoType.SINGLE_PLAYER
# Four players, each selling 32 objects at each of 8 landings; and what house rules may add to a round.
_MOST_MOVES, _MOST_ADDED_MOVES = 1100, 10_000


def _type(hides: bool) -> Any:
    known = pyspiel.GameType.Information
    return pyspiel.GameType(
        short_name="europoly",
        long_name="Europoly",
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=known.IMPERFECT_INFORMATION if hides else known.PERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=4,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_DEFAULTS,
    )


def _nameable(key: str, value: Any) -> Any:
    return value.replace(",", ";").replace("=", ":") if key in ("rules", "settings") else value


def _settings(text: str) -> dict[str, Any]:
    pairs = [setting.split(":", 1) for setting in text.split(";") if setting]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"settings are written KEY:VALUE;KEY:VALUE, not {text!r}")
    return {key: json.loads(_native.Options.read_value(value)) for key, value in pairs}


class _Game(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, params: Mapping[str, Any] | None = None, start: Game | None = None) -> None:
        # Written with commas or `=`, they would not survive in the game's name.
        params = {key: _nameable(key, value) for key, value in (params or {}).items()}
        given: dict[str, Any] = {**_DEFAULTS, **params}
        rules, players = [rule for rule in given["rules"].split(";") if rule], given["players"]
        settings, rounds = _settings(given["settings"]), given["rounds"] or None
        self.start = start or Game(
            players, seed=0, manual=True, edition=given["edition"], rules=rules, settings=settings, rounds=rounds
        )
        self.action_names = self.start.action_names
        self.outcomes = {
            move: _FIRST_OUTCOME + at for at, move in enumerate(dict.fromkeys(self.start._game.outcomes()))
        }
        info = pyspiel.GameInfo(
            num_distinct_actions=len(self.action_names),
            max_chance_outcomes=_FIRST_OUTCOME + len(self.outcomes),
            num_players=players,
            min_utility=-1 / (players - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=min(self.start._game.numbers()[2] * (_MOST_MOVES + _MOST_ADDED_MOVES * bool(rules)), 10**9),
        )
        self.hides = self.start._game.hides()
        super().__init__(_type(self.hides), info, params)

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any], Game]]:
        return _Game, (self.get_parameters(), self.start)

    def new_initial_state(self) -> _State:
        return _State(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: object = None) -> _Observer:
        if params:
            raise ValueError(f"the observer takes no parameters, not {params}")
        public, recall = (iig_obs_type.public_info, iig_obs_type.perfect_recall) if iig_obs_type else (True, False)
        if self.hides and iig_obs_type and not (public and iig_obs_type.private_info == _ONE_SEAT):
            raise ValueError("with secrets, an observer sees what is public together with what one player knows")
        return _Observer(len(self.start.observation_names) * public, recall, self.hides)


class _State(pyspiel.State):  # type: ignore[misc]
    """A player's actions are the gym's."""

    def __init__(self, game: _Game, history: Sequence[int] = ()) -> None:
        super().__init__(game)
        self.game = game.start.copy()
        for action in history:
            self.apply_action(action)

    def __reduce__(self) -> tuple[type, tuple[_Game, list[int]]]:
        return _State, (self.get_game(), self.history())

    def current_player(self) -> int:
        step = self.game._step()
        if step is None:
            return int(pyspiel.PlayerId.TERMINAL)
        return step.seat if step.probabilities is None else int(pyspiel.PlayerId.CHANCE)

    def _legal_actions(self, player: int) -> list[int]:
        return [int(action) for action in np.flatnonzero(self.game.observe(player)[1])]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        step = self.game._step()
        if step is None or step.probabilities is None:
            return []
        outcomes = self.get_game().outcomes
        return sorted((outcomes[move], odds) for move, odds in zip(step.moves, step.probabilities, strict=True))

    def _action_to_string(self, player: int, action: int) -> str:
        game, place = self.get_game(), action
        if player != pyspiel.PlayerId.CHANCE:
            moves: list[str] = game.action_names
        elif action >= _FIRST_OUTCOME:
            moves, place = list(game.outcomes), action - _FIRST_OUTCOME
        else:
            moves = step.moves if (step := self.game._step()) else []
        return moves[place] if 0 <= place < len(moves) else f"action {action}"

    def _apply_action(self, action: int) -> None:
        self.game.play(self._action_to_string(self.current_player(), action))

    def is_terminal(self) -> bool:
        return self.game._step() is None

    def returns(self) -> list[float]:
        """They sum to zero, so the cap is a tie."""
        return self.game._game.returns()

    def __str__(self) -> str:
        return self.known_to(None)

    def recalled_by(self, seat: int) -> str:
        own = [move.action for move in self.full_history() if move.player == seat]
        return json.dumps({"moves": len(self.history()), "own": own, "log": self.game.log(seat)})

    def known_to(self, seat: int | None) -> str:
        """The fingerprint stands for what the state leaves out: the roll-off, the piles, and what waits."""
        return json.dumps(self.game.state(seat) | {"fingerprint": f"{self.game._game.fingerprint(seat):016x}"})


class _Observer:
    """Where all is public, an observer of private things alone has size 0 and sees nothing."""

    def __init__(self, size: int, recall: bool, hides: bool) -> None:
        self._recall, self._hides, self.tensor = recall, hides, np.zeros(size, np.float32)
        self.dict = {"observation": self.tensor} if size else {}

    def set_from(self, state: _State, player: int) -> None:
        if self.tensor.size:
            self.tensor[:] = state.game.observe(player)[0]

    def string_from(self, state: _State, player: int) -> str:
        if self._hides:
            return state.recalled_by(player) if self._recall else state.known_to(player)
        return str(state.history_str() if self._recall else state) if self.tensor.size else ""


pyspiel.register_game(_type(hides=False), _Game)
