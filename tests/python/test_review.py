"""Reviewing a game: the figures, the words and the page."""

import json
import re
from pathlib import Path

import europoly
import pytest
from conftest import SEATS, finish, run, write
from layout import layout_faults
from terminal import Terminal
from test_page import NASTY, brightness, browser  # noqa: F401

# One answer throws 600 away, and the advice is to give it.
BURN = """return {
  choices = { burn = { options = { "no", "yes" }, advice = function() return "yes" end,
    on_answer = function(game, player, option) if option == "yes" then player:pay(600) end end } },
  on_turn = function(game, player) if game.round == 1 and player.index == 1 then player:ask("burn") end end,
  label = function(game, object) return object.owner and "<b>" end,
}"""
SETUP = {"rules": ["burn.lua"], "rounds": 12, "settings": SEATS}


@pytest.fixture
def expert():
    write("burn.lua", BURN)
    return europoly.train(games=1500, seed=1, out="a.expert", **SETUP)


def played(bot, seed=1, **setup):
    finish(game := europoly.Game(seed=seed, **SETUP | setup), bot)
    game.save("a.json")
    return game


def test_the_parts_add_up_and_a_blunder_is_named(expert):
    game = played("shrewd")
    review = game.review(expert=expert)
    for seat, player in enumerate(review["players"]):
        assert player["start"] + player["luck"] + player["decisions"] == pytest.approx(player["result"])
        assert player["result"] == (player["colour"] in game.state()["winners"]) / len(game.state()["winners"])
        assert player["mistakes"] == pytest.approx(sum(it["loss"] for it in review["moves"] if it["seat"] == seat))
    blunder = max(review["moves"], key=lambda move: move["loss"])
    assert (blunder["seat"], blunder["move"], blunder["best"]) == (0, "burn yes", "burn no")
    hint = game.at(0).hint(expert=expert)
    assert blunder["loss"] == pytest.approx(hint["burn no"]["win_rate"] - hint["burn yes"]["win_rate"], abs=0.05)
    assert 0.1 < blunder["interval"][0] < blunder["loss"] < blunder["interval"][1]
    assert review["players"][0]["decisions"] < -0.1
    assert all(
        it["loss"] > review["error"] > 0 or (it["loss"], it["best"]) == (0, it["move"]) for it in review["moves"]
    )
    assert json.loads(run("review a.json --expert a.expert --json").stdout) == review
    assert "Round 1: played “burn yes”, where “burn no” was better by" in run("review a.json --expert a.expert").stdout
    assert "Кръг 1: изиграно е „burn да“" in run("review a.json --expert a.expert --lang bg").stdout


def test_the_expert_makes_no_mistakes_and_luck_evens_out(expert):
    reviews = [played(expert, seed).review(expert=expert)["players"][0] for seed in range(150)]
    assert sum(player["mistakes"] for player in reviews) == 0
    assert abs(sum(player["luck"] for player in reviews)) / 150 < 0.12


def test_a_move_is_judged_by_what_its_player_could_know():
    setup = {"rules": ["goals", "sealed"], "settings": SEATS, "rounds": 10}
    expert, verdicts = europoly.train(games=300, seed=1, **setup), []
    for goal, bid in (1, 0), (4, 900):
        game = europoly.Game(seed=1, manual=True, **setup)
        for move in f"roll {goal}", "roll 2", "roll 5 1", "pass", f"tender {bid // 2}", "tender 600":
            game.play(move)
        verdicts.append(game.review(expert=expert)["moves"][-1])
    assert verdicts[0] == verdicts[1]
    assert verdicts[0]["loss"] > 0
    assert "reviewed once it is over" in run("--rule goals", "review", status=1).stderr


def test_at_is_the_game_before_each_move_and_plays_on_the_same(expert):
    game = played("random", rules=["burn.lua"])
    moves, fresh = game.review(expert=expert)["moves"], europoly.Game(seed=1, **SETUP)
    for n, move in enumerate(moves):
        assert (game.at(n).state(), fresh.pending.seat) == (fresh.state(), move["seat"])
        fresh.play(move["move"])
    assert finish(game.at(3), "random") == game.at(len(moves)).state() == game.state()
    (earlier := game.at(3)).undo()
    assert earlier.state() == game.at(2).state()
    for n in -1, len(moves) + 1:
        with pytest.raises(ValueError, match="moves"):
            game.at(n)


def test_the_prompt_offers_a_review_and_a_new_game_and_follows_a_change_of_rules():
    for rules in "", "--rule salary":
        run(f"train --games 200 --rounds 6 --seed 1 {rules}")
    terminal = Terminal("--rounds 6 --seed 1", rows=200)
    for line in "auto 3", "rule add salary", "auto":
        terminal.type(line + "\r")
    assert "`review` goes through the game with an expert, and `new` begins another" in terminal.text
    terminal.type("review\r")
    assert re.search(r"start +luck +decisions +result +own mistakes *\nRed +\d", terminal.text)
    terminal.type("new\r")
    assert (terminal.text.count("Red (human), Blue (shrewd)"), terminal.line[-14:]) == (2, "(Enter: roll)> "[-14:])


def test_a_stand_ins_mistakes_are_not_the_persons(expert):
    table = "--players human,a.expert --rule burn.lua --rounds 12 --set rulings.turn_order=seats --seed 1"
    text = run(table, "auto\nsave a.json\nreview").stdout
    assert "Red made no clear mistake.\nDecisions that a bot made for Red: " in text
    (autosave,) = Path("home").glob("game-*.json")
    for file in "a.json", autosave:
        review = europoly.Game.load(file).review()
        assert all(move["stand_in"] == (move["seat"] == 0) for move in review["moves"])
        assert (review["players"][0]["mistakes"], review["players"][0]["stand_in_mistakes"] > 0.1) == (0, True)
    assert "Red, mistakes: 1" in run(table, "auto\nundo\nyes\nauto\nreview").stdout


def test_a_review_waits_only_while_something_is_hidden():
    europoly.train(edition="tycoon", games=2, rounds=3, settings=SEATS, out="a.expert")
    table = "--manual --players human,a.expert --edition tycoon --rounds 3 --set rulings.turn_order=seats"
    assert "Decisions reviewed: " in run(table, "3 1\npass\n125\nreview").stdout
    table = table.replace("a.expert", "human")
    assert "or while no secret" in run(table, "3 1\npass\n125\nreview", status=1).stderr


def test_what_is_wrong_fails_before_any_training():
    write("burn.lua", BURN)
    played("buyer")
    assert "replaced only by another" in run("review a.json --html a.json", status=2).stderr
    assert "an expert is needed" in run("review a.json --expert shrewd", status=2).stderr
    assert "not an expert" in run("review a.json --expert a.json", status=1).stderr
    assert "not a saved game" in run("review burn.lua", status=1).stderr


def opened(browser, **options):  # noqa: F811
    page, heard = browser.new_page(**options), []
    page.on("request", lambda request: heard.append(request.url))
    page.on("console", lambda message: heard.append(message.text))
    page.on("pageerror", lambda error: heard.append(error.message))
    page.goto(address := Path("page.html").resolve().as_uri())
    assert heard == [address]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return page


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360)])
def test_the_page_replays_the_game(browser, expert, scheme, width):  # noqa: F811
    game = played("shrewd", settings=SEATS | {"en": NASTY, "objects.kiosk.en": NASTY + "<!--<script>"})
    game.review(expert=expert, html="page.html")
    page = opened(browser, color_scheme=scheme, viewport={"width": width, "height": 800})
    assert (page.title().startswith(NASTY), page.locator("img").count()) == (True, 0)
    assert NASTY in page.locator(".square").nth(1).inner_text()
    assert (brightness(page, "body", "backgroundColor") > 200) == (scheme == "light")

    def frame():
        return int(page.input_value("#slider"))

    page.keyboard.press("End")
    state, last = game.state(), frame()
    assert page.locator("#players .cash").all_inner_texts() == [f"€{it['cash']}" for it in state["players"]]
    places = page.locator(".on-board").evaluate_all("all => all.map(pawn => Number(pawn.dataset.square))")
    assert places == [player["square"] for player in state["players"]]
    owned = sum(it["owner"] is not None for it in state["objects"].values())
    assert page.locator(".owned .label:visible").all_inner_texts() == ["<b>"] * owned != []
    assert page.locator(".eurobank .pawn").count() == 2
    assert "Round 12" in page.text_content("#log")
    page.keyboard.press("ArrowLeft")
    assert frame() == last - 1
    page.click("#plot", position={"x": page.locator("#plot").bounding_box()["width"] / 2, "y": 1})
    assert abs(frame() - last / 2) <= 1
    page.locator(".mark").first.click()
    assert (frame(), "“burn no” was better" in page.inner_text("#note")) == (0, True)
    # The mark still has the focus, and the space bar must not press it again.
    page.keyboard.press("Space")
    page.locator("#players .moving", has_text="Blue").wait_for()
    page.keyboard.press("Space")
    assert (page.inner_text("#play"), frame() > 0) == ("Play", True)


def test_the_page_has_one_start_the_ending_and_the_sums_in_force(browser):  # noqa: F811
    setup = {"rules": ["inflation"], "settings": {"rules.inflation.every": 1}}
    rises = finish(game := europoly.Game(seed=1, **setup))["round"] - 1
    game.review(expert=europoly.train(games=500, seed=1, **setup), html="page.html")
    page = opened(browser)
    assert page.inner_text("#players .chance") == "chance " + page.inner_text("#accounts tbody td")
    page.keyboard.press("End")
    assert page.inner_text("#ending").endswith("wins: everyone else is bankrupt.")
    assert page.inner_text("#ending") in page.inner_text("#log .now")
    airport, zoo = (page.locator(".square").nth(square).get_attribute("aria-label") for square in (3, 4))
    assert airport.startswith(f"Airport, Price 500, Entry fee {200 + 20 * rises}")
    assert zoo.startswith(f"Zoo, Toll {100 + 10 * rises}")


def test_on_a_phone_nothing_is_cut_off_tiny_or_hidden_behind_another_mark(browser):  # noqa: F811
    setup = {"edition": "tycoon", "rounds": 4, "names": ["Александра", "Константин", "Мария", "Иван"]}
    finish(game := europoly.Game(4, seed=2, **setup), "random")
    game.review(expert=europoly.train(4, games=8, seed=1, **setup), html="page.html", lang="bg")
    for width in 390, 360:
        page = opened(browser, viewport={"width": width, "height": 740})
        for _ in range(int(page.get_attribute("#slider", "max"))):
            page.keyboard.press("ArrowRight")
            assert layout_faults(page) == []
    rounds = page.locator("#axis span").all_inner_texts()
    assert (rounds[0], rounds[-1]) == ("1", "4")
    assert page.locator("#graph .key li").count() == 5
    marks = page.locator(".mark").all()
    visited = set()
    for mark in marks:
        for _ in range(int(mark.inner_text().replace("!", "1"))):
            mark.click(timeout=3000)
            visited.add(page.input_value("#slider"))
    counts = re.findall(r"грешки: (\d+)", page.inner_text("#worst"))
    assert len(visited) == sum(map(int, counts)) > 1


def test_forty_squares_leave_the_log_on_the_screen(browser):  # noqa: F811
    setup = {"edition": "classic", "rounds": 2}
    finish(game := europoly.Game(seed=1, **setup))
    game.review(expert=europoly.train(games=2, seed=1, **setup), html="page.html")
    page = opened(browser, viewport={"width": 1280, "height": 800})
    for part in ".board", "#log":
        box = page.locator(part).bounding_box()
        assert (box["y"] + box["height"] <= 800, box["height"] > 100) == (True, True)
    assert layout_faults(page) == []


def test_a_game_of_1000_rounds_makes_a_page_under_2_mb(browser):  # noqa: F811
    setup = {"rules": ["insurance", "gamble", "jackpot"], "settings": {"start_cash": 1_000_000}}
    finish(game := europoly.Game(4, seed=1, **setup), "random")
    game.review(expert=europoly.train(4, games=4, seed=1, **setup), html="page.html", lang="bg")
    assert (game.state()["round"], Path("page.html").stat().st_size < 2_000_000) == (1000, True)
    page = opened(browser)
    page.keyboard.press("End")
    assert page.inner_text("#round") == "Кръг 1000"


@pytest.mark.filterwarnings("ignore:.*not on the board")
def test_the_smallest_board_and_a_game_with_no_moves_make_a_page(browser):  # noqa: F811
    setup = {"settings": {"board": ["red", "blue", "zoo", "kiosk"]}, "rounds": 3}
    review = europoly.Game(manual=True, **setup).review(expert=europoly.train(games=9, **setup), html="page.html")
    assert (review["moves"], opened(browser).locator(".square").count()) == ([], 4)


def test_a_game_that_a_rule_judges_says_why_it_ended():
    ended = run("--players 4 --rule teams --rounds 3 --seed 1", "auto 100\n").stdout
    assert "The agreed duration has run out. The game is over. By the house rules" in ended
