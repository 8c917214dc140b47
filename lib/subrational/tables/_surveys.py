"""What survey tools put in an export: who answered, responses that nobody gave, and copies."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import pandas as pd

from subrational.errors import SubrationalError
from subrational.tables._layout import Cells, without
from subrational.tables._spelling import squash

# A column of oTree's wide export, such as ultimatum.2.player.accepted.
OTREE_ROUND = re.compile(
    r"(?P<round>(?P<app>\w+)\.\d+)\.(?P<field>(?:player|group|subsession)\..+)"
)

# Names of a column that says who answered, the surest first.
_PERSON = (
    r"respondent",
    r".*email(address)?[?:]?|username|(mturk)?workerid|prolificp?id",
    r"(respondent|participant|subject|subj|person|student|user)(id|code|number|no|nr)?|p?pid",
    r"(.*your|.*full|student|participant)?name[?:]?",
    r"responseid|id",
)
_NOT_PEOPLE = {
    "distributionchannel": "preview|test",
    "status": "(offline )?survey (preview|test).*",
    "participant._is_bot": "1|true",
    "session.is_demo": "1|true",
}
# In Qualtrics's numeric export, these numbers stand for the same words.
_QUALTRICS_STATUS = {"status": ".*(spam|preview|test).*|1|2|8|9|12|17|40|44"}
_OTREE_GROUP = ["session.code", "subsession.round_number", "group.id_in_subsession"]
_SECOND_MOVE = re.compile("accept|reject|respon|return|back")


def person_columns(names: Iterable[str]) -> list[str]:
    """Those of `names` that usually say who answered, such as participant, the surest first."""
    names = list(names)
    found = (name for rule in _PERSON for name in names if re.fullmatch(rule, squash(name)))
    return list(dict.fromkeys(found))


def without_previews(cells: Cells) -> Cells:
    """`cells` less Qualtrics's previews, tests and spam, and oTree's bots and demo sessions."""
    unreal = pd.Series(False, cells.table.index)
    for name, marks in (_NOT_PEOPLE | (_QUALTRICS_STATUS if cells.is_qualtrics else {})).items():
        if name in cells.table:
            unreal |= cells.table[name].astype(str).str.lower().str.fullmatch(f"(?:{marks})")
            if unreal.all():
                raise SubrationalError(
                    f"The column {name!r} leaves no response that is not a preview, a test, spam, "
                    "a bot or a demo. If they are real, delete that column."
                )
    what = "responses for being a preview, a test, spam, a bot or a demo"
    return replace(cells, table=without(cells.table, unreal, what))


def row_for_each_round(cells: Cells, wanted: Collection[str]) -> Cells:
    """oTree's wide export as its long one, if a `wanted` name such as player.offer needs that."""
    parts = [found for name in cells.table if (found := OTREE_ROUND.fullmatch(str(name)))]
    apps = {part["app"] for part in parts if part["field"] in wanted}
    if not apps:
        return cells
    own = cells.table.drop(columns=[part[0] for part in parts])
    rounds: dict[str, dict[str, pd.Series]] = {}
    for part in parts:
        if part["app"] in apps:
            rounds.setdefault(part["round"], {})[part["field"]] = cells.table[part[0]]
    table = pd.concat(own.assign(**fields) for fields in rounds.values()).astype(object).fillna("")
    headings = {name: cells.headings.get(name, name) for name in map(str, table)}
    return replace(cells, table=table.sort_index(kind="stable"), headings=headings)


def once_for_each_group(cells: Cells, answer: str) -> Cells:
    """If the column `answer` is a group's in oTree, which copies it to each member, keep one."""
    if not (found := re.fullmatch(r"(.+\.)?group\..+", answer)):
        return cells
    prefix = found[1] or ""
    if (group := f"{prefix}{_OTREE_GROUP[-1]}") not in cells.table:
        raise SubrationalError(
            f"oTree copies {answer!r} to each member of a group. Keep the column {group!r}, so "
            "that it counts once, or rename yours if the copies are gone."
        )
    keys = cells.table.filter({*_OTREE_GROUP, *(prefix + name for name in _OTREE_GROUP)})
    copies = keys.duplicated(keep="last" if _SECOND_MOVE.search(answer) else "first")
    what = "responses for being oTree's copy of the group's answer"
    return replace(cells, table=without(cells.table, copies, what))
