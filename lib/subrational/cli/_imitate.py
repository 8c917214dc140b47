"""Takes a user's table of demonstrations through `subrational.imitation`."""

import re
from collections.abc import Sequence

import pandas as pd

from subrational import imitation, tables
from subrational.errors import SubrationalError, note

_NOTABLE_GAP = 0.05
_FEWEST_TO_DOUBT = 4
# What oTree, Qualtrics and Google Forms record about a response.
_BOOKKEEPING = re.compile(
    r"(participant|session)[._].*|(.*[._])?(payoff|id|code|id_in_group|phone|address)"
    r"|timestamp|(start|end|recorded)date|ipaddress|duration.*seconds.*|.*(first|last|sur)_?name"
)
_EMAIL_OR_IP = re.compile(r"\S@[\w-]+\.\w|^\d+(\.\d+){3}$")


def imitate(
    table: pd.DataFrame,
    state: list[str],
    weight: str | None,
    *,
    unordered: bool,
    order: Sequence[str] | None,
) -> tuple[imitation.Policy, pd.DataFrame]:
    """The policy, and each demonstrated state's `probability` of each `action`."""
    rows = _answered(table, order or ())
    if "probability" in state:
        raise SubrationalError(
            "The result has a column 'probability', so rename yours: --column chance=probability."
        )
    if order and pd.api.types.is_numeric_dtype(rows["action"]):
        raise SubrationalError("These actions are numbers, which have an order. Leave out --order.")
    # One slip of the keyboard turns a column of amounts into labels.
    if not (unordered or order) and (slip := _word_among_numbers(rows, "action")):
        raise SubrationalError(f"{slip}. Correct it, or pass --unordered if these are labels.")
    for slip in filter(None, (_word_among_numbers(rows, name) for name in state)):
        note(f"{slip}, so they all count as labels.")

    # Stand-in names keep a state called "weight" apart from the library's own columns.
    stand_ins = {f"state {number}": name for number, name in enumerate(state)}
    columns = {key: tables.label_column(rows, name).array for key, name in stand_ins.items()}
    columns["action"] = tables.label_column(rows, "action", order).array
    demonstrations = pd.DataFrame(columns, copy=False)
    if weight:
        counted = demonstrations.assign(weight=tables.number_column(rows, weight, 0).array)
    else:
        sizes = demonstrations.groupby(list(columns), sort=False).size()
        counted = sizes.reset_index(name="weight")
    ordered = False if unordered else True if order else None
    policy = imitation.fit(counted, list(stand_ins), actions=order, ordered=ordered)
    fitted = policy.fitted.round({"probability": 6})
    if (gap := (fitted["probability"] - fitted["density"]).abs().max()) > _NOTABLE_GAP:
        note(
            f"The policy departs from the demonstrations by up to {gap:.2f}: it smooths over "
            "states that are many, or close together."
        )
    return policy.renamed(stand_ins), fitted[[*columns, "probability"]].rename(columns=stand_ins)


def doubt_states(table: pd.DataFrame, state: list[str], saving: bool) -> None:
    """Every column is state unless told otherwise, and a saved policy would hold any ids."""
    # Stacking repeats a line, and with it whatever is unique to that line.
    lines = table if table.index.is_unique else table[~table.index.duplicated()]
    if not (ids := [name for name in state if _may_identify(name, lines[state])]):
        return
    doubt = (
        f"Every column but 'action' counts as state, and {', '.join(map(repr, ids))} may say who "
        f"answered{', which the saved policy would keep' * saving}. Choose the state with "
        "--state NAME, or --no-state."
    )
    if saving:
        raise SubrationalError(doubt)
    note(doubt)


def _may_identify(name: str, states: pd.DataFrame) -> bool:
    if tables.person_columns([name]) or _BOOKKEEPING.fullmatch(name):
        return True
    texts = [] if pd.api.types.is_numeric_dtype(states[name]) else states[name].unique()
    if len(texts) >= _FEWEST_TO_DOUBT:
        # Where everyone answers each question once, only their names tell the rows apart.
        repeats = states.assign(**{name: 0}).duplicated().any()
        if len(texts) == len(states) or (repeats and not states.duplicated().any()):
            return True
    return any(_EMAIL_OR_IP.search(str(text)) for text in texts)


def _answered(table: pd.DataFrame, order: Sequence[str]) -> pd.DataFrame:
    actions, named = table["action"].unique().tolist(), set(map(tables.folded, order))
    if (questions := [a for a in actions if "?" in str(a) and " " in str(a)]) == actions[:1]:
        raise SubrationalError(
            f"{tables.place(table, table.index[0])} has the action {questions[0]!r}, like a "
            "survey's second header. Delete it."
        )
    # Beside a plus, a dash is a minus.
    named |= {"-"} if "+" in actions else set()
    blanks = [a for a in actions if tables.means_no_value(a) and tables.folded(a) not in named]
    empty = table["action"].isna() | table["action"].isin(blanks)
    if empty.all():
        raise SubrationalError("The column 'action' is empty.")
    if not empty.any():
        return table
    kept = f" (if {blanks[0]!r} is one, name them all with --order)" if blanks else ""
    rows = tables.without(table, empty, f"rows for having no action{kept}").infer_objects()
    # The empty cells had made floats of whole numbers.
    return rows.assign(**{n: tables.whole_if_possible(rows[n]) for n in rows.select_dtypes(float)})


def _word_among_numbers(rows: pd.DataFrame, name: str) -> str | None:
    if pd.api.types.is_numeric_dtype(rows[name]):
        return None
    cells = rows[name].dropna().drop_duplicates()
    numeric = cells.map(tables.is_number).astype(bool)
    if numeric.all() or not numeric.any():
        return None
    where, word = tables.place(rows, numeric.idxmin()), cells[~numeric].iloc[0]
    if tables.means_no_value(word):
        raise SubrationalError(f"{where} has {word!r} for {name!r}. Fill it in or delete the row.")
    return f"{where} has the {name} {word!r} among numbers such as {cells[numeric].iloc[0]}"
