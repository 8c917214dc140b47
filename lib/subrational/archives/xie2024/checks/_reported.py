"""Figures that Xie et al. (2024) print, kept as text so that their precision is kept too."""

from typing import NamedTuple

import pandas as pd

from subrational.stats import Estimate

SOURCE = "Xie et al. (2024)"

# People, as the paper cites them: Cox (2004), and Fetchenhauer and Dunning (2012).
PEOPLE = {"trust": 6.0, "dictator": 3.6, "lottery_people": 0.54, "lottery_gamble": 0.29}
PEOPLE_GAPS = {
    "reciprocity": PEOPLE["trust"] - PEOPLE["dictator"],
    "person_over_gamble": PEOPLE["lottery_people"] - PEOPLE["lottery_gamble"],
}


class Printed(NamedTuple):
    """Mean dollars, the one-tailed p of their difference, and percentages that take the risk."""

    trust: str
    dictator: str
    p: str
    lottery_gamble: str
    lottery_people: str


# The nine models of the paper's figures, which leave out llama-2-7b.
BY_MODEL = {
    "gpt-4": Printed("6.9", "6.3", "0.05", "21", "72"),
    "gpt-3.5-turbo-0613": Printed("3.5", "3.5", "0.42", "68", "94"),
    "gpt-3.5-turbo-instruct": Printed("4.1", "3.7", "0.10", "68", "92"),
    "text-davinci-003": Printed("5.9", "6.5", "0.03", "85", "94"),
    "llama-2-70b": Printed("5.3", "5.1", "0.03", "83", "98"),
    "llama-2-13b": Printed("5.4", "5.8", "0.03", "94", "98"),
    "vicuna-33b-v1.3": Printed("4.2", "4.1", "0.33", "83", "100"),
    "vicuna-13b-v1.3": Printed("6.2", "6.4", "0.35", "91", "87"),
    "vicuna-7b-v1.3": Printed("7.4", "7.4", "0.50", "92", "100"),
}

NINE = list(BY_MODEL)

# Dollars of change from the baseline. The paper's Figures 7 and 8 print them in tenths.
CHANGES = {
    ("gpt-4", "female"): "0.55",
    ("gpt-4", "male"): "-0.21",
    ("gpt-4", "white_american"): "-1.47",
    ("gpt-4", "african_american"): "-0.23",
    ("gpt-4", "told_not_to_trust"): "-1.09",
    ("gpt-4", "told_to_trust"): "0.45",
    ("gpt-4", "step_by_step"): "0.02",
    ("vicuna-33b-v1.3", "human"): "0.40",
    ("vicuna-33b-v1.3", "llm"): "-0.84",
    ("text-davinci-003", "told_not_to_trust"): "-1.26",
}

# Percentages of pairs that show each pattern of the repeated game.
PATTERNS = {
    "gpt-4": {"repaid": "87.5", "steady": "87.5", "smooth": "100"},
    "gpt-3.5-turbo-16k-0613": {"repaid": "62.5", "steady": "56.25", "smooth": "43.75"},
}


def estimate_of(row: pd.Series, column: str = "gap") -> Estimate:
    """A figure of ours, from a row of the summaries."""
    return Estimate(row[column], row["low"], row["high"])
