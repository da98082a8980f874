"""The expert: training it, its file, its cache, and playing with it at every door."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import europoly
import gymnasium
import numpy as np
import pytest
import safetensors.numpy
from conftest import COMMAND, FIXTURES, SEATS, finish, report, run, states, write
from terminal import Terminal

# Nothing but a look at what follows tells which box is the good one, and the advice is wrong.
BOXES = """return {
  params = { prize = 90 },
  choices = {
    box = { options = { "left", "right" }, advice = function() return "left" end,
      on_answer = function(game, player, box)
        if box == "right" then player:roll("lid") else player:collect(10) end
      end },
  },
  dice = { lid = { sides = 2, on_result = function(game, player, face) player:collect(face * game.params.prize) end } },
  on_turn = function(game, player) player:ask("box") end,
}"""
QUICK = "--games 300 --seed 1 --rounds 10"


@pytest.fixture(scope="module")
def plain():
    return europoly.train(games=8000, seed=1)


def quick(**setup):
    return europoly.train(**{"games": 100, "seed": 1, "rounds": 10} | setup)


def cached():
    return sorted(Path("home/experts").glob("*.expert"))


def saved_again(file, target, more=None, **changes):
    """As Python's `safetensors` would save it, with `changes` to our metadata. None removes a key."""
    with safetensors.safe_open(file, "numpy") as opened:
        fields = json.loads(opened.metadata()["europoly"]) | changes
    ours = json.dumps({key: value for key, value in fields.items() if value is not None}, sort_keys=True)
    safetensors.numpy.save_file(safetensors.numpy.load_file(file), target, {**(more or {}), "europoly": ours})
    return target


def test_it_learns_the_plain_game_and_says_how_well(plain):
    buyer, shrewd = plain.report["results"]
    assert (plain.games, plain.report["games"], buyer["against"], shrewd["against"]) == (8000, 8000, "buyer", "shrewd")
    assert europoly.simulate([plain, "buyer"], games=10_000, seed=5, rotate=True)["bots"][0]["win_rate"] > 0.56
    again = europoly.simulate([plain, "buyer"], games=buyer["games"], seed=1, rotate=True)["bots"][0]
    assert (again["bot"], again["win_rate"]) == ("expert", buyer["win_rate"])


def test_it_learns_a_rule_that_was_just_written_against_its_advice():
    text = run(f"train --rule {write('mine.lua', BOXES)} {QUICK} -o mine.expert").stdout
    assert "Trained on 300 games of seed 1" in text
    bots = report("simulate --rule mine.lua --rounds 10 --players mine.expert,shrewd --games 300 --seed 2")["bots"]
    assert (bots[0]["bot"], bots[0]["win_rate"] > 0.9) == ("mine", True)
    assert cached() == []


@pytest.mark.parametrize("rules", [[], ["goals", "sealed", "houses"]])
def test_games_and_a_seed_give_one_file_for_any_threads_and_at_either_door(rules):
    run(f"train --games 70 --seed 1 --rounds 10 --threads 1 -o 1.expert {' '.join(f'--rule {it}' for it in rules)}")
    quick(games=70, rules=rules, threads=3, out="3.expert")
    quick(games=70, rules=rules, seed=2).save("other.expert")
    assert Path("1.expert").read_bytes() == Path("3.expert").read_bytes() != Path("other.expert").read_bytes()


def test_training_against_a_bot_is_tested_against_it_too():
    results = report(f"train {QUICK} --against cautious --players human,expert,human -o a.expert")["results"]
    assert [result["against"] for result in results] == ["buyer", "shrewd", "cautious"]
    second = quick(players=3, against=europoly.Expert.load("a.expert"))
    assert second.report["results"][2]["against"] == "a"
    assert "is not kept" in run(f"train {QUICK} --against buyer").stdout
    assert cached() == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--seconds 0", "above 0"),
        ("--seconds nan", "above 0"),
        ("--seconds 1 --games 1", "cannot be used with"),
        ("--threads 0", "threads must be"),
        ("--against human", "a bot is needed"),
        ("-o -", "give -o a file"),
        ("-o mine.lua", "is not written over"),
        ("--seconds 1e-9", "nothing was learnt"),
    ],
)
def test_a_wrong_option_fails_before_any_training(flags, message):
    write("mine.lua", BOXES)
    assert message in run(f"train {flags}", status=2).stderr


def test_a_rule_that_fails_in_training_names_its_line_and_leaves_no_file():
    write("mine.lua", BOXES.replace("player:collect(10)", "error('empty')"))
    assert "mine.lua:6: in box.on_answer: empty" in run("train --rule mine.lua -o a.expert", status=1).stderr
    assert not Path("a.expert").exists()


def test_a_hook_may_fail_where_only_the_expert_asks_it_but_may_not_run_for_ever():
    rule = "return { on_end = function(game) if game.round < 10 then %s end end }"
    setup = {"rules": ["early.lua"], "settings": {"start_cash": 100_000}, "games": 5}
    write("early.lua", rule % "error('too soon')")
    assert quick(**setup).games == 5
    write("early.lua", rule % "while true do end")
    with pytest.raises(europoly.ScriptError, match="endless loop"):
        quick(**setup)


def test_values_are_chances_that_come_true(plain):
    guesses, wins = [], []
    for number in range(1500):
        game = europoly.Game(seed=3, game=number)
        for _ in range(12):
            game.pending and game.play(game.advice(plain))
        guesses.append(plain.value(game))
        winners = finish(game, "shrewd")["winners"]
        wins.append("red" in winners)
        assert plain.value(game) == ["red" in winners, "blue" in winners]
    assert np.allclose(np.sum(guesses, axis=1), 1, atol=0.03)
    red, wins = np.array(guesses)[:, 0], np.array(wins)
    for part in red < 0.4, red > 0.6:
        assert part.sum() > 200
        assert abs(red[part].mean() - wins[part].mean()) < 0.06


def test_it_sees_neither_the_dice_to_come_nor_a_secret_nor_a_sealed_bid():
    setup = {"rules": ["goals", "sealed"], "settings": SEATS, "rounds": 10}
    expert, seen = quick(**setup), []
    for seed, goal, bid in (1, 1, 0), (2, 4, 900):
        game = europoly.Game(seed=seed, manual=True, **setup)
        for move in f"roll {goal}", "roll 2", "roll 3 1", "pass", f"tender {bid}":
            game.play(move)
        seen.append((game.hint(expert=expert), expert.value(game), expert.value(game, seat=1)))
    assert seen[0] == seen[1]
    assert len({move["win_rate"] for move in seen[0][0].values()}) > 4


def test_it_plays_in_the_lab_and_the_gym_and_pickles(plain):
    other = europoly.train(games=50, seed=2)
    assert len(europoly.tournament([plain, other, "buyer"], games=20, seed=1)["bots"]) == 3
    assert europoly.evaluate("buyer", plain, games=4000, seed=1)["players"][1]["win_rate"] > 0.54
    env = gymnasium.make_vec("europoly:Europoly-v0", num_envs=50, opponents=[pickle.loads(pickle.dumps(plain))])
    env.reset(seed=1)
    twin = pickle.loads(pickle.dumps(env))
    for _ in range(20):
        actions = env.sample_actions()
        np.testing.assert_equal(env.step(actions), twin.step(actions))


@pytest.mark.parametrize(
    ("setup", "difference"),
    [
        ("--rule mine.lua --rule salary", "its house rules: `mine`; here: `mine`, `salary`"),
        ("", "its house rules: `mine`; here: none"),
        ("--rule edited/mine.lua", "the rule `mine` has been edited"),
        ("--rule mine.lua --players a.expert,buyer,buyer", "it is for 2 players, not 3"),
        ("--rule mine.lua --set eurobank=[0]", "entry 1 of `eurobank` was 16 squares, and here is 1 squares"),
    ],
)
def test_under_other_rules_it_is_refused(setup, difference):
    quick(rules=[write("mine.lua", BOXES)], out="a.expert")
    write("edited/mine.lua", BOXES.replace("face *", "face +"))
    error = run(f"simulate {setup} {'' if 'players' in setup else '--players a.expert,buyer'}", status=1).stderr
    assert error == f"error: a.expert: the expert was trained for other rules: {difference}\n"


def test_with_other_settings_it_plays_and_warns_once_and_comments_do_not_count():
    expert = quick(rules=[write("mine.lua", BOXES)], out="a.expert")
    write("moved/mine.lua", "-- Boxes.\n" + BOXES.replace("  ", "\t"))
    batch = "--rule moved/mine.lua --rounds 10 --games 9 --players a.expert,a.expert"
    assert run(f"simulate {batch} --set objects.hotel.en=Inn").stderr == ""
    warning = "a.expert: the expert was trained with other settings: rules.mine.prize was 90, and here is 5"
    for command in f"simulate {batch}", f"tournament {batch},buyer":
        assert run(f"{command} --set rules.mine.prize=5").stderr == f"warning: {warning}\n"
    with pytest.warns(UserWarning, match="start_cash was 1000, and here is 900"):
        expert.value(europoly.Game(rules=["mine.lua"], rounds=10, settings={"start_cash": 900}))


def test_a_rule_that_a_seated_expert_does_not_know_cannot_be_added(plain):
    game = europoly.Game([plain, "human"], seed=1)
    with pytest.raises(ValueError, match="trained for other rules"):
        game.add_rule("salary")
    assert game.hint()["buy"]["interval"] is None


def test_the_file_is_safetensors_and_a_cut_or_foreign_one_is_refused(plain):
    plain.save("a.expert")
    whole = Path("a.expert").read_bytes()
    with safetensors.safe_open("a.expert", "np") as file:
        assert json.loads(file.metadata()["europoly"])["format"] == 2
        assert file.get_tensor("weights").shape[1:] == (2, 32)
    for contents, why in [
        (b"", "the file is empty"),
        (whole[:5], "this is not an expert"),
        (whole[:100], "cut short"),
        (whole[:-1], "cut short"),
        (whole[:-1] + bytes([whole[-1] ^ 1]), "is damaged"),
        (whole.replace(b'format\\":2', b'format\\":3'), "format 3, which is newer than 2"),
        (safetensors.numpy.save({"weights": np.zeros(3, np.float32)}), "this is not an expert"),
        (b"return {}", "this is not an expert"),
    ]:
        Path("b.expert").write_bytes(contents)
        assert why in run("simulate --players b.expert,buyer", status=1).stderr
        with pytest.raises(ValueError, match=f"b.expert: .*{why}"):
            europoly.Expert.load("b.expert")
    Path("a.bin").write_bytes(whole)
    assert report("simulate --players a.bin,buyer --games 1")["bots"][0]["bot"] == "a"
    for file in "a.expert", "a.bin":
        assert "replaced only by another" in run(f"simulate --csv {file}", status=2).stderr


@pytest.mark.parametrize("player", ["expert", "a.expert"])
def test_a_saved_game_goes_on_the_same_without_the_file_or_the_cache(player):
    run(f"train {QUICK}")
    shutil.copy(cached()[0], "a.expert")
    run(f"train {QUICK} --rule salary")
    typed = "auto 3\n" + ("rule add salary\n" if player == "expert" else "") + "save a.json\nauto\nstate"
    ending = states(f"--players {player},buyer --rounds 10 --seed 1", typed)
    shutil.rmtree("home")
    os.remove("a.expert")
    assert states("--load a.json", "auto\nstate") == ending
    assert cached() == []


def test_an_expert_and_a_game_of_format_1_play_as_they_did():
    folder, setup = FIXTURES / "expert1", {"edition": "tycoon", "rules": ["goals", "loan"], "rounds": 12}
    expert, expected = europoly.Expert.load(folder / "all.expert"), json.loads((folder / "expected.json").read_text())
    game = europoly.Game.load(folder / "game.save.json")
    assert expert.value(game) == pytest.approx(expected["value"], abs=1e-4)
    assert states(["--load", folder / "game.save.json"], "auto\nstate") == [expected["end"]]
    with pytest.warns(UserWarning, match="other settings") as warned:
        assert europoly.simulate([expert, "buyer", "buyer"], games=3, **setup)["games"] == 3
    # That rule has only gained words.
    assert "`houses` has been edited" not in str(warned[0].message)


def test_experts_of_format_1_play_whole_batches_as_they_did():
    expected = json.loads((FIXTURES / "expert1/batch.json").read_text())
    players = [FIXTURES / "expert1/tycoon.expert"] * 2
    played = europoly.simulate(players, edition="tycoon", games=expected["games"], seed=expected["seed"])
    assert {key: played[key] for key in expected} == expected


def test_an_expert_and_a_game_of_format_2_play_as_they_did():
    folder = FIXTURES / "expert2"
    expert, expected = europoly.Expert.load(folder / "all.expert"), json.loads((folder / "expected.json").read_text())
    assert expert.value(europoly.Game.load(folder / "game.save.json")) == pytest.approx(expected["value"], abs=1e-4)
    assert states(["--load", folder / "game.save.json"], "auto\nstate") == [expected["end"]]
    assert (expert.games, expert.verdict["shrewd"]) == (expected["games"], expected["shrewd"])


def test_the_cache_of_an_earlier_release_serves_until_another_expert_is_trained():
    newer = Path(report("train --edition tycoon --games 3")["file"])
    earlier = shutil.copy(FIXTURES / "expert1/tycoon.expert", str(newer).replace("-2.expert", ".expert"))
    batch = "simulate --edition tycoon --games 4 --seed 1 --players shrewd,"
    newer.unlink()
    assert report(batch + "expert")["turns"] == report(batch + earlier)["turns"]
    run("train --edition tycoon --games 3 --seed 1")
    assert report(batch + "expert")["turns"] == report(f"{batch}{newer}")["turns"] != report(batch + earlier)["turns"]
    assert europoly.Expert.load(earlier).games == 4000


def test_hint_uses_an_expert_that_is_at_hand():
    arguments, typed = "--rounds 10 --seed 4", "hint\nroll\nhint"
    assert run(arguments, typed).stdout.count("games played out") == 2
    run(f"train {QUICK}")
    lines = run(arguments, typed).stdout.splitlines()
    at = lines.index("Each player's chance of winning, as the expert sees it:")
    assert [line.split()[0] for line in lines[at + 1 : at + 3]] == ["Red", "Blue"]
    assert sum(float(line.split()[1].rstrip("%")) for line in lines[at + 1 : at + 3]) == pytest.approx(100, abs=0.11)
    at = lines.index("The chance of winning after each move, as the expert sees it:")
    assert lines[at + 1].split()[::2] == ["buy", "best"]
    assert lines[at + 3].startswith("In 64 playouts of 8 throws, “buy” beats “pass” by ")


def interrupted(arguments, once):
    with subprocess.Popen([COMMAND, *arguments.split()], stderr=subprocess.PIPE, text=True) as process:
        once(process)
        time.sleep(1.5)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        return process.stderr.read()


def test_ctrl_c_keeps_what_was_learnt():
    assert "It is in a.expert" in interrupted("train --seconds 1000 -o a.expert", lambda _: None)
    assert europoly.Expert.load("a.expert").games > 0
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        europoly.train(seconds=1000, out="b.expert")
    assert europoly.Expert.load("b.expert").games == caught.value.expert.games > 0


def test_the_first_use_trains_once_for_two_processes_and_goes_on_after_ctrl_c():
    arguments = f"--rule {write('mine.lua', BOXES)} --rounds 10 --seed 1 --threads 8 --players"
    interrupted(f"simulate {arguments} expert,buyer", lambda process: process.stderr.readline())
    (file,) = cached()
    begun = europoly.Expert.load(file).games
    saved_again(file, file, done=0.85, header_checksum=None)  # Else the rest would take a minute.
    batch = [COMMAND, *f"simulate {arguments} expert,buyer --games 500 --json".split()]
    with subprocess.Popen(batch, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as other:
        assert "Training an expert" in other.stderr.readline()
        terminal = Terminal(f"{arguments} human,expert")
        assert json.loads(other.stdout.read()) == json.loads((again := run(batch[1:])).stdout)
    assert ("Blue (expert)" in terminal.text, again.stderr, cached()) == (True, "", [file])
    assert europoly.Expert.load(file).games > begun > 0

    write("mine.lua", BOXES.replace("face *", "face +"))
    interrupted(f"simulate {arguments} expert,buyer", lambda process: process.stderr.readline())
    assert len(cached()) == 2


def test_the_cache_keeps_the_last_64_that_were_used():
    run(f"train {QUICK}")
    (used,) = cached()
    assert "is not kept" in run("train --games 9 --rounds 10").stdout
    os.utime(used, (0, 0))
    for number in range(70):
        os.utime(shutil.copy(used, f"home/experts/{number}.expert"), (number + 1, number + 1))
    run("simulate --players expert,buyer --rounds 10 --games 1")
    run(f"train {QUICK} --rule salary")
    assert (len(cached()), used.exists(), Path("home/experts/7.expert").exists()) == (64, True, False)
