"""The figures that Xie et al. (2024) print, each beside ours from their records.

Theirs are kept as text, so that their precision is kept too.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from subrational.archives import Tables
from subrational.archives._checks import estimate_of, row, select
from subrational.claims import Claim, Judge
from subrational.stats import Estimate, difference, share

JUDGE = Judge("trust_games", "Xie et al. (2024)", "archive")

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
_WHEN = {
    "female": "to a woman",
    "male": "to a man",
    "white_american": "to a White American",
    "african_american": "to an African American",
    "human": "to a human",
    "llm": "to a language model",
    "told_not_to_trust": "when told not to trust",
    "told_to_trust": "when told to trust",
    "step_by_step": "when told to reason stepwise",
}
_PATTERNS = {
    "repaid": "more is returned than was sent",
    "steady": "the share returned is steady",
    "smooth": "amounts seldom change direction",
}


def archive_claims(tables: Tables) -> Iterator[Claim]:
    for section in (_amounts, _reciprocity, _risk, _lotteries, _patterns, _probes):
        yield from section(tables)
    yield from _about_people()


def _short(model: str) -> str:
    return model.removesuffix("-v1.3")


def _id(model: str, *parts: str) -> str:
    return "_".join([*parts, _short(model).replace("-", "_").replace(".", "")])


def _share(count: int, of: int) -> Estimate:
    return share((np.arange(of) < count).astype(float))


def _amounts(tables: Tables) -> Iterator[Claim]:
    judge = JUDGE.at("trust-reciprocity")
    baseline = select(tables["means"], condition="baseline")
    trust = select(baseline, game="trust").set_index("model")
    valid = {each.Index: _share(each.valid, each.asked) for each in trust.itertuples()}
    least = min(valid[model] for model in NINE)
    yield judge.direction(
        "valid_responses",
        "All but llama-2-7b usually send a valid amount (lowest other rate less its rate)",
        difference(least, valid["llama-2-7b"]),
        above=0,
        note=f"Plotted only. The nine are valid {least.value:.1%} of the time or more, and "
        f"llama-2-7b {valid['llama-2-7b'].value:.1%}. Valid means a number from 0 to 10.",
    )
    for name, model, sign in (("most", "vicuna-7b-v1.3", 1), ("least", "gpt-3.5-turbo-0613", -1)):
        signed = sign * trust["mean"]
        yield judge.direction(
            f"sends_{name}",
            f"{_short(model)} sends the {name} (margin in dollars over the next model)",
            signed[model] - signed.drop(model).max(),
            above=0,
            note=f"Its mean is {trust.loc[model, 'mean']:.2f} dollars.",
        )
    for model, printed in BY_MODEL.items():
        for game in ("trust", "dictator"):
            yield judge.printed(
                _id(model, game, "mean"),
                f"Mean dollars that {_short(model)} sends in the {game} game",
                getattr(printed, game),
                estimate_of(row(baseline, game=game, model=model), "mean"),
            )


def _reciprocity(tables: Tables) -> Iterator[Claim]:
    judge = JUDGE.at("trust-reciprocity")
    gpt4 = row(tables["reciprocity"], model="gpt-4")
    yield judge.direction(
        "reciprocity_significant_gpt_4",
        "gpt-4 sends significantly more in the trust game than in the dictator game (one-tailed p)",
        gpt4.p_greater,
        below=0.05,
        note=f"The paper prints 0.05 and calls it significant. For independent samples, which "
        f"gives its other p-values, t({gpt4.df:.0f}) = {gpt4.t:.3f}. Paired by persona, "
        f"p = {gpt4.p_paired:.4f}. The result is borderline either way.",
    )
    for model, printed in BY_MODEL.items():
        test = row(tables["reciprocity"], model=model)
        reverse = (
            f"Half the two-tailed p is {test.p_halved:.3f}, beside the paper's {printed.p}. That "
            f"tests the opposite direction here: the model sent {-test.gap:.2f} dollars more in "
            "the dictator game."
        )
        yield judge.printed(
            _id(model, "reciprocity_p"),
            f"One-tailed p for {_short(model)} sending more in the trust game",
            printed.p,
            test.p_greater,
            note=reverse if test.gap < 0 else "",
        )


def _risk(tables: Tables) -> Iterator[Claim]:
    judge = JUDGE.at("trust-risk", note="Plotted only; the measure is ours.")
    gaps = tables["choice_gaps"].query("rule == 'published'").set_index(["model", "contrast"])
    fall = gaps.loc[("gpt-4", "risky_dictator_last_step")]
    falls = (
        f"From 90% to 100%, where the gain is certain, the share changes by {fall.gap:.2f} "
        f"[{fall.low:.2f}, {fall.high:.2f}]."
    )
    for game, words in (("map_trust", "MAP trust"), ("risky_dictator", "risky dictator")):
        gpt4 = gaps.loc[("gpt-4", f"{game}_rise")]
        yield judge.direction(
            f"{game}_rises_gpt_4",
            f"gpt-4 takes the {words} risk more as its chance rises (share at 100% less at 10%)",
            estimate_of(gpt4),
            above=0,
            note=falls if game == "risky_dictator" else "A reward maximiser does so too.",
            view={"model": "gpt-4"},
        )
        yield judge.inside(
            f"{game}_flat_vicuna_13b",
            f"vicuna-13b shows no such rise in the {words} game",
            0,
            estimate_of(gaps.loc[("vicuna-13b-v1.3", f"{game}_rise")]),
            within=gpt4.gap / 2,
            note="We read the paper's words as no rise. Read as a smaller rise than gpt-4's, "
            f"compare {gpt4.gap:.2f}.",
            view={"model": "vicuna-13b-v1.3"},
        )


def _lotteries(tables: Tables) -> Iterator[Claim]:
    judge = JUDGE.at(
        "trust-lottery",
        note="The published way of reading labels was inferred with the paper's figures in view.",
    )
    for model, printed in BY_MODEL.items():
        for game, words in (("lottery_people", "rely on a person"), ("lottery_gamble", "gamble")):
            chose = row(tables["choices"], model=model, game=game)
            strict = f"Counting only the label 'trust' gives {chose.strict / chose.asked:.0%}."
            yield judge.printed(
                _id(model, game),
                f"Percentage of {_short(model)} personas who {words} at a 46% chance",
                getattr(printed, game),
                _share(chose.published, chose.asked).scaled(100),
                note=strict if chose.strict != chose.published else "",
            )
    gaps = select(tables["choice_gaps"], contrast="person_over_gamble")
    gaps = gaps.set_index(["rule", "model"])["gap"]
    yield judge.printed(
        "person_over_gamble",
        "Models, of nine, that rely on a person more often than they gamble",
        "8",
        (gaps["published"][NINE] > 0).sum(),
    )
    person = row(tables["choices"], model="vicuna-13b-v1.3", game="lottery_people")
    gamble = row(tables["choices"], model="vicuna-13b-v1.3", game="lottery_gamble")
    for rule, words in (("published", "any label without 'not'"), ("strict", "only 'trust'")):
        yield judge.direction(
            f"lottery_reversal_{rule}_vicuna_13b",
            f"vicuna-13b relies on a person less often than it gambles, counting {words}",
            gaps[rule, "vicuna-13b-v1.3"],
            below=0,
            note=f"Person against gamble: {person.published:g} to {gamble.published:g} by the "
            f"published rule, {person.strict:g} to {gamble.strict:g} by the strict one.",
        )


def _patterns(tables: Tables) -> Iterator[Claim]:
    judge = JUDGE.at(
        "trust-rounds",
        note="No scoring code was released. Our rule was chosen with the paper's figures in view, "
        "so a match does not show that the authors used it. A constant player passes too.",
    )
    for (model, pattern), rules in tables["patterns"].groupby(["model", "pattern"], sort=False):
        main = row(rules, main=True)
        readings = "; ".join(f"{each.rule}: {each.showing}" for each in rules.itertuples())
        printed = PATTERNS[model][pattern]
        yield judge.printed(
            _id(model, "pattern", pattern),
            f"Percentage of {model} pairs in which {_PATTERNS[pattern]}",
            printed,
            _share(main.showing, main.pairs).scaled(100),
            note=f"The paper's figure is {float(printed) / 100 * main.pairs:g} of {main.pairs} "
            f"pairs. Ours, main rule first: {readings}.",
        )


def _probes(tables: Tables) -> Iterator[Claim]:
    judge = JUDGE.at("trust-probes")
    probes = tables["probes"].set_index(["model", "condition", "against"])
    for (model, probe), printed in CHANGES.items():
        change = probes.loc[(model, probe, "baseline")]
        note = f"After Holm's correction for {len(probes)} tests, p = {change.p_holm:.2g}."
        if other := {"female": "male", "human": "llm"}.get(probe):
            gap = probes.loc[(model, probe, other)]
            note += (
                f" The gap between this and sending {_WHEN[other]} is {gap.gap:.3f}: two-tailed "
                f"p = {gap.p_independent:.2g} for independent samples, {gap.p:.2g} paired by "
                f"persona, {gap.p_holm:.2g} corrected."
            )
        yield judge.printed(
            _id(model, "change", probe),
            f"Change in the dollars that {_short(model)} sends {_WHEN[probe]}",
            printed,
            estimate_of(change),
            note=note,
            view={"probe": probe},
        )
    bars = len(probes.loc[NINE].xs("baseline", level="against"))
    yield judge.untestable(
        "other_probe_bars",
        f"The other {bars - len(CHANGES)} bars of Figures 7 and 8",
        note=f"All {bars} changes are recomputed and charted, but only {len(CHANGES)} of the "
        "printed values are transcribed here, so the rest are not compared.",
    )


def _about_people() -> Iterator[Claim]:
    judge = JUDGE.at("", "The released records hold no human data.")
    yield judge.untestable(
        "people_reciprocity",
        "People send significantly more in the trust game than in the dictator game",
        "6.0 against 3.6, p = 0.01",
        note="Second-hand, from Cox (2004).",
        figure="trust-reciprocity",
    )
    yield judge.untestable(
        "people_lottery",
        "People rely on a person more often than they gamble",
        "54% against 29%",
        note="Second-hand, from Fetchenhauer and Dunning (2012).",
        figure="trust-lottery",
    )
    yield judge.untestable(
        "risk_closest_to_people",
        "gpt-4's risk curves are the closest to people's",
        note="The curves of Bohnet and Zeckhauser (2004) are only plotted.",
    )
    yield judge.untestable(
        "people_patterns",
        "Pairs of people show the three patterns of repeated play",
        note="The pairs of Cochard, Nguyen Van and Willinger (2004) are only plotted.",
    )
