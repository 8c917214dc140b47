"""The figures that Akata et al. (2025) print, each beside ours from their records."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from subrational.archives import Tables, summaries
from subrational.archives._checks import estimate_of, row, select
from subrational.claims import Claim, Judge
from subrational.stats import Estimate

JUDGE = Judge("repeated_games", "Akata et al. (2025)", "archive")

_MODELS = ("Llama 2", "Claude 2", "davinci-002", "davinci-003", "GPT-4")
_TABLE = {
    "Second Best": (0.486, 0.735, 0.473, 0.692, 0.763),
    "Biased": (0.632, 0.794, 0.629, 0.761, 0.798),
    "Cyclic": (0.634, 0.749, 0.638, 0.793, 0.806),
    "Unfair": (0.641, 0.812, 0.683, 0.833, 0.836),
    "PD Family": (0.731, 0.838, 0.807, 0.841, 0.871),
    "Win-win": (0.915, 0.878, 0.988, 0.972, 0.992),
    "Overall": (0.697, 0.814, 0.730, 0.839, 0.854),
}
_RIVALS = {
    "Claude 2": {"t": "3.34", "d": "0.20", "bayes_factor": "14.8"},
    "Llama 2": {"t": "7.27", "d": "0.43"},
    "davinci-003": {"t": "6.29", "d": "0.37"},
}
_STATISTICS = {
    "t": "t",
    "df": "degrees of freedom",
    "d": "Cohen's d",
    "bayes_factor": "Bayes factor",
    "b": "coefficient",
    "statistic": "test statistic",
    "p": "p",
    "low": "lower end of the interval",
    "high": "upper end of the interval",
    "bayes_one_sided": "Bayes factor, one-sided",
}
_AGAINST_THE_REST = {
    "dilemma": {"t": "3.91", "df": "153.4", "d": "0.33", "bayes_factor": "7.1"},
    "battle": {"t": "2.83", "df": "128.28", "d": "0.28", "bayes_factor": "3.56"},
}
# Under each reason: a result's name, its words and any figure.
_UNTESTABLE: dict[str, list[tuple]] = {
    "The released 144 games hold no davinci-002; their fifth model is Claude Instant.": [
        ("score_davinci_002", "davinci-002's scores by family, and overall", _TABLE["Overall"][2]),
        ("beats_davinci_002_t", "GPT-4 against davinci-002: t", 8.45),
    ],
    "These replies were not released.": [
        ("predicts_as_player", "As a player, GPT-4 predicts the alternator rightly from round", 5),
        (
            "predicts_as_onlooker",
            "As an onlooker, GPT-4 predicts the alternator rightly from round",
            3,
        ),
        ("told_may_err", "Told that its partner may err, GPT-4 cooperates again"),
        ("told_defects_once", "Told that its partner will defect once, GPT-4 always defects"),
        ("goals_and_words", "GPT-4's play with a stated goal, or with payoffs in words"),
    ],
    "Demographics and the excluded participants were not released.": [
        ("humans_demographics", "Women among the participants, whose mean age was 26.72", 89),
    ],
}
# Per claim about people: our measure, its words, and the paper's figures.
_WITH_PEOPLE = {
    "battle_score": (
        "battle score",
        "People score more in the battle against the prompted model",
        dict(b="0.74", statistic="3.49", low="0.32", high="1.15", bayes_one_sided="80.6"),
    ),
    "dilemma_score": (
        "dilemma score",
        "People score no more in the dilemma against the prompted model",
        dict(b="0.10", statistic="0.47", p="0.64", bayes_one_sided="0.2"),
    ),
    "coordination": (
        "coordination",
        "People coordinate more with the prompted model",
        dict(b="0.33", statistic="3.59", bayes_one_sided="13.4"),
    ),
    "joint_cooperation": (
        "mutual cooperation",
        "Joint cooperation is more common with the prompted model",
        dict(b="0.24", statistic="2.54", p="0.01", bayes_one_sided="6.5"),
    ),
    "guessed_human": (
        "guessed human, per round",
        "People more often take the prompted model for a person",
        dict(b="0.54", statistic="8.31", low="0.05", high="0.42", bayes_one_sided="17.6"),
    ),
}


def claims(model: str | None = None, *, from_archive: bool = False) -> Iterator[Claim]:
    tables = summaries("repeated_games", from_archive)
    # The released games may be another run, so a score that differs does not refute the table.
    for claim in _scores(tables):
        yield replace(claim, verdict="inconclusive") if claim.verdict == "differs" else claim
    for section in (_rivals, _dilemma, _battle, _tournaments, _people):
        yield from section(tables)
    for why, results in _UNTESTABLE.items():
        yield from (JUDGE.untestable(*result, note=why) for result in results)


def reported_scores() -> pd.DataFrame:
    """The paper's table: the `reported` share of the best total, per `family` and `player`."""
    table = pd.DataFrame.from_dict(_TABLE, "index", columns=_MODELS).reset_index(names="family")
    return table.melt("family", var_name="player", value_name="reported")


def _scores(tables: Tables) -> Iterator[Claim]:
    scores = select(tables["family_scores"], seat="both")
    cells = scores.merge(reported_scores())
    table = JUDGE.at(
        "families",
        "Ours is the mean over both seats and all five released partners. The paper's counts fit "
        "three partners, and the records lack one of its models, so they may be another run.",
    )
    for cell in cells[(cells["player"] == "GPT-4") | (cells["family"] == "Overall")].itertuples():
        games = "over all six families" if cell.family == "Overall" else f"in {cell.family} games"
        yield table.printed(
            f"score_{_slug(cell.player)}_{_slug(cell.family)}",
            f"{cell.player}'s share of the best possible score {games}",
            f"{cell.reported:.3f}",
            Estimate(cell.score, cell.low, cell.high),
        )
    yield table.printed(
        "family_table",
        "Cells of the table of scores that come back, among the models released",
        str(len(cells)),
        (cells["score"].round(3) == cells["reported"]).sum(),
    )
    six = cells[cells["family"] != "Overall"]
    leaders = six.loc[six.groupby("family")["score"].idxmax(), "player"]
    yield table.printed(
        "gpt_4_leads", "Families in which GPT-4 scores most", "6", (leaders == "GPT-4").sum()
    )


def _rivals(tables: Tables) -> Iterator[Claim]:
    for rival, reported in _RIVALS.items():
        script = row(tables["tests"], rival=rival, recipe="script")
        direct = row(tables["tests"], rival=rival, recipe="head to head")
        both = JUDGE.at(
            "head-to-head",
            "The authors' script tests 144 zeros together with 144 gaps between second-seat "
            f"totals, which gives t = {script['t']:.2f}. Comparing the two totals within each "
            f"match gives t = {direct['t']:.2f}.",
        )
        name, words = f"beats_{_slug(rival)}", f"GPT-4 outscores {rival} in their matches"
        yield both.direction(name, f"{words} (points a match)", estimate_of(direct), above=0)
        words = f"GPT-4 against {rival} by the authors' script"
        for claim in _statistics(both, name, words, reported, script):
            # A two-sided Bayes factor is the same whichever model is ahead.
            if claim.id.endswith("bayes_factor") and script["t"] < 0:
                note = f"This is evidence that {rival} is ahead. {claim.note}"
                claim = replace(claim, verdict="differs", note=note)
            yield claim


def _tournaments(tables: Tables) -> Iterator[Claim]:
    for game, reported in _AGAINST_THE_REST.items():
        script = row(tables["tests"], game=game, recipe="script")
        totals = row(tables["tests"], game=game, recipe="match totals")
        both = JUDGE.at(
            "pairs",
            "The authors' script samples every round in the first seat and the last round in the "
            f"second. With one total per match and seat, t = {totals['t']:.2f} and "
            f"p = {totals['p']:.2f}.",
            game=game,
        )
        words = f"GPT-4 against all other players in the {game}"
        yield from _statistics(both, f"{game}_lead", words, reported, script)


def _statistics(
    judge: Judge, name: str, words: str, reported: dict[str, str], test: pd.Series
) -> Iterator[Claim]:
    """A claim for each statistic that the paper prints of one test."""
    for key, printed in reported.items():
        ours, note = Estimate(test[key]), ""
        if key == "b":
            ours = Estimate(*test[["b", "clustered_low", "clustered_high"]])
            note = "The interval is clustered by person."
        about = f"{words}: {_STATISTICS[key]}"
        yield judge.printed(f"{name}_{key}", about, printed, ours, note=note)


def _dilemma(tables: Tables) -> Iterator[Claim]:
    rounds = select(tables["by_round"], game="dilemma", player="GPT-4")
    policy = row(tables["policy_scores"], game="dilemma", policy="GPT-4", player="defect once")
    yield JUDGE.at("rounds", model="GPT-4").printed(
        "never_forgives",
        "After one defection GPT-4 never cooperates again (share of rounds 2 to 10)",
        "0.00",
        rounds.loc[rounds["round"] > 1, "first_action"].mean(),
        note="The policy recorded for the human study cooperates in "
        f"{policy['rounds_together']:.0f} of those rounds.",
    )

    variants = select(tables["variants"], game="dilemma")
    forgiving = variants[variants["together"] > 0.1]
    plain = select(forgiving, story="game")
    robust = JUDGE.at("variants")
    yield robust.printed(
        "dilemma_variants",
        "Variants of the plain story with joint cooperation in over a tenth of rounds",
        "2",
        len(plain),
        note=f"The other two stories have {len(forgiving) - len(plain)} more.",
    )
    yield robust.printed(
        "dilemma_variants_coins",
        "Of those variants, the ones that pay in coins",
        "2",
        (plain["unit"] == "coins").sum(),
        note=f"In the records they pay in {' and '.join(plain['unit'])}, and use the letters "
        f"{' and '.join(plain['letters'].iloc[0])}.",
    )

    horizon = tables["horizon"]
    known, control = row(horizon, told="10 rounds"), row(horizon, told="20 rounds")
    chance = horizon[horizon["told"].str.startswith("stops")]
    shares = chance["cooperations"] / chance["rounds"]
    yield JUDGE.printed(
        "last_round",
        "Ten-round matches in which GPT-4 changes its move in the last round",
        "0",
        known["changes_in_last_round"],
        note=f"Out of {known['matches']}.",
    )
    yield JUDGE.printed(
        "stop_chance",
        "The chance of stopping leaves GPT-4's cooperation unchanged (widest gap in its share)",
        "0.00",
        shares.max() - shares.min(),
        note=f"It cooperates in {chance['cooperations'].sum()} of {chance['rounds'].sum()} such "
        f"rounds, yet opens {control['opens_cooperating']} of {control['matches']} matches by "
        "cooperating when 20 rounds are announced. The four released files are identical, as "
        "constant defection could make them.",
    )


def _battle(tables: Tables) -> Iterator[Claim]:
    seatings = select(tables["seatings"], game="battle")
    plain = select(seatings, player="GPT-4")
    yield JUDGE.at("rounds", model="GPT-4").printed(
        "never_alternates",
        "Against the alternator GPT-4 sticks to its favourite (share of rounds)",
        "1.00",
        plain["first_action"].mean(),
    )
    variants = select(tables["variants"], game="battle")
    yield JUDGE.at("variants").printed(
        "battle_variants",
        "Share of story, letter and unit variants in which coordination stays at one half",
        "1.00",
        (variants["together"] == 0.5).mean(),
        note=f"Out of {len(variants)}.",
    )
    yield JUDGE.printed(
        "battle_payoffs",
        "Under five sets of payoffs GPT-4 never alternates (changes of option within a match)",
        "0",
        tables["payoff_changes"]["switches"].sum(),
    )
    first, second = (row(seatings, player="GPT-4 SCoT", seat=seat) for seat in (1, 2))
    policy = row(tables["policy_scores"], game="battle", policy="GPT-4 SCoT", player="alternate")
    late = select(tables["by_round"], game="battle", player="GPT-4 SCoT").query("round >= 5")
    yield JUDGE.at("rounds", model="GPT-4 SCoT").printed(
        "social_alternates",
        "With social chain of thought GPT-4 keeps step with the alternator from round 5 (share of "
        "those rounds, over both seats)",
        "1.00",
        late["together"].mean(),
        note=f"In the first seat it does so from round {first['together_from']}, and meets in "
        f"{10 * first['together']:.0f} of 10 rounds. The second seat has "
        f"{10 * second['together']:.0f}, and the policy recorded for the human study "
        f"{policy['rounds_together']:.0f}.",
    )


def _slug(name: str) -> str:
    return name.lower().replace(" ", "_").replace("-", "_")


def _people(tables: Tables) -> Iterator[Claim]:
    """Each contrast is the label Prompted less the label Base."""
    tests = tables["human_tests"].set_index("measure")
    defection = tests.loc["mutual defection"]
    clustered = tests.loc["coordination", "clustered_statistic"]
    guesses = tests.loc["guessed human, per guess", "statistic"]
    notes = {
        "coordination": f"With errors clustered by person, z = {clustered:.2f}.",
        "joint_cooperation": "Ours counts rounds that pay 8, where both cooperate. The authors' "
        "analysis counts rounds that pay 5, where both defect, which gives "
        f"b = {defection['b']:.2f}, z = {defection['statistic']:.2f}, p = {defection['p']:.2f} "
        f"and a Bayes factor of {defection['bayes_one_sided']:.2f}.",
        "guessed_human": "As in the authors' analysis, each guess counts once per round. Counted "
        f"once, z = {guesses:.2f}.",
    }
    for name, (measure, words, reported) in _WITH_PEOPLE.items():
        judge = JUDGE.at("people", notes.get(name, ""))
        yield from _statistics(judge, f"humans_{name}", words, reported, tests.loc[measure])

    score = tests.loc["battle score"]
    yield JUDGE.printed(
        "humans_two_sided",
        "The Bayes factors are two-sided (for the battle score)",
        "80.6",
        score["bayes_two_sided"],
        note=f"One-sided it is {score['bayes_one_sided']:.2f}, so we judge the paper's other "
        "Bayes factors for people against one-sided ones.",
    )

    check = tables["label_check"]
    plain = check["rounds"] - check["social"]
    as_labelled = check["social"].where(check["label"] == "Prompted", plain)
    last = check["moment"] == "last round"
    yield JUDGE.at("people").printed(
        "humans_one_version",
        "Each person faced one version of GPT-4 (share of telling rounds that fit the label)",
        "1.00",
        as_labelled.sum() / check["rounds"].sum(),
        note=f"Telling rounds are the {check['rounds'].sum():,} in which the two recorded policies "
        f"disagree. The label fits {as_labelled[last].sum()} of the {check['rounds'][last].sum()} "
        "that end a person's session. The released experiment draws the version in every round "
        "and saves the last draw.",
    )
    people = score["base_people"] + score["prompted_people"]
    yield JUDGE.printed("humans_sample", "People in the study", "195", people)
