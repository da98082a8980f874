"""How long a move takes to reach 50 screens on loopback, early in a game and in round 1000.

See docs/reference/figures.md.
"""

import argparse
import http.client
import json
import os
import random
import re
import selectors
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

COMMAND = Path(__file__).parents[2] / "target" / "release" / "europoly"
SCREENS = 50
SETUPS = ["--edition tycoon --rule goals", "--edition classic"]
# Nobody can lose, so the game reaches any round.
ENDLESS = "--players human,human,shrewd,shrewd --set start_cash=1000000 --rounds 100000 --seed 1"
LATE_ROUND = 1000
AT = re.compile(rb'data: \{"at":(\d+)')


class Table:
    """A served game. Its screens are spread evenly over the table, both people and both languages."""

    def __init__(self, setup: str, home: str) -> None:
        arguments = [str(COMMAND), *f"serve --json --port 0 {setup} {ENDLESS}".split()]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(arguments, env=os.environ | {"EUROPOLY_HOME": home}, text=True, **pipes)
        assert self.process.stdin
        assert self.process.stdout
        self.prompt, self.printed = self.process.stdin, self.process.stdout
        links = json.loads(self.printed.readline())
        self.port = urlsplit(links["table"]).port
        self.tokens = {
            who: urlsplit(link).fragment for who, link in ({"table": links["table"]} | links["seats"]).items()
        }
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port)
        self.screens = selectors.DefaultSelector()
        self.choices = random.Random(1)

    def host(self, line: str) -> None:
        print(line, "help quit", sep="\n", file=self.prompt, flush=True)
        while "Ctrl-D" not in self.printed.readline():
            pass

    def view(self, who: str) -> Any:
        self.connection.request("GET", "/api/view", headers={"Authorization": f"Bearer {self.tokens[who]}"})
        return json.load(self.connection.getresponse())

    def open_screens(self) -> None:
        tokens = list(self.tokens.values())
        for screen in range(SCREENS):
            stream = socket.create_connection(("127.0.0.1", self.port))
            # HTTP/1.0 has no chunks to take apart.
            request = f"GET /api/stream?lang={['en', 'bg'][screen % 2]} HTTP/1.0\r\nHost: 127.0.0.1:{self.port}\r\n"
            stream.sendall(f"{request}Authorization: Bearer {tokens[screen % len(tokens)]}\r\n\r\n".encode())
            self.screens.register(stream, selectors.EVENT_READ, bytearray())

    def wait_for_screens(self, at: int) -> None:
        """Until every screen has the whole of a view that is at least this new."""
        reached = set()
        while len(reached) < SCREENS:
            for key, _ in self.screens.select():
                unread = key.data
                unread += key.fileobj.recv(1 << 20)  # type: ignore[union-attr]
                if unread.endswith(b"\n\n"):
                    latest = AT.match(unread, unread.rfind(b"\n", 0, -2) + 1)
                    if latest and int(latest[1]) >= at:
                        reached.add(key.fd)
                    unread.clear()

    def time_a_move(self) -> float:
        """In milliseconds, from sending a move until the last screen has it."""
        mover = self.view("table")["awaited"][0]
        view = self.view(mover)
        # Mostly the first move, which passes, so that turns end.
        move = self.choices.choice(view["moves"][: self.choices.choice([1, 1, 2, None])])
        body = json.dumps({"move": move, "at": view["at"]})
        started = time.perf_counter()
        self.connection.request("POST", "/api/move", body, {"Authorization": f"Bearer {self.tokens[mover]}"})
        self.wait_for_screens(view["at"] + 1)
        taken = time.perf_counter() - started
        response = self.connection.getresponse()
        assert response.status == 200, response.read()
        response.read()
        return 1000 * taken

    def round(self) -> int:
        return int(self.view("table")["state"]["round"])


def measure(setup: str, moves: int, home: str) -> None:
    """The two tables take turns. The early one begins a new game whenever its first round is over."""
    early, late = Table(setup, home), Table(setup, home)
    try:
        while late.round() < LATE_ROUND:
            late.host("auto 20")
        times: dict[Table, list[float]] = {early: [], late: []}
        for table in times:
            table.connection.close()
            table.open_screens()
            table.wait_for_screens(0)
        for _ in range(moves):
            while early.round() > 1:
                early.host("new")
                early.wait_for_screens(early.view("table")["at"])
            for table, taken in times.items():
                taken.append(table.time_a_move())
        medians = [statistics.median(taken) for taken in times.values()]
        tails = [statistics.quantiles(taken, n=100)[98] for taken in times.values()]
        for rounds, median, tail, taken in zip(
            ("1", f"{LATE_ROUND} to {late.round()}"), medians, tails, times.values(), strict=True
        ):
            print(f"| `{setup}` | {rounds} | {median:.1f} | {tail:.1f} | {max(taken):.1f} | {tail / tails[0]:.2f} |")
    finally:
        for table in early, late:
            table.process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=1000)
    moves = parser.parse_args().moves
    print(
        "| Game | Round | Median, ms | 99th percentile | Slowest | Of round 1's percentile |\n|---|---|--:|--:|--:|--:|"
    )
    # The autosave is part of a move, so it goes to a real disk, which the system's temporary folder may not be.
    with tempfile.TemporaryDirectory(dir=COMMAND.parent) as home:
        for setup in SETUPS:
            measure(setup, moves, home)


if __name__ == "__main__":
    main()
