"""The card laid out by task and by subject, and that layout as plain text for a terminal."""

from collections.abc import Iterator, Mapping
from operator import itemgetter
from statistics import mean, median_low

from subrational.card._card import Card
from subrational.card._measure import BASELINE, MODEL, PEOPLE, YOUR_PEOPLE, Row
from subrational.card._tasks import PROTOCOL
from subrational.card._verdict import VERDICTS
from subrational.card._yardstick import MOST_WORTH, SAMPLE
from subrational.llm.questions import BOOK_TASKS

# With more subjects than this, a task's details are shown only on request.
_FEW_SUBJECTS = 4
GROUPS = {
    (YOUR_PEOPLE, YOUR_PEOPLE): "your people",
    (MODEL, "panel"): "LLM panel",
    (MODEL, "recorded"): "recorded model",
    (MODEL, "archive"): "archived model",
    (PEOPLE, "archive"): "other people",
    (BASELINE, "simulated"): "baseline",
}
_WITHHELD = "A withheld subject follows the options' order or lacks answers: ignore its distance."
_NOISY = ": chance plus a fixed rule, fitted with hindsight"


def layout(card: Card) -> Row:
    """What the terminal and the page both show. Each row is a cell of its task and its subject."""
    tables = card.to_dict()
    tasks = {about["task"]: about | {"cells": [], "gaps": []} for about in tables["people"]}
    subjects: dict[tuple[str, str], Row] = {}
    for row in (*tables["rows"], *tables["overall"]):
        row["group"] = GROUPS[row["kind"], row["evidence"]]
    for row, result in zip(tables["rows"], card.results, strict=True):
        row |= {"result": result, "effects": []}
        tasks[row["task"]]["cells"].append(row)
        who = {"name": row["subject"], "evidence": row["evidence"], "group": row["group"]}
        subject = subjects.setdefault((row["subject"], row["evidence"]), who | {"cells": {}})
        subject["cells"][row["task"]] = row
    for each in tables["effects"]:
        subjects[each["subject"], each["evidence"]]["cells"][each["task"]]["effects"].append(each)
    for gap in tables["differences"]:
        tasks[gap["task"]]["gaps"].append(gap)
    return tables | {
        "whole": headline(tables),
        "tasks": list(tasks.values()),
        "subjects": list(subjects.values()),
        "many": sum(each["group"] != BASELINE for each in subjects.values()) > _FEW_SUBJECTS,
    }


def text(card: Card) -> str:
    """The card as `subrational card` prints it."""
    view = layout(card)
    tasks = view["tasks"]
    lines = [
        f"Report card, protocol {PROTOCOL}",
        "Distance runs from 0, where the answers are spread as the study's people's are, to 1.",
        "Worth is how many of those people, drawn at random, would lie as far from them all.",
    ]
    if any(subject["group"] == YOUR_PEOPLE for subject in view["subjects"]):
        lines.append(
            "Your people are worth at most their number, and less if they differ from those."
        )
    if whole := view["whole"]:
        lines.append(
            f"Over all ten tasks, {SAMPLE} real people lie {whole['thirty_people']:.3f} from all "
            f"people, and 95% of such samples within {whole['bar']:.3f}."
        )
        lines += [*_table(whole["rows"]), *whole["footnotes"]]
    if view["many"] and len(tasks) > 1:
        lines += ["", *_brief(tasks), "", "For every subject, open the page, or add --task ID."]
    else:
        if len(tasks) > 1:
            lines += ["", *(_tally(s) for s in view["subjects"] if s["group"] != BASELINE)]
        lines += [line for task in tasks for line in ("", *_task(task))]
        lines += [""] if view["models"] else []
        lines += ["{subject}: {model}, {date}, {settings}".format_map(m) for m in view["models"]]
    if any(subject["evidence"] == "archive" for subject in view["subjects"]):
        lines.append("Subjects from an archive were asked under their own study's protocol.")
    # A server names its own model, and must not be able to move the cursor.
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def headline(tables: Mapping[str, list[Row]]) -> Row:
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


def _brief(tasks: list[Row]) -> Iterator[str]:
    line = "  {:20}{:11}{:10}{:14}{}".format
    yield "Task by task, the distance of:"
    yield line("", f"{SAMPLE} people", "baseline", "other people", "nearest model, unless withheld")
    for task in tasks:
        trusted = (cell for cell in task["cells"] if cell["verdict"] != "withheld")
        cells = sorted(trusted, key=itemgetter("distance"))
        baseline = next(cell["distance"] for cell in cells if cell["kind"] == BASELINE)
        figures = (figure(x, None, None) for x in (task["bar"], baseline, task["other_people"]))
        models = (
            f"{cell['distance']:.2f} {cell['subject']}: {VERDICTS[cell['verdict']]}"
            for cell in cells
            if cell["kind"] == MODEL
        )
        yield line(task["task"], *figures, next(models, "none"))


def _tally(subject: Row) -> str:
    verdicts = [cell["verdict"] for cell in subject["cells"].values()]
    counts = (f"{n} {words}" for key, words in VERDICTS.items() if (n := verdicts.count(key)))
    return f"{subject['name']} ({subject['evidence']}): {', '.join(counts)}."


def _task(task: Row) -> Iterator[str]:
    others = f"; other people {task['other_people']:.2f}" if task["other_people"] else ""
    yield (
        f"{task['task']}: {task['people']:,} people; one lies {task['one_person']:.2f} from "
        f"all, and {SAMPLE} within {task['bar']:.2f}{others}"
    )
    yield from _table(task["cells"])
    own = [cell for cell in task["cells"] if cell["evidence"] not in ("simulated", "archive")]
    yield from (f"  {cell['subject']}: {cell['note']}" for cell in own if cell["note"])
    for cell in own:
        wordings = [f"{name} {far:.2f}" for name, far in cell["result"].wordings.items()]
        if len(wordings) > 1:
            yield f"  by wording, {cell['subject']}: {', '.join(wordings)}"
    for each in (effect for cell in own for effect in cell["effects"]):
        size = figure(each["size"], each["low"], each["high"], "+z.2f")
        yield f"  {each['effect']}: people {each['people']:+.2f}, {each['subject']} {size}"
    for each in task["gaps"]:
        gap = figure(each["difference"], each["low"], each["high"], "+z.2f")
        caution = " (withheld)" if each["withheld"] else ""
        yield f"  {each['first']} less {each['second']}: {gap}{caution}"
