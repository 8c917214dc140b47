"""Pool estimates by random-effects meta-analysis, in three levels if they are nested in studies."""

import argparse
import json
from io import BytesIO, StringIO
from pathlib import Path

from subrational._files import checked_output, write_whole
from subrational.cli._table_file import add_file_arguments, read_file
from subrational.errors import check_choice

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
    print(json.dumps(result.to_dict(), indent=2) if options.json else result)
