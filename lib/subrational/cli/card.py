"""Set models beside real people on ten tasks, and write the result as a page."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from subrational._files import checked_output, write_whole
from subrational.cli._recording_flags import add_recording_arguments, recording_options
from subrational.errors import SubrationalError, check_number

if TYPE_CHECKING:
    import pandas as pd

# A bare last line. A model that reasons first writes far more, unless it is given a limit.
_USUAL_REPLY_TOKENS = 10
_QUICK_HELP = "a fifth of the requests: without --samples, under 500 for each model and persona"
# These choose what is asked, so with nothing asked they would be ignored.
_ONLY_FOR_ASKING = {
    **{key: f"--{key}" for key in ("population", "template", "prompts", "samples", "quick")},
    "structured": "--structured",
    **{"personas": "--persona", "traits": "--trait", "parameters": "--set"},
    **{"settings": "the sampling settings", "precision": "--precision", "revision": "--revision"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the card").add_argument
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("--model", metavar="NAME", help="may be repeated (default: all shipped)", **repeated)
    add("--task", metavar="ID", help="only this task; may be repeated", **repeated)
    add("--people", metavar="NAME", help="a group stored by `subrational people`", **repeated)
    add("--experiment", metavar="FILE", help="score your own game against its people instead")
    add("--quick", action="store_true", help=_QUICK_HELP)
    assumptions = ["separate", "repeats", "same-stakes", "amounts"]
    add("--assume", choices=assumptions, help="settle a doubt about its people's file", **repeated)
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
    what = {"tasks": options.task, "experiment": options.experiment, "assume": options.assume}
    prices = _prices(options)
    if options.dry_run:
        if options.stored:
            raise SubrationalError("--stored asks nothing, so there is no cost. Drop --dry-run.")
        costs = card.record(options.model, quick=options.quick, **what, **asking)
        if options.experiment and not options.json:
            print(costs.attrs["preview"], end="\n\n")
        print(_forecast(costs, prices, asking["settings"], options.json))
        return
    output = _checked_page(options.output)
    if not options.model and (options.local or options.base_url or options.name):
        raise SubrationalError("Name a --model to ask.")
    passed = ("encoding", "columns", "decimal", "sheet", "wordings", "cache")
    scoring = {"people": options.people, **what, **{key: asking.get(key) for key in passed}}
    models = [options.name] if options.name and len(options.model) == 1 else options.model
    given = asking | {"quick": options.quick}
    if options.model and not options.stored:
        if options.people:
            card.score(**scoring)  # So that a misspelt name costs no request.
        costs = card.record(options.model, quick=options.quick, **what, **asking)
        for model, missing in costs.query("missing > 0")[["model", "missing"]].to_numpy():
            print(f"{model} still lacks {missing:,} answers. Run again to go on.", file=sys.stderr)
        unasked = costs.query("stored == 0 and requests == 0")["model"].tolist()
        models = [model for model in models if model not in unasked] or models
        if options.population and not options.personas:
            print("To ask the model as itself too, add --persona none.", file=sys.stderr)
    elif ignored := [flag for key, flag in _ONLY_FOR_ASKING.items() if given.get(key)]:
        cause = "With --stored" if options.stored else "With no --model"
        raise SubrationalError(
            f"{cause}, nothing is asked and every stored answer is scored. Drop {ignored[0]}."
        )
    result = card.score(models, **scoring)
    write_whole(output, card.html(result).encode(errors="replace"))
    print(json.dumps(result.to_dict(), indent=2) if options.json else card.text(result))
    print(f"Wrote {options.output}", file=sys.stderr)


def _checked_page(path: Path) -> Path:
    """Before any request, and so that the page never replaces anything but an earlier card."""
    page = checked_output(path, "report card", lambda old: b'id="report-card"' in old.read_bytes())
    if not os.access(page.resolve().parent, os.W_OK):
        raise SubrationalError(f"--output must name a file that can be written, not {path}.")
    return page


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
