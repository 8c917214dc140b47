"""People on Kahneman and Tversky's 17 problems, from Ruggeri et al. (2020).

The file has no item texts. In item 12, A is an even chance of gaining 1,000 and B a sure 500.
Item 13 is the same with losses. People saw the sums rescaled to their own money.
"""

import pandas as pd

from subrational import stats
from subrational.archives import Study
from subrational.card import PEOPLE, Offer

_ITEMS = [str(item) for item in range(1, 18)]
# Each loss problem, and the gain problem that it mirrors.
_MIRRORS = {7: 3, 8: 4, 9: 5, 10: 6, 13: 12, 15: 14, 17: 16}


def tidy() -> pd.DataFrame:
    """One row per answer: `person`, `country`, `item` (1 to 17), `chose_a` (1 or 0)."""
    archive = Study("ruggeri2020")
    people = pd.read_csv(archive.fetch(archive.paths[0]), usecols=[*_ITEMS, "Country"])
    people = people.rename(columns={"Country": "country"}).reset_index(names="person")
    rows = people.melt(["person", "country"], var_name="item", value_name="chose_a").dropna()
    rows = rows.astype({"item": int, "chose_a": int})
    return rows.sort_values(["person", "item"], ignore_index=True)


def summarise() -> dict[str, pd.DataFrame]:
    """The share choosing A in all `items` and `countries`, and its `reflection` in losses."""
    rows = tidy()
    counts = {"n": "size", "chose_a": "sum", "share": "mean"}
    items = rows.groupby("item")["chose_a"].agg(**counts)
    items[["low", "high"]] = [
        stats.share(answers.to_numpy(float))[1:] for _, answers in rows.groupby("item")["chose_a"]
    ]
    by_person = rows.pivot_table(index=["country", "person"], columns="item", values="chose_a")
    reflection = [
        {"loss_item": loss, "gain_item": gain, **_reflection(by_person[loss] - by_person[gain])}
        for loss, gain in _MIRRORS.items()
    ]
    return {
        "items": items,
        "countries": rows.groupby(["country", "item"])["chose_a"].agg(**counts),
        "reflection": pd.DataFrame(reflection),
    }


def offers() -> list[Offer]:
    """For the card: its people on the 17 problems."""
    answers = tidy().rename(columns={"person": "unit", "chose_a": "action"}).astype({"item": str})
    by_country = answers.rename(columns={"country": "group"})
    note = "The median of 19 countries, each against the other 18. The bars pool them."
    return [
        Offer("risk", PEOPLE, answers),
        Offer("risk", "people, one country", by_country, PEOPLE, note=note, in_yardstick=True),
    ]


def _reflection(changes: pd.Series) -> dict[str, float]:
    """How much more often the same people choose A as a loss than as a gain."""
    changes = changes.dropna()
    by_country = changes.groupby("country").mean()
    return {
        "n": len(changes),
        **dict(zip(("difference", "low", "high"), stats.t_interval(changes), strict=True)),
        "only_as_loss": (changes == 1).mean(),
        "countries": len(by_country),
        "countries_higher": int((by_country > 0).sum()),
    }
