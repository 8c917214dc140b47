"""Pool estimates by random-effects meta-analysis, in three levels if they are nested in studies."""

import argparse
import json
from io import BytesIO, StringIO
from pathlib import Path
from typing import TYPE_CHECKING

from subrational._files import checked_output, write_whole
from subrational.cli._table_file import add_file_arguments, read_file
from subrational.errors import check_choice

if TYPE_CHECKING:
    from subrational.fitting.meta import MetaAnalysis

_PICTURES = (".svg", ".png", ".pdf")
# Ends every picture, so that a later run replaces only its own. Viewers of all three kinds skip it.
_SIGNATURE = b"\n<!-- A forest plot by subrational -->\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.epilog = "Columns: estimate, and se or variance. Optional: study, label."
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--moderator",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column to regress on; may be repeated",
    )
    parser.add_argument("--method", choices=("reml", "dl"), default="reml", help="default: reml")
    parser.add_argument(
        "--small-sample", action="store_true", help="take intervals from Student's t"
    )
    parser.add_argument(
        "--independent", action="store_true", help="take every row for a study of its own"
    )
    parser.add_argument(
        "--forest", type=Path, metavar="PICTURE", help="write a forest plot as SVG, PNG or PDF"
    )


def run(options: argparse.Namespace) -> None:
    from subrational.fitting.meta import meta_analysis
    from subrational.tables import column_name

    if options.forest:
        kind = check_choice("kind of picture", options.forest.suffix.lower(), _PICTURES)[1:]
        picture = checked_output(
            options.forest, "forest plot", lambda file: file.read_bytes().endswith(_SIGNATURE)
        )
    moderators = [column_name(name, ()) for name in options.moderator]
    result = meta_analysis(
        read_file(options, ["estimate", "se", "variance", "study", "label", *moderators]),
        moderators=moderators,
        method=options.method,
        small_sample=options.small_sample,
        independent=options.independent,
    )
    if options.forest:
        drawn = StringIO() if kind == "svg" else BytesIO()
        result.forest().save(drawn, format=kind)
        content = drawn.getvalue().encode() if isinstance(drawn, StringIO) else drawn.getvalue()
        write_whole(picture, content + _SIGNATURE)
    print(json.dumps(result.to_dict(), indent=2) if options.json else _report(result))


def _report(result: "MetaAnalysis") -> str:
    nested, moderated = result.levels == 3, len(result.coefficients) > 1
    studies = f" in {result.studies} studies" if nested else ""
    where = ", at the moderators' means" if moderated else ""
    parts = " ({0.tau2_between:.4g} between studies, {0.tau2_within:.4g} within)" if nested else ""
    lines = [
        f"{result.estimates} estimates{studies}, {result.levels} levels, {result.method.upper()}",
        "",
        f"estimate    {result.estimate:.4g} (se {result.se:.4g}){where}",
        f"interval    {result.low:.4g} to {result.high:.4g}",
        f"prediction  {result.prediction[0]:.4g} to {result.prediction[1]:.4g}",
        f"tau2        {result.tau2:.4g}{parts.format(result)}",
        f"I2          {result.i2:.1f}%",
        f"Q           {result.q:.4g} (p = {result.q_p:.2g})",
    ]
    if moderated:
        # A term holds the file's own text, which must not reach a terminal as control codes.
        table = result.coefficients.replace({"term": r"[\x00-\x1f\x7f-\x9f]"}, "?", regex=True)
        lines += ["", table.to_string(index=False, float_format="{:.4g}".format)]
    return "\n".join([*lines, *(f"\n{note}" for note in result.notes)])
