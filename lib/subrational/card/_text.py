"""The card as plain text, for a terminal. The whole card comes first, and then each task."""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from statistics import mean, median_low

from subrational.card._card import Card
from subrational.card._measure import BASELINE, MODEL, PEOPLE, YOUR_PEOPLE, Row
from subrational.card._questions import PROTOCOL
from subrational.card._verdict import VERDICTS
from subrational.card._yardstick import MOST_WORTH, SAMPLE
from subrational.llm.questions import BOOK_TASKS

Tables = Mapping[str, list[Row]]

# With more subjects than this, a task's details are shown only on request.
FEW_SUBJECTS = 4
_WITHHELD = "A withheld subject follows the options' order or lacks answers: ignore its distance."
_NOISY = ": chance plus a fixed rule, fitted with hindsight"


def text(card: Card) -> str:
    """The card as `subrational card` prints it."""
    tables = card.to_dict()
    subjects: dict[str, list[Row]] = {}
    for row in tables["rows"]:
        if row["kind"] != BASELINE:
            subjects.setdefault(f"{row['subject']} ({row['evidence']})", []).append(row)
    is_brief = len(subjects) > FEW_SUBJECTS and len(tables["people"]) > 1
    lines = [
        f"Report card, protocol {PROTOCOL}",
        "Distance runs from 0, where the answers are spread as the study's people's are, to 1.",
        "Worth is how many of those people, drawn at random, would lie as far from them all.",
    ]
    if any(row["kind"] == YOUR_PEOPLE for row in tables["rows"]):
        lines.append(
            "Your people are worth at most their number, and less if they differ from those."
        )
    if whole := headline(tables):
        lines.append(
            f"Over all ten tasks, {SAMPLE} real people lie {whole['thirty_people']:.3f} from all "
            f"people, and 95% of such samples within {whole['bar']:.3f}."
        )
        lines += [*_table(whole["rows"]), *whole["footnotes"]]
    if is_brief:
        lines += ["", *_brief(tables), "", "For every subject, open the page, or add --task ID."]
    else:
        if len(tables["people"]) > 1:
            lines += ["", *(f"{name}: {_tally(rows)}" for name, rows in subjects.items())]
        lines += [line for about in tables["people"] for line in ("", *_task(about, tables))]
        lines += [""] if tables["models"] else []
        lines += ["{subject}: {model}, {date}, {settings}".format_map(m) for m in tables["models"]]
    if any(row["evidence"] == "archive" for row in tables["rows"]):
        lines.append("Subjects from an archive were asked under their own study's protocol.")
    # A server names its own model, and must not be able to move the cursor.
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def headline(tables: Tables) -> Row:
    """The whole card as every page leads with it, or nothing if no subject has all ten tasks.

    Its `rows` run from the nearest to the withheld, with two baselines for scale.
    """
    if all(row["kind"] == BASELINE for row in tables["overall"]):
        return {}
    scale = {r["subject"]: r for r in tables["overall"] if r["kind"] == BASELINE}
    rows = [r for r in tables["overall"] if r["kind"] != BASELINE]
    rows += [scale["random"], scale["noisy"]]
    footnotes = [_WITHHELD] if any(row["verdict"] == "withheld" for row in rows) else []
    own = {(about["task"], about["source"]) for about in tables["people"]}
    others = (row for row in tables["rows"] if (row["task"], row["source"]) not in own)
    if worths := [row["worth"] for row in others if row["kind"] == PEOPLE]:
        footnotes.append(
            f"For scale, the people of another study are worth about {median_low(worths)} on a "
            f"task: from {min(worths)} to {max(worths)}, in {len(worths)} comparisons."
        )
    ten = (about for about in tables["people"] if about["task"] in BOOK_TASKS)
    return {
        "rows": sorted(rows, key=lambda r: (r["verdict"] == "withheld", r["distance"] or 0)),
        "thirty_people": mean(about["thirty_people"] for about in ten),
        "bar": scale["noisy"]["people_bar"],
        "footnotes": footnotes,
    }


def figure(value: float | None, low: float | None, high: float | None, form: str = ".2f") -> str:
    if value is None:
        return "none"
    ends = "" if low is None or low == high else f" [{low:{form}}, {high:{form}}]"
    return f"{value:{form}}{ends}"


def worth_text(worth: int | None) -> str:
    return {None: "none", MOST_WORTH: f"{MOST_WORTH}+"}.get(worth, str(worth))


def _table(rows: list[Row]) -> Iterator[str]:
    width = max(len(row["subject"]) for row in rows) + 2
    yield f"  {'':{width}}{'evidence':13}{'distance [95%]':20}{'worth':7}verdict"
    for row in rows:
        verdict = ". ".join(filter(None, [VERDICTS[row["verdict"]], row["reason"]]))
        if row["kind"] == BASELINE:
            verdict = "baseline" + _NOISY * (row["subject"] == "noisy")
        elif row.get("lost") and row["answers_per_item"] and row["verdict"] != "withheld":
            verdict += f" ({row['lost']:.1%} of replies were unreadable or cut off)"
        distance = figure(row["distance"], row["low"], row["high"])
        yield (
            f"  {row['subject']:{width}}{row['evidence']:13}{distance:20}"
            f"{worth_text(row['worth']):7}{verdict}"
        )


def _brief(tables: Tables) -> Iterator[str]:
    line = "  {:20}{:11}{:10}{:14}{}".format
    yield "Task by task, the distance of:"
    yield line("", f"{SAMPLE} people", "baseline", "other people", "nearest model, unless withheld")
    for about in tables["people"]:
        rows = [row for row in tables["rows"] if row["task"] == about["task"]]
        rows = sorted((r for r in rows if r["verdict"] != "withheld"), key=itemgetter("distance"))
        baseline = next(row["distance"] for row in rows if row["kind"] == BASELINE)
        figures = (figure(x, None, None) for x in (about["bar"], baseline, about["other_people"]))
        models = (
            f"{row['distance']:.2f} {row['subject']}: {VERDICTS[row['verdict']]}"
            for row in rows
            if row["kind"] == MODEL
        )
        yield line(about["task"], *figures, next(models, "none"))


def _tally(rows: Iterable[Row]) -> str:
    verdicts = [row["verdict"] for row in rows]
    counts = (f"{n} {words}" for key, words in VERDICTS.items() if (n := verdicts.count(key)))
    return f"{', '.join(counts)}."


def _task(about: Row, tables: Tables) -> Iterator[str]:
    def rows(name: str) -> list[Row]:
        return [row for row in tables[name] if row["task"] == about["task"]]

    others = f"; other people {about['other_people']:.2f}" if about["other_people"] else ""
    yield (
        f"{about['task']}: {about['people']:,} people; one lies {about['one_person']:.2f} from "
        f"all, and {SAMPLE} within {about['bar']:.2f}{others}"
    )
    yield from _table(rows("rows"))
    for each in rows("rows"):
        if each["note"] and each["evidence"] not in ("simulated", "archive"):
            yield f"  {each['subject']}: {each['note']}"
    wordings: dict[str, list[str]] = {}
    for each in rows("wordings"):
        wordings.setdefault(each["subject"], []).append(f"{each['wording']} {each['distance']:.2f}")
    yield from (f"  by wording, {who}: {', '.join(w)}" for who, w in wordings.items() if len(w) > 1)
    for each in rows("effects"):
        if each["evidence"] not in ("simulated", "archive"):
            size = figure(each["size"], each["low"], each["high"], "+z.2f")
            yield f"  {each['effect']}: people {each['people']:+.2f}, {each['subject']} {size}"
    for each in rows("differences"):
        gap = figure(each["difference"], each["low"], each["high"], "+z.2f")
        caution = " (withheld)" if each["withheld"] else ""
        yield f"  {each['first']} less {each['second']}: {gap}{caution}"
