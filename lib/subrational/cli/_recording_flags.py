"""The flags that say how a model is reached, asked and stored, for every command that records."""

import argparse
import json
from typing import Any

from subrational.cli._table_file import add_table_options, table_options
from subrational.errors import SubrationalError

_SETTINGS = ("temperature", "max_tokens", "max_completion_tokens", "reasoning_effort")
_PASSED_ON = (
    *("local", "base_url", "samples", "personas", "wordings", "prompts"),
    *("name", "cache", "concurrency", "max_requests", "timeout", "retries", "dry_run"),
    *("precision", "device", "revision", "structured", "population", "template"),
    *("api_key_env", "same_model", "traits"),
)


def add_recording_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reaching the model").add_argument
    add("--base-url", metavar="URL", help="an OpenAI-compatible server, or set OPENAI_BASE_URL")
    add("--api-key-env", metavar="NAME", help="the variable that holds that server's key")
    add("--same-model", action="store_true", help="resume though the server or its model changed")
    add("--local", action="store_true", help="run it in this process and read its logits")
    add("--precision", choices=("float32", "bfloat16", "int8"), help="of a local model (float32)")
    add("--device", metavar="NAME", help="of a local model: cpu (the default), cuda or mps")
    add("--revision", metavar="COMMIT", help="of a local model on Hugging Face")

    add = parser.add_argument_group("what to ask").add_argument
    add("--samples", type=int, metavar="N", help="answers to each question")
    for part in ("persona", "wording"):
        only = f"only this {part}; may be repeated"
        add(f"--{part}", dest=f"{part}s", action="append", metavar="NAME", help=only)
    add("--prompts", metavar="FILE", help="your own personas, wordings and spellings, in YAML")
    add("--population", metavar="FILE", help="a table with a row for each persona")
    add("--template", metavar="TEXT", help="their text, as in 'You are {age} years old.'")
    kept = "another of its columns to store; may be repeated"
    add("--trait", dest="traits", action="append", metavar="COLUMN", help=kept)
    pair: dict[str, Any] = {"nargs": 2, "action": "append", "default": []}
    add("--set", **pair, metavar=("NAME", "VALUE"), help="a parameter, such as pot or stake")
    add("--structured", action="store_true", help="hold a server to a schema of the legal answers")
    add_table_options(parser)

    sampling = parser.add_argument_group("sampling (a server is sent only what you give)")
    sampling.add_argument("--temperature", type=float, metavar="T")
    add = sampling.add_mutually_exclusive_group().add_argument
    add("--max-tokens", type=int, metavar="N", help="the limit that most servers take")
    add("--max-completion-tokens", type=int, metavar="N", help="the limit for reasoning models")
    add = sampling.add_argument
    add("--reasoning-effort", metavar="LEVEL")
    add("--setting", **pair, metavar=("FIELD", "VALUE"), help="any other field, as JSON or text")

    add = parser.add_argument_group("running and storing").add_argument
    add("--dry-run", action="store_true", help="show a prompt and the cost, and send nothing")
    add("--max-requests", type=int, metavar="N", help="send at most this many, retries included")
    add("--concurrency", type=int, metavar="N", help="requests under way at once (8)")
    add("--timeout", type=float, metavar="SECONDS", help="for one attempt (600)")
    add("--retries", type=int, metavar="N", help="further attempts after a passing fault (6)")
    add("--cache", metavar="DIR", help="where to store the answers, or set SUBRATIONAL_CACHE")
    add("--name", help="store the answers under this name instead of the model's")


def recording_options(options: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for `llm.record`. A flag that was not given is left out."""
    given = {key: value for key in _PASSED_ON if (value := getattr(options, key)) is not None}
    settings = {key: value for key in _SETTINGS if (value := getattr(options, key)) is not None}
    given["settings"] = _with_pairs(settings, options.setting, "setting")
    given["parameters"] = _with_pairs({}, options.set, "parameter")
    return given | table_options(options)


def _with_pairs(values: dict[str, Any], pairs: list[list[str]], what: str) -> dict[str, Any]:
    for name, text in pairs:
        if name in values:
            raise SubrationalError(f"The {what} {name!r} is given twice.")
        try:
            values[name] = json.loads(text)
        except (ValueError, RecursionError):
            values[name] = text
    return values
