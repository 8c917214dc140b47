"""The recorder's request rate, the gain from prefix reuse, and how loading grows with the data."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from benchmarks._result import Result
from subrational import experiments, llm
from subrational.experiments import Question
from subrational.llm.questions import play
from subrational.llm.running.design import make_design

_FakeServer = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/fake_server.py"))[
    "FakeServer"
]
_LATENCY, _CONCURRENCY = 0.25, 32
_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

# In a process of its own, so that the peak of memory is this load's.
_LOAD = """
import sys, threading, time
import psutil
from subrational import llm

process, sizes, done = psutil.Process(), [], threading.Event()
def watch():
    while not done.wait(0.005):
        sizes.append(process.memory_info().rss)

llm.load("procrastination")
size, start = process.memory_info().rss, time.thread_time()
threading.Thread(target=watch, daemon=True).start()
table = llm.load("ultimatum", "fake", cache=sys.argv[1])
seconds = time.thread_time() - start
done.set()
print(len(table), seconds, max(process.memory_info().rss, *sizes) - size)
"""


def measure() -> list[Result]:
    return [_request_rate(), *_prefix_reuse(), *_loading()]


def _request_rate() -> Result:
    with _FakeServer(latency=_LATENCY) as server, TemporaryDirectory() as cache:
        start = perf_counter()
        report = llm.record(
            "ultimatum",
            "fake",
            base_url=server.url,
            samples=12,
            concurrency=_CONCURRENCY,
            cache=cache,
            progress=False,
        )
        seconds = perf_counter() - start
    ideal = _CONCURRENCY / _LATENCY
    return Result(
        "Request rate, share of the ideal",
        100 * report.requests / seconds / ideal,
        "%",
        f"{report.requests:,} requests in {seconds:.1f} s, from start to finish; the ideal "
        f"is {ideal:.0f} a second at concurrency {_CONCURRENCY} and {_LATENCY} s of latency",
        at_least=85,
    )


def _prefix_reuse() -> list[Result]:
    from subrational.llm.backends.logits import LocalModel

    experiment = experiments.get("repeated_games")
    episode = next(iter(experiment.episodes(make_design(experiment, conditions="base"), 0)))
    rounds: list[Question] = []

    def alternate(question: Question) -> float:
        rounds.append(question)
        return len(rounds) % 2

    play(episode, alternate)
    seconds, tokens, chances = [], [], []
    for reread in (True, False):
        model, found = LocalModel(_MODEL), list[float]()
        start = process_time()
        for question in rounds:
            if reread:
                model.tree.forget()
            found += model.choose(question).probabilities.values()
        chances.append(found)
        seconds.append(process_time() - start)
        tokens.append(model.tree.tokens_read)
    return [
        Result(
            "Prefix reuse, against rereading each prompt",
            seconds[0] / seconds[1],
            "times faster",
            f"a {len(rounds)}-round Prisoner's Dilemma on {_MODEL}: {tokens[1]:,} tokens in "
            f"{seconds[1]:.1f} CPU-s against {tokens[0]:,} in {seconds[0]:.1f}",
            at_least=3,
        ),
        Result(
            "Prefix reuse, largest change in a probability",
            1e6 * max(abs(fresh - reused) for fresh, reused in zip(*chances, strict=True)),
            "millionths",
            "the rounding of single precision",
            at_most=100,
        ),
    ]


def _loading() -> list[Result]:
    with TemporaryDirectory() as cache:
        with _FakeServer() as server:
            path = llm.record(
                "ultimatum", "fake", base_url=server.url, samples=1, cache=cache, progress=False
            ).path
        recorded = [json.loads(line) for line in path.read_bytes().splitlines()]
        small, large = (_load_cost(path, recorded, size) for size in (10_000, 100_000))
    return [
        Result(
            f"Loading 100,000 replies against 10,000, {what}",
            large[index] / small[index],
            "times",
            f"{large[index] / scale:.1f} against {small[index] / scale:.1f} {unit}; no two "
            "replies alike; the least of two runs",
            at_most=11,
        )
        for index, (what, unit, scale) in enumerate([("time", "CPU-s", 1), ("memory", "MB", 1e6)])
    ]


def _load_cost(path: Path, recorded: list[dict], size: int) -> list[float]:
    with path.open("w") as file:
        for number in range(size):
            sample, place = divmod(number, len(recorded))
            answer = list(recorded[place]["options"])[number % 2]
            reply = f"{answer}. This is my reason number {number}, and I stand by it."
            print(json.dumps(recorded[place] | {"sample": sample, "reply": reply}), file=file)
    command = [sys.executable, "-c", _LOAD, str(path.parents[1])]
    runs = [list(map(float, subprocess.check_output(command).split())) for _ in range(2)]
    rows, *cost = map(min, *runs)
    if rows != size:
        raise RuntimeError(f"Loaded {rows} replies of {size}.")
    return cost
