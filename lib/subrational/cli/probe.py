"""Look for absolute and relative value in a local model's last hidden layer."""

import argparse
import json
from pathlib import Path

from subrational._files import checked_output, write_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default="HuggingFaceTB/SmolLM2-360M",
        metavar="NAME",
        help="a Hugging Face model or a folder (default: %(default)s)",
    )
    parser.add_argument(
        "--runs", type=int, default=20, metavar="N", help="histories per prompt (default: 20)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep activations here, to resume or extend a run"
    )
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="write the JSON here instead of printing it"
    )


def run(options: argparse.Namespace) -> None:
    from subrational.experiments.bandit_bias.hidden_states import probe

    output = options.output and checked_output(options.output, "result of a probe", _is_result)
    figures = probe(options.model, runs=options.runs, seed=options.seed, keep=options.keep)
    text = json.dumps(figures, indent=2, allow_nan=False)
    if output:
        write_whole(output, text + "\n")
    else:
        print(text)


def _is_result(file: Path) -> bool:
    with file.open("rb") as opened:
        return b'"command": "subrational probe ' in opened.read(100)
