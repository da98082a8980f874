"""The dicts that Europoly returns. A command's `--json` prints the same dict as the function of its name.

Each is a `TypedDict` in `europoly.reports`, so an editor completes its keys. Python's None is JSON's null.

A rate, a share or a chance is a number from 0 to 1. An `interval` is a 95% confidence interval, as `[low, high]`.
A shared win counts as a fraction, and a game that reaches the cap is nobody's win.
"""

# There is no `from __future__ import annotations` here, since it would hide `NotRequired` at run time.
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from typing_extensions import NotRequired, Required, TypedDict

from . import _expert

_Ending: TypeAlias = Literal["last_standing", "time", "cap", "rule"]

# `from` is a keyword, so a class can only inherit that key.
_FromRound = TypedDict("_FromRound", {"from": int})
_FromValue = TypedDict("_FromValue", {"from": Any})
_FromPlayer = TypedDict("_FromPlayer", {"from": NotRequired[str | None]})


# A game


class NumberRange(TypedDict):
    """The whole numbers that answer a question."""

    min: int
    max: int
    step: int


class Pending(TypedDict):
    """The step that the game waits for.

    Attributes:
        object, amount: the object and the sum at stake.
        args: the arguments that have been chosen so far for a house rule's action.
    """

    kind: str
    player: str
    moves: list[str]
    object: NotRequired[str]
    amount: NotRequired[int]
    range: NotRequired[NumberRange]
    args: NotRequired[dict[str, Any]]


class PlayerState(TypedDict):
    """One player. An optional key is there if the game has such a thing.

    Attributes:
        square, eurobank: where the two pawns stand, counted from 0.
        skips: the turns to miss.
        secrets, hand: None wherever the viewer may not know.
        kept: the edition's cards that the player holds openly.
    """

    colour: str
    cash: int
    worth: int
    square: int
    eurobank: int
    skips: int
    bankrupt: bool
    vars: dict[str, Any]
    name: NotRequired[str]
    status: NotRequired[str]
    secrets: NotRequired[dict[str, int | None]]
    hand: NotRequired[list[str] | None]
    hand_size: NotRequired[int]
    kept: NotRequired[list[str]]


class ObjectState(TypedDict):
    """One object."""

    owner: str | None
    level: int
    vars: dict[str, Any]
    label: NotRequired[str]


class State(TypedDict):
    """A position, from `Game.state` and the prompt's `state`. Players go by their colours.

    Attributes:
        round: 1 while the players roll for the order of play. At the end it is the last round played.
        order: the order of play. It is empty until that is settled.
        winners: their colours, in seat order.
        players: in seat order.
        pending: None at the end.
        objects: by id.
        vars: the house rules' variables, by names such as `jackpot.pot`. A Lua table is a dict or a list, and a player
            or an object is its id.
    """

    round: int
    order: list[str]
    ending: _Ending | None
    winners: list[str]
    pending: Pending | None
    players: list[PlayerState]
    objects: dict[str, ObjectState]
    vars: dict[str, Any]


class Event(_FromPlayer, total=False):
    """Something that happened, from `Game.play` and `Game.log`. Its `kind` says which other keys it has.

    `from` and `to` are None for the bank. A card or a secret number is None if the viewer may not know it. An `answer`,
    a `use` or a `die` also has `text`, if its rule gives a `log` line for it.

    | `kind` | Other keys | When |
    |---|---|---|
    | `order_roll` | `player`, `face` | a roll for the order of play |
    | `order` | `order` | the order is settled |
    | `round` | `round` | a round begins |
    | `turn` | `player`, `extra` | a turn begins |
    | `miss` | `player` | a turn is missed |
    | `skip` | `player`, `turns` | a player is made to miss turns |
    | `throw` | `player`, `big`, `small` | both dice are thrown |
    | `move` | `player`, `square`, `id` | the main pawn lands |
    | `card` | `player`, `deck`, `card` | a card is drawn |
    | `pay` | `from`, `to`, `amount`, `why`, and any `object` or `rule` | money moves |
    | `buy`, `invest`, `sell` | `player`, `object`, `amount` | an object is bought, improved or sold, with a `pay` |
    | `decline` | `player`, `object`, `why` | a free object is not bought |
    | `short` | `player`, `amount`, `to` | cash does not cover a debt |
    | `bankrupt` | `player` | a player is out |
    | `answer` | `player`, `choice`, `option` | a house rule's choice is made, or its action used |
    | `use` | `player`, `action`, `args`, `move` | an action with arguments is used; a hidden card is `?` in `move` |
    | `seal` | `player`, `choice` | a sealed answer is given; its `answer` comes when all are in |
    | `secret`, `reveal` | `player`, `secret`, `number` | a secret is dealt, or shown |
    | `die` | `player`, `die`, `face` | a house rule's die is rolled; `player` is None if it is for nobody |
    | `draw` | `player`, `deck`, `card` | a card goes into a hand |
    | `keep`, `discard` | `player`, `card` | an edition's card is kept; a card is put away |
    | `give` | `player`, `to`, `card` | a card is handed on |
    | `shuffle` | `deck` | the discards become the pile |
    | `owner` | `object`, `owner` | a house rule hands an object over, or frees it |
    | `level` | `object`, `level` | a house rule sets a level |
    | `say` | `rule`, `text` | a house rule says a line |
    | `tell` | `player`, `rule`, `text` | a house rule says a line to one player |
    | `end` | `ending`, `winners` | the game ends |
    """

    kind: Required[str]
    action: str
    amount: int
    args: dict[str, Any]
    big: int
    card: str | None
    choice: str
    deck: str
    die: str
    ending: _Ending
    extra: bool
    face: int
    id: str
    level: int
    move: str
    number: int | None
    object: str
    option: str | None
    order: list[str]
    owner: str | None
    player: str | None
    round: int
    rule: str | None
    secret: str
    small: int
    square: int
    text: str
    to: str | None
    turns: int
    why: str
    winners: list[str]


class MoveHint(TypedDict):
    """A move's chance of winning, from `Game.hint`. An expert's estimate has no interval."""

    win_rate: float
    interval: list[float] | None


# Batches


class Rate(TypedDict):
    """A share of games won."""

    win_rate: float
    interval: list[float]


class CountedRate(Rate):
    """A share of so many `games`."""

    games: int


class SeatRate(Rate):
    """How often a seat won. Its `bot` is `rotating` if different bots took turns there."""

    colour: str
    bot: str


class BotRate(Rate):
    """How often a bot won, in all its `seats` together."""

    bot: str
    seats: int


class Endings(TypedDict):
    """How many games ended in each way."""

    last_standing: int
    time: int
    cap: int
    rule: int


class Bin(_FromRound):
    """A bin of the histogram of lengths, with both ends included."""

    to: int
    games: int


class Rounds(TypedDict):
    """The games' lengths.

    Attributes:
        interval: that of the mean. It is None for a single game.
        p50, p90, p99: percentiles, by nearest rank.
    """

    mean: float
    interval: list[float] | None
    p50: int
    p90: int
    p99: int
    histogram: list[Bin]


class Extreme(TypedDict):
    """One notable game.

    Attributes:
        deficit: how far the winner came from behind.
        replay: with `detail`, the command that replays the game.
    """

    game: int
    rounds: int
    deficit: NotRequired[int]
    replay: NotRequired[str]


class Extremes(TypedDict):
    """The notable games. The greatest `comeback` needs `detail`."""

    shortest: Extreme | None
    longest: Extreme | None
    comeback: NotRequired[Extreme]


class MoneyDetail(TypedDict):
    """The money that moved for one cause, such as `fee` or `toll`."""

    cause: str
    per_game: float


class SquareDetail(TypedDict):
    """A square's share of all landings."""

    id: str
    name: str
    share: float


class ObjectDetail(TypedDict):
    """What an object did in a mean game.

    Attributes:
        return_on_price: its fees, divided by all that was paid to the bank for it and its levels. It is None if the
            object was never bought, or if a house rule ever handed it over.
    """

    id: str
    name: str
    price: int
    landings: float
    purchases: float
    fees: float
    return_on_price: float | None


class CardDetail(TypedDict):
    """How often a card was drawn in a mean game."""

    deck: str
    id: str
    draws: float


class RuleDetail(TypedDict):
    """How often a house rule's hook ran, its option was chosen, or its die was rolled."""

    rule: str
    kind: Literal["hook", "option", "die"]
    name: str
    count: int
    per_game: float


class WorthDetail(TypedDict):
    """Worth in one round, as the 10th, 50th and 90th percentiles, to three digits.

    Attributes:
        leader, last: the richest player's, and the poorest's among those still in.
    """

    round: int
    games: int
    leader: list[int]
    last: list[int]


class Details(TypedDict):
    """What the option `detail` adds.

    Attributes:
        lead_changes: how often in a game the highest worth at the end of a round changes hands.
        halfway_leader: how often the leader after half the rounds wins, among the games that have a winner.
    """

    lead_changes: float
    halfway_leader: Rate
    money: list[MoneyDetail]
    squares: list[SquareDetail]
    objects: list[ObjectDetail]
    cards: list[CardDetail]
    rules: list[RuleDetail]
    worth: list[WorthDetail]


class GameResult(TypedDict):
    """How one game went for a policy.

    Attributes:
        win: its share of the win.
        luck: with the option `luck`, what the dice and cards gave it.
    """

    game: int
    seat: int
    win: float
    rounds: int
    ending: _Ending
    luck: NotRequired[float]


class Simulation(TypedDict):
    """A batch of games, from `simulate`.

    Attributes:
        turns: the throws of both dice, in all the games together.
        decisions: the steps at which a player was asked, likewise.
        players: the win rate of each seat. If the players change seats, as with `duplicate`, read `bots` instead.
        places: the win rate of each place in the order of play.
        bots: the win rate of each bot, expert or policy.
    """

    games: int
    seed: int
    first_game: int
    turns: int
    decisions: int
    endings: Endings
    rounds: Rounds
    players: list[SeatRate]
    places: list[Rate]
    bots: list[BotRate]
    extremes: Extremes
    detail: NotRequired[Details]


class Evaluation(Simulation):
    """A policy's games, from `evaluate`. It also has the keys of `Simulation`.

    Attributes:
        win_rate, interval: how often the policy won, wherever it sat.
        results: with `results=True`, each game.
    """

    win_rate: float
    interval: list[float]
    results: NotRequired[list[GameResult]]


class Difference(TypedDict):
    """One measure on both sides. Its `value` is the variant less the base. A single game has no interval."""

    value: float
    interval: list[float] | None
    base: float
    variant: float


class Comparison(TypedDict):
    """A base and a variant on the same dice, from `compare`. Its `differences` have these names:

    | Name | Measures |
    |---|---|
    | `rounds.mean`, `turns.mean`, `decisions.mean` | the length |
    | `lead_changes.mean` | with `detail`, how often the lead changes |
    | `endings.KIND` | the share of games that end so |
    | `win_rate.COLOUR`, `place_win_rate.N`, `bot_win_rate.BOT` | wins |
    | `edge.COLOUR`, `place_edge.N` | fairness: a win rate, less an equal share of the games that had a winner |
    | `skill` | with `skill`, the win rate of one `search` among `buyer`s |
    """

    base: Simulation
    variant: Simulation
    differences: dict[str, Difference]


class Point(TypedDict):
    """The batch for one value of each varied setting."""

    settings: dict[str, Any]
    report: Simulation


class Sweep(TypedDict):
    """A batch for each value of some settings, from `sweep`."""

    points: list[Point]


class Pairing(Rate):
    """How often one `bot` won `against` another. Each pair is listed both ways round."""

    bot: str
    against: str


class Rating(TypedDict):
    """A Bradley-Terry rating on Elo's scale. The ratings' mean is 0."""

    bot: str
    rating: float
    interval: list[float]


class Tournament(TypedDict):
    """Every player against every other, from `tournament`.

    Attributes:
        games: how many each pair played.
        ratings: from the best to the worst.
    """

    games: int
    seed: int
    bots: list[str]
    results: list[Pairing]
    ratings: list[Rating]


# Experts


class Match(CountedRate):
    """An expert's test. Its `par` is an equal share of the games that had a winner."""

    par: float


class Verdict(TypedDict):
    """How an expert did at the end of its training.

    Attributes:
        shrewd, half: its matches against `shrewd`, and against its own self after half the training.
        games, half_games: the games that it and that earlier self have learnt from. After a short further training, the
            earlier self is the expert that it began with.
        poor: true unless the whole interval against `shrewd` lies above par.
        train_on: true if it is poor, or has not levelled off. It has levelled off if, after 5000 games or more, the
            whole interval of its gain over the earlier self is under 1.5 points.
        text: the verdict in words.
    """

    shrewd: Match
    half: Match
    games: int
    half_games: int
    poor: bool
    train_on: bool
    text: str


class OpponentRate(CountedRate):
    """How often a new expert won `against` one opponent."""

    against: str


class Training(TypedDict):
    """An expert's training, from `Expert.report` and the command `train`.

    Attributes:
        earlier_games: how many of the `games` it had learnt from before this training.
        verdict: None if the training was cut short.
    """

    games: int
    earlier_games: int
    seconds: float
    seed: int
    players: int
    file: str | None
    results: list[OpponentRate]
    verdict: Verdict | None


class PlayerReview(TypedDict):
    """What changed one player's chance of winning: `start + luck + decisions = result`.

    Attributes:
        luck: the change from throws, cards and all else that was no decision, such as Lua at the prompt.
        decisions: the change from everyone's decisions.
        result: the player's share of the win, or in an unfinished game their chance now.
        mistakes: the sum of the losses of their own moves.
        stand_in_mistakes: the same for the moves that a bot made in their place, by the prompt's `auto`.
    """

    colour: str
    start: float
    luck: float
    decisions: float
    result: float
    mistakes: float
    stand_in_mistakes: float


class TurnReview(TypedDict):
    """A turn's actions as they were played, and as they should have been."""

    played: list[str]
    best: list[str]


class MoveReview(TypedDict):
    """One decision. A move that is no mistake is its own `best`, with a `loss` of 0.

    Attributes:
        interval: that of a mistake's loss.
        turn: for a mistake among a turn's actions, all of those actions.
        stand_in: whether a bot made the move in the player's place.
    """

    seat: int
    round: int
    move: str
    best: str
    loss: float
    interval: list[float] | None
    turn: TurnReview | None
    stand_in: bool


class Review(TypedDict):
    """The luck and the mistakes of a game, from `Game.review` and the command `review`.

    Attributes:
        players: by seat.
        moves: every decision, in order.
        error: how far off the expert's chances are, as measured in this game. A smaller loss is no mistake.
        expert_games: how many games the expert has learnt from.
        unchecked: how many of the smallest suspected mistakes were not played out, since a review's work is limited.
    """

    players: list[PlayerReview]
    moves: list[MoveReview]
    error: float
    expert_games: int
    expert_verdict: Verdict | None
    unchecked: int


# Designing


class Cost(TypedDict):
    """What a habit costs. Its `value` is how far a player who has it falls below an equal share of the wins."""

    value: float
    interval: list[float]
    games: int


class OptionFinding(TypedDict):
    """One option of a decision. A range's options are its rungs, and an action's `pass` is to leave it unused.

    Attributes:
        offered, best: the shares of the decisions in which it is on offer, and in which the expert takes it.
        cost: that of always taking it. Only the four options that are most often best are tried; the others have None.
    """

    offered: float
    best: float
    cost: Cost | None


class Finding(TypedDict):
    """One kind of decision.

    Attributes:
        verdict: "real" if choosing pays, "dominated" if one option is always good enough, "idle" if it hardly matters,
            and "unclear" if the games were too few.
        per_game: how often it comes, for all players together.
        stake: the mean gap between the best option's chance and the worst's.
        advice: the cost of following the rule's advice.
    """

    verdict: Literal["real", "dominated", "idle", "unclear"]
    per_game: float
    stake: float
    options: dict[str, OptionFinding]
    advice: Cost | None


class Audit(TypedDict):
    """Whether each kind of decision matters, from `audit`.

    Attributes:
        games: the games between experts in which the decisions were counted.
        expert_games: how many games the expert has learnt from.
        choices: `buy`, `invest`, `sell`, and each choice and action of a house rule.
        ladder: the expert's results against `random`, `shrewd` and `constant`.
        constant: the best player found that always takes the same option: its option for each kind of decision.
    """

    seed: int
    games: int
    expert_games: int
    expert_verdict: Verdict | None
    choices: dict[str, Finding]
    ladder: dict[str, CountedRate]
    constant: dict[str, str]


class Wish(TypedDict):
    """One wish. Its measure was `before` under the original settings, and is `value` under the new ones."""

    wish: str
    before: float
    before_interval: list[float]
    value: float
    interval: list[float]
    met: bool


class SettingChange(_FromValue):
    """A setting that changed."""

    key: str
    to: Any


class Tuning(TypedDict):
    """The settings that `tune` found.

    Attributes:
        met: whether every wish is met.
        games, seed: the fresh games that confirmed the result.
    """

    met: bool
    wishes: list[Wish]
    changes: list[SettingChange]
    games: int
    seed: int
    file: str | None


# Research


class _Phases(TypedDict, total=False):
    """The win rates around a change of rules, which only a suite with hidden rules has."""

    before: Rate
    just_after: Rate
    long_after: Rate


class SetupScore(CountedRate, _Phases):
    """The score in one setup, with keys as in `Score`. Its `setup` is an index into the suite's list."""

    setup: int


class Detection(TypedDict):
    """How well a policy noticed a change of rules. Only the first alarm of a run counts.

    Attributes:
        rate, interval: the share of the runs in which the alarm came within the 10 games from the change on.
        false_alarms, late, missed: the shares in which it came before the change, after those 10 games, or never.
        delay: the mean number of games from the change to an alarm that was not false.
    """

    runs: int
    rate: float
    interval: list[float]
    false_alarms: float
    late: float
    missed: float
    delay: float | None


class _MeanScore(CountedRate, _Phases):
    """What a `Score` has from its setups' results alone."""

    results: list[SetupScore]
    worst: SetupScore
    detection: NotRequired[Detection | None]


class Score(_MeanScore):
    """A policy's mean win rate over a suite's setups, from `benchmark`.

    Attributes:
        win_rate, interval: the score.
        suite: its name. If you changed a fixed suite, this says so.
        results, worst: the score in each setup, and the lowest of those.
        before, just_after, long_after: in a suite with hidden rules, such as `novelty`. They are the win rates before
            the change, in the 10 games from it on, and in the last 20 games of a run.
        detection: in such a suite too. It is None unless the policy has `end_game`.
    """

    suite: str
    version: int
    split: Literal["test", "train"]
    opponent: str


class Exploitability(CountedRate):
    """How often a best response beats a policy, from `exploitability`.

    Attributes:
        par: an equal share of the games that had a winner.
        best_response: the expert that was trained, to study or to train against.
    """

    par: float
    training_games: int
    seed: int
    best_response: "_expert.Expert"


class Record(TypedDict):
    """The arrays of `record`. All but the names, `seed` and `format` have a row for each decision, game by game.

    Attributes:
        observations, masks, actions, seats: the decision, as its maker saw it.
        rewards, terminated, truncated: the result, in a seat's last row of a game. A seat that never decides has none.
        games, setups: the game's number, and its setup's index in `setups`.
        format: the version of this format, which is 1.
    """

    observations: NDArray[np.float32]
    masks: NDArray[np.int8]
    actions: NDArray[np.int64]
    seats: NDArray[np.int64]
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    games: NDArray[np.int64]
    setups: NDArray[np.int64]
    observation_names: NDArray[np.str_]
    action_names: NDArray[np.str_]
    seed: NDArray[np.int64]
    format: NDArray[np.int64]
