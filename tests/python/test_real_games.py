"""Tables, hands, actions with arguments, words and names, at every door."""

import json
import pickle
import re

import europoly
import europoly.openspiel
import europoly.pettingzoo
import gymnasium
import numpy as np
import pyspiel
import pytest
from conftest import FIXTURES, SEATS, finish, report, run, write
from terminal import Terminal

LEND = """return {
  player_vars = { owes = { per_player = 0 } },
  actions = { lend = { limit = 1,
    args = { { name = "to", options = "players" }, { name = "sum", range = { min = 10, max = 500, step = 10 } } },
    when = function(game, player, args)
      return args.to ~= player and args.sum ~= 130 and (args.sum or 0) <= player.cash
    end,
    on_use = function(game, player, args) player:pay(args.sum, args.to); args.to.vars.owes[player] += args.sum end } },
}"""
ALL = ["offer", "market", "tricks"]


def lending(players=3, **keywords):
    return europoly.Game(players, seed=1, rules=[write("lend.lua", LEND)], settings=SEATS, **keywords)


def cash(game):
    return [player["cash"] for player in game.state()["players"]]


def test_an_action_is_given_in_one_move_and_undone_in_one():
    game = lending()
    before = game.state()
    use = game.play("lend blue 300")[0]
    assert use == {
        "kind": "use",
        "player": "red",
        "action": "lend",
        "args": {"to": "blue", "sum": 300},
        "move": "lend blue 300",
    }
    assert game.state()["players"][1]["vars"] == {"lend.owes": {"red": 300, "blue": 0, "green": 0}}
    game.undo()
    assert game.state() == before


def test_nothing_happens_until_the_last_argument_and_cancel_costs_no_use():
    game = lending()
    before, log = game.state(), game.log()
    assert game.play("lend") == []
    assert game.pending.moves == ["lend.to blue", "lend.to green"]
    assert game.play("green") == []
    assert game.state()["pending"]["args"] == {"to": "green"}
    copy = pickle.loads(pickle.dumps(game))
    assert game.play("cancel") == []
    assert (game.state(), game.log()) == (before, log)
    game.play("lend blue 10")
    copy.play("20")
    assert [event["move"] for event in game.log() + copy.log() if event["kind"] == "use"] == [
        "lend blue 10",
        "lend green 20",
    ]
    game.save("saved.json")
    assert europoly.Game.load("saved.json").state() == game.state()


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("lend red 300", "red can play lend.to blue, lend.to green"),
        ("lend purple 300", "to: `purple` is not a player"),
        ("lend blue 305", "sum: `305` is not a number from 10 to 500 in steps of 10"),
        ("lend blue 130", "the rule does not allow 130 here"),
        ("lend blue 300 now", "`now` is more than the action takes"),
    ],
)
def test_a_wrong_argument_is_named_and_changes_nothing(move, cause):
    game = lending()
    before = game.state()
    with pytest.raises(ValueError, match=re.escape(cause)):
        game.play(move)
    assert game.state() == before


def test_a_range_is_narrowed_to_what_when_allows():
    game = lending()
    game.lua("red:pay(765)")
    game.play("lend blue")
    assert game.pending.range == range(10, 231, 10)
    assert "lend.sum 130" not in game.pending.moves
    game.lua("red:pay(230)")
    assert (game.pending.player, game.pending.kind) == ("blue", "act")


def test_the_gyms_actions_add_up_and_its_observation_has_the_arguments_so_far():
    game = lending(4)
    assert len(game.action_names) == len(europoly.Game(4).action_names) + 1 + 4 + 16
    for name in "lend", "lend.to green":
        game.play(game.action_names.index(name))
    seen = dict(zip(game.observation_names, game.observe(0)[0], strict=True))
    assert [name for name, value in seen.items() if value and name.startswith(("args.", "step."))] == [
        "step.lend.sum",
        "args.lend.to=opponent2",
    ]
    game.play(game.action_names.index("lend.sum #16"))
    owed = dict(zip(game.observation_names, game.observe(2)[0], strict=True))
    assert [name for name, value in owed.items() if value and "owes" in name] == ["lend.owes.opponent2"]


def test_a_variable_that_names_a_player_or_an_object_is_one_of_n():
    rule = write("mark.lua", "return { vars = { who = 'player', what = 'object' } }")
    game = europoly.Game(3, rules=[rule], settings=SEATS, manual=True)

    def hot(seat):
        seen = zip(game.observation_names, game.observe(seat)[0], strict=True)
        return {name: value for name, value in seen if value and name.startswith("mark.")}

    assert hot(0) == {}
    game.lua("game.vars['mark.who'] = green; game.vars['mark.what'] = game:object('hotel')")
    assert hot(0) == {"mark.who=opponent2": 1, "mark.what=hotel": 1}
    assert hot(2) == {"mark.who=me": 1, "mark.what=hotel": 1}
    assert pickle.loads(pickle.dumps(game)).state()["vars"] == {"mark.what": "hotel", "mark.who": "green"}
    assert "who (mark): Green" in game.describe(0)


@pytest.mark.parametrize(
    "answer",
    [
        "`lend {me.next.colour} {10 * math.random(14, 50)}`",
        'step.kind == "act" and "lend" or step.args.to and 140 or me.next.colour',
    ],
)
def test_a_lua_bot_gives_an_action_whole_or_piece_by_piece(answer):
    decide = f'if step.kind == "act" or step.args then return {answer} end return step.moves[1]'
    bot = write("lender.lua", f"return {{ decide = function(game, me, step) {decide} end }}")
    game = lending(rounds=1)
    finish(game, bot)
    uses = [(event["player"], event["args"]["to"]) for event in game.log() if event["kind"] == "use"]
    assert uses == [("red", "blue"), ("blue", "green"), ("green", "red")]


def test_the_prompt_completes_asks_for_what_is_missing_and_goes_back():
    write("lend.lua", LEND)
    terminal = Terminal(
        "--rule lend.lua --players human,human --names Maria,Ivan --set rulings.turn_order=seats", rows=80
    )
    for typed in "lend\r", "ivan\r", "cancel\r", "lend i\t 300\r":
        terminal.type(typed)
    screen = "\n".join(terminal.screen.display)
    assert "Maria 1000 (Enter: roll | lend …)> lend ivan 300" in screen
    assert "Maria: lend (to: Ivan), sum? `cancel` goes back." in screen
    assert "Maria chooses lend (to: Ivan; sum: 300), pays 300 to Ivan (lend). [700]" in screen


def test_an_offer_is_typed_by_names_in_bulgarian():
    typed = "lua red:take(game:object('kiosk')) red:take(game:object('cafe'))\nroll 6 1\n"
    typed += "предложи Мария - будка, кафене 50\nда\nstate\n"
    shown = run(
        "--rule offer --manual --players human,human --names Мария --lang bg --set rulings.turn_order=seats", typed
    )
    assert "Син предлага на Мария 50 срещу Будка и Кафене." in shown.stdout
    assert json.loads(shown.stdout.splitlines()[-1])["objects"]["cafe"]["owner"] == "blue"


def test_the_text_environment_takes_a_whole_action():
    env = europoly.TextEnv(rules=[write("lend.lua", LEND)], settings=SEATS, seat=0)
    assert "`lend <to> <sum>`" in env.reset(seed=1)[0]
    assert "is not a player" in env.step("lend nobody 10")[-1]["refusal"]
    env.reset(seed=1)
    text, *_, info = env.step("lend Blue 300")
    assert not info["illegal_action"]
    assert "pays 300 to Blue" in text


def test_a_die_for_nobody():
    rule = """return { vars = { face = 0 }, on_round = function(game) game:roll("weather") end,
      dice = { weather = { sides = 4,
        on_result = function(game, player, face) game.vars.face = player and -1 or face end } } }"""
    game = europoly.Game(rules=[write("sky.lua", rule)], settings=SEATS, manual=True)
    assert (game.pending.kind, game.pending.probabilities) == ("weather", [0.25] * 4)
    assert game.play("roll 3")[0] == {"kind": "die", "player": None, "die": "weather", "face": 3}
    assert game.state()["vars"] == {"sky.face": 3}


def dealt(*cards, copies="steal = 3, shield = 2"):
    """Three players draw by turns."""
    rule = write("deck.lua", f"return {{ decks = {{ tricks = {{ {copies} }} }} }}")
    game = europoly.Game(3, rules=[rule], settings=SEATS, manual=True)
    for colour, card in zip(["red", "blue", "green"] * 2, cards, strict=False):
        game.lua(f"{colour}:draw('tricks')")
        game.play(f"card {card}")
    return game


def hands(game):
    return tuple(" ".join(game.state(seat)["players"][seat]["hand"]) for seat in range(3))


def test_a_hand_is_seen_by_its_holder_and_a_gift_by_both():
    game = dealt("steal", "shield")
    assert [(it["hand"], it["hand_size"]) for it in game.state(0)["players"]] == [(["steal"], 1), (None, 1), ([], 0)]
    game.lua("red:give('steal', blue)")
    cards = [[it["card"] for it in game.log(seat) if it["kind"] in ("draw", "give")] for seat in (0, 1, 2, None)]
    assert cards == [["steal", None, "steal"], [None, "shield", "steal"], [None] * 3, [None] * 3]
    assert hands(pickle.loads(pickle.dumps(game))) == ("", "shield steal", "")


PASSING = """local function holds(player, card) return table.find(player.hand, card) ~= nil end
return { decks = { d = { ace = 2, king = 2 } },
  on_setup = function(game) game.players[1]:draw("d") game.players[1]:draw("d") end,
  actions = {
    gift = { args = { { name = "card", options = "cards" }, { name = "to", options = "players" } },
      when = function(game, player, args)
        return player.hand_size > 0 and args.to ~= player and (not args.card or holds(player, args.card))
      end,
      on_use = function(game, player, args) player:give(args.card, args.to) end },
    slip = { options = "cards", when = function(game, player, card) return holds(player, card) end,
      on_use = function(game, player, card) player:give(card, player.next) player:ask("drop") end } },
  choices = { drop = { options = "cards",
    when = function(game, player, card) return card == "pass" or holds(player, card) end,
    on_answer = function(game, player, card) if card ~= "pass" then player:give(card, player.next) end end } },
}"""


@pytest.mark.parametrize("moves", [["gift {0}", "blue"], ["slip {0}", "drop {1}"]], ids=["argument", "answers"])
def test_a_card_that_is_chosen_and_handed_on_is_hidden_from_a_third_player(moves):
    def seen_after_each_move(cards, seat):
        game = europoly.Game(3, rules=[write("passing.lua", PASSING)], settings=SEATS, manual=True)
        game.play("card ace"), game.play("card king")
        for move in moves:
            game.play(move.format(*cards))
            guess = game.copy(seed=1, seat=seat)
            yield game.state(seat), game.log(seat), game.describe(seat), list(game.observe(seat)[0]), guess.state(0)

    one, other = ("ace", "king"), ("king", "ace")
    assert list(seen_after_each_move(one, 2)) == list(seen_after_each_move(other, 2))
    assert list(seen_after_each_move(one, 0)) != list(seen_after_each_move(other, 0))


def test_a_hand_cannot_be_the_public_options_of_a_question():
    game = europoly.Game(rules=[write("passing.lua", PASSING)], settings=SEATS, seed=1)
    with pytest.raises(ValueError, match="everybody sees the `options` of `ask`"):
        game.lua("red:ask('drop', { options = { 'ace' } })")


def test_a_condition_on_the_whole_of_a_set():
    rule = """return { actions = { pick = { args = { { name = "lot", set = "objects", owner = "player" } },
      when = function(game, player, args, is_complete) return not is_complete or #args.lot == 2 end,
      on_use = function() end } } }"""
    game = europoly.Game(rules=[write("pick.lua", rule)], settings=SEATS, manual=True)
    game.lua("red:take(game:object('cafe'))")
    assert game.pending.kind == "dice"
    game.lua("blue:take(game:object('kiosk')) blue:take(game:object('hotel'))")
    game.play("roll 6 1")
    with pytest.raises(ValueError, match=r"pick\.lot hotel"):
        game.play("pick kiosk")
    assert game.play("pick kiosk,hotel")[0]["args"] == {"lot": ["kiosk", "hotel"]}


def test_the_classic_table_speaks_of_houses_and_says_what_it_refuses():
    typed = [
        "lua for _, id in { 'tanyard', 'millrace', 'opera' } do blue:take(game:object(id)) end",
        *["roll 4 6", "build tanyard", "build millrace", "help build", "offer red opera - 0", "counter"],
        *["offer blue - opera 50", "yes", "lua blue:pay(1470)", "demolish tanyard", "help rules", "build opera"],
    ]
    done = run(
        "--edition classic --manual --players human,human --set rulings.turn_order=seats", "\n".join(typed), status=1
    )
    assert "`build opera` cannot be played now" in done.stderr
    for said in "Tanyard now has 1 house.", "Red offers Blue 50 for Opera.", "Tanyard now has no buildings.":
        assert said in done.stdout
    assert done.stdout.count("rethrow:") == 1
    assert not re.search("level|pays nothing|sell objects", done.stdout)


def test_look_ahead_deals_only_what_agrees_with_what_was_seen():
    def guesses(game, seat):
        return {hands(game.copy(seed=seed, seat=seat)) for seed in range(60)}

    game = dealt("shield", "steal", "steal")
    assert guesses(game, 0) == {
        ("shield", "steal", "steal"),
        ("shield", "shield", "steal"),
        ("shield", "steal", "shield"),
    }
    game.lua("red:give('shield', blue)")
    assert {guess[1] for guess in guesses(game, 0)} == {"shield steal", "shield shield"}
    # Red sees all three steals discarded and shuffled back, so Blue's first card was a shield.
    game = dealt("steal", "shield", "steal", "steal", copies="steal = 3, shield = 1")
    game.lua("red:discard('steal') red:discard('steal') green:discard('steal') green:draw('tricks')")
    assert (game.log()[-1]["kind"], game.pending.moves) == ("shuffle", ["card steal"])
    game.play("card steal")
    assert guesses(game, 0) == {("", "shield", "steal")}


def test_hands_and_tables_outlast_a_reload():
    game = dealt("steal", "shield")
    write("deck.lua", "return { vars = { pad = { 1, 2 } }, decks = { tricks = { steal = 1, spy = 4 } } }")
    game.reload_rule("deck")
    game.lua("game.vars['deck.pad'][2] = 7; green:draw('tricks')")
    assert (hands(game), game.pending.moves) == (("steal", "", ""), ["card spy"])
    write("deck.lua", "return { vars = { pad = { 0, 0, 0 } }, decks = { tricks = { steal = 1, spy = 4 } } }")
    game.reload_rule("deck")
    assert (hands(game)[0], game.state()["vars"]) == ("steal", {"deck.pad": [1, 7, 0]})


@pytest.mark.parametrize("setup", [{"rules": ALL}, {"edition": "classic"}], ids=["rules", "classic"])
def test_search_the_expert_and_a_review_play_them(setup):
    expert = europoly.train(games=4, seed=1, rounds=2, **setup)
    game = europoly.Game(seed=1, rounds=2, **setup)
    while step := game.pending:
        game.play(game.advice(expert if step.seat else "search:2"))
    assert game.state()["ending"]
    assert game.review(expert=expert)["moves"]


@pytest.mark.parametrize("setup", [{"rules": ALL}, {"edition": "classic"}], ids=["rules", "classic"])
def test_the_adapters_play_them(setup):
    from pettingzoo.test import api_test

    envs = gymnasium.make_vec("europoly:Europoly-v1", num_envs=4, rounds=3, strict=True, **setup)
    envs.reset(seed=1)
    ended = sum(envs.step(envs.unwrapped.sample_actions())[2].sum() for _ in range(150))
    assert ended > 0
    copy = pickle.loads(pickle.dumps(envs.unwrapped))
    actions = copy.sample_actions()
    assert np.array_equal(copy.step(actions)[0], envs.step(actions)[0])
    api_test(europoly.pettingzoo.env(players=3, rounds=3, **setup), num_cycles=40)
    named = {key: ";".join(value) if key == "rules" else value for key, value in setup.items()}
    pyspiel.random_sim_test(
        pyspiel.load_game("europoly", named | {"rounds": 1}), num_sims=1, serialize=False, verbose=False
    )


def test_openspiel_keeps_a_hand_out_of_what_is_public():
    game = pyspiel.load_game("europoly", {"rules": "tricks", "settings": "rulings.turn_order:seats"})

    def after(*cards):
        state = game.new_initial_state()
        for card in cards:
            state.apply_action(state.string_to_action(f"card {card}"))
        return state

    one, other = after("steal", "shield"), after("gouge", "shield")
    assert one.information_state_string(1) == other.information_state_string(1)
    assert one.observation_string(1) == other.observation_string(1)
    assert one.information_state_string(0) != other.information_state_string(0)
    kind = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.NONE)
    public, tensors = game.make_py_observer(kind), []
    for state in one, other:
        public.set_from(state, 0)
        tensors.append(public.tensor.copy())
    assert np.array_equal(*tensors)


SCRATCH = r"\b(want|leader|percent|fee_percent|sprinting|quiet_until|offered|waiting|pips|sent_by_card)\b"


@pytest.mark.parametrize("lang", ["en", "bg"])
@pytest.mark.parametrize(
    "setup", ["--edition tycoon", "--edition classic", "--rule market --rule tricks --rule auction"]
)
def test_no_player_meets_an_id_or_a_scratch_variable(setup, lang):
    typed = "auto 50\nboard\nhelp house\n"
    shown = run(f"{setup} --players 3 --seed 2 --lang {lang}", typed).stdout.split("\n", 1)[1]
    if lang == "bg":
        assert re.findall("[A-Za-z]+", shown) == []
    else:
        assert not re.search(rf"chooses|\w_\w|[a-z]\.[a-z]|{SCRATCH}", shown)


def test_a_sealed_auction_says_who_won_and_why():
    def said(*bids):
        game = europoly.Game(3, rules=["sealed"], manual=True, settings=SEATS | {"start_cash": 400})
        for move in "roll 3 1", *(f"tender {bid}" for bid in bids):
            events = game.play(move)
        return next(event["text"] for event in events if event["kind"] == "say")

    assert said(100, 300, 200) == "blue wins Airport for 300: the highest bid."
    assert said(300, 100, 300) == "green wins Airport for 300: of the equal highest bids, the next in turn."
    assert said(900, 100, 0).endswith("for 400: the highest bid that counts and that cash covers.")
    assert said(0, 0, 0) == "No bid counts, so Airport stays free."


def test_a_hint_names_moves_by_their_labels():
    typed = "lua blue:take(game:object('disco'))\nroll 6 1\nroll 6 1\ndeal disco\nhint\n"
    shown = run("--rule deal --manual --players human,human --set rulings.turn_order=seats", typed).stdout
    assert "Red wants Disco from Blue. How much does the buyer add?" in shown
    assert "the buyer adds 1100" in shown.split("hint")[-1]
    assert "sum 1100 " not in shown.split("games played")[-1]


def test_a_log_that_fails_changes_no_game_and_is_reported():
    rule = write("bad.lua", LEND.replace("limit = 1,", "log = function(game, player, args) return args.too end,"))
    game = europoly.Game(rules=[rule], settings=SEATS)
    assert "unknown argument `too`; did you mean `to`?" in game.play("lend blue 10")[0]["text"]
    assert cash(game) == [990, 1010]
    assert "in lend.log: unknown argument `too`" in run("check bad.lua --games 6", status=1).stderr


def test_names_show_everywhere_and_are_saved():
    game = europoly.Game(3, seed=1, names=["Maria", "Ivan"], settings=SEATS)
    game.save("named.json")
    loaded = europoly.Game.load("named.json")
    assert [player.get("name") for player in loaded.state()["players"]] == ["Maria", "Ivan", None]
    assert re.search("M Maria.*I Ivan.*G Green", loaded.board(), re.DOTALL)
    assert loaded.describe(1).startswith("You play Ivan")
    assert "Red Start" in loaded.describe(1)
    batch = report("simulate --players shrewd,buyer --names Maria,Ivan --games 4")
    assert [player["bot"] for player in batch["players"]] == ["Maria", "Ivan"]
    assert europoly.simulate(["shrewd", "buyer"], names="Maria,Ivan", games=4, seed=batch["seed"]) == batch


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("A,B,C", "3 names for 2 players"),
        ("A,a", "already another player's"),
        ("Blue", "or colour"),
        ("A,", "1 to 20"),
        ("Cancel", "is a move"),
    ],
)
def test_wrong_names_are_refused(names, cause):
    assert cause in run(["--names", names], status=2).stderr


def test_a_stored_game_with_all_of_it_opens():
    game = europoly.Game.load(FIXTURES / "format1" / "classic_with_cards.save.json")
    expected = json.loads((FIXTURES / "format1" / "classic_with_cards.state.json").read_text(encoding="utf-8"))
    assert game.state(game.pending.seat) == expected
