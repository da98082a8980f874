"""The game in words, for language models."""

import pickle

import europoly
import gymnasium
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


BUYS = [
    "`buy`",
    "**Buy**",
    "buy.",
    "**buy**.",
    '"Buy!"',
    "```\nbuy\n```",
    "Move: buy",
    "I could pass, but the fee is good.\n\n**Move:** `buy`.",
    "To `pass` or to `buy`? It is cheap. Final move: buy",
    "If I pass, Blue gets it.\n\n**buy**",
    "<think>\nMove: pass\n</think>\nbuy",
    "It pays for itself, so I choose `buy`.",
    "Move: buy\nReason: it pays for itself.",
    "**Buy** costs 300 and **pass** costs 0.\n\n**buy**",
    "Move: pass</think>Move: buy",
    "It is cheap. <answer>buy</answer>",
    "\\boxed{buy}",
    '```json\n{"move": "buy", "why": "cheap"}\n```',
    "Action: [buy]",
    "My move is: BUY",
    "**Move:**\nbuy",
    "I'll **buy**!",
    "Таксата е добра.\nХод: купи",
]
NO_ONE_MOVE = [
    "buy or pass",
    "`buy` or `pass`",
    "pass\nbuy",
    "Move: buy or pass",
    "Move: pass\nMove: buy",
    "**buy**\nMove: wait",
    "I would not `buy`.",
    "I won't **buy** this.",
    "Should I `buy`?",
    "`buy` is tempting, but I pass.",
    "My last move: buy\nLet me think.",
    "I think that I will buy",
    "``",
    "Move: buy\n\nOn second thought, it is dear. Passing.",
    "I choose to pass. The worse option is:\nbuy",
    "If he sells, I `buy`.",
    "<answer>buy</answer> <answer>pass</answer>",
    "**Buy** would bankrupt me, so I decline.",
    "I'll skip `buy` this time.",
    "`buy` is a mistake.",
    "Only if I had more cash would I `buy`.",
    "Move: sell hotel\nIt beats `buy`.",
    "Move: buy\nOn second thoughts:\npass",
    "<think>\nOptions:\nbuy",
]


def test_it_reads_a_move_as_models_write_one_and_never_guesses():
    env = europoly.TextEnv()
    for answer in BUYS + NO_ONE_MOVE:
        env.reset(seed=1)
        name = env.game.pending.object
        info = env.step(answer)[4]
        bought = any(
            event["kind"] == "buy" and event["object"] == name
            for event in env.game.log()[:12]
            if event.get("player") == "red"
        )
        assert (bought, info["illegal_action"]) == (answer in BUYS, answer not in BUYS), answer
    env.reset(seed=1)
    assert env.step("`buy` or `pass`")[4]["refusal"].startswith("that names more than one move")
    assert env.step("I think that I will take it")[4]["refusal"].endswith("end your answer with a line `Move: …`")


@pytest.mark.parametrize(
    ("answer", "bid"),
    [
        ("Move: 20.", "20"),
        ("I have 1200.\n`tender 35`", "35"),
        ("Its price is **300**.", None),
        ("My cash:\n100", None),
        ("Move: .5", None),
    ],
)
def test_a_sum_in_prose_is_no_bid(answer, bid):
    env = europoly.TextEnv(edition="tycoon")
    env.reset(seed=1)
    while env.game.pending.kind != "tender":
        env.step("pass")
    assert env.step(answer)[4]["illegal_action"] == (bid is None)
    assert (bid or "0") in [event.get("option") for event in env.game.log() if event.get("player") == "red"]


def test_an_account_tells_the_dice_and_the_cards():
    settings = SEATS | {"dice.big": 8, "decks.chance.cards.lottery.collect": 70}
    game = europoly.Game(manual=True, settings=settings, rules=["gamble"])
    text = game.describe(0)
    assert "The big die has 8 sides, and the small one 6." in text
    assert "Chance 2: Your lottery ticket wins 100. (collect 70)\n" in text
    assert "Police 4: Speeding fine: pay 300.\n" in text
    assert "is a number from 1 to 6" in text
    while game.pending.kind != "card":
        game.play("roll 2 1" if game.pending.probabilities else game.pending.moves[0])
    game.play("card lottery")
    assert "Chance: 3 unseen, then card 2\n" in game.describe(0)
    assert "drawn into hidden hands: 3 × Gouge, 4 × Shield" in europoly.Game(seed=1, rules=["tricks"]).describe(0)


def test_the_fixed_rules_can_be_sent_once():
    once = gymnasium.make("europoly:EuropolyText-v0", rules=["auction"], rules_once=True)
    always = gymnasium.make("europoly:EuropolyText-v0", rules=["auction"])
    first = once.reset(seed=1)[0]
    assert first == always.reset(seed=1)[0]
    for _ in range(8):
        move = once.unwrapped.advice()
        brief, whole = once.step(move)[0], always.step(move)[0]
        # Nothing is lost: each line that is left out was in the first text.
        assert set(whole.splitlines()) - set(brief.splitlines()) <= set(first.splitlines())
        assert set(brief.splitlines()) <= set(whole.splitlines())
        assert len(brief) < len(whole) - 1500
