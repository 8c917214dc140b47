"""How many answers could be read, and what moves them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import betaln

from subrational.errors import SubrationalError
from subrational.llm._reading import ANSWERED, CUT_OFF, REFUSED, UNREADABLE
from subrational.llm.questions import RESERVED
from subrational.llm.store.table import main_wording, roles


def outcomes(table: pd.DataFrame) -> pd.DataFrame:
    """One row per model: its answers, the share of each way to fail, and the mean leftover mass.

    >>> from subrational import llm
    >>> llm.outcomes(llm.load("gamble"))[["answers", "unreadable"]].to_dict("records")
    [{'answers': 280, 'unreadable': 0.0}]
    """
    records = table.drop_duplicates(["model", "record"])
    failed = {name: records["outcome"] == name for name in (UNREADABLE, REFUSED, CUT_OFF)}
    by_model = records.assign(**failed).groupby("model", sort=False)
    report = by_model[[*failed, "leftover"]].mean()
    report.insert(0, "answers", by_model.size())
    return report.reset_index()


def unreadable(table: pd.DataFrame) -> pd.DataFrame:
    """The replies that gave no answer, commonest first, with each one's `count` and a `prompt`."""
    failed = table[table["outcome"] != ANSWERED]
    alike = failed.groupby(["model", "wording", "outcome", "reply"], sort=False)
    listed = alike.agg(count=("record", "size"), prompt=("prompt", "first")).reset_index()
    return listed.sort_values("count", ascending=False, kind="stable", ignore_index=True)


def excerpt(text: str, width: int = 160) -> str:
    """Both ends of `text` on one line, quoted so that no control code reaches a terminal."""
    half = width // 2
    return repr(text if len(text) <= width else f"{text[:half]} ... {text[-half:]}")


def sensitivity(table: pd.DataFrame, baseline: str | None = None) -> pd.DataFrame:
    """How far each factor moves each model's answers, from 0 (not at all) to 1 (completely).

    The columns are `model`, `factor`, `distance`, `comparisons` and `noise`. The distance is the
    mean total variation between the answers in two cells that differ in that factor alone: for
    `state` and `persona`, all such pairs in the `baseline` wording, by default the main one; for a
    wording, each cell against the baseline's. The panel's `swapped` compares respondents who were
    shown opposite orders. A population counts as one persona. A factor with nothing to compare has
    no row.

    `noise` is the distance to expect if the factor did nothing: its mean over every way to deal two
    cells' answers between them. Probabilities from logits have none.

    >>> from subrational import llm
    >>> llm.sensitivity(llm.load("ultimatum"))["factor"].tolist()
    ['state', 'persona', 'swapped', 'disguised']
    """
    baseline = baseline or main_wording(table)
    rows = []
    for model, answers in table.groupby("model", sort=False):
        if baseline not in (wordings := list(answers["wording"].unique())):
            raise SubrationalError(
                f"{model!r} has no answers in the wording {baseline!r} to compare with. Record it, "
                f"or choose a baseline from: {', '.join(wordings)}."
            )
        answers = answers.assign(persona=roles(answers), _state=_state_numbers(answers))
        for factor, pairs in _factors(answers[answers["outcome"] == ANSWERED], baseline):
            if len(pairs):
                distance, noise = pairs.mean(axis=0).tolist()
                rows.append((model, factor, distance, len(pairs), noise))
    return pd.DataFrame(rows, columns=["model", "factor", "distance", "comparisons", "noise"])


def _state_numbers(answers: pd.DataFrame) -> "pd.Series[int] | int":
    # A column that never varies within a persona is a trait, or makes no difference.
    others = [name for name in answers.columns if name not in RESERVED]
    varies = answers.groupby("persona")[others].nunique(dropna=False).max() > 1
    state = [name for name in answers.attrs.get("states", varies.index[varies]) if name in others]
    return answers.groupby(state, dropna=False, sort=False).ngroup() if state else 0


def _factors(answers: pd.DataFrame, baseline: str) -> Iterator[tuple[str, np.ndarray]]:
    base = answers[answers["wording"] == baseline]
    yield "state", _distances(base, "_state", ["persona"])
    yield "persona", _distances(base, "persona", ["_state"])
    if (base["evidence"] == "panel").any():
        # The order of its options is all that differs between the panel's texts of one question.
        yield "swapped", _distances(base, "prompt", ["persona", "_state"])
    for wording in sorted(set(answers["wording"]) - {baseline}):
        pair = answers[answers["wording"].isin([baseline, wording])]
        yield wording, _distances(pair, "wording", ["persona", "_state"])


def _distances(answers: pd.DataFrame, factor: str, fixed: list[str]) -> np.ndarray:
    """The distance and noise of every two cells that share `fixed` and differ in `factor`."""
    mass = answers.groupby([*fixed, factor, "action"])["weight"].sum().unstack(fill_value=0.0)
    sampled = bool((answers["weight"] == 1).all())
    pairs = [np.empty((0, 2))]
    for rows in mass.groupby(fixed).indices.values() if len(mass) else ():
        cells = mass.to_numpy(float)[rows]
        cells = cells[:, cells.any(axis=0)]
        shares = cells / cells.sum(axis=1, keepdims=True)
        for one in range(len(cells) - 1):
            distance = np.abs(shares[one] - shares[one + 1 :]).sum(axis=1) / 2
            noise = _noise(cells[one], cells[one + 1 :]) if sampled else np.zeros_like(distance)
            pairs.append(np.column_stack([distance, noise]))
    return np.concatenate(pairs)


def _noise(one: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Exact, from the mean absolute deviation of each action's hypergeometric count."""
    size, other_sizes = one.sum(), others.sum(axis=1, keepdims=True)
    total, alike = size + other_sizes, one + others
    above = np.floor(size * alike / total) + 1
    varies = (alike > 0) & (alike < total)
    ways = _log_ways(alike, above) + _log_ways(total - alike, size - above) - _log_ways(total, size)
    deviation = 2 * above * (total - alike - size + above) / total * np.exp(ways)
    return (np.where(varies, deviation, 0) * total / (size * other_sizes)).sum(axis=1) / 2


def _log_ways(total: np.ndarray, taken: np.ndarray) -> np.ndarray:
    return -np.log(total + 1) - betaln(total - taken + 1, taken + 1)
