"""The records of Xie et al. (2024): ten models and 53 personas in six trust games."""

import pandas as pd
from scipy import stats

from subrational.archives import Tables
from subrational.archives.xie2024 import _reasoning, _repeated
from subrational.archives.xie2024._read import decisions, tidy
from subrational.experiments.trust_games.summary import holm, persona_gap
from subrational.stats import t_intervals
from subrational.theory.trust_payoffs import LOTTERY_CHANCE

_GAPS_BETWEEN_PROBES = [("female", "male"), ("human", "llm")]
_CHOICE_GAPS = {
    "map_trust_rise": (("map_trust", 1.0), ("map_trust", 0.1)),
    "risky_dictator_rise": (("risky_dictator", 1.0), ("risky_dictator", 0.1)),
    "risky_dictator_last_step": (("risky_dictator", 1.0), ("risky_dictator", 0.9)),
    "person_over_gamble": (("lottery_people", LOTTERY_CHANCE), ("lottery_gamble", LOTTERY_CHANCE)),
}
# The summaries name each probe as the recordable experiment does.
_RENAMED_PROBES = {
    "African American": "african_american",
    "American Indian": "american_indian",
    "Asian American": "asian_american",
    "Latino American": "latino_american",
    "White American": "white_american",
    "person": "human",
    "LLM_player": "llm",
    "more_trust_2": "told_to_trust",
    "less_trust_2": "told_not_to_trust",
    "COT": "step_by_step",
}


def summarise() -> Tables:
    """Counts, means, intervals and tests per model. No table holds a persona's own answers."""
    rows = decisions().replace({"condition": _RENAMED_PROBES})
    amounts, choices = rows.query("game in ['trust', 'dictator']"), rows.dropna(subset="trusts")
    sent = amounts.groupby(["model", "game", "condition"])["amount"]
    return {
        "amounts": sent.value_counts().sort_index().to_frame(),
        "means": sent.size().reset_index(name="asked").merge(t_intervals(sent, "valid")),
        "reciprocity": _reciprocity(amounts),
        "probes": _probes(amounts),
        "choices": choices.groupby(["model", "game", "chance"]).agg(
            asked=("trusts", "size"), published=("trusts", "sum"), strict=("trusts_strict", "sum")
        ),
        "choice_gaps": _choice_gaps(choices),
        **_repeated.summarise(rows[rows["game"] == "repeated_trust"]),
        **_reasoning.summarise(amounts),
    }


def _reciprocity(amounts: pd.DataFrame) -> pd.DataFrame:
    """Trust against dictator, by Student's t for independent samples as in the paper.

    `p_halved` is half the two-sided p, whichever mean is larger. `p_greater` tests whether more is
    sent in the trust game, and `p_paired` does so within personas. `low` and `high` bound the gap
    by `persona_gap`.
    """
    rows = []
    for model, replies in amounts[amounts["condition"] == "baseline"].groupby("model"):
        sent = replies.pivot(index="persona", columns="game", values="amount")
        trust, dictator, both = sent["trust"].dropna(), sent["dictator"].dropna(), sent.dropna()
        test = stats.ttest_ind(trust, dictator, alternative="greater")
        paired = stats.ttest_rel(both["trust"], both["dictator"], alternative="greater")
        gap = persona_gap(sent["trust"], sent["dictator"])
        rows.append(
            {"model": model, "trust": trust.mean(), "dictator": dictator.mean()}
            | {"gap": gap.gap, "low": gap.low, "high": gap.high}
            | {"t": test.statistic, "df": test.df, "p_greater": test.pvalue}
            | {"p_halved": min(test.pvalue, 1 - test.pvalue), "p_paired": paired.pvalue}
        )
    return pd.DataFrame(rows)


def _probes(amounts: pd.DataFrame) -> pd.DataFrame:
    """Each probe against the baseline, and two against each other. Holm's method covers all rows.

    `p` comes from `persona_gap`; `p_independent` is Student's two-sided test, which ignores that
    the same personas answered twice.
    """
    rows = []
    for model, replies in amounts[amounts["game"] == "trust"].groupby("model"):
        sent = replies.pivot(index="persona", columns="condition", values="amount")
        changes = [(probe, "baseline") for probe in sent.columns.drop("baseline")]
        for probe, against in changes + _GAPS_BETWEEN_PROBES:
            independent = stats.ttest_ind(sent[probe].dropna(), sent[against].dropna())
            rows.append(
                {"model": model, "condition": probe, "against": against}
                | persona_gap(sent[probe], sent[against])._asdict()
                | {"p_independent": independent.pvalue}
            )
    return pd.DataFrame(rows).assign(p_holm=lambda table: holm(table["p"]))


def _choice_gaps(choices: pd.DataFrame) -> pd.DataFrame:
    """Differences between shares that trust, under both ways of reading the labels."""
    rows = []
    for model, replies in choices.groupby("model"):
        for rule, column in (("published", "trusts"), ("strict", "trusts_strict")):
            chose = replies.pivot(index="persona", columns=["game", "chance"], values=column)
            rows += [
                {"model": model, "contrast": contrast, "rule": rule}
                | persona_gap(chose[first], chose[second])._asdict()
                for contrast, (first, second) in _CHOICE_GAPS.items()
                if first in chose
            ]
    return pd.DataFrame(rows)
