"""Set models beside real people on ten tasks, and write the result as a page."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from subrational.cli._recording_flags import add_recording_arguments, recording_options
from subrational.errors import SubrationalError, check_number

if TYPE_CHECKING:
    import pandas as pd

# A bare last line. A model that reasons first writes far more, unless it is given a limit.
_USUAL_REPLY_TOKENS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the card").add_argument
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("--model", metavar="NAME", help="may be repeated (default: all shipped)", **repeated)
    add("--task", metavar="ID", help="only this task; may be repeated", **repeated)
    add("--people", metavar="NAME", help="a group stored by `subrational people`", **repeated)
    add("--experiment", metavar="FILE", help="score your own game against its people instead")
    add("--quick", action="store_true", help="at most 500 requests a model")
    add("--stored", action="store_true", help="score what is stored, and ask nothing")
    add("--output", type=Path, default="card.html", metavar="FILE", help="default: %(default)s")
    add("--json", action="store_true", help="print one JSON object instead of the table")
    for part in ("prompt", "completion"):
        about = f"of a million {part} tokens, for --dry-run"
        add(f"--{part}-price", type=float, metavar="MONEY", help=about)
    add_recording_arguments(parser)


def run(options: argparse.Namespace) -> None:
    from subrational import card

    asking = recording_options(options)
    what = {"tasks": options.task, "experiment": options.experiment}
    prices = _prices(options)
    if options.dry_run:
        if options.stored:
            raise SubrationalError("--stored asks nothing, so there is no cost. Drop --dry-run.")
        costs = card.record(options.model, quick=options.quick, **what, **asking)
        print(_forecast(costs, prices, asking["settings"], options.json))
        return
    _check_output(options.output)
    if not options.model and (options.local or options.base_url or options.name):
        raise SubrationalError("Name a --model to ask.")
    reading = {key: asking.get(key) for key in ("encoding", "columns", "decimal", "sheet")}
    scoring = {"people": options.people, "cache": options.cache, **what, **reading}
    if options.model and not options.stored:
        if options.people:
            card.score(**scoring)  # So that a misspelt name costs no request.
        costs = card.record(options.model, quick=options.quick, **what, **asking)
        for model, missing in costs.query("missing > 0")[["model", "missing"]].to_numpy():
            print(f"{model} still lacks {missing:,} answers. Run again to go on.", file=sys.stderr)
    models = [options.name] if options.name and len(options.model) == 1 else options.model
    result = card.score(models, **scoring)
    options.output.write_text(card.html(result), encoding="utf-8", errors="replace")
    print(json.dumps(result.to_dict(), indent=2) if options.json else card.text(result))
    print(f"Wrote {options.output}", file=sys.stderr)


def _check_output(path: Path) -> None:
    """Before any request, and so that the page never replaces a file of another kind."""
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise SubrationalError(f"--output must name a file that can be written, not {path}.")
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".html", ".htm"):
        raise SubrationalError(f"--output would replace {path} with a web page. Name a .html file.")


def _prices(options: argparse.Namespace) -> tuple[float, float] | None:
    given = {"--prompt-price": options.prompt_price, "--completion-price": options.completion_price}
    if all(price is None for price in given.values()):
        return None
    if not options.dry_run:
        raise SubrationalError("Prices are for --dry-run.")
    prompt, completion = (check_number(flag, price or 0, 0) / 1e6 for flag, price in given.items())
    return prompt, completion


def _forecast(
    costs: "pd.DataFrame",
    prices: tuple[float, float] | None,
    settings: dict[str, Any],
    as_json: bool,
) -> str:
    each = (
        settings.get("max_tokens") or settings.get("max_completion_tokens") or _USUAL_REPLY_TOKENS
    )
    costs = costs.assign(completion_tokens=each * costs["requests"])
    if prices:
        costs["money"] = costs[["prompt_tokens", "completion_tokens"]] @ list(prices)
    total = {name: costs[name].sum().item() for name in costs.columns.drop("model")}
    if as_json:
        return json.dumps({**total, "models": costs.to_dict("records")}, indent=2)
    lines = [
        f"Dry run: {total['requests']:,} requests, about {total['prompt_tokens']:,} prompt tokens. "
        f"Answers stored: {total['stored']:,}; missing: {total['missing']:,}."
    ]
    if prices:
        lines.append(
            f"That costs about {total['money']:,.2f} if each reply takes {each:,} tokens. A model "
            "that reasons takes more: set a limit on tokens to see the most that it can cost."
        )
    return "\n".join(lines)
