"""The KDE's and the network's speed on the trader's answers, each against a baseline."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
import torch

from benchmarks._result import Result
from benchmarks.trader import TraderEnv
from subrational import imitation, llm
from subrational.imitation.network import one_thread

_STATE = ["persona", "gain", "day"]
_PERSONAS = ("anxious", "ordinary", "professional")
_GAP = 0.02
_AGENTS = 100_000
_RELEASE = "7c130a4"
# Runs in a fresh process, under this library or the release's: FOLDER, and whether to train too.
_TIMER = """
import json, resource, sys, time, pandas as pd, sklearn.neighbors
from subrational import imitation
answers, states = (pd.read_csv(f"{sys.argv[1]}/{name}.csv") for name in ("answers", "states"))
def least(work, repeats):
    times = []
    for _ in range(repeats):
        started = time.process_time(); work(); times.append(time.process_time() - started)
    return min(times)
def fit():
    return imitation.fit(answers, ["persona", "gain", "day"], actions=[0, 1])
if sys.argv[2] == "train":
    from benchmarks.trader import TraderEnv
    seconds = [least(lambda: fit().given(persona="ordinary").network(TraderEnv()), 2)]
else:
    policy = fit()
    seconds = [least(fit, 5), least(lambda: policy.predict(states), 2)]
unit = 1 if sys.platform == "darwin" else 1024
print(json.dumps([*seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit]))
"""


def measure() -> list[Result]:
    answers = llm.load("trader")[[*_STATE, "action"]]
    policy = imitation.fit(answers, _STATE, actions=[0, 1])
    with one_thread():
        results = [*_cloning(policy), _many_agents(policy.given(persona="ordinary"))]
    return [*results, *_against_the_release(answers), *_growth(answers, policy)]


def _played(count: int, seed: int) -> np.ndarray:
    """States as an agent that holds its share meets them."""
    rng = np.random.default_rng(seed)
    days = rng.integers(1, 20, count)
    gains = rng.normal(rng.choice([-1, 1], count) * days, 3 * days**0.5)
    return np.column_stack([gains, days]).astype(np.float32)


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = process_time()
    made = work()
    return process_time() - started, made


def _cloning(policy: imitation.Policy) -> list[Result]:
    policy.given(persona="ordinary").network(TraderEnv())  # The first use loads parts of torch.
    fresh, ours, plain, gaps = _played(2000, 1), [], [], []
    for persona in _PERSONAS:
        person = policy.given(persona=persona)
        for seed in range(3):
            seconds, agent = _timed(lambda: person.network(TraderEnv(), gap=_GAP, seed=seed))  # noqa: B023
            ours.append(seconds)
            plain.append(_minibatch_seconds(person, agent.layout, seed))
        agent = person.network(TraderEnv())
        gaps.append(np.abs(agent.chances_for(fresh) - person.chances_for(fresh)).mean())
    detail = (
        f"{sum(ours):.1f} CPU-s against {sum(plain):.1f} for the same network on batches of 32 "
        "with Adam at 0.001, over three personas and three seeds"
    )
    each = ", ".join(f"{gap:.3f}" for gap in gaps)
    return [
        Result("Network's gap from the KDE", max(gaps), "on fresh states", each, at_most=_GAP),
        Result("Network to a gap of 0.02", sum(plain) / sum(ours), "x faster", detail, at_least=10),
    ]


def _minibatch_seconds(person: imitation.Policy, layout: Any, seed: int) -> float:
    """Plain cloning, through Stable-Baselines3's own forward pass, until it too is within 0.02."""
    from subrational.imitation._cloning import _near_demonstrations

    started, rng = process_time(), np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = imitation.Network(layout)
    known, fresh = (_near_demonstrations(person, layout, count, rng) for count in (4000, 1000))
    states, wanted = torch.tensor(known).float(), person.chances_for(fresh)
    targets = torch.tensor(person.chances_for(known)).float()
    optimizer = torch.optim.Adam(network.parameters(), lr=0.001)
    while np.abs(network.chances_for(fresh) - wanted).mean() > _GAP:
        for batch in torch.randperm(len(states)).split(32):
            distribution: Any = network.get_distribution(states[batch]).distribution
            optimizer.zero_grad()
            (distribution.probs - targets[batch]).square().sum(dim=1).mean().backward()
            optimizer.step()
    return process_time() - started


def _many_agents(person: imitation.Policy) -> Result:
    agent, states = person.network(TraderEnv()), _played(_AGENTS, 2)
    layers, inputs = (agent.mlp_extractor.policy_net, agent.action_net), torch.tensor(states)
    with torch.no_grad():
        bare = median(_timed(lambda: torch.nn.Sequential(*layers)(inputs))[0] for _ in range(15))
    ours = median(_timed(lambda: agent.predict(states))[0] for _ in range(15))
    detail = f"{1000 * ours:.0f} ms against {1000 * bare:.0f} for a bare pass of the same layers"
    return Result(f"Actions of {_AGENTS:,} agents", ours / bare, "x as long", detail, at_most=1.5)


def _in_fresh_process(answers: pd.DataFrame, job: str, released: bool = False) -> list[float]:
    states = pd.DataFrame(_played(_AGENTS, 2), columns=_STATE[1:]).assign(persona="ordinary")
    with tempfile.TemporaryDirectory() as folder:
        answers.to_csv(Path(folder, "answers.csv"), index=False)
        states.to_csv(Path(folder, "states.csv"), index=False)
        if released:
            archive = subprocess.check_output(["git", "archive", _RELEASE, "lib"])
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(folder, filter="data")
        variables = {**os.environ, "PYTHONPATH": f"{folder}/lib", "OMP_NUM_THREADS": "1"}
        command = [sys.executable, "-c", _TIMER, folder, job]
        return json.loads(subprocess.check_output(command, env=variables))


def _against_the_release(answers: pd.DataFrame) -> list[Result]:
    now, then = _in_fresh_process(answers, "fit"), _in_fresh_process(answers, "fit", released=True)
    names = ("KDE's fit", f"KDE's predict for {_AGENTS:,} agents")
    return [
        Result(name, a / b, "x as long", f"{a:.2f} CPU-s against {b:.2f} in release 0.1", at_most=2)
        for name, a, b in zip(names, now, then, strict=False)
    ]


def _growth(answers: pd.DataFrame, policy: imitation.Policy) -> list[Result]:
    """The larger table is drawn from the policy. It is a load to time, and no model's answers."""
    rng, count = np.random.default_rng(0), 10 * len(answers)
    larger = pd.DataFrame(_played(count, 3).astype(float).round(2), columns=_STATE[1:])
    larger["persona"] = rng.choice(_PERSONAS, count)
    sells = policy.predict(larger).query("action == 1")["probability"].to_numpy()
    larger["action"] = (rng.random(count) < sells).astype(int)
    (small, _), (large, peak) = (_in_fresh_process(each, "train") for each in (answers, larger))
    detail = f"{large:.1f} CPU-s for {count:,} answers, against {small:.1f} for {len(answers)}"
    return [
        Result("Fit and network, ten times the answers", large / small, "x", detail, at_most=15),
        Result("Their peak memory", round(peak / 1e6), "MB", at_most=1000),
    ]
