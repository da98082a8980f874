"""Registers `europoly` with OpenSpiel, as a game with explicit chance.

A game's name cannot hold commas or `=`, so lists are written `rules="jackpot;auction"` and
`settings="start_cash:800;start_bonus:50"`. `rounds=0` is no agreed duration.
"""

from __future__ import annotations

import hashlib
import json
import random
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, cast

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
# OpenSpiel adds this many chance nodes to a game's decisions, in 32 bits.
_LONGEST_GAME = 10**9
# A longer information state gives way to its hash.
_LONGEST_STRING = 64
_EVENTS_WITH_CARDS = ("draw", "give", "answer", "use")
_OF_CARDS = r"(opponent\d\.)?hand\.({decks})\.|args\."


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
            max_game_length=min(self.start._game.max_decisions(), _LONGEST_GAME),
        )
        self.hides = self.start._game.hides()
        self.has_secrets = self.start._game.has_secrets()
        super().__init__(_type(self.hides), info, params)

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any], Game]]:
        return _Game, (self.get_parameters(), self.start)

    def new_initial_state(self) -> _State:
        return _State(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: object = None) -> _Observer:
        if params:
            raise ValueError(f"the observer takes no parameters, not {params}")
        return _Observer(self, iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False))


class _Redeal(NamedTuple):
    moves: int
    """The length of the history then."""
    seat: int
    """Whose knowledge was kept."""
    seed: int


class _State(pyspiel.State):  # type: ignore[misc]
    """A player's actions are the gym's."""

    sealed: tuple[tuple[int, str], ...] = ()
    """Each sealed answer so far, after its seat."""
    opened = 0
    """How many of those have been opened."""
    redeals: tuple[_Redeal, ...] = ()
    """Each time that its secrets were drawn anew. The history alone does not lead to such a state."""

    def __init__(self, game: _Game, history: Sequence[int] = (), redeals: Sequence[_Redeal] = ()) -> None:
        super().__init__(game)
        self.game = game.start.copy()
        for redeal in redeals:
            self._apply_actions(history[self.move_number() : redeal.moves])
            self._redeal(redeal)
        self._apply_actions(history[self.move_number() :])

    def _apply_actions(self, actions: Sequence[int]) -> None:
        for action in actions:
            self.apply_action(action)

    def __reduce__(self) -> tuple[type, tuple[_Game, list[int], tuple[_Redeal, ...]]]:
        return _State, (self.get_game(), self.history(), self.redeals)

    def current_player(self) -> int:
        mover = self.game._game.mover()
        if mover is None:
            return int(pyspiel.PlayerId.TERMINAL)
        seat, is_chance = mover
        return int(pyspiel.PlayerId.CHANCE) if is_chance else seat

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
        player, is_sealed = self.current_player(), self.game._game.is_sealed()
        move = self._action_to_string(player, action)
        events = self.game._game.play(move)
        if is_sealed and player >= 0:
            self.sealed += ((player, move),)
            if any(event["kind"] == "answer" for event in json.loads(events)):
                self.opened = len(self.sealed)

    def is_terminal(self) -> bool:
        return self.game._game.mover() is None

    def returns(self) -> list[float]:
        """They sum to zero, so the cap is a tie."""
        return self.game._game.returns()

    def __str__(self) -> str:
        return self.known_to(None)

    def resample_from_infostate(self, player_id: int, probability_sampler: Callable[[], float]) -> _State:
        """A state that `player_id` cannot tell from this one, with all that they do not know drawn anew."""
        if not 0 <= player_id < self.num_players():
            raise ValueError(f"the players are 0 to {self.num_players() - 1}, not {player_id}")
        seed = int(probability_sampler() * 2**53)
        if self.get_game().has_secrets:
            state = cast(_State, self.clone())
            state._redeal(_Redeal(self.move_number(), player_id, seed))
            return state
        unopened = len(self.sealed) - self.opened
        if unopened == 0:
            return cast(_State, self.clone())
        history = self.history()
        generator = random.Random(seed)
        state = _State(self.get_game(), history[:-unopened])
        for action in history[-unopened:]:
            is_own = state.current_player() == player_id
            state.apply_action(action if is_own else generator.choice(state.legal_actions()))
        return state

    def _redeal(self, redeal: _Redeal) -> None:
        """The engine deals secrets and hands that agree with all that a seat has seen, but gives them no history."""
        self.game = self.game.copy(seed=redeal.seed, seat=redeal.seat)
        unopened = [(player, move if player == redeal.seat else "?") for player, move in self.sealed[self.opened :]]
        self.sealed = (*self.sealed[: self.opened], *unopened)
        self.redeals += (redeal,)

    def recalled_by(self, seat: int) -> str:
        """The information state, with perfect recall."""
        if self.get_game().has_secrets:
            own = [move.action for move in self.full_history() if move.player == seat]
            recalled = json.dumps([len(self.history()), own, self.game.log(seat), self.game.key(seat)])
        else:
            # All is public but the others' sealed answers, which are the last moves until they are opened.
            moves = [str(action) for action in self.history()]
            unopened = self.sealed[self.opened :]
            for place, (player, _) in enumerate(unopened, len(moves) - len(unopened)):
                if player != seat:
                    moves[place] = "?"
            recalled = " ".join(moves)
        if len(recalled) > _LONGEST_STRING:
            recalled = hashlib.blake2b(recalled.encode(), digest_size=16).hexdigest()
        return f"{seat}: {recalled}"

    def known_to(self, seat: int | None) -> str:
        """The fingerprint stands for what the state leaves out: the roll-off, the piles, and what waits."""
        return json.dumps(self.game.state(seat) | {"fingerprint": f"{self.game._game.fingerprint(seat):016x}"})

    def public(self, recall: bool) -> str:
        if recall:
            return json.dumps({"moves": len(self.history()), "log": self.game.log()})
        return json.dumps(self.game.state() | {"fingerprint": f"{self.game._game.public_fingerprint():016x}"})

    def private(self, seat: int, recall: bool) -> str:
        """A seat's secrets, hand and unopened answer. With `recall`, all its answers, cards and what it was told."""
        answers = self.sealed if recall else self.sealed[self.opened :]
        state = self.game.state(seat)
        own = state["players"][seat]
        sealed = [move for player, move in answers if player == seat]
        known: dict[str, object] = {"secrets": own.get("secrets", {}), "sealed": sealed}
        if "hand" in own:
            known["hand"] = own["hand"]
            known["args"] = state["pending"].get("args") if state["pending"] else None
        if recall and "hand" in own:
            known["cards"] = [event for event in self.game.log(seat) if event["kind"] in _EVENTS_WITH_CARDS]
        if recall:
            known["told"] = [event["text"] for event in self.game.log(seat) if event["kind"] == "tell"]
        return json.dumps(known)


class _Observer:
    """Sees what is public or not, and the private knowledge of no seat, of one, or of all."""

    def __init__(self, game: _Game, kind: Any) -> None:
        self._public, self._recall, self._hides = kind.public_info, kind.perfect_recall, game.hides
        self._players = game.num_players()
        self._private = kind.private_info
        names = game.start.observation_names
        secrets = tuple(f"secret.{name}." for name in game.start.state()["players"][0].get("secrets", {}))
        self._secret_entries = [at for at, name in enumerate(names) if name.startswith(secrets)]
        # What a seat knows of any hand, its own or another's, is private too, and an argument may be a card.
        decks = "|".join(re.escape(name.partition(".")[2]) for name in names if name.startswith("hand_size."))
        if decks:
            private = re.compile(_OF_CARDS.format(decks=decks))
            self._secret_entries += [at for at, name in enumerate(names) if private.match(name)]
        self._names = names

        sizes = {"observation": len(names) * self._public}
        if not self._is_one_seats_view():
            sizes["secrets"] = len(self._secret_entries) * len(self._seats(0))
        self.tensor = np.zeros(sum(sizes.values()), np.float32)
        parts = zip(sizes, np.split(self.tensor, [sizes["observation"]]), strict=False)
        self.dict = {name: part for name, part in parts if part.size}

    def _is_one_seats_view(self) -> bool:
        return bool(self._public and self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER)

    def _seats(self, player: int) -> list[int]:
        """Whose private knowledge it sees, when it observes for `player`."""
        if self._private == pyspiel.PrivateInfoType.ALL_PLAYERS:
            return list(range(self._players))
        return [player] if self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER else []

    def set_from(self, state: _State, player: int) -> None:
        if "observation" in self.dict:
            self.dict["observation"][:] = state.game.observe(player)[0]
            if self._secret_entries and not self._is_one_seats_view():
                self._forget_own_secrets(state, player)
        if "secrets" in self.dict:
            secrets = [state.game.observe(seat)[0][self._secret_entries] for seat in self._seats(player)]
            self.dict["secrets"][:] = np.concatenate(secrets)

    def _forget_own_secrets(self, state: _State, player: int) -> None:
        revealed = state.game.state()["players"][player].get("secrets", {})
        public_names = {f"secret.{name}.{number}" for name, number in revealed.items()}
        for entry in self._secret_entries:
            self.dict["observation"][entry] = self._names[entry] in public_names

    def string_from(self, state: _State, player: int) -> str:
        if not self._hides:
            return str(state.history_str() if self._recall else state) if self._public else ""
        if self._is_one_seats_view():
            return state.recalled_by(player) if self._recall else state.known_to(player)
        parts = [state.public(self._recall)] if self._public else []
        return "\n".join(parts + [state.private(seat, self._recall) for seat in self._seats(player)])


pyspiel.register_game(_type(hides=False), _Game)
