"""A served table in a process of its own, and a program's client for its routes."""

import http.client
import json
import random
import subprocess
import time
from urllib.parse import urlsplit

from conftest import COMMAND

IN_SEAT_ORDER = "--set rulings.turn_order=seats"


def eventually(holds, seconds=60):
    """What `holds` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline, "it did not come about"
        time.sleep(0.02)
    return result


class Client:
    def __init__(self, link):
        parts = urlsplit(link)
        self.link, self.address, self.token = link, (parts.hostname, parts.port), parts.fragment

    def respond(self, method, route, body=None, **headers):
        connection = http.client.HTTPConnection(*self.address, timeout=60)
        body = json.dumps(body) if isinstance(body, dict) else body
        headers = {"Authorization": f"Bearer {self.token}", "Connection": "close"} | headers
        connection.request(method, route, body, {name: value for name, value in headers.items() if value is not None})
        return connection.getresponse()

    def request(self, method, route, body=None, **headers):
        """The status and the JSON."""
        response = self.respond(method, route, body, **headers)
        return response.status, json.loads(response.read())

    def get(self, route):
        status, answer = self.request("GET", route)
        assert status == 200, answer
        return answer

    def view(self):
        return self.get("/api/view")

    def send(self, move, at=None):
        return self.request("POST", "/api/move", {"move": move, "at": self.view()["at"] if at is None else at})

    def play(self, *moves):
        for move in moves:
            status, view = self.send(move)
            assert status == 200, view
        return view

    def stream(self):
        response = self.respond("GET", "/api/stream")
        return (json.loads(line.removeprefix(b"data: ")) for line in response if line.startswith(b"data: "))


class Table:
    """Its standard input is the host's prompt."""

    def __init__(self, arguments, command=(COMMAND, "serve", "--json")):
        arguments = arguments.split() if isinstance(arguments, str) else arguments
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen([*command, *arguments], encoding="utf-8", **pipes)
        first_line = self.process.stdout.readline()
        assert first_line, self.process.stderr.read()
        self.links = json.loads(first_line)
        self.table = Client(self.links["table"])
        self.seats = {colour: Client(link) for colour, link in self.links["seats"].items()}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def __getitem__(self, colour):
        return self.seats[colour]

    def host(self, *lines):
        """Type lines at the prompt, and return what they printed."""
        self.process.stdin.write("".join(f"{line}\n" for line in [*lines, "help quit"]))
        self.process.stdin.flush()
        printed = []
        while "Ctrl-D" not in (line := self.process.stdout.readline()):
            assert line, self.process.stderr.read()
            printed.append(line)
        return "".join(printed)

    def at_rest(self):
        """The table's view, unless bots are playing alone."""
        view = self.table.view()
        return view if view["awaited"] or view["state"]["ending"] else None

    def play_at_random(self, moves, seed=1):
        """Play that many moves for the people, or to the end. Passing is favoured, so that turns end."""
        choices = random.Random(seed)
        for _ in range(moves):
            view = eventually(self.at_rest)
            if view["state"]["ending"]:
                return
            seat = self[choices.choice(view["awaited"])]
            legal = seat.view()["moves"]
            seat.play(choices.choice(legal[: choices.choice([1, 3, None])]))

    def kill(self):
        self.process.kill()
        self.process.wait()


def to_the_bids(served):
    """Red lands on the Airport and declines it, in a game of seed 6 in seat order."""
    assert served["red"].play("roll", "pass")["state"]["pending"]["kind"] == "tender"
