"""A slip is read as it was meant, or its cause is named, in the table's language."""

import re
import shlex
import subprocess
import warnings
from pathlib import Path

import europoly
import pexpect
import pytest
from conftest import COMMAND, ROOT, report, run, write
from terminal import Terminal

EXTENDS = 'extends = "standard"\n'
KIOSC = f"{EXTENDS}objects.kiosc = {{ price = 1, fee = 1 }}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{EXTENDS}decks.bank.cards.Tax.pay = 1", "e.toml:2: the id `Tax` is already in use"),
        (
            f"{EXTENDS}objects.Kiosk = {{ price = 1, fee = 1 }}",
            "e.toml:2: the id `Kiosk` is already in use, as `kiosk`",
        ),
        (f"{EXTENDS}colours = ['red', 'blue']", "e.toml:2: unknown id on the board `green`"),
        (f"{EXTENDS}[rulings]\nstart_cash = 5", "e.toml:3: `start_cash` belongs above the first table"),
        (f"{EXTENDS}[objects]\nstart_cash = 5", "e.toml:3: `start_cash` belongs above the first table"),
        (f"{EXTENDS}[rulings]\nobjects.kiosk.fee = 5", "e.toml:3: `objects` belongs above"),
        (f"{EXTENDS}cap = 5", "e.toml:2: `cap` belongs under [rulings]"),
        ("extends = “standard”", "`“` is a typographer's sign"),
        ("", "e.toml: the file is empty (to change only some values, begin with extends"),
        ("start_cash = 5", "begin with extends"),
    ],
)
def test_an_editions_mistake_is_blamed_on_its_own_line(text, message):
    assert message in run(["check", write("e.toml", text)], status=1).stderr


def test_what_was_pasted_from_a_web_page_is_read_as_meant():
    write("e.toml", '```toml\nextends\u00a0=\u00a0"Standard"\n\u200bstart_cash = 7\n```\n')
    write("r.lua", "```lua\nreturn {\n\u00a0\u00a0on_setup = function(g) g.players[1]:collect(1) end }\n```")
    game = europoly.Game(
        edition="e.toml", rules=["r.lua", "Salary"], manual=True, settings={"rulings.turn_order": "seats"}
    )
    game.save("a.json")
    assert europoly.Game.load("a.json").state()["players"][0]["cash"] == 8
    assert re.search(
        r"r.lua:2: .*`‘` is a typ", run(["check", write("r.lua", "```\nreturn { about = ‘x’ }")], status=1).stderr
    )


def test_a_piece_that_the_board_does_not_name_is_warned_of_at_every_door():
    warning = "e.toml:2: `kiosc` is not on the board, so it is left out of the game (did you mean `kiosk`?)"
    assert warning in run(["check", write("e.toml", KIOSC), "--games", 3]).stdout
    for command in "play", "simulate", "compare", "sweep --vary start_cash=1,2", "tournament --players buyer,random":
        assert run(f"{command} --edition e.toml" + " --games 2" * (command != "play")).stderr.count(warning) == 1
    with pytest.warns(UserWarning, match=re.escape(warning)):
        europoly.Game(edition="e.toml")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        europoly.Game(settings={"board": ["red", "blue", "kiosk"]})


@pytest.mark.parametrize("slip", ["--rule jakpot", "--edition investr", "--players buyr,buyer"])
def test_a_misspelt_name_is_wrong_usage(slip):
    assert "did you mean" in run(f"simulate {slip}", status=2).stderr


def test_check_takes_the_setup_and_tries_a_rule_in_the_edition_beside_it():
    write("jail.toml", f"{EXTENDS}tolls.jail.fee = 0\nboard = ['red', 'jail', 'blue', 'zoo', 'kiosk']")
    write("jail.lua", "return { params = { n = 1 }, on_land = function(g, p, s) assert(g.params.n * #g.players < 9)\n"
          "if s.id == 'zoo' then p:go_to('jail') end end }")  # fmt: skip
    assert run("check jail.lua jail.toml --games 6 --rounds 9").stdout.count("no errors") == 2
    assert "unknown square `jail`" in run("check jail.lua", status=1).stderr
    failure = run("check jail.toml jail.lua --set rules.jail.n=5 --players shrewd,buyer --rule salary", status=1)
    assert "--players shrewd,buyer --edition jail.toml --rule salary --rule jail.lua --set" in failure.stderr
    assert "jail.toml: no errors" in failure.stdout


def test_a_star_stands_for_every_id():
    every = [f"--set=objects.{id}.fee=200" for id in europoly.Game().state()["objects"]]
    points = report("sweep --vary objects.*.fee=100,200 --games 50 --seed 1")["points"]
    assert points[1]["report"] == report(f"simulate --games 50 --seed 1 {' '.join(every)}") != points[0]["report"]


def test_odd_values_give_a_clear_limit_or_result():
    write("-x.lua", "return {}")
    replay = run("simulate --rule=-x.lua --games 2").stdout.splitlines()[-1].split("europoly ")[1]
    assert "House rules: -x." in run(shlex.split(replay)).stdout
    assert run("--minutes 1e300", status=2).stderr.endswith("not 1e300\n")
    for keyword in "num_envs", "threads", "seat":
        with pytest.raises(ValueError, match=f"{keyword} must be from"):
            europoly.VectorEnv(**{keyword: 10**20})
    write("e.toml", f'{EXTENDS}en = "{"x" * 200_000}"\nobjects.kiosk.en = "{"y" * 200_000}"')
    run("simulate --edition e.toml --games 9 --html page")
    assert Path("page").stat().st_size < 100_000
    for words in "--help", "--version", "--lang bg --help":
        done = subprocess.run(f"{COMMAND} {words} >/dev/full", shell=True, capture_output=True)
        assert (done.returncode, bool(done.stderr)) == (1, True)


def test_a_logged_game_has_no_escape_codes():
    child = pexpect.spawn("sh", ["-c", f"{COMMAND} --seed 4 | tee log"], encoding="utf-8", timeout=60)
    for line in "", "byu", "buy", "quit":
        child.expect(r"\)> ")
        child.sendline(line)
    child.expect(pexpect.EOF)
    log = Path("log").read_text(encoding="utf-8")
    assert "\x1b" not in log
    assert "(pass | buy)> \nRed buys Aquapark" in log


@pytest.mark.parametrize("language", ["en", "bg"])
def test_a_narrow_terminal_gets_a_list(language):
    terminal = Terminal(f"--seed 4 --players 4 --lang {language}", columns=40)
    for line in "auto 12", "help", "help rules", "board":
        terminal.type(f"{line}\r")
    shown = re.sub(r"\x1b\[[?\d;]*\w", "", terminal.raw).replace("\r", "\n").splitlines()
    assert [line for line in shown if len(line) > 40 and "> " not in line] == []
    assert re.search(r"^(Aquapark|Аквапарк) +300/300 +\[\w\]", terminal.text, re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "typed"),
    [
        *((words, "") for words in ["--players 5", "--rounds 0", "--minutes 0", "--rule 1", "--edition 1", "--load 1"]),
        *(
            (words, "")
            for words in ["--players 1,2", "--set 1", "--set 1=2", "--rounds", "--seed ъ", "--ъ", "--resume"]
        ),
        ("--set start_cash=-1", ""),
        ("--load 1 --seed 1", ""),
        *(("--rule race", line) for line in ["rule add race", "rule remove 1", "rule add 1", "load .", "save 1/2"]),
    ],
)
def test_an_error_at_the_table_is_in_bulgarian(arguments, typed):
    done = subprocess.run([COMMAND, "--lang", "bg", *arguments.split()], input=typed, text=True, capture_output=True)
    assert done.stderr.startswith("грешка: ")
    own_words = re.sub(r"`.*?`|--\w+|<\w+>|избери от .*|rules\.|start_cash|race", "", done.stderr)
    assert not re.search("[a-zA-Z]", own_words), done.stderr


def test_the_help_is_in_bulgarian_by_flag_or_locale(monkeypatch):
    shown = run("play --lang=bg --help").stdout
    assert "--rounds N\n      Уговорената" in shown
    monkeypatch.setenv("LC_ALL", "bg_BG.UTF-8")
    assert run("play --help").stdout == shown
    assert "Изследване:\n  train " in run("--help").stdout
    assert run("serve --help").stdout.splitlines()[-2] == "Пример:"
    assert "Usage" in run("--lang en --help").stdout


def test_every_phrase_is_translated_with_its_blanks():
    source = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("*/src/**/*.rs"))
    catalogue = (ROOT / "repl/languages/bg.toml").read_text(encoding="utf-8").split("[errors]")[1]
    translated = dict(re.findall(r'^"(.*)" = "(.*)"$', catalogue, re.MULTILINE))
    assert set(re.findall(r'phrase!\(\s*"(.*?)"', source)) == translated.keys()
    assert [en for en, bg in translated.items() if bg.count("{}") != en.count("{}") and "{0}" not in bg] == []


def test_check_doubts_what_is_allowed_but_probably_a_slip():
    write("r.lua", "function on_turn() end\nreturn { fee = function() end,\nfee = function() end }")
    write("e.toml", f"{EXTENDS}decks.police.cards.arest.pay = 1\ndecks.police.cards.parking.pay = 1")
    warned = re.findall("warning: (.*)", run("check r.lua --games 3").stdout + run("check e.toml --games 3").stdout)
    assert warned == [
        "r.lua:1: `on_turn` is a global, and not a hook in the rule's table",
        "r.lua:3: `fee` is given twice, and only the last counts",
        "e.toml:2: `arest` is a new card (did you mean `arrest`?)",
    ]
    assert "`play` comes before the options" in run("--seed 1 play", status=2).stderr
