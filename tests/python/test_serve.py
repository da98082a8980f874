"""`serve` as a program meets it: the routes, their guards, the host's prompt, and what survives a kill."""

import json
import re
import signal
import socket
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import europoly
import pytest
from conftest import run, write
from served import IN_SEAT_ORDER, Client, Table, eventually, to_the_bids
from terminal import Terminal

TWO = f"--port 0 --players human,human --seed 6 {IN_SEAT_ORDER}"
TYCOON = f"--port 0 --edition tycoon --players human,human,human --seed 6 {IN_SEAT_ORDER}"
FAILING = "return { on_land = function() error('out of order') end }"


@pytest.fixture
def serve():
    with ExitStack() as tables:
        yield lambda *arguments, **options: tables.enter_context(Table(*arguments, **options))


def test_a_program_plays_a_whole_game_and_it_is_the_game_of_the_prompt(serve):
    served = serve("--port 0 --players shrewd,human,buyer --rule auction --rounds 8 --seed 5")
    assert list(served.links) == ["table", "seats"]
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/#[\w-]{24}", served.links["seats"]["blue"])
    view, typed = served["blue"].view(), []
    while view["moves"]:
        assert (view["seat"], view["awaited"]) == ("blue", ["blue"])
        typed.append(view["moves"][-1])
        status, view = served["blue"].send(typed[-1], view["at"])
        assert status == 200
    final = eventually(served.at_rest)["state"]
    printed = run("--players shrewd,human,buyer --rule auction --rounds 8 --seed 5", "\n".join([*typed, "state"]))
    assert (final["ending"], json.loads(printed.stdout.splitlines()[-1])) == ("time", final)
    assert served["blue"].send("roll") == (409, {"error": "the game is over"})


def test_a_move_is_refused_with_its_reason_and_changes_nothing(serve):
    served = serve(TWO)
    served["blue"].view()
    red, before = served["red"], served["red"].view()
    assert (before["moves"], served["blue"].view()["moves"], served.table.view()["moves"]) == (["roll"], [], [])
    assert (served["blue"].send("roll")[0], served.table.send("roll")[0]) == (409, 409)
    assert (red.send("roll", before["at"] + 1)[0], red.send("roll", -1)[0]) == (409, 409)
    for move in "roll 6 6", "6 6", "buy", "", "undo", "next", "lua red:collect(9)", "save a.json", "\0" * 999:
        assert red.send(move) == (400, {"error": "that cannot be played now; Red can play `roll`"})
    for body in "", "[]", "{", '{"move": "roll"}', '{"move": 1, "at": 0}', b"\xff", "[" * 5000:
        assert red.request("POST", "/api/move", body)[0] == 400
    assert red.request("POST", "/api/move", {"move": "x" * 9000, "at": 0})[0] == 413
    assert "хвърли" in red.request("POST", "/api/move?lang=bg", {"move": "buy", "at": before["at"]})[1]["error"]
    assert (red.view(), Path("a.json").exists()) == (before, False)


def test_a_double_tap_plays_once(serve):
    red = serve(f"--port 0 --players human,buyer --seed 1 {IN_SEAT_ORDER}")["red"]
    at = red.view()["at"]
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(status for status, _ in pool.map(lambda _: red.send("roll", at), range(8)))
    assert (statuses, red.view()["state"]["round"]) == ([200] + [409] * 7, 2)


def test_nobody_chooses_their_dice_even_at_a_real_board(serve):
    served = serve(f"{TWO} --manual --rule offer")
    assert served["red"].send("roll 6 6")[0] == 400
    assert served["red"].play("pass")["moves"] == []
    assert served["red"].send("roll 6 6")[0] == 409
    served.host("3 1")
    assert served["red"].view()["moves"] == ["pass", "buy"]


def test_sealed_answers_come_in_any_order_and_leave_each_other_fresh(serve):
    served = serve(TYCOON)
    to_the_bids(served)
    views = {colour: seat.view() for colour, seat in served.seats.items()}
    assert [view["state"]["pending"]["player"] for view in views.values()] == ["red", "blue", "green"]
    assert served["green"].send("tender 7", views["green"]["at"])[0] == 400
    for colour, bid, still_awaited in ("green", 115, ["red", "blue"]), ("red", 35, ["blue"]):
        status, view = served[colour].send(f"tender {bid}", views[colour]["at"])
        assert (status, view["moves"], view["awaited"]) == (200, [], still_awaited)
        assert served[colour].send("tender 0", views[colour]["at"])[0] == 409
    status, view = served["blue"].send("tender 55", views["blue"]["at"])
    assert [player["cash"] for player in view["state"]["players"]][1:] == [1200, 1085]
    assert served["blue"].send("roll", views["blue"]["at"])[0] == 409


def all_sent_to(client):
    """All that a token can get, in both languages."""
    routes = [f"{route}?lang={code}" for route in ("/api/view", "/page/rules") for code in ("en", "bg")]
    refusals = [client.send(move) for move in ("scrap nothing", "tender 3")]
    form = client.request("POST", "/page/form", {"action": "offer", "wanted": {"to": ["blue"]}})
    return [client.request("GET", route) for route in routes] + refusals + [form, next(client.stream())]


def test_twin_games_are_the_same_to_all_but_the_keeper_of_the_secret(serve):
    """The twins differ in their seeds, and in Blue's secrets, card and sealed bid."""
    rules = f"--port 0 --manual --players human,human,human --rule goals --rule tricks --rule offer {IN_SEAT_ORDER}"
    nosy = "return { secrets = { charm = 2 }, label = function(game) return `{game.players[2].secrets.charm}` end }"
    rules += f" --rule {write('nosy.lua', nosy)}"
    twins = [serve(f"{rules} --edition tycoon --seed {seed}") for seed in (918273645, 192837465)]
    for twin, goal, card in zip(twins, (2, 3), ("shield", "steal"), strict=True):
        twin.host("roll 1", f"roll {goal}", "roll 4", "roll 1", f"roll {goal - 1}", "roll 1")
        twin.host("card sprint", f"card {card}", "card gouge")

    def compare():
        for twin in twins:
            for seat in twin.seats.values():
                seat.view()
        for viewer in "table", "red", "green":
            one, other = (all_sent_to(twin.seats.get(viewer, twin.table)) for twin in twins)
            assert one == other
            assert "918273645" not in str(one)
        assert all_sent_to(twins[0]["blue"]) != all_sent_to(twins[1]["blue"])

    compare()
    for twin, bid in zip(twins, (100, 200), strict=True):
        twin.host("3 1")
        twin["red"].play("pass")
        twin["blue"].play(f"tender {bid}")
    compare()
    for twin in twins:
        twin["red"].play("tender 300")
    compare()
    assert twins[0].table.view()["awaited"] == ["green"]


def test_only_its_own_tokens_hosts_and_origins_get_in(serve):
    served = serve(TWO)
    red, (_, port) = served["red"], served.table.address
    for authorization in None, "Bearer", "Bearer ", f"Bearer {red.token[:-1]}", f"Basic {red.token}", red.token:
        for method, route in ("GET", "/api/view"), ("GET", "/api/stream"), ("POST", "/api/move"):
            assert red.request(method, route, Authorization=authorization)[0] == 401
    foreign = [{"Host": host} for host in (f"table.test:{port}", f"127.0.0.1.test:{port}", "127.0.0.1")]
    foreign += [{"Origin": origin} for origin in ("null", "http://table.test", f"http://127.0.0.1:{port + 1}")]
    for headers in foreign:
        assert [red.request("GET", route, **headers)[0] for route in ("/", "/api/view")] == [403, 403]
    assert red.request("GET", "/api/view", Host=f"localhost:{port}", Origin=f"http://localhost:{port}")[0] == 200
    for route in "/../Cargo.toml", "/package.json", "/common/../../src/lib.rs", "/api/lua":
        assert red.request("GET", route)[0] == 404
    policy = red.respond("GET", "/").getheader("Content-Security-Policy")
    assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False)
    assert (red.request("GET", "/page/invitations")[0], red.request("GET", "/page/hint")[0]) == (403, 403)
    assert [red.request("POST", route, {"at": 0})[0] for route in ("/page/new", "/page/finish")] == [409, 409]
    assert serve(TWO).table.token != served.table.token


def test_a_seat_is_offered_until_it_is_taken_and_the_host_can_issue_a_new_link(serve):
    served = serve(f"{TWO} --names Maria")

    def offered():
        return [invitation["link"] for invitation in served.table.get("/page/invitations")]

    assert offered() == list(served.links["seats"].values())
    stream = served["red"].stream()
    assert (next(stream)["seat"], offered()) == ("red", [served["blue"].link])
    (link,) = re.findall(r"http\S+", served.host("invite maria"))
    assert (list(stream), served["red"].request("GET", "/api/view")[0]) == ([], 401)
    assert offered() == [link, served["blue"].link]
    assert Client(link).view()["moves"] == ["roll"]
    assert link in served.host("links")


def test_what_the_host_does_is_pushed_to_every_screen(serve):
    write("gift.lua", "return { label = function() return 'old' end }")
    served = serve(f"{TWO} --rule gift.lua")
    first = served["red"].view()
    served["red"].play("roll")
    streams = [client.stream() for client in (served.table, *served.seats.values())]

    def pushed(notice):
        views = (
            next(it for it in stream if (it["screen"]["notice"] or {}).get("text") == notice) for stream in streams
        )
        return [view["state"] for view in views]

    served.host("undo")
    assert pushed("The host took a move back.") == [first["state"]] * 3
    assert served["red"].send("roll", first["at"])[0] == 409
    served.host("lua red:collect(7)")
    assert [state["players"][0]["cash"] for state in pushed("The host ran Lua.")] == [1007] * 3
    write("gift.lua", "return { label = function() return 'new' end }")
    served.host("rule reload gift")
    assert [state["objects"]["kiosk"]["label"] for state in pushed("gift is reloaded.")] == ["new"] * 3
    served.host("save mine.json")
    assert pushed("The host saved the game.")[0] == europoly.Game.load("mine.json").state()


def test_a_failing_rule_shows_on_every_screen_and_waits_for_the_host(serve):
    rule = Path(write("private/broken.lua", FAILING)).resolve()
    served = serve(f"{TWO} --rule {rule}")
    status, answer = served["red"].send("roll")
    assert (status, answer["error"]) == (409, "broken.lua:1: in on_land: out of order")
    for client in served.table, *served.seats.values():
        assert (client.view()["error"], client.view()["moves"]) == (answer["error"], [])
    served.host("lua this is no Lua", "rule reload nothing")
    assert served["red"].send("roll") == (409, {"error": "the table waits for the host"})
    write(rule, "return {}")
    served.host("rule reload broken")
    assert served["red"].play("roll")["error"] is None


def test_a_rule_that_fails_in_a_bots_turn_keeps_the_persons_move(serve):
    write("broken.lua", "return { on_roll = function(_, player) assert(player.colour == 'red', 'not you') end }")
    served = serve(f"--port 0 --players human,buyer --rule broken.lua --seed 6 {IN_SEAT_ORDER}")
    assert "not you" in served["red"].play("roll", "buy")["error"]
    served.host("rule remove broken")
    assert (served["red"].view()["state"]["round"], served["red"].view()["moves"]) == (2, ["roll"])


def test_a_rule_that_fails_at_the_last_sealed_answer_loses_none(serve):
    source = run("rules sealed").stdout
    write("sealed.lua", source.replace("local winner, highest", "error('torn') local winner, highest"))
    served = serve(f"{TWO} --rule ./sealed.lua")
    to_the_bids(served)
    served["blue"].play("tender 125")
    assert "torn" in served["red"].play("tender 5")["error"]
    write("sealed.lua", source)
    served.host("rule reload sealed")
    assert served.table.view()["state"]["players"][1]["cash"] == 875


def test_a_failing_label_is_shown_and_the_game_can_go_on(serve):
    served = serve(f"{TWO} --rule " + write("vague.lua", "return { label = function() error('no words') end }"))
    assert "no words" in served.table.view()["error"]
    assert served["red"].play("roll")["moves"] == ["pass", "buy"]


def test_after_a_kill_it_resumes_with_the_same_game_port_links_and_early_answers(serve):
    untouched = serve(TWO)
    untouched.kill()
    assert serve("--resume").links == untouched.links

    served = serve(f"{TYCOON} --hints")
    to_the_bids(served)
    served["green"].play("tender 115")
    served["red"].play("tender 35")
    served["blue"].view()
    before = [client.view() for client in (*served.seats.values(), served.table)]
    served.kill()
    again = serve("--resume")
    assert again.links == served.links
    assert [client.view() for client in (*again.seats.values(), again.table)] == before
    assert again["blue"].get("/page/hint")[1]["kind"] == "table"
    assert again["blue"].play("tender 0")["state"]["players"][2]["cash"] == 1085
    again.kill()
    serve(TWO).kill()  # Nobody sits down at this one, so it hides no other.
    assert serve("--resume").links == served.links
    assert {stat.S_IMODE(file.stat().st_mode) for file in Path("home").glob("*.table")} == {0o600}


def test_a_new_game_keeps_the_links_and_the_last_games_review(serve):
    europoly.train(rounds=3, games=200, seed=1, out="a.expert")
    served = serve(f"--port 0 --players a.expert,human --rounds 3 --seed 1 {IN_SEAT_ORDER}")
    served.play_at_random(99)
    at = served.table.view()["at"]
    assert [served.table.request("POST", "/page/new", {"at": at})[0] for _ in range(2)] == [200, 409]
    assert eventually(lambda: served["blue"].request("GET", "/page/review")[1].get("ending")).startswith("The agreed")
    view = served["blue"].view()
    served.kill()
    saved = max(Path("home").glob("*.table")).with_suffix(".json")
    assert europoly.Game.load(saved).state() == view["state"]
    assert serve("--resume")["blue"].view()["state"] == view["state"]
    assert len(list(Path("home").glob("*.table"))) == 1


def test_bots_play_on_when_the_people_are_out(serve):
    served = serve(f"--port 0 --players human,buyer,buyer --rounds 20 --seed 6 {IN_SEAT_ORDER}")
    served.host("lua red:pay(5000)")
    assert eventually(served.at_rest)["state"]["ending"] in ("time", "last_standing")


def test_the_screens_see_a_training_and_nobody_moves_meanwhile(serve):
    served = serve(f"--port 0 --players human,expert --threads 1 {IN_SEAT_ORDER}")
    view = next(view for view in served["red"].stream() if view["training"] > 0)
    assert (view["moves"], served["red"].send("roll")[0]) == ([], 409)
    served.process.terminate()
    assert served.process.wait(60) == 0


def test_stalled_and_flooding_clients_delay_nobody(serve):
    served = serve(TYCOON)
    address, token = served.table.address, served["blue"].token
    head = f"Host: 127.0.0.1:{address[1]}\r\nAuthorization: Bearer {token}\r\n"
    watching = served.table.stream()
    next(watching)
    with ExitStack() as stalled:
        beginnings = [
            f"GET /api/stream HTTP/1.1\r\n{head}\r\n",
            f"POST /api/move HTTP/1.1\r\n{head}Content-Length: 9\r\n\r\n",
        ]
        for beginning in beginnings * 10 + ["", "GET /api/vi"] * 150:
            connection = stalled.enter_context(socket.create_connection(address))
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            connection.sendall(beginning.encode())
        served.play_at_random(150)
        last = served.table.view()["at"]
        assert next(view for view in watching if view["at"] == last)


def test_ctrl_c_ends_a_table_that_has_no_terminal_and_the_end_of_its_input_does_not(serve):
    served = serve(TWO)
    served.process.stdin.close()
    served["red"].play("roll", "buy")
    served.process.send_signal(signal.SIGINT)
    assert (served.process.wait(20), served.process.stdout.read(), served.process.stderr.read()) == (0, "", "")
    assert json.loads(run("play --resume", "state").stdout.splitlines()[-1])["pending"]["player"] == "blue"


def test_a_wrong_port_or_host_is_told_at_once(serve):
    _, port = serve(TWO).table.address
    assert f"port {port} cannot be used" in run(f"serve --port {port}", status=1).stderr
    assert "--host takes an IP address" in run("serve --host table.test", status=2).stderr
    assert "не може да се слуша" in run("serve --host table.test --lang bg", status=2).stderr
    assert "in use" in run("serve --resume", status=1).stderr
    assert serve("--port 0 --host 127.0.0.2").table.view()["seat"] is None


def test_the_terminal_is_the_hosts_prompt_and_hears_of_the_screens_moves(monkeypatch):
    Path(write("browser", '#!/bin/sh\necho "$1" > opened\n')).chmod(0o755)
    monkeypatch.setenv("BROWSER", str(Path("browser").resolve()))
    terminal = Terminal(f"serve {TWO} --rule goals")
    table, red, _ = re.findall(r"http://\S+", terminal.text)
    assert eventually(lambda: Path("opened").exists() and Path("opened").read_text()) == table + "\n"
    terminal.child.send("lua red.ca")
    Client(red).play("roll")
    terminal.until(lambda: "Red throws" in terminal.text and terminal.line == "host> lua red.ca")
    terminal.type("sh\r")
    terminal.type("undo\r")
    terminal.type("\r")
    assert re.search(r"red.cash *\n1050 *\n", terminal.text)
    assert ("The table waits for Red" in terminal.text, "Your goal" in terminal.text) == (True, False)
    assert Client(red).view()["moves"] == ["roll"]
    terminal.type("secret\r")
    assert "Your goal" in terminal.text
    Client(red).play("roll")
    assert terminal.leave() == 0

    untouched = Terminal("serve --port 0 --no-browser")
    assert untouched.leave() == 0
    assert "Red throws 3 and 3" in run("play --resume", "log").stdout


PROGRAM = """
import sys, europoly
def eager(observations, masks):
    print("asked", file=sys.stderr, flush=True)
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
setup = {"resume": True} if sys.argv[1:] else {"seed": 1, "port": 0, "rounds": 30, "rules": ["offer"]}
print(europoly.serve(["human", eager], json=True, **setup).state()["round"])
"""


def test_python_serves_a_policy_and_returns_the_game_at_ctrl_c(serve):
    python = (sys.executable, write("host.py", PROGRAM))
    served = serve("", command=python)
    served.play_at_random(6)
    served.kill()
    again = serve("again", command=python)
    again.play_at_random(6)
    view = again.table.view()
    again.process.send_signal(signal.SIGINT)
    assert (again.process.stdout.read(), again.process.wait()) == (f"{view['state']['round']}\n", 0)
    assert (again.links, "asked" in again.process.stderr.read()) == (served.links, True)


def test_a_persons_move_is_shown_while_a_slow_bot_still_thinks(serve):
    slow = """import europoly, time
setup = {"settings": {"rulings.turn_order": "seats"}, "rules": ["offer"]}
europoly.serve(["human", lambda *_: time.sleep(999)], json=True, port=0, seed=6, **setup)"""
    served = serve("", command=(sys.executable, "-c", slow))
    at = served["red"].play("roll")["at"]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(served["red"].send, "buy", at)
        view = next(view for view in served.table.stream() if view["at"] > at)
        served.kill()
    assert view["state"]["pending"]["player"] == "blue"
    assert europoly.Game.load(*Path("home").glob("game-*.json")).state() == view["state"]


def test_python_refuses_what_cannot_be_served():
    with pytest.raises(ValueError, match="port is too large"):
        europoly.serve(port=70_000)
    with pytest.raises(ValueError, match="only one of `lan` and `host`"):
        europoly.serve(lan=True, host="127.0.0.1")
    with pytest.raises(ValueError, match="its own setup"):
        europoly.serve(resume=True, rounds=3)
