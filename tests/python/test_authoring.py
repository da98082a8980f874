"""What is in force, variants in one file, two languages, and `europoly test`."""

import pickle
import shutil

import europoly
import pytest
from conftest import ROOT, SEATS, finish, report, run, write


def manual(**setup):
    return europoly.Game(seed=1, manual=True, settings=SEATS, **setup)


def test_a_script_reads_what_is_in_force():
    write("dear.lua", "return { price = function(_, _, _, sum) return sum + 1 end, worth = function() return 7 end }")
    game = manual(rules=["dear.lua", "houses", "jackpot"])
    game.lua(
        'hotel = game:object("hotel") blue:take(hotel) hotel.vars["houses.houses"] = 1 game.vars["jackpot.pot"] = 9'
    )
    asked = 'game:fee(red, hotel), game:price(red, hotel), game:worth(red), game:rule("jackpot").vars.pot'
    assert game.lua(asked + ', game:rule("houses").params.most, game:rule("loan")').split() == [
        *("900", "501", "7", "9", "4", "nil")
    ]


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("worth = function(game, player) return game:worth(player) end", "`worth` cannot ask for game:worth"),
        ("players = { 3 }", "the rule bad is for 3 players, not 2"),
        ("players = { 5 }", "a number of players"),
        ("secret = { goal = 4 }", "did you mean `secrets`"),
        ("secrets = { goal = 1 }", "from 2 to 100"),
        ('actions = { go = { options = { "a" }, on_us = print } }', "did you mean `on_use`"),
        (
            "choices = { bet = { range = { min = 0, max = 7, step = 5 }, on_answer = print } }",
            "do not lead from 0 to 7",
        ),
        ('on_setup = function(game) game:say({ en = "{whoo}", who = 1 }) end', "did you mean `who`"),
        ('on_setup = function(game) game:rule("jackpot").vars.pot = 1 end', "read"),
        ("on_setup = function(game) game.objects[1]:set_level(1) end", "level"),
        ('about = require("../outside")', "not in the script's folder or below"),
    ],
)
def test_a_mistake_names_its_file_and_cause(body, error):
    write("bad.lua", f"return {{ {body} }}")
    with pytest.raises(ValueError, match=error) as caught:
        manual(rules=["bad.lua", "jackpot"]).state()
    assert "bad" in str(caught.value)


def test_a_variant_is_one_file_and_travels_whole():
    write(
        "ours/game.toml",
        """extends = "investor"
        rules = ["gift.lua", "salary"]
        rounds = 3
        board = ["red", "park", "luck", "kiosk", "blue", "zoo"]
        squares.park = { en = "Park" }
        decks.luck.cards.gift = { en = "A gift." }
        objects.kiosk.group = "small"
        params.gift.sum = 30""",
    )
    write("ours/lib/sums.lua", 'local two = require("./two") return { twice = function(n) return n * two end }')
    write("ours/lib/two.lua", "return 2")
    write(
        "ours/gift.lua",
        """local sums = require("./lib/sums")
        return { params = { sum = 1 },
          on_land = function(game, player, square)
            if square.kind == "blank" and game.objects[1].group == "small" then
              player:take(game.objects[1])
              game.objects[1]:set_level(2)
            end
          end,
          on_card = function(game, player, card)
            if card.effect == "text" then player:collect(sums.twice(game.params.sum)) end
          end }""",
    )
    game = manual(edition="ours/game.toml")
    game.save("a.json")
    pickled = pickle.dumps(game)
    shutil.rmtree("ours")
    for again in europoly.Game.load("a.json"), pickle.loads(pickled):
        assert {"kind": "level", "object": "kiosk", "level": 2} in again.play("roll 1 1")
        again.play("roll 4 1")
        again.play("roll 1 1")
        assert again.state()["players"][0]["cash"] == 1060
        assert finish(again)["round"] == 3


def test_a_copy_of_a_shipped_rule_keeps_its_bulgarian():
    write("mine.lua", run("rules jail").stdout.replace("goes to jail", "is locked up"))
    table = "--manual --players human,human --set rulings.turn_order=seats --rule mine.lua --lang "
    said = [run(table + lang, "6 1\n6 1\n2 1\narrest\n").stdout for lang in ("en", "bg")]
    assert "Red is locked up." in said[0]
    assert " отива в затвора." in said[1]
    assert "Red" not in said[1]


def test_check_keeps_to_a_rules_tables():
    assert run("check teams --games 6").stdout.startswith("teams: no errors in 6 random games")
    assert "is for 4 players, not 2" in run("--rule teams", status=2).stderr


def test_scenarios_pass_and_a_failure_names_its_line():
    files = list((ROOT / "tests" / "scenarios").iterdir())
    assert run(["test", *files]).stdout.count(" passed, 0 failed") == len(files) > 0
    write("a.txt", "# one\nroll 6 1\nexpect red cash 5\n\n# two\nexpect round 1\n\n# three\nrefuse roll 1 1\n")
    done = run("test a.txt", status=1)
    assert done.stdout == "a.txt: 1 passed, 2 failed\n"
    assert "a.txt:3: expected `red cash 5`, found `red cash 1100`" in done.stderr
    assert "a.txt:9: " in done.stderr


@pytest.mark.parametrize("players", [2, 3, 4])
def test_tycoon_ends(players):
    assert report(f"simulate --edition tycoon --players {players} --games 100 --seed 5")["endings"].get("cap", 0) <= 1


def test_a_variant_can_drop_or_replace_a_rule_of_another():
    write("less.toml", 'extends = "tycoon"\nrules = ["sealed"]')
    assert "build kiosk" not in manual(edition="less.toml").action_names
    write("houses.lua", run("rules houses").stdout.replace("build = {", "erect = {"))
    names = manual(edition="tycoon", rules=["houses.lua"]).action_names
    assert "build kiosk" not in names
    assert names.index("erect kiosk") < names.index("deal kiosk")


def test_check_tries_a_prompt_as_a_shared_screen_shows_it():
    choice = 'q = { options = { 1, 2 }, prompt = function(_, p) return "?" .. p.secrets.key end, on_answer = print }'
    write(
        "p.lua",
        f'return {{ secrets = {{ key = 2 }}, choices = {{ {choice} }}, on_turn = function(_, p) p:ask("q") end }}',
    )
    assert "in q.prompt" in run("check p.lua --games 6", status=1).stderr
