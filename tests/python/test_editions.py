"""Editions, settings, and files as people save them."""

import codecs
from pathlib import Path

import europoly
import pytest
from conftest import ROOT, report, run, states, write

STANDARD = (ROOT / "core/editions/standard.toml").read_text(encoding="utf-8")


def test_tables_merge_and_a_new_effect_replaces_the_old():
    write("box/base.toml", 'extends = "standard"\nstart_cash = 700\nobjects.kiosk.price = 150\n')
    write("box/mine.toml", 'extends = "base.toml"\nrulings.turn_order = "seats"\ndecks.chance.cards.taxi.pay = 30\n')
    game = europoly.Game(edition="box/mine.toml", manual=True, settings={"decks.chance.cards.home.copies": 0})
    game.play("roll 2 1")
    assert game.pending.moves == ["card lottery", "card party", "card taxi"]
    game.play("card taxi")
    assert game.state()["players"][0] | {"cash": 670, "square": 2} == game.state()["players"][0]
    assert game.lua("game.objects[1].price, game.objects[1].fee") == "150\n50"


def test_the_order_of_keys_never_changes_a_game():
    lines = STANDARD.splitlines()
    for first, last in ("kiosk ", "hotel "), ("arrest ", "speeding "):
        start, end = (next(i for i, line in enumerate(lines) if line.startswith(key)) for key in (first, last))
        lines[start : end + 1] = reversed(lines[start : end + 1])
    edition = write("reversed.toml", "\n".join(lines))
    assert europoly.simulate(edition=edition, games=200, seed=1) == europoly.simulate(games=200, seed=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start_csh = 5", "unknown key `start_csh`; did you mean `start_cash`"),
        ("objects.kiosk.prise = 5", "did you mean `price`"),
        ("objects.kiosc.price = 5", "did you mean `kiosk`"),
        ('rulings.start_pays = "owm"', "did you mean `own`"),
        ('board = ["red", "blue", "zo"]', "did you mean `zoo`"),
        ('board = ["red", "blue", "kiosk", "kiosk"]', "twice"),
        ('colours = ["red"]', "2 to 4"),
        ("start_cash = 1000001", "0 to 1000000"),
        ("start_cash = 1.5", "whole number"),
        ("dice.big = 21", "2 to 20"),
        (f"eurobank = {[0] * 65}", "0 to 64"),
        ("objects.kiosk.levels = [" + "{cost=1,fee=1}," * 6 + "]", "0 to 5"),
        ("decks.bank.cards.tax.copies = 14", "1 to 16"),
        ("decks.bank.cards.tax = { pay = 1, move = 2 }", "exactly one effect"),
        ('decks.bank.cards.tax.go_to = "moon"', "unknown square `moon`"),
        ("rulings.cap = 100001", "100000"),
        ("format = 2", "newer format"),
        ("start_cash = = 1", ""),
    ],
)
def test_a_wrong_edition_names_the_file_line_and_cause(text, message):
    write("mine.toml", f'extends = "standard"\n\n{text}\n')
    error = run("simulate --edition mine.toml", status=1).stderr
    assert "mine.toml:3: " in error
    assert message in error


def test_extends_cannot_go_round_in_a_circle():
    assert "8 deep" in run(["simulate", "--edition", write("a.toml", 'extends = "a.toml"')], status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--edition investr", 2, "did you mean `investor`"),
        ("--rule jakpot", 2, "did you mean `jackpot`"),
        ("--players shrewed,buyer", 2, "did you mean `shrewd`"),
        ("--players 5", 2, "2 to 4"),
        ("--players human,buyer", 2, "a bot is needed"),
        ("--set start_csh=1", 2, "did you mean `start_cash`"),
        ("--set start_cash", 2, "KEY=VALUE"),
        ("--rule jackpot --set rules.jackpot.shar=1", 2, "did you mean `share`"),
        ("--rule jackpot --set rules.jackpot.share=all", 2, "must be a number"),
        ("--rounds 0", 2, "1 to 100000"),
        ("--threads 0", 2, "threads"),
    ],
)
def test_a_wrong_option_names_the_nearest_right_one(arguments, status, message):
    done = run(f"simulate {arguments}", status=status)
    assert message in done.stderr
    assert done.stdout == ""


FORMS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_kind_of_file_reads_the_same_as_people_save_it(form):
    folder = Path("моите игри")
    folder.mkdir()
    (folder / "кутия.toml").write_bytes(form(STANDARD))
    (folder / "jackpot.lua").write_bytes(form("#!/usr/bin/lua\n" + run("rules jackpot").stdout))
    mine = europoly.simulate(edition=folder / "кутия.toml", rules=[folder / "jackpot.lua"], games=30, seed=1)
    assert mine == report("simulate --rule jackpot --games 30 --seed 1")

    typed = "# игра\nавто 9\nsave a.json\nstate\n"
    clean = states("play --seed 1", typed)
    (folder / "игра.json").write_bytes(form(Path("a.json").read_text(encoding="utf-8")))
    assert states("play --seed 1", form(typed)) == clean == states("play", "load моите игри/игра.json\nstate")


def test_windows_1251_gets_told_to_save_as_utf8():
    Path("old.toml").write_bytes('extends = "standard"\nbg = "Кутия"\n'.encode("cp1251"))
    assert "old.toml:2: this is not UTF-8 text; save it as UTF-8" in run("simulate --edition old.toml", status=1).stderr
    assert "save it as UTF-8" in run("play", "помощ\n".encode("cp1251"), status=1).stderr


def test_input_past_a_limit_is_refused_without_being_read():
    with open("huge.json", "wb") as file:
        file.truncate(1 << 40)
    assert "limit of 64 MiB" in run("play --load huge.json", status=1).stderr
    assert "limit of 1 MiB" in run("play --edition huge.json", status=1).stderr
    assert "limit of 1 MiB" in run("play --rule /dev/zero", status=1).stderr
    assert "limit of 1 MiB" in run("play", "x" * 2_000_000, status=1).stderr
