"""The game in words, for language models."""

import pickle

import europoly
import pytest
from conftest import SEATS, expect_snapshot, finish, write
from gymnasium.error import ResetNeeded
from gymnasium.spaces import flatten, flatten_space, unflatten
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv


@pytest.mark.parametrize("lang", ["en", "bg"])
def test_an_account(lang):
    game = europoly.Game(3, seed=1, rules=["auction", "goals"], rounds=30)
    for _ in range(6):
        game.play(game.advice())
    expect_snapshot(f"account.{lang}.txt", game.describe(game.pending.seat, lang) + "\n")


def test_an_account_holds_only_what_its_seat_may_know():
    accounts = []
    for bid in 5, 195:
        game = europoly.Game(seed=1, rules=["sealed"])
        game.play("pass")
        bidder = game.pending.seat
        game.play(f"tender {bid}")
        accounts.append(game.describe(1 - bidder))
    assert accounts[0] == accounts[1]
    assert "to move" in game.describe(bidder).splitlines()[-1]
    rule = """return { about = "x", secrets = { key = 100 }, on_setup = function(game)
      for _, player in ipairs(game.players) do player:tell("psst " .. player.colour) end end }"""
    game = europoly.Game(seed=1, rules=[write("hush.lua", rule)])
    for _ in range(5):
        game.play(game.advice())
    keys = [game.state(seat)["players"][seat]["secrets"]["key"] for seat in (0, 1)]
    told = [f"key {keys[0]}\n", "psst red", f"key {keys[1]}\n", "psst blue"]
    assert [it in game.describe(0) for it in told] == [True, True, False, False]


def test_an_account_has_the_terms_that_are_in_force_for_its_seat():
    rule = """local function more(game, player, where, sum) return sum + player.index end
      return { about = "x", price = more, toll = more }"""
    game = europoly.Game(seed=1, rules=[write("more.lua", rule)])
    for seat, sum in enumerate([101, 102]):
        assert f"Kiosk: price {sum}," in game.describe(seat)
        assert f"Circus: toll {sum}" in game.describe(seat)


def test_an_account_stays_short_and_plain_to_the_end():
    game = europoly.Game(4, seed=1, edition="tycoon")
    finish(game)
    text = game.describe(0)
    assert len(text) < 6000
    assert "\x1b" not in text
    assert text.endswith("wins: everyone else is bankrupt.")
    for seat, lang in (4, "en"), (0, "fr"):
        with pytest.raises(ValueError, match=r"seats are 0 to 3|unknown language"):
            game.describe(seat, lang)


def test_every_step_has_its_question():
    game, prompts = europoly.Game(seed=1, edition="tycoon", manual=True), {}
    while step := game.pending:
        prompts.setdefault(step.kind, step.prompt)
        game.play(game.advice("random"))
    assert len(set(prompts.values())) == len(prompts) > 8
    game = europoly.Game(seed=1, manual=True, settings=SEATS)
    game.play("roll 1 1")
    assert game.pending.prompt == "Red, buy Kiosk for 100? Its entry fee is 50, and you would have 900 left."


def test_a_rule_whose_wording_fails_can_still_be_played():
    rule = """return { about = "x", on_setup = function(game) game.players[1]:ask("pick") end,
      choices = { pick = { options = { "a", "b" }, prompt = function() error("no") end,
        on_answer = function() end } } }"""
    assert europoly.Game(seed=1, rules=[write("mute.lua", rule)]).pending.prompt == "Your choice?"


@pytest.mark.parametrize("keywords", [{}, {"lang": "bg", "setups": [{"edition": "tycoon"}, {"players": 3}]}])
@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_checker_passes(keywords):
    env = europoly.TextEnv(**keywords)
    check_env(env, skip_render_check=True)
    assert env.reset(seed=1)[0] in env.observation_space


def test_it_is_the_same_game_as_the_numbers():
    text, numbers = europoly.TextEnv("shrewd", rules="auction"), europoly.Env("shrewd", rules="auction")
    (account, info), over = text.reset(seed=3), numbers.reset(seed=3) is None
    while not over:
        assert (account, list(info["moves"])) == (numbers.game.describe(0), numbers.game.pending.moves)
        text = pickle.loads(pickle.dumps(text))
        account, *signals, info = text.step(text.advice("cautious"))
        assert signals == list(numbers.step(numbers.advice("cautious"))[1:4])
        over = signals[1]
    assert info["moves"] == ()
    assert text.finished_game().state() == numbers.game.state()
    with pytest.raises(ResetNeeded):
        text.step("buy")


@pytest.mark.parametrize(("typed", "bought"), [(" BUY\n", True), ("yes", True), ("да", True), ("no", False)])
def test_it_takes_moves_as_the_prompt_does(typed, bought):
    env = europoly.TextEnv()
    env.reset(seed=1)
    name = env.game.pending.object
    assert not env.step(typed)[4]["illegal_action"]
    assert (env.game.state()["objects"][name]["owner"] == "red") == bought


def test_it_takes_any_number_and_a_throw_for_a_pass():
    env = europoly.TextEnv(edition="tycoon", strict=True)
    env.reset(seed=1)
    while env.game.pending.kind != "tender":
        env.step("pass")
    assert "tender 20" not in env.game.pending.moves
    env.step("20")
    assert "20" in [event.get("option") for event in env.game.log()]
    while env.game.pending.kind != "act":
        env.step(env.advice())
    for silence in "", " \n":
        with pytest.raises(ValueError, match="cannot be played now"):
            env.step(silence)
    assert not env.step("roll")[4]["illegal_action"]


def test_what_is_no_move_gives_way_to_the_first_or_is_refused():
    env, strict = europoly.TextEnv(), europoly.TextEnv(strict=True)
    env.reset(seed=1)
    strict.reset(seed=1)
    info = env.step("byu")[4]
    assert info["illegal_action"]
    assert info["refusal"] == "that cannot be played now; Red can play `pass`, `buy`"
    with pytest.raises(ValueError, match="can play `pass`, `buy`"):
        strict.step("byu")
    strict.step("pass")
    assert strict.game.state() == env.game.state()


def test_texts_come_whole_from_other_processes():
    with pytest.raises(ValueError, match="shared_memory=False"):
        AsyncVectorEnv([europoly.TextEnv])
    envs = AsyncVectorEnv([europoly.TextEnv], shared_memory=False, context="spawn")
    assert envs.reset(seed=1)[0][0] == europoly.TextEnv().reset(seed=1)[0]
    envs.close()


def test_a_text_with_any_character_flattens_and_comes_back():
    env = europoly.TextEnv(settings={"objects.kiosk.en": "Kiosk € 🎲"})
    text, space = env.reset(seed=1)[0], env.observation_space
    flat = flatten(space, text)
    assert ("€ 🎲" in text, flat in flatten_space(space), unflatten(space, flat)) == (True, True, text)
