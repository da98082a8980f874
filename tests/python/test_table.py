"""The table's pages in Chromium, played as people would play them."""

import io
import random

import europoly
import pytest
import zxingcpp
from conftest import write
from layout import layout_faults
from PIL import Image
from playwright.sync_api import expect
from served import IN_SEAT_ORDER, eventually, to_the_bids
from test_page import NASTY, brightness, browser  # noqa: F401
from test_serve import FAILING, TWO, TYCOON, serve  # noqa: F401

expect.set_options(timeout=30_000)
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
TELEVISION = {"viewport": {"width": 1920, "height": 1080}}


@pytest.fixture
def screen(browser):  # noqa: F811
    """Opens a link on a device of its own. No page may fail, or ask anything of another site."""
    contexts, faults = [], []

    def open_link(link, device=PHONE, pace="instant", **options):
        contexts.append(context := browser.new_context(**device, **options))
        context.add_init_script(f"if (location.host) localStorage.pace ??= '{pace}'")
        origin = link.split("#")[0]
        context.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
        page = context.new_page()
        page.goto(link)
        page.wait_for_selector("body[data-at], #banner:visible")
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def table(serve):  # noqa: F811
    return serve


def shows(page, served):
    """Wait until the page has caught up with the game."""
    page.wait_for_selector(f"body[data-at='{served.table.view()['at']}']")


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def fill_in_the_form(page, choices):
    for field in range(4):
        page.wait_for_selector(".action-form:not([aria-busy]) fieldset")
        chips = page.locator("fieldset").nth(field).locator(".chip")
        if chips.count() > 0:
            chips.nth(choices.randrange(chips.count())).click()
    page.wait_for_selector(".action-form:not([aria-busy])")
    assert layout_faults(page) == []
    submit = page.locator(".action-form [type=submit]")
    is_complete = submit.get_attribute("aria-disabled") == "false"
    (submit if is_complete else page.locator(".action-form .buttons button").first).click()
    return is_complete


def answer(page, choices, used):
    """Make one move with the controls alone. `used` collects the kinds of control."""
    while True:
        if page.locator(".action-form").count():
            was_asked = (
                not page.locator(".action-form")
                .get_by_role("button", name="Back")
                .or_(page.locator(".action-form").get_by_role("button", name="Назад"))
                .count()
            )
            if fill_in_the_form(page, choices):
                return used.add("form")
            if was_asked:
                return None
        elif page.locator(".number-form").count():
            slider = page.locator("[type=range]")
            slider.press(choices.choice(["ArrowRight", "PageUp"]))
            slider.press("PageUp")
            page.click(".number-form [type=submit]")
            return used.add("number")
        elif (squares := page.locator(".square.offered")).count() and choices.random() < 0.7:
            squares.nth(choices.randrange(squares.count())).click()
            assert layout_faults(page) == []
            page.locator(".deed [data-move]").first.click()
            return used.add("board")
        elif page.locator(".roll").count() and choices.random() < 0.75:
            page.click(".roll")
            return used.add("roll")
        else:
            buttons = page.locator(".controls :is(.opens, [data-move], .roll, .back)")
            button = buttons.nth(choices.randrange(buttons.count()))
            opens = not {"opens", "back"}.isdisjoint((button.get_attribute("class") or "").split())
            button.click()
            if not opens:
                return used.add("button")
            assert layout_faults(page) == []


@pytest.mark.parametrize(
    ("setup", "controls"),
    [
        ("--edition tycoon --rule goals --rounds 10", {"roll", "button", "number", "board"}),
        ("--edition classic --rounds 7", {"roll", "button", "form"}),
        ("--rule tricks --rounds 12", {"roll", "button"}),
    ],
    ids=["tycoon", "classic", "tricks"],
)
def test_a_whole_game_on_several_screens_never_overflows_a_phone(table, screen, setup, controls):
    served = table(f"--port 0 {setup} --players human,human,shrewd,buyer --names Александра,Konstantin --seed 4")
    television = screen(served.table.link, TELEVISION)
    phones = {
        "red": screen(served["red"].link, locale="bg-BG", color_scheme="dark"),
        "blue": screen(served["blue"].link),
    }
    choices, used = random.Random(1), set()
    while True:
        view = served.table.view()
        for phone in phones.values():
            phone.wait_for_selector(f"body[data-at='{view['at']}']" if view["awaited"] else "body")
            assert layout_faults(phone) == []
        if not view["awaited"]:
            break
        answer(phones[choices.choice(view["awaited"])], choices, used)
        eventually(lambda at=view["at"]: served.table.view()["at"] > at)
    if not view["state"]["ending"]:
        press(television, "Play to the end")

    state = eventually(served.at_rest)["state"]
    assert controls <= used
    for page in television, *phones.values():
        shows(page, served)
        assert page.locator("#players .cash").all_inner_texts() == [f"€{it['cash']}" for it in state["players"]]
        assert page.locator(".square.owned").count() == sum(bool(it["owner"]) for it in state["objects"].values())
        assert layout_faults(page) == []
    expect(television.locator("#panel")).to_contain_text(
        "The highest worth wins" if state["ending"] == "time" else "wins"
    )
    assert (brightness(phones["red"], "body", "backgroundColor") < 50, phones["red"].get_attribute("html", "lang")) == (
        True,
        "bg",
    )
    press(phones["red"], "Нова игра")
    expect(television.locator("#round")).to_contain_text("Round 1 of")


def test_the_table_shows_a_code_that_scans_until_the_seat_is_taken(table, screen):
    served = table(TWO)
    page = screen(served.table.link, LAPTOP, color_scheme="dark")
    expect(page.locator(".qr")).to_have_count(2)
    scanned = zxingcpp.read_barcodes(Image.open(io.BytesIO(page.screenshot())))
    assert {code.text for code in scanned} == set(served.links["seats"].values())
    screen(served["red"].link)
    expect(page.locator(".qr")).to_have_count(1)
    assert page.locator("#panel button").count() == 0


def test_people_share_one_screen_and_play_by_keyboard(table, screen):
    served = table(TWO)
    page = screen(served.table.link, LAPTOP)
    for name in "Red", "Blue":
        press(page, f"Play on this screen: {name}")
    expect(page.locator("#invitations")).to_be_hidden()
    page.reload()
    expect(page.locator(".roll")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_contain_text("Red, buy")
    for key in "Enter", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#panel")).to_contain_text("Blue, it is your turn.")
    assert page.locator(".square.owned").count() == 1
    for key in "Tab", "ArrowRight", "Enter":
        page.keyboard.press(key)
    assert " ".join(page.inner_text(".deed").split()) == "Kiosk Price €100 Entry fee €50 Owner nobody yet"
    page.keyboard.press("Escape")
    expect(page.locator(".deed")).to_be_hidden()


def test_a_shared_screen_shows_a_secret_only_when_its_holder_asks(table, screen):
    served = table(f"{TWO} --rule goals")
    page = screen(served.table.link, LAPTOP)
    for name in "Red", "Blue":
        press(page, f"Play on this screen: {name}")
        expect(page.locator("#panel")).to_contain_text("Pass the screen to Red")
        assert "Your goal" not in page.text_content("body")
    press(page, "I am Red")
    expect(page.locator("#private")).to_contain_text("Your goal")
    page.click(".roll")
    press(page, "Pass")
    expect(page.locator("#panel")).to_contain_text("Pass the screen to Blue")
    assert "Your goal" not in page.text_content("body")


def test_a_half_made_bid_survives_the_others_answers_and_a_restart(table, screen):
    served = table(f"{TYCOON} --hints")
    to_the_bids(served)
    page = screen(served["green"].link, pace="normal")
    page.get_by_role("spinbutton").fill("113")
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_contain_text("The nearest is 115")
    served["red"].play("tender 35")
    shows(page, served)
    served.kill()
    expect(page.locator("#banner")).to_contain_text("does not answer")
    served = table("--resume")
    expect(page.locator("#banner")).to_be_hidden()
    press(page, "Hint")
    expect(page.locator("#dialog table")).to_contain_text("%")
    assert layout_faults(page) == []
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Bid 115").tap()
    expect(page.locator("#panel")).to_contain_text("Your answer is sealed")
    page.reload()
    expect(page.locator("#panel")).to_contain_text("Waiting for Blue")
    served.host("invite green")
    expect(page.locator("#banner")).to_contain_text("Ask the host for a new one")


def test_one_person_sits_down_at_the_table_and_builds_from_a_list_that_stays_open(table, screen):
    served = table(f"--port 0 --edition classic --players human,buyer --seed 6 {IN_SEAT_ORDER}")
    served.host("lua red:take(game:object('tanyard')) red:take(game:object('millrace'))")
    page = screen(served.table.link, LAPTOP)
    press(page, "Play on this screen")
    press(page, "Build…")
    for street in "Tanyard", "Millrace":
        press(page, f"Build on {street} \N{MINUS SIGN}€50")
    expect(page.locator(".band .icon-house")).to_have_count(2)
    assert page.locator(".roll").count() == 0
    press(page, "Back")
    expect(page.locator(".roll")).to_be_visible()


def test_bots_moves_are_shown_one_by_one_before_the_next_question(table, screen):
    served = table(f"--port 0 --players human,buyer,buyer --seed 6 {IN_SEAT_ORDER}")
    served["red"].play("roll")
    page = screen(served["red"].link, pace="normal")
    page.evaluate("""() => {
      window.seen = [];
      const note = () => seen.push([document.querySelectorAll('.on-board')[1].dataset.square, panel.dataset.state]);
      new MutationObserver(note).observe(document.querySelector('.pawns'), { subtree: true, attributes: true });
    }""")
    press(page, "Buy for")
    page.wait_for_selector(".roll")
    walked = list(dict.fromkeys(int(square) for square, state in page.evaluate("seen") if state == "playing"))
    target = served.table.view()["state"]["players"][1]["square"]
    assert walked == list(range(12, target + 1)) != [12]


NEW_RULE = """return {
  about = NASTY, words = { tip = NASTY },
  choices = { thank = {
    options = { "no", "warmly" }, prompt = NASTY, labels = { warmly = NASTY }, on_answer = function() end,
  } },
  actions = { tip = {
    args = { { name = "what", options = "objects" }, { name = "sum", range = { min = 10, max = 90, step = 10 } } },
    on_use = function(game, player, args)
      player:pay(args.sum, player.next)
      player.next:take(args.what)
      player.next:ask("thank")
    end,
  } },
  label = function() return NASTY end, status = function() return NASTY end,
}""".replace("NASTY", f"[[{NASTY}]]")


def test_a_rule_written_in_mid_game_gets_its_controls_and_its_words_stay_text(table, screen):
    served = table([*TWO.split(), "--rule", "offer", "--names", "<img src=x>", "--set", f'objects.kiosk.en="{NASTY}"'])
    red, blue = (screen(seat.link) for seat in served.seats.values())
    served.host("rule add " + write("tip.lua", NEW_RULE))
    expect(blue.locator("#toast")).to_have_text("tip is now in force.")
    expect(red.locator(".opens")).to_have_count(2)
    red.locator(".opens").last.click()
    red.locator(".square.offered").nth(1).tap()
    red.get_by_role("spinbutton").fill("70")
    press(red, "Confirm")
    expect(blue.locator(".choices button").last).to_have_text(NASTY)
    assert served.table.view()["state"]["objects"]["airport"]["owner"] == "blue"
    expect(blue.locator("#players .cash")).to_have_text(["€930", "€1070"])
    press(blue, "Rules")
    expect(blue.locator("#dialog")).to_contain_text(NASTY)
    for page in red, blue:
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_failure_shows_in_each_screens_own_language(table, screen):
    served = table(f"{TWO} --rule " + write("broken.lua", FAILING))
    red, watching = screen(served["red"].link), screen(served.table.link, LAPTOP)
    watching.click("#language")
    red.click(".roll")
    expect(red.locator("#panel")).to_contain_text("out of orderThe game waits for the host.")
    expect(watching.locator("#panel")).to_contain_text("out of orderИграта чака домакина.")
    served.host("rule remove broken")
    expect(red.locator(".roll")).to_be_visible()


def test_the_end_offers_the_review(table, screen):
    europoly.train(rounds=3, games=200, seed=1, out="a.expert")
    served = table("--port 0 --players human,a.expert --rounds 3 --seed 1")
    served.play_at_random(99)
    page = screen(served["red"].link)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Review the game").click()
    expect(opened.value.locator("#ending")).to_contain_text("The highest worth wins")
    assert (opened.value.locator(".square").count(), layout_faults(opened.value)) == (24, [])


@pytest.mark.parametrize("device", [PHONE, LAPTOP, TELEVISION], ids=["phone", "laptop", "television"])
@pytest.mark.parametrize("squares", [3, 13, 64])
def test_any_board_has_room_for_all_its_squares(table, screen, squares, device):
    ids = ["red", "kiosk", "blue", *["zoo", "chance", "police"] * 21][:squares]
    served = table([*TWO.split(), "--set", f"board={ids}", "--set", f"eurobank={[0, 50] * (squares // 2)}"])
    page = screen(served["red"].link, device)
    boxes = [square.bounding_box() for square in page.locator(".square").all()]
    assert len({(round(box["x"]), round(box["y"])) for box in boxes}) == squares
    assert min(min(box["width"], box["height"]) for box in boxes) >= 24
    assert layout_faults(page) == []
    if device is not PHONE:
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
