"""Claims about the study with people. Each contrast is the label Prompted less the label Base."""

from collections.abc import Iterator

from subrational.archives import Tables
from subrational.archives.akata2025.checks._judge import judge, row
from subrational.claims import Claim
from subrational.stats import Estimate

_FIGURE = "people"
_STATISTICS = {
    "b": "coefficient",
    "statistic": "test statistic",
    "p": "p",
    "low": "lower end of the interval",
    "high": "upper end of the interval",
    "bayes_one_sided": "Bayes factor, one-sided",
}
# Per claim: the measure, its words, and the paper's figures.
_REPORTED = {
    "battle_score": (
        "battle score",
        "People score more in the battle against the prompted model",
        {
            "b": "0.74",
            "statistic": "3.49",
            "low": "0.32",
            "high": "1.15",
            "bayes_one_sided": "80.6",
        },
    ),
    "dilemma_score": (
        "dilemma score",
        "People score no more in the dilemma against the prompted model",
        {"b": "0.10", "statistic": "0.47", "p": "0.64", "bayes_one_sided": "0.2"},
    ),
    "coordination": (
        "coordination",
        "People coordinate more with the prompted model",
        {"b": "0.33", "statistic": "3.59", "bayes_one_sided": "13.4"},
    ),
    "joint_cooperation": (
        "mutual cooperation",
        "Joint cooperation is more common with the prompted model",
        {"b": "0.24", "statistic": "2.54", "p": "0.01", "bayes_one_sided": "6.5"},
    ),
    "guessed_human": (
        "guessed human, per round",
        "People more often take the prompted model for a person",
        {
            "b": "0.54",
            "statistic": "8.31",
            "low": "0.05",
            "high": "0.42",
            "bayes_one_sided": "17.6",
        },
    ),
}


def human_claims(tables: Tables) -> Iterator[Claim]:
    notes = _second_calculations(tables)
    for name, (measure, words, reported) in _REPORTED.items():
        test = row(tables["human_tests"], measure=measure)
        for statistic, value in reported.items():
            interval = (test["clustered_low"], test["clustered_high"]) if statistic == "b" else ()
            yield judge(_FIGURE, notes.get(name, "")).printed(
                f"humans_{name}_{statistic}",
                f"{words}: {_STATISTICS[statistic]}",
                value,
                Estimate(test[statistic], *interval),
                note="The interval is clustered by person." if interval else "",
            )

    score = row(tables["human_tests"], measure="battle score")
    yield judge("").printed(
        "humans_two_sided",
        "The Bayes factors are two-sided (for the battle score)",
        "80.6",
        score["bayes_two_sided"],
        note=f"One-sided it is {score['bayes_one_sided']:.2f}, so we judge the paper's other "
        "Bayes factors for people against one-sided ones.",
    )

    check = tables["label_check"]
    as_labelled = check["social"].where(
        check["label"] == "Prompted", check["rounds"] - check["social"]
    )
    last = check["moment"] == "last round"
    yield judge(_FIGURE).printed(
        "humans_one_version",
        "Each person faced one version of GPT-4 (share of telling rounds that fit the label)",
        "1.00",
        as_labelled.sum() / check["rounds"].sum(),
        note=f"Telling rounds are the {check['rounds'].sum():,} in which the two recorded policies "
        f"disagree. The label fits {as_labelled[last].sum()} of the {check['rounds'][last].sum()} "
        "that end a person's session. The released experiment draws the version in every round "
        "and saves the last draw.",
    )
    yield judge("").printed(
        "humans_sample",
        "People in the study",
        "195",
        score["base_people"] + score["prompted_people"],
    )
    yield judge("").untestable(
        "humans_demographics",
        "Women among the participants, whose mean age was 26.72",
        89,
        note="Demographics and the excluded participants were not released.",
    )


def _second_calculations(tables: Tables) -> dict[str, str]:
    tests = tables["human_tests"].set_index("measure")
    defection = tests.loc["mutual defection"]
    clustered = tests.loc["coordination", "clustered_statistic"]
    guesses = tests.loc["guessed human, per guess", "statistic"]
    return {
        "coordination": f"With errors clustered by person, z = {clustered:.2f}.",
        "joint_cooperation": "Ours counts rounds that pay 8, where both cooperate. The authors' "
        "analysis counts rounds that pay 5, where both defect, which gives "
        f"b = {defection['b']:.2f}, z = {defection['statistic']:.2f}, p = {defection['p']:.2f} "
        f"and a Bayes factor of {defection['bayes_one_sided']:.2f}.",
        "guessed_human": "As in the authors' analysis, each guess counts once per round. Counted "
        f"once, z = {guesses:.2f}.",
    }
