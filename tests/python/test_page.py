"""The HTML reports, in Chromium."""

import shutil
from pathlib import Path

import europoly
import pytest
from conftest import run, write
from playwright.sync_api import sync_playwright

NASTY = "</text></svg><script>document.title='hacked'</script><img src=//example.invalid/x>"
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


def opened(browser, scheme, **options):
    page, heard = browser.new_page(color_scheme=scheme, **options), []
    page.on("request", lambda request: heard.append(request.url))
    page.on("console", lambda message: heard.append(message.text))
    page.goto(address := Path("page.html").resolve().as_uri())
    assert heard == [address]
    assert page.locator("script, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return page


def brightness(page, selector, quality):
    colour = page.locator(selector).first.evaluate(f"node => getComputedStyle(node).{quality}")
    return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 3


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_report_is_readable_and_names_stay_text(browser, scheme):
    bot = write("<i>&amp;.lua", run("rules greedy").stdout)
    europoly.simulate(
        [bot, "buyer"], settings={"en": NASTY, "objects.kiosk.en": NASTY}, games=300, seed=1, html="page.html"
    )
    page = opened(browser, scheme)
    assert page.title() == page.inner_text("h1") == NASTY
    assert page.locator("svg").count() == 3
    assert "red (<i>&amp;)" in page.locator("svg").first.text_content()
    assert page.locator(".board div").count() == 24
    assert NASTY in page.locator(".board div").nth(1).inner_text()
    paper = brightness(page, "body", "backgroundColor")
    assert (paper > 200) == (scheme == "light")
    assert abs(paper - brightness(page, "svg text", "fill")) > 150
    assert abs(paper - brightness(page, "svg circle", "fill")) > 100


def test_a_comparison_and_a_sweep_have_their_plots(browser):
    run("compare --with-rule salary --games 200 --seed 1 --html page.html")
    page = opened(browser, "light")
    assert "longer" in page.inner_text("section") or "times as long" in page.inner_text("section")
    assert page.locator("svg").count() == 4

    europoly.sweep({"en": [NASTY, "plain"], "start_cash": [500, 1000, 1500]}, games=50, html="page.html")
    page = opened(browser, "dark")
    assert page.locator("svg").first.locator("polygon").count() == 3
    assert f"#1 is {NASTY}" in page.inner_text("body")

    europoly.sweep({"en": ["</svg><b>&amp;", "plain"]}, games=5, html="page.html")
    assert "</svg><b>&amp;" in opened(browser, "dark").locator("svg").first.text_content()


def test_one_short_game_still_makes_a_page(browser):
    run("simulate --games 1 --rounds 1 --html page.html")
    assert "NaN" not in opened(browser, "light").content()


def test_a_sweep_names_its_setup_and_gives_each_curve_its_own_colour(browser):
    run("sweep --edition trio --rule salary --vary start_cash=500,900 --vary rounds=1..9 --games 5 --html page.html")
    page = opened(browser, "light")
    assert "--edition trio --rule salary" in page.inner_text("header")
    plot = page.locator("section", has=page.locator("svg")).first
    bands = plot.locator("polygon").evaluate_all("all => all.map(node => getComputedStyle(node).fill)")
    keys = plot.locator("i").evaluate_all("all => all.map(node => getComputedStyle(node).backgroundColor)")
    assert (bands, len(set(bands))) == (keys, 9)


def test_a_comparisons_plots_of_worth_share_their_scales_and_can_be_read_on_a_phone(browser):
    run("compare --with-set start_cash=2000 --games 100 --seed 1 --html page.html")
    page = opened(browser, "light", viewport={"width": 360, "height": 700})
    base, variant = page.locator("[aria-label$='Worth over time']").all()
    assert base.locator("text").all_text_contents() == variant.locator("text").all_text_contents()
    size = "all => all.map(node => parseFloat(getComputedStyle(node).fontSize) * node.ownerSVGElement.getCTM().a)"
    assert min(page.locator("svg text").evaluate_all(size)) > 11


def test_on_a_phone_a_comparisons_table_fits_and_a_sweeps_labels_keep_apart(browser):
    phone = {"viewport": {"width": 390, "height": 800}}
    run("compare --with-set start_cash=2000 --games 100 --seed 1 --html page.html")
    differences = opened(browser, "light", **phone).locator(".tables:has(table)").first
    assert differences.evaluate("node => node.scrollWidth <= node.clientWidth")

    run('sweep --vary rules=[],["jackpot"],["jackpot","inflation","neighbours"] --games 5 --html page.html')
    page = opened(browser, "light", **phone)
    assert {"#1", "#2", "#3"} <= {text.strip() for text in page.locator("svg text").all_text_contents()}
    assert '#2 is ["jackpot"]' in page.inner_text("body")
