"""The prompt's commands, through a pipe."""

import subprocess
from pathlib import Path

import europoly
import pytest
from conftest import COMMAND, expect_snapshot, run, states

MANUAL = "play --manual --players human,human --set rulings.turn_order=seats"
BOTS = "play --players buyer,shrewd --seed 1"


def test_a_pipe_has_no_prompt_or_colour_and_stops_at_the_first_bad_line():
    done = run(MANUAL, "# a note\n\n  ROLL   1 1 \nbyu\nbuy\nstate\n", status=1)
    assert "line 4" in done.stderr
    assert "did you mean `buy`" in done.stderr
    assert "Red, buy Kiosk for 100? Its entry fee is 50, and you would have 900 left." in done.stdout
    assert not any(mark in done.stdout for mark in ("\x1b", ">", "{"))


@pytest.mark.parametrize(
    ("arguments", "line", "message"),
    [
        (MANUAL, "roll", "`roll 1 1` … `roll 6 6`"),
        (MANUAL, "roll 7 1", "`roll 1 1` … `roll 6 6`"),
        (MANUAL, "buy", "cannot be played now"),
        (MANUAL, "roll 1 1\nnext", "Red must decide first: `pass`, `buy`"),
        (MANUAL, "roll 2 1\ncard taxy", "did you mean `card taxi`"),
        ("play --seed 1", "roll 6 6", "--manual"),
        (BOTS, "bord", "did you mean `board`"),
        (BOTS, "help kisok", "`help Kiosk`"),
        (BOTS, "rule ad jackpot", "did you mean `add`"),
        (f"{BOTS} --lang bg", "правило махни търг", "няма правило в сила"),
        (BOTS, "auto ten", "auto [N]"),
        (BOTS, "undo", "nothing to undo"),
        (BOTS, "auto\nnext", "the game is over"),
        (BOTS, "rule add jakpot", "did you mean `jackpot`"),
        (BOTS, "lua red.csh", "did you mean `cash`"),
        (BOTS, "lua if true then", "unfinished"),
        (f"{BOTS} --lang bg", "дъскъ", "може би `дъска`"),
        (f"{BOTS} --lang bg", "зареди няма.json", "няма такъв файл"),
    ],
)
def test_a_refusal_says_what_can_be_typed(arguments, line, message):
    assert message in run(arguments, line, status=1).stderr


def test_bots_alone_wait_and_next_plays_one_turn():
    told = run(BOTS, "next\nnext\nauto 3").stdout
    assert told.count("throws") == 5
    assert states(BOTS, "state")[0]["pending"]["kind"] == "order"
    assert states(BOTS, "auto 4\nstate") == states(BOTS, "next\n" * 4 + "state")


def test_bots_move_by_themselves_up_to_a_humans_turn():
    for state in states("play --players shrewd,human,buyer --seed 2", "state\nauto 1\nstate\nnext\nstate"):
        assert state["pending"]["player"] == "blue"


def test_the_end_shows_the_standings_and_the_seed():
    told = run("play --seed 5 --game 2", "auto").stdout
    assert "wins: everyone else is bankrupt" in told
    assert "europoly play --players human,shrewd --seed 5 --game 2" in told


def test_undo_and_redo_go_over_whole_commands_dice_and_all():
    typed = "auto 4\nstate\nauto 6\nstate\nboard\nundo\nstate\nredo\nstate\nundo\nauto 6\nstate"
    before, after, undone, redone, again = states(BOTS, typed)
    assert before == undone != after == redone == again
    assert "nothing to redo" in run(BOTS, "next\nundo\nnext\nredo", status=1).stderr


def test_the_log_tells_the_game_as_it_was_told():
    told, again = run(f"{BOTS} --rule auction", "auto 30\nstate\nlog").stdout.split('{"round"')
    log = again.split("\n", 1)[1]
    assert told.endswith(log)
    assert log.count("throws") == 30
    last = run(f"{BOTS} --rule auction", "auto 30\nstate\nlog 2").stdout.split("}}\n")[-1]
    assert log.endswith(last)
    assert sum(not line.startswith(" ") for line in last.splitlines()) == 2


def test_hint_gives_each_move_a_chance_with_its_margin():
    lines = run(MANUAL, "roll 5 1\nhint").stdout.splitlines()[-2:]
    assert [line.split()[0] for line in lines] == ["pass", "buy"]
    assert all("% ± " in line for line in lines)
    assert lines[1].endswith("best")


def test_lua_reads_over_several_lines_and_its_effects_are_undone_and_saved():
    typed = """lua bonus = 40
        lua for _, player in game.players do
          player:collect(bonus * #game.players)
        end
        lua game.vars["jackpot.pot"] = 9
        lua { blue.cash, red, kiosk = game:object("kiosk").fee }
        save set.json
        undo
        undo
        state"""
    told = run(f"{MANUAL} --rule jackpot", typed).stdout
    assert "{ 1080, <red>, kiosk = 50 }" in told
    assert '"cash":1000' in told
    state = europoly.Game.load("set.json").state()
    assert (state["players"][0]["cash"], state["vars"]) == (1080, {"jackpot.pot": 9})


def test_rules_come_and_go_in_mid_game_and_are_saved():
    typed = "roll 4 1\nrule add jackpot\nroll 4 1\nrule reload jackpot\nstate\n"
    typed += "rule remove jackpot\nstate\nundo\nsave a.json"
    with_rule, without = states(MANUAL, typed)
    assert (with_rule["vars"], without["vars"]) == ({"jackpot.pot": 50}, {})
    assert europoly.Game.load("a.json").state() == with_rule


def test_when_the_minutes_run_out_the_round_is_finished():
    told = run(f"{MANUAL} --minutes 0.000001", "roll 6 1\nroll 4 1\nsave a.json").stdout
    assert "this round is the last" in told
    state = europoly.Game.load("a.json").state()
    assert (state["ending"], state["round"], state["winners"]) == ("time", 1, ["red"])


def test_a_game_in_bulgarian_has_no_english(monkeypatch):
    monkeypatch.setenv("LC_ALL", "bg_BG.UTF-8")
    rules = "--rule insurance --rule mortgage --rule loan --rule gamble --rule trade --rule auction"
    told = run(
        f"play --players human,human,human --edition investor --seed 1 --rounds 40 {rules}", "авто\nдъска"
    ).stdout
    assert {word for word in told.split("europoly play")[0].split() if word.isascii() and word.isalpha()} == set()
    assert all(term in told for term in ("приватизира", "входна такса", "Евробанк", "обект"))


def test_moves_can_be_typed_in_bulgarian_by_name_or_without_the_verb():
    english = "roll 1 1\nbuy\nroll 6 1\ninsure yes\nroll 6 1\nbuy\nlua red:pay(800)\nsell kiosk\nstate"
    bulgarian = "хвърли 1 1\nКУПИ\n6 1\nда\nхвърли 6 1\nда\nlua red:pay(800)\nпродай Будка\nданни"
    assert states(f"{MANUAL} --rule insurance", english) == states(f"{MANUAL} --rule insurance --lang bg", bulgarian)


@pytest.mark.parametrize("language", ["en", "bg"])
def test_the_board_and_the_help(language):
    told = run(
        f"play --players 4 --edition investor --rule jackpot --seed 3 --lang {language}",
        "auto 44\nstate\nboard\nhelp\nhelp rules\nhelp hotel",
    )
    shown = told.stdout.split("}}\n")[-1]
    assert max(map(len, shown.splitlines())) <= 80
    expect_snapshot(f"board_{language}.txt", shown)


@pytest.mark.parametrize("squares", [2, 3, 7, 13, 25, 41, 64])
def test_any_edition_gets_a_whole_ring_in_80_columns(squares):
    settings = {
        "board": ["red", "blue", *["zoo"] * (squares - 2)],
        "tolls.zoo.en": "動物園 with a long name",
        "eurobank": [10**6] * 64,
    }
    board = europoly.Game(settings=settings, manual=True).board(width=80)
    assert board.count("動物園") == squares - 2
    widths = [len(line) + line.count("動物園") * 3 for line in board.splitlines()]
    assert max(widths) <= 80
    assert (
        len({width for width, line in zip(widths, board.splitlines(), strict=True) if line.startswith(tuple("┌│├└"))})
        == 1
    )


def test_a_closed_pipe_ends_quietly():
    Path("typed").write_text("board\n" * 2000)
    with (
        open("typed") as typed,
        subprocess.Popen([COMMAND], stdin=typed, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process,
    ):
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_shell_completions():
    assert "--with-rule" in run("completions bash").stdout


def test_a_real_board_takes_dice_and_cards_as_people_type_them():
    exact = states(MANUAL, "roll 2 1\ncard taxi\nbuy\nroll 4 3\nstate")
    assert states(MANUAL, "2,1\n4\nbuy Aquapark\n4+3\nstate") == exact
    assert "`roll 1 1` … `roll 6 6`" in run(MANUAL, "7 1", status=1).stderr
    assert "card_return=shuffle" in run(MANUAL, "2 1\nlottery\n2 1\nlottery", status=1).stderr


def test_an_answer_is_told_with_its_stake_and_help_knows_decks_and_rules():
    told = run(f"{MANUAL} --rule auction", "3 1\npass\nyes\nhelp police\nhelp salary").stdout
    assert "Blue bids 50 for Airport." in told
    assert "Speeding fine" in told
    assert "Collect a salary" in told
