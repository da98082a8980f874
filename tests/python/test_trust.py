"""How an expert plays the large games, how far it says to trust it, and training it on."""

import json
import pickle
import re
from pathlib import Path

import europoly
import numpy as np
import pytest
import safetensors
from conftest import FIXTURES, SEATS, finish, report, run, states, write

# Building always pays, burning never does, and a coin is a fair bet.
YARD = """return { player_vars = { sheds = 0 }, actions = {
  build = { options = { "shed" }, limit = 1, when = function(game, player) return game.round <= 3 end,
    on_use = function(game, player) player:collect(250) end },
  burn = { options = { "notes" }, limit = 1, when = function(game, player) return player.cash >= 400 end,
    on_use = function(game, player) player:pay(400) end },
  toss = { options = { "coin" }, limit = 1, when = function(game, player) return game.round == 1 end,
    on_use = function(game, player) player:roll("coin") end },
  },
  dice = { coin = { sides = 2, on_result = function(game, player, face)
    if face == 1 then player:pay(150) else player:collect(160) end
  end } },
}"""
SETUP = {"rules": ["yard.lua", "offer"], "rounds": 10, "settings": SEATS}
FLAGS = "--rule yard.lua --rule offer --rounds 10 --set rulings.turn_order=seats"
CLASSIC = {"edition": "classic", "rounds": 40}


@pytest.fixture
def yard():
    write("yard.lua", YARD)
    return europoly.train(games=600, seed=1, out="yard.expert", **SETUP)


@pytest.fixture(scope="module")
def classic():
    return europoly.train(3, games=48, seed=1, **CLASSIC)


def after(moves, **setup):
    game = europoly.Game(seed=1, manual=True, **SETUP | setup)
    for move in moves:
        game.play(move)
    return game


def mistakes(game, expert):
    return [move for move in game.review(expert=expert)["moves"] if move["loss"] > 0]


def test_in_classic_experts_trade_build_and_never_undo_an_action_in_its_turn(classic):
    record = europoly.record([classic] * 3, games=6, seed=2, **CLASSIC)
    moves = " ".join(record["action_names"][record["actions"]])
    assert moves.count("respond yes") >= 6
    assert moves.count("build ") > 20
    assert moves.count("mortgage ") > 0
    assert re.findall(r"mortgage (\w+) redeem \1|redeem (\w+) mortgage \2|build (\w+) demolish \3", moves) == []


def test_a_batch_a_game_and_a_saved_game_agree_in_the_middle_of_any_turn(classic):
    game = europoly.Game(3, seed=2, **CLASSIC)
    resumed = 0
    while game.pending:
        advice = game.advice(classic)
        if game.pending.kind == "offer.get" and resumed < 4:
            assert pickle.loads(pickle.dumps(game)).advice(classic) == advice
            resumed += 1
        game.play(advice)
    played = europoly.simulate([classic] * 3, games=1, seed=2, **CLASSIC)
    assert (resumed > 0, len(game.review(expert=classic)["moves"])) == (True, played["decisions"])


def test_the_network_is_sized_to_the_game(classic):
    classic.save("classic.expert")
    europoly.train(games=1, out="plain.expert")
    widths = [safetensors.safe_open(f"{it}.expert", "np").get_tensor("weights").shape[2] for it in ("plain", "classic")]
    assert widths == [32, 64]


def test_an_experts_games_have_almost_no_mistakes_even_to_another_expert(yard):
    judge, found, decisions = europoly.train(games=600, seed=2, **SETUP), 0, 0
    for seed in range(6):
        finish(game := europoly.Game(seed=seed, **SETUP), yard)
        assert mistakes(game, yard) == []
        found += len(mistakes(game, judge))
        decisions += len(game.review(expert=judge)["moves"])
    assert found <= 0.03 * decisions


def test_a_turns_actions_are_judged_together(yard):
    refused = ["offer blue - - -900", "respond no"]
    assert mistakes(after([*refused, "build shed", "pass"]), yard) == []
    for face in 1, 2:
        assert mistakes(after(["toss coin", f"roll {face}", "build shed", "pass"]), yard) == []

    (idle,) = mistakes(after([*refused, "pass"]), yard)
    assert ("build shed" in idle["turn"]["best"], idle["turn"]["played"][-1]) == (True, "pass")
    (blunder,) = mistakes(game := after(["build shed", "burn notes", "pass"]), yard)
    assert (blunder["move"], blunder["turn"]["played"]) == ("burn notes", ["build shed", "burn notes", "pass"])
    game.at(1).play(blunder["best"])
    assert 0.05 < blunder["interval"][0] <= blunder["loss"] <= blunder["interval"][1]
    game.save("a.json")
    text = " ".join(run("review a.json --expert yard.expert").stdout.split())
    assert re.search(r"played “build shed, burn notes, pass”, where “.*” was better by \S+ points \(\S+ to \S+\)", text)


def test_a_gift_is_found_even_in_a_turn_that_is_not_over(yard):
    (gift,) = mistakes(after(["offer blue - - 500", "respond yes"]), yard)
    assert (gift["seat"], gift["move"], gift["loss"] > 0.2) == (0, "offer", True)


def test_a_good_trade_hides_no_blunder_after_it(yard):
    found = mistakes(after(["build shed", "offer blue - - -300", "respond yes", "burn notes", "pass"]), yard)
    assert [(move["seat"], move["move"]) for move in found] == [(1, "respond yes"), (0, "burn notes")]


def test_an_answer_of_the_mixed_strategy_is_no_mistake():
    rule = """return { choices = { show = { options = { "heads", "tails", "fold" }, on_answers = function(game, answers)
      local red, blue = game.players[1], game.players[2]
      local red_wins = answers.red ~= "fold" and (answers.red == answers.blue or answers.blue == "fold")
      if red_wins then blue:pay(300, red) else red:pay(300, blue) end
    end } }, on_round = function(game) if game.round == 1 then game:ask_all("show") end end }"""
    setup = {"rules": [write("pennies.lua", rule)]}
    expert = europoly.train(games=600, seed=1, **SETUP | setup)
    for red, blue in ("heads", "tails"), ("tails", "tails"), ("tails", "heads"):
        assert mistakes(after([f"show {red}", f"show {blue}"], **setup), expert) == []
    (fold,) = mistakes(after(["show heads", "show fold"], **setup), expert)
    assert (fold["seat"], fold["move"]) == (1, "show fold")
    assert after([], **setup).explain(expert=expert).count("its answer 50% of the time") == 2


def test_hint_shows_the_few_best_moves_and_why(yard):
    lines = after(["toss coin", "roll 2"]).explain(expert=yard).splitlines()
    assert (lines[1].split()[:2], lines[1].split()[-1]) == (["build", "shed"], "best")
    assert "Its plan: build shed, pass." in lines
    found = re.search(r"“build shed” beats “pass” by (\S+) ± \S+ points. .* you end up worth (\d+) more", lines[-1])
    assert float(found[1]) > 3
    assert 150 < int(found[2]) < 400
    assert "е по-добро от" in after([]).explain(expert=yard, lang="bg")
    chances = {move: rate["win_rate"] for move, rate in after([]).hint(expert=yard).items()}
    assert chances["toss coin"] == pytest.approx(chances["build shed"], abs=0.03)
    assert chances["offer"] == pytest.approx(chances["build shed"], abs=0.001)
    assert chances["build shed"] > chances["pass"] + 0.1
    with pytest.raises(ValueError, match="no expert sits"):
        after([]).explain()
    with pytest.raises(ValueError, match="no decision is pending"):
        after(["pass"]).explain(expert=yard)


def test_hint_does_not_follow_advice_that_reads_anothers_secret():
    rule = """return { secrets = { coin = 2 },
      choices = { guess = { options = { "heads", "tails" }, on_answer = function() end,
        advice = function(game, player) return player.next.secrets.coin == 1 and "heads" or "tails" end } },
      on_turn = function(game, player) player:ask("guess") end }"""
    setup = {"rules": [write("guess.lua", rule)]}
    expert = europoly.train(games=20, seed=1, **SETUP | setup)
    heads, tails = (after(["roll 1", f"roll {coin}"], **setup).explain(expert=expert) for coin in (1, 2))
    assert heads.splitlines()[:3] == tails.splitlines()[:3]


def test_it_steals_though_a_shield_may_stop_it():
    setup = {"rules": ["tricks"], "rounds": 8, "settings": {"rules.tricks.loot": 400}}
    expert = europoly.train(games=100, seed=1, **setup)
    record = europoly.record([expert] * 2, games=30, seed=2, **setup)
    moves = list(record["action_names"][record["actions"]])
    assert moves.count("block yes") + moves.count("block no") > 10 + 5 * moves.count("scrap steal")


def test_a_range_gets_at_most_five_rows():
    setup = {"rules": ["sealed"]}
    text = after(["roll 3 1", "pass"], **setup).explain(expert=europoly.train(games=50, seed=1, **SETUP | setup))
    assert 2 <= len(re.findall(r"^bid .*%", text, re.MULTILINE)) <= 5


def test_a_good_verdict_is_kept_in_the_file_and_not_repeated(yard):
    verdict = yard.report["verdict"]
    assert verdict == europoly.Expert.load("yard.expert").verdict
    assert (verdict["poor"], verdict["shrewd"]["interval"][0] > 0.8) == (False, True)
    assert 240 < verdict["half_games"] < 360
    assert verdict["half"]["interval"][0] < verdict["half"]["win_rate"] < verdict["half"]["interval"][1]
    text = " ".join(run(f"train {FLAGS} --games 600 --seed 1 -o again.expert").stdout.split())
    assert f"itself at {verdict['half_games']} games" in text
    assert text.endswith(verdict["text"])
    assert "with care" not in after([]).explain(expert=yard)


def test_a_poor_verdict_is_repeated_by_hint_review_and_audit():
    setup = "--rounds 10 --seed 4"
    verdict = report(f"train {setup} --games 1")["verdict"]
    assert (verdict["poor"], verdict["train_on"], "not shown to play better" in verdict["text"]) == (True, True, True)
    caution = "Take this with care: the expert is not shown to play better"
    assert " ".join(run(setup, "hint\nroll\nhint\nauto\nreview\nsave a.json").stdout.split()).count(caution) == 3
    assert caution in " ".join(run(f"audit {setup} --games 2 --html a.html").stdout.split())
    assert caution in Path("a.html").read_text()
    assert report("review a.json")["expert_verdict"] == report(f"audit {setup} --games 2")["expert_verdict"] == verdict
    assert "Приеми това с резерви" in " ".join(run("review a.json --lang bg").stdout.split())


def test_a_long_training_says_that_it_is_done():
    expert = europoly.train(games=40_000, rounds=5, seed=1)
    assert expert.verdict["half"]["interval"][1] < 0.515
    assert "gained it little" in expert.verdict["text"]
    assert "cannot tell" in europoly.train(start=expert, games=200, rounds=5, seed=1).verdict["text"]


def test_playouts_are_asked_for_by_name_and_kept_in_a_saved_game(yard):
    run(f"train {FLAGS} --games 50 --seed 1")
    batch = f"simulate {FLAGS} --games 4 --seed 1 --players"
    assert [bot["bot"] for bot in report(f"{batch} yard.expert:8,expert:4")["bots"]] == ["yard:8", "expert:4"]
    in_python = europoly.simulate(
        [pickle.loads(pickle.dumps(yard.with_playouts(8))), "buyer"], games=4, seed=1, **SETUP
    )
    assert in_python == report(f"{batch} yard.expert:8,buyer")
    ending = states(f"{FLAGS} --seed 1 --players yard.expert:8,expert:4", "auto 2\nsave a.json\nauto\nstate")
    assert [player["playouts"] for player in json.loads(Path("a.json").read_text())["players"]] == [8, 4]
    assert states("--load a.json", "auto\nstate") == ending
    for player in "expert:0", "expert:many", "yard.expert:1000001":
        assert "a whole number from 1 to 1000000" in run(f"{batch} {player},buyer", status=2).stderr
    with pytest.raises(ValueError, match="a whole number from 1"):
        yard.with_playouts(0)


def test_playouts_see_what_the_search_cannot():
    # The network has hardly learnt, and the reward comes only at the player's next turn.
    rule = """return { player_vars = { sown = false },
      choices = { sow = { options = { "no", "yes" },
        on_answer = function(game, player, option) player.vars.sown = option == "yes" end } },
      on_turn = function(game, player)
        if player.vars.sown then player:collect(500) player.vars.sown = false end
        if game.round == 1 then player:ask("sow") end
      end }"""
    setup = {"rules": [write("sow.lua", rule)]}
    expert = europoly.train(games=1, seed=1, **SETUP | setup)
    game = after([], **setup)
    assert (game.advice(expert), game.advice(expert.with_playouts(8))) == ("sow no", "sow yes")


def test_training_goes_on_from_a_file_at_either_door(yard):
    text = run(f"train {FLAGS} --from yard.expert --games 100 --seed 1 -o more.expert").stdout
    assert re.match(r"Trained on 100 games of seed 1 in \S+ seconds, which makes 700\.", text)
    more = europoly.train(start=yard, games=100, seed=1, out="same.expert", **SETUP)
    assert (more.games, more.report["earlier_games"], more.verdict["poor"]) == (700, 600, False)
    assert Path("more.expert").read_bytes() == Path("same.expert").read_bytes()
    assert more.value(after([])) == pytest.approx(yard.value(after([])), abs=0.02)
    assert "trained for other rules" in run("train --from yard.expert", status=1).stderr
    assert "no expert for these rules yet" in run("train --from expert", status=2).stderr
    assert "an expert is needed" in run("train --from shrewd", status=2).stderr


def test_training_on_from_format_1_gives_format_2_and_loses_nothing():
    old = europoly.Expert.load(FIXTURES / "expert1/tycoon.expert")
    new = europoly.train(edition="tycoon", start=FIXTURES / "expert1/tycoon.expert", games=1, seed=1)
    assert (old.verdict, new.games, new.verdict["shrewd"]["win_rate"] > 0.6) == (None, 4001, True)
    game = europoly.Game(edition="tycoon", seed=1, manual=True)
    assert new.value(game) == pytest.approx(old.value(game), abs=1e-3)


def test_it_trains_against_a_policy_and_learns_its_bids():
    setup = {"rules": ["sealed"], "rounds": 10, "seed": 1, "settings": SEATS}

    def never_pays(observations, masks):
        return np.argmax(masks, axis=1)

    hunter = europoly.train(against=never_pays, games=200, **setup)
    assert hunter.report["results"][2]["win_rate"] > 0.8
    game = after(["roll 3 1", "pass"], rules=["sealed"])
    assert 0 < int(game.advice(hunter).split()[1]) < game.pending.range[-1] / 4

    def fails(observations, masks):
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        europoly.train(against=fails, games=200, **setup)
