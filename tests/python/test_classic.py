"""The edition `classic`: where its pawns land, whether its games end, and how its board looks."""

import itertools
import re

import europoly
import numpy as np
import pytest
from conftest import report, write
from terminal import Terminal

PRISON, ARREST = 10, 30
STATIONS, WORKS = (5, 15, 25, 35), (12, 28)
JAILED = "jailed"


def next_of(squares, square):
    return next((ahead for ahead in squares if ahead > square), squares[0])


def cards_on(square):
    """Where each card of the square's deck leads, with None for one that moves nobody.

    Nobody here uses a pardon, so it soon leaves each deck for good, and 15 cards are left.
    """
    if square in (7, 22, 36):
        station = next_of(STATIONS, square)
        moves = [0, 24, 11, 39, 5, station, station, next_of(WORKS, square), square - 3, JAILED]
    elif square in (2, 17, 33):
        moves = [0, JAILED]
    else:
        return [None]
    return moves + [None] * (15 - len(moves))


def arrivals(square):
    """Each way on from a landing: its probability, the squares landed on, and whether it ends in prison."""
    if square == ARREST:
        yield 1, [ARREST, PRISON], True
        return
    cards = cards_on(square)
    for card in cards:
        if card in (None, JAILED):
            yield 1 / len(cards), [square, PRISON] if card else [square], bool(card)
        else:
            for chance, squares, is_jailed in arrivals(card):
                yield chance / len(cards), [square, *squares], is_jailed


def throws(square, doubles, tries, pays_at_once):
    """Each outcome of one throw: its probability, the squares landed on, and the next state."""
    in_prison = (PRISON, 0, 0 if pays_at_once else 3)
    for a, b in itertools.product(range(1, 7), repeat=2):
        if tries > 1 and a != b:
            yield 1 / 36, [], (PRISON, 0, tries - 1)
        elif doubles == 2 and a == b:
            yield 1 / 36, [ARREST, PRISON], in_prison
        else:
            streak = doubles + 1 if a == b and not tries else 0
            for chance, squares, is_jailed in arrivals((square + a + b) % 40):
                yield chance / 36, squares, in_prison if is_jailed else (squares[-1], streak, 0)


def markov_shares(pays_at_once):
    """Each square's share of all landings, in the stationary distribution."""
    states = [(square, doubles, 0) for square in range(40) for doubles in range(3)]
    states += [(PRISON, 0, tries) for tries in (1, 2, 3)]
    transitions, landings = np.zeros((len(states), len(states))), np.zeros((len(states), 40))
    for row, state in enumerate(states):
        for chance, squares, after in throws(*state, pays_at_once):
            transitions[row, states.index(after)] += chance
            np.add.at(landings[row], squares, chance)
    shares = np.linalg.matrix_power(transitions, 4096)[0] @ landings
    return shares / shares.sum()


@pytest.mark.parametrize("pays_at_once", [False, True])
def test_the_landing_shares_are_those_of_a_markov_chain(pays_at_once):
    move = '(step.kind == "act" and step.moves[2] == "leave fine") and "leave fine" or "pass"'
    bot = write(
        "walker.lua", f"return {{ decide = function(_, _, step) return {move if pays_at_once else '`pass`'} end }}"
    )
    # The rules that are left out move no pawn.
    setup = 'rules=["rethrow","prison"] --set start_cash=1000000 --rounds 4000'
    detail = report(f"simulate --edition classic --set {setup} --players {bot},{bot} --games 20 --seed 1 --detail")
    shares = np.array([square["share"] for square in detail["detail"]["squares"]])
    landings = detail["turns"]

    def largest_z(expected):
        return np.abs((shares - expected) / np.sqrt(expected * (1 - expected) / landings)).max()

    assert largest_z(markov_shares(pays_at_once)) < 4
    # The test is sharp enough to tell the two ways of leaving prison apart.
    assert largest_z(markov_shares(not pays_at_once)) > 4


def test_the_prices_and_the_cards_add_up_to_the_usual_sums():
    game = europoly.Game(edition="classic")
    total = "local sum = 0 for _, object in game.objects do sum += {} end return sum"
    assert game.lua(total.format("object.price")) == "5690"
    assert game.lua(total.format("object.costs[1] or 0")) == "2750"
    assert sum(name.startswith("seen.") for name in game.observation_names) == 32


def test_four_shrewds_trade_build_and_finish():
    result = report("simulate --edition classic --players shrewd,shrewd,shrewd,shrewd --games 24 --seed 1 --detail")
    used = {rule["name"]: rule["per_game"] for rule in result["detail"]["rules"]}
    assert result["endings"]["last_standing"] == 24
    assert used["respond yes"] > 3
    assert sum(count for name, count in used.items() if name.startswith("build ")) > 15


def test_a_bot_takes_a_mortgage_off_the_price_and_the_question_names_it():
    def answer(mortgaged):
        game = europoly.Game(edition="classic", manual=True, settings={"rulings.turn_order": "seats"})
        game.lua("blue:take(game:object('palace'))")
        for move in ["pass", "roll 4 6", *(["mortgage palace"] if mortgaged else []), "offer red palace - -450"]:
            game.play(move)
        return game.advice("shrewd"), "Palace (mortgaged for 200)" in game.pending.prompt

    assert answer(mortgaged=False) == ("respond yes", False)
    assert answer(mortgaged=True) == ("respond no", True)


@pytest.mark.parametrize("lang", ["en", "bg"])
def test_the_board_takes_45_lines_of_120_columns(lang):
    game = europoly.Game(4, edition="classic", seed=1)
    lines = game.board(lang).splitlines()
    assert len(lines) == 45
    assert max(map(len, lines)) <= 120
    assert not re.search("Eurobank|Евробанк|Red Start", game.board(lang) + game.describe(0, lang))
    assert ("Riverside" if lang == "en" else "Поречие") in lines[0]


def test_the_board_fills_the_terminal():
    def drawn(arguments, columns):
        terminal = Terminal(f"{arguments} --players human,human --seed 1", rows=100, columns=columns)
        return [line.rstrip() for line in terminal.screen.display if line[0] in "┌│├└"]

    assert len(drawn("--edition classic", 120)) == 45
    assert [len(drawn("", columns)[0]) for columns in (80, 100, 200)] == [78, 99, 113]
    assert max(map(len, drawn("--edition classic", 80))) <= 80
