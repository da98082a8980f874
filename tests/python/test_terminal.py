"""The prompt through a real pseudo-terminal."""

import os
import re
import sys
from pathlib import Path

import pexpect
import pytest
from conftest import COMMAND, run, states, write
from terminal import Terminal

MANUAL = "--manual --players human,human --set rulings.turn_order=seats"
COLOUR = re.compile(r"\x1b\[3\dm")


def test_a_newcomer_finishes_a_game_from_what_the_screen_offers():
    terminal = Terminal("--seed 3")
    assert "Aquapark" in terminal.text
    assert COLOUR.search(terminal.raw)
    while terminal.line != "game over> ":
        offer = re.search(r"\((.*)\)> ", terminal.line)[1]
        above = terminal.screen.display[terminal.screen.cursor.y - 1].split()
        move = "" if offer.startswith("Enter") else offer.split(" | ")[1] if "|" in offer else " ".join(above[:2])
        terminal.type(move + "\r")
    assert "wins" in terminal.text
    assert "--seed 3" in terminal.text
    assert "error" not in terminal.raw
    assert terminal.leave() == 0


def test_enter_throws_past_actions_that_are_hinted_and_completed():
    terminal = Terminal("--players human,human --set rulings.turn_order=seats --rule houses --seed 1")
    terminal.type('lua blue:take(game:object("kiosk")) blue:take(game:object("airport"))\r')
    terminal.type("auto 1\r")
    assert terminal.line.endswith("(Enter: roll | build …)> ")
    terminal.type("bui\tk\t\r")
    assert terminal.line.endswith("(Enter: roll | build airport)> ")
    terminal.type("\r")
    assert "Blue throws" in terminal.text


@pytest.mark.parametrize("no_color", ["", "1"])
def test_people_who_share_a_terminal_type_sealed_answers_unseen(monkeypatch, no_color):
    monkeypatch.setenv("NO_COLOR", no_color)
    terminal = Terminal(MANUAL + " --rule sealed --seed 1")
    for line in "3 1", "pass":
        terminal.type(line + "\r")
    start = len(terminal.raw)
    terminal.type("775\r")
    assert "7" not in re.sub(r"\x1b\[[\d;?]*\w", "", terminal.raw[start:])
    terminal.type("0\r")
    assert "Red bids 775" in terminal.text
    assert "775" not in Path("home/history").read_text()


@pytest.mark.parametrize(
    ("kind", "echoes", "pipe"), [("dumb", True, ""), ("emacs", False, ""), ("xterm", True, "| cat")]
)
def test_a_terminal_with_no_line_editor_hides_a_bid_or_says_that_it_cannot(monkeypatch, kind, echoes, pipe):
    monkeypatch.setenv("TERM", kind)
    command = f"{COMMAND} {MANUAL} --rule sealed --seed 1 {pipe}"
    child = pexpect.spawn("sh", ["-c", command], encoding="utf-8", echo=echoes, timeout=30)
    shown = []
    for line in "3 1", "pass", "775", "0", "help me":
        child.expect(r"\)> ")
        shown.append(child.before)
        child.sendline(line)
    child.expect(r"\)> ")
    assert "775" not in shown[3]
    assert ("cannot hide" in shown[2], "help me" in child.before.splitlines()[0]) == (not echoes, echoes)


@pytest.mark.parametrize(("command", "private"), [("secret", "Your goal"), ("hint", "bid 1000")])
def test_what_one_player_asks_for_is_cleared_at_a_key(command, private):
    terminal = Terminal(MANUAL + " --rule goals --rule sealed --seed 1")
    for line in "3", "2", "3 1", "pass":
        terminal.type(line + "\r")
    before = terminal.text.count(private)
    terminal.child.send(command + "\r")
    terminal.until(lambda: "Press a key" in terminal.text)
    assert terminal.text.count(private) == before + 1
    terminal.type(" ")
    assert (terminal.text.count(private), "Press a key" in terminal.text) == (before, False)


def test_with_the_output_piped_a_secret_goes_to_the_terminal_alone():
    command = f"{COMMAND} {MANUAL} --rule goals --seed 1 | tee log"
    child = pexpect.spawn("sh", ["-c", command], encoding="utf-8", timeout=30)
    for line in "3", "2", "secret":
        child.expect("> ")
        child.sendline(line)
    child.expect("(?s)Your goal.*Press a key")
    before = Path("log").read_text().count("Your goal")
    child.close(force=True)
    assert before == 0


def test_no_color_is_honoured(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    terminal = Terminal("--seed 3")
    terminal.type("auto 4\r")
    assert not COLOUR.search(terminal.raw)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("und", "undo"),
        ("sell k", "sell kiosk"),
        ("help aq", "help aquapark"),
        ("rule add jac", "rule add jackpot"),
        ("rule remove s", "rule remove salary"),
        ("rule add my", "rule add my\\ rule.lua"),
        ("load my\\ g", "load my\\ game.json"),
        ("прод", "продай "),
        ('lua game:object("sta', 'lua game:object("stadium'),
    ],
)
def test_tab_completes(typed, completed):
    write("my rule.lua", "return {}")
    write("my game.json", "")
    terminal = Terminal(f"{MANUAL} --rule salary")
    terminal.type("lua red:take(game.objects[1]) red:take(game.objects[2]) red:pay(1001)\r")
    terminal.child.send(typed + "\t!")
    terminal.until(lambda: terminal.line.endswith("!"))
    assert terminal.line.split("> ")[1] == completed + "!"


def test_history_is_kept_between_runs_and_a_typo_does_not_end_the_game():
    first = Terminal("")
    first.type("bord\r")
    assert "did you mean `board`" in first.text
    assert first.leave() == 0
    second = Terminal("")
    second.child.send("\x1b[A!")
    second.until(lambda: second.line.endswith("!"))
    assert second.line.endswith("> bord!")


def test_ctrl_c_stops_a_command_or_a_line_and_returns_to_the_prompt():
    terminal = Terminal("--players search:1000000,search:1000000 --seed 1 --rounds 100000 --set start_cash=1000000")
    terminal.child.send("auto\r")
    terminal.until(lambda: "Round 1" in terminal.raw)
    terminal.type("\x03")
    assert "Stopped." in terminal.text
    terminal.type("lua if true then\r")
    assert terminal.line == "...> "
    terminal.type("\x03")
    terminal.type("lua 6 * 7\r")
    assert "\n42 " in terminal.text


def test_typed_and_pasted_lines_are_all_played():
    terminal = Terminal(f"{MANUAL} --minutes 5")
    assert re.match(r"[45]:\d\d Red 1000 \(roll N N\)> ", terminal.line)
    terminal.child.send("roll 1 1\rbuy\r\x1b[200~roll 4 1\nroll 3 1\x1b[201~\r")
    terminal.until(lambda: "Blue 900 (roll" in terminal.line)


def test_an_author_mends_a_rule_without_leaving():
    write("mine.lua", "return { on_land = function() error('oops') end }")
    terminal = Terminal("--rule mine.lua --seed 3")
    terminal.type("\r")
    assert "mine.lua:1: in on_land: oops" in terminal.text
    write("mine.lua", "return { on_land = function() print('mended') end }")
    terminal.type("rule reload mine\r")
    terminal.type("\r")
    assert "mended" in terminal.text


def test_two_games_at_once_each_resume_after_their_terminals_close():
    first, second = Terminal(f"{MANUAL} --set start_cash=700"), Terminal(f"{MANUAL} --set start_cash=800")
    for terminal in first, second, first:
        terminal.type("roll 4 1\r")
    first.child.close()
    second.child.kill(9)
    second.child.wait()
    resumed = Terminal("play --resume")
    assert resumed.line.startswith("Red 600 ")
    assert [player["cash"] for player in states("play --resume", "state")[0]["players"]] == [700, 800]


def test_a_policy_sits_at_the_prompt():
    program = "import europoly; europoly.play(['human', lambda seen, masks: masks.argmax(1)], seed=3)"
    terminal = Terminal(["-c", program], sys.executable)
    terminal.type("auto 12\r")
    assert "Blue (policy)" in re.sub(r"\x1b\[\d*m", "", terminal.raw)
    assert "does not buy" in terminal.text
    assert terminal.leave() == 0


def test_a_batch_shows_progress_on_a_terminal_and_the_wheels_command_stops_at_ctrl_c():
    child = pexpect.spawn(
        os.path.join(os.path.dirname(sys.executable), "europoly"), ["simulate", "--games", "1000000000"], timeout=60
    )
    child.expect("games, ")
    child.sendintr()
    child.expect(pexpect.EOF)
    assert child.wait() == 130


def test_control_characters_never_reach_the_terminal():
    write("e.toml", 'extends = "standard"\nobjects.kiosk.en = "\\u001b]0;x\\u0007K"')
    hooks = r"on_land = function() print('\27]0;') end, on_buy = function() error('\27]0;') end"
    code = rf"return {{ about = '\27]0;', {hooks} }}"
    for name in "r.lua", "r\x1b]0;.lua":
        write(name, code)
    terminal = Terminal(f"{MANUAL} --edition e.toml --rule r.lua")
    for line in "help", r"lua '\27]0;'", "roll 1 1", "buy", "rule add r\t\t\x15":
        terminal.type(line + "\r")
    assert terminal.raw.count("]0;") > 5
    assert "\x1b]" not in terminal.raw


def test_a_policys_exception_comes_out_of_the_prompt():
    child = pexpect.spawn(sys.executable, ["-c", "import europoly; europoly.play(['human', lambda *_: 1 / 0], seed=3)"])
    child.expect("> ")
    child.sendline("auto")
    child.expect("Traceback.*ZeroDivisionError")


def test_a_closed_pipe_is_quiet_at_a_terminal_too():
    assert pexpect.run(f"sh -c '(sleep 1; {COMMAND} --seed 1) | true'", timeout=60) == b""


def test_piped_games_never_push_out_one_left_at_a_terminal():
    terminal = Terminal(MANUAL)
    terminal.type("roll 4 1\r")
    terminal.leave()
    for _ in range(105):
        run("play --players buyer,buyer", "next")
    assert len(list(Path("home").glob("*.json"))) == 101
    assert states("play --resume", "state")[0]["players"][0]["cash"] == 900


def test_ctrl_c_stops_a_long_log():
    run(
        "--players buyer,buyer --seed 1 --rounds 30000 --set start_cash=1000000 --set start_bonus=400",
        "auto\nsave a.json",
    )
    terminal = Terminal("--load a.json")
    terminal.child.send("log\r")
    terminal.until(lambda: "Round 1\x1b" in terminal.raw)
    terminal.type("\x03")
    assert "Stopped." in terminal.text
    assert "Round 20000" not in terminal.raw
