"""Attack an expert with a learner of another design; see docs/reference/figures.md. Needs torch.

A network clones the expert from `record`. PPO then trains against that clone, beginning as a copy of it, and plays the
expert itself on fresh games. Both see how each bid lies to the cash of the two players.
"""

import argparse
import copy
import json
import time
from typing import Any

import europoly
import numpy as np
import torch
from numpy.typing import NDArray

RUNGS = 16
WIDTH = 128
LANES = 1024
STEPS = 16
MINIBATCHES = 8
CLONE_EPOCHS = 12
CLONE_BATCH = 512
WARM_UP_UPDATES = 10
"""The first updates train only the critic, which the clone does not have."""
TEST_SEED = 2000


class Network(torch.nn.Module):
    """An actor and a critic. It is a policy, too."""

    def __init__(self, names: list[str], actions: int, sample: torch.Tensor) -> None:
        super().__init__()
        self.columns = [names.index(name) for name in ("stake.min", "stake.max", "cash", "opponent1.cash")]
        inputs = self.with_bids(sample)
        self.mean = inputs.mean(dim=0)
        self.scale = 1 / inputs.std(dim=0).clamp(min=0.25)
        self.actor = layers(inputs.shape[1], actions)
        self.critic = layers(inputs.shape[1], 1)
        self.is_greedy = False

    def with_bids(self, observations: torch.Tensor) -> torch.Tensor:
        """Adds, for each rung of a range, how far it lies above each player's cash."""
        least, most, own, rivals = (observations[:, [column]] for column in self.columns)
        bids = least + (most - least) * torch.linspace(0, 1, RUNGS)
        is_asked = (most > least).float()
        gaps = [bids - own, bids - rivals, own - rivals]
        added = [is_asked * feature for gap in gaps for feature in ((gap > 0).float(), (4 * gap).tanh())]
        return torch.cat([observations, *added], dim=1)

    def inputs(self, observations: NDArray[np.float32]) -> torch.Tensor:
        return (self.with_bids(torch.from_numpy(observations)) - self.mean) * self.scale

    def log_chances(self, inputs: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.actor(inputs)
        return logits.masked_fill(masks == 0, -1e9).log_softmax(dim=1)

    def forward(self, observations: NDArray[np.float32], masks: NDArray[np.int8]) -> NDArray[np.int64]:
        with torch.no_grad():
            chances = self.log_chances(self.inputs(observations), torch.from_numpy(masks)).exp()
        return np.asarray(chances.argmax(dim=1) if self.is_greedy else torch.multinomial(chances, 1)[:, 0])


def layers(inputs: int, outputs: int) -> torch.nn.Sequential:
    hidden = [torch.nn.Linear(inputs, WIDTH), torch.nn.ReLU(), torch.nn.Linear(WIDTH, WIDTH), torch.nn.ReLU()]
    return torch.nn.Sequential(*hidden, torch.nn.Linear(WIDTH, outputs))


def clone(expert: europoly.Expert, games: int, seed: int, setup: dict[str, Any]) -> Network:
    """Behavioural cloning of the expert's games against itself."""
    record = europoly.record([expert, expert], games=games, seed=seed, threads=1, **setup)
    observations = record["observations"]
    network = Network(list(record["observation_names"]), record["masks"].shape[1], torch.from_numpy(observations))
    inputs = network.inputs(observations)
    masks = torch.from_numpy(record["masks"])
    actions = torch.from_numpy(record["actions"]).long()
    optimiser = torch.optim.AdamW(network.actor.parameters(), weight_decay=0.05, fused=True)
    for epoch in range(CLONE_EPOCHS):
        optimiser.param_groups[0]["lr"] = 3e-3 * (1 - epoch / CLONE_EPOCHS)
        for rows in torch.randperm(len(inputs)).split(CLONE_BATCH):
            loss = torch.nn.functional.nll_loss(network.log_chances(inputs[rows], masks[rows]), actions[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    return network


def best_response(opponent: Network, seconds: float, seed: int, setup: dict[str, Any]) -> Network:
    """PPO against `opponent`, for this much processor time."""
    learner = copy.deepcopy(opponent)
    envs = europoly.VectorEnv(LANES, opponents=[opponent], seat="random", autoreset_mode="SameStep", **setup)
    optimiser = torch.optim.Adam(learner.parameters(), fused=True)
    observations, info = envs.reset(seed=seed * LANES)
    began = time.process_time()
    updates = 0
    while (progress := (time.process_time() - began) / seconds) < 1:
        rows = []
        with torch.no_grad():
            for _ in range(STEPS):
                inputs = learner.inputs(observations)
                masks = torch.from_numpy(info["action_mask"])
                log_chances = learner.log_chances(inputs, masks)
                action = torch.multinomial(log_chances.exp(), 1)
                observations, reward, terminated, truncated, info = envs.step(action.numpy()[:, 0])
                outcome = torch.from_numpy(reward).float(), torch.from_numpy(~(terminated | truncated))
                value = learner.critic(inputs)[:, 0]
                rows.append((inputs, masks, action, log_chances.gather(1, action)[:, 0], value, *outcome))
            later = learner.critic(learner.inputs(observations))[:, 0]

        # Generalised advantage estimation.
        advantages = [torch.zeros(LANES)]
        for *_, value, reward, goes_on in reversed(rows):
            advantages.insert(0, reward + goes_on * (later + 0.7 * advantages[0]) - value)
            later = value
        inputs, masks, action, before, value = (torch.cat(column) for column in list(zip(*rows, strict=True))[:5])
        advantage = torch.cat(advantages[:-1])
        edge = (advantage - advantage.mean()) / advantage.std()

        updates += 1
        optimiser.param_groups[0]["lr"] = 1e-3 * (1 - progress)
        for part in torch.randperm(len(inputs)).chunk(MINIBATCHES):
            loss = (learner.critic(inputs[part])[:, 0] - value[part] - advantage[part]) ** 2
            if updates > WARM_UP_UPDATES:
                log_chances = learner.log_chances(inputs[part], masks[part])
                ratio = (log_chances.gather(1, action[part])[:, 0] - before[part]).exp()
                entropy = -(log_chances.exp() * log_chances).sum(dim=1)
                loss = loss - torch.min(ratio * edge[part], ratio.clamp(0.8, 1.2) * edge[part]) - 0.01 * entropy
            optimiser.zero_grad()
            loss.mean().backward()
            optimiser.step()
    return learner


def win_rate(policy: Network, opponent: Any, games: int, setup: dict[str, Any]) -> dict[str, Any]:
    players = {"attack": policy, "target": opponent}
    report = europoly.simulate(players, games=games, seed=TEST_SEED, duplicate=True, threads=1, **setup)
    return {key: report["bots"][0][key] for key in ("win_rate", "interval")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("expert", help="its file")
    parser.add_argument("setup", choices=["sealed", "tycoon"])
    parser.add_argument("--recorded", type=int, default=1500, help="the games to clone it from")
    parser.add_argument("--seconds", type=float, default=75, help="of PPO")
    parser.add_argument("--games", type=int, default=2000, help="to test in")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    setup: dict[str, Any] = {"edition": "tycoon"} if args.setup == "tycoon" else {"rules": ["sealed"]}
    expert = europoly.Expert.load(args.expert)
    cloned = clone(expert, args.recorded, args.seed, setup)
    attack = best_response(cloned, args.seconds, args.seed, setup)
    attack.is_greedy = True
    results = {
        "against_clone": win_rate(attack, cloned, args.games, setup),
        "against_expert": win_rate(attack, expert, args.games, setup),
    }
    print(json.dumps(results))


if __name__ == "__main__":
    main()
