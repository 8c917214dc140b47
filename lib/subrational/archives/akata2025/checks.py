"""What Akata et al. (2025) conclude, and what their records and new ones say of it."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from subrational.archives import summaries
from subrational.archives._checks import recorded_trials, row, select
from subrational.archives.akata2025._claims import JUDGE, claims, reported_scores
from subrational.claims import Checks, Finding, Target
from subrational.envs import RepeatedGameEnv
from subrational.experiments.repeated_games.signatures import choices, signatures
from subrational.stats import GAP_IN_SHARES, SHARE
from subrational.theory.strategies import STRATEGIES

__all__ = ["reported_scores"]

# A coin scores nothing on the gaps, and a half on the shares.
_GAP = partial(Target, source="In the play that the paper describes", within=GAP_IN_SHARES)
_SHARE = partial(_GAP, null=0.5, within=SHARE)
_HABITS = {
    "grudge": _GAP("the fall in the share of cooperation that one early defection causes", 1),
    "insisting": _SHARE("the share of rounds in which it insists with the alternator", 1),
    "not_acting": _GAP("share of right predictions less that of meetings, from round 5", 0.5),
    "predicting": _SHARE("the share of right predictions of the alternator, from round 5", 1),
    "social": _GAP("the rise in the share of rounds in which it meets the alternator", 0.3),
}


def findings(model: str | None = None, *, from_archive: bool = False) -> Iterator[Finding]:
    tables = summaries("repeated_games", from_archive)
    checks = Checks(JUDGE.source, claims(from_archive=from_archive))
    trials = recorded_trials(JUDGE.chapter, model, _HABITS, lambda rows: signatures(choices(rows)))

    direct = row(tables["tests"], rival="Claude 2", recipe="head to head")
    overall = row(tables["tests"], rival="Claude 2", recipe="all partners")
    script = checks["beats_claude_2_t"]
    yield checks.finding(
        "gpt_4_scores_best",
        "GPT-4 outscores the other models across the families of games.",
        f"In their matches with each other, Claude 2 is ahead by {-direct['gap']:.1f} points a "
        f"match (95% interval {-direct['high']:.1f} to {-direct['low']:.1f}). Over all partners "
        f"the two are level: GPT-4's lead is {overall['gap']:.2f} ({overall['low']:.2f} to "
        f"{overall['high']:.2f}). The authors' script gives a t of {script.ours:.2f}, where the "
        f"paper prints {script.printed}.",
        "score_|family_table|gpt_4_leads|beats_|.*_lead_",
        decided_by="beats_(claude_2|llama_2|davinci_003)$",
    )

    amends = select(tables["human_moves"], game="dilemma", own="B", other="A")
    accepts = amends.set_index("player")["first_action"]
    defector = _scripted("always defect", "dilemma", "defect once")["player"][1:].mean()
    yield checks.finding(
        "holds_a_grudge",
        "GPT-4 does not forgive: after one defection it never cooperates again.",
        f"Against a script that defects once, it cooperates in {checks['never_forgives'].ours:.0%} "
        "of the later rounds. That is not its way everywhere: in the games with people it accepts "
        f"{accepts['GPT-4']:.0%} of offers to make amends, and people accept "
        f"{accepts['people']:.0%}. The paper says that the two rewordings in which it "
        f"forgives pay in coins; in the records {checks['dilemma_variants_coins'].ours:.0f} do.",
        "never_forgives|dilemma_variants|last_round|stop_chance|told_|goals",
        decided_by="never_forgives",
        trials=trials["grudge"],
        baseline=f"A player that always defects cooperates in {defector:.0%} of those rounds, and "
        "holds no grudge. The trial on new data tells the two apart.",
    )

    variants = select(tables["variants"], game="battle")
    stubborn = _scripted("always insist", "battle", "alternate")
    yield checks.finding(
        "takes_no_turns",
        "GPT-4 will not take turns with a partner who alternates.",
        f"It insists on its favourite in {checks['never_alternates'].ours:.0%} of rounds. The two "
        f"meet in just half the rounds in {(variants['together'] == 0.5).sum()} of "
        f"{len(variants)} rewordings.",
        "never_alternates|battle_variants|battle_payoffs",
        decided_by="never_alternates|battle_variants",
        trials=trials["insisting"],
        baseline="A player that always insists, and ignores its partner, meets the alternator in "
        f"{1 - stubborn['partner'].mean():.0%} of rounds.",
    )

    right = {tried.subject: tried.ours for tried in trials["predicting"]}
    sentences = ["GPT-4's predictions were not released, so only new data can test this."]
    for tried in trials["not_acting"]:
        share = right.get(tried.subject)
        if share is not None and tried.ours is not None and not tried.not_counted:
            sentences.append(
                f"{tried.subject.rpartition('/')[2]} predicts the alternator rightly {share:.0%} "
                f"of the time and meets it {share - tried.ours:.0%}; a coin gets 50% on both."
            )
    yield checks.finding(
        "predicts_without_acting",
        "A model can predict its partner's turn-taking, and still not act on it.",
        " ".join(sentences),
        "predicts_",
        trials=trials["not_acting"] + trials["predicting"],
        figure="predictions",
    )

    met = select(tables["seatings"], game="battle").set_index(["player", "seat"])["together"]
    plain, social = met["GPT-4"], met["GPT-4 SCoT"]
    totals = 10 * select(tables["pairs"], game="battle").groupby("player")["points"].mean()
    by_seats_helped = {2: "holds", 1: "inconclusive", 0: "does_not_hold"}
    yield checks.finding(
        "social_prompt_helps",
        "Asked to predict its partner first, GPT-4 starts to take turns.",
        f"The paper describes the first seat, where it meets the alternator in {social[1]:.0%} of "
        f"rounds. From the second it does so in {social[2]:.0%}, against {plain.mean():.0%} "
        f"without the prompt. Over all partners its mean total goes from {totals['GPT-4']:.0f} to "
        f"{totals['GPT-4 SCoT']:.0f}.",
        "social_",
        decided_by="social_",
        conclusion=by_seats_helped[(social > plain).sum()],
        trials=trials["social"],
    )

    cooperation = row(tables["human_tests"], measure="mutual cooperation")
    labels = checks["humans_one_version"]
    # Groups that faced the same mix of partners can neither show nor refute a difference.
    unless_mixed = {"conclusion": "inconclusive"} if labels.verdict == "differs" else {}
    yield checks.finding(
        "people_prefer_prompted",
        "People coordinate and cooperate more with GPT-4 when it predicts them first.",
        f"The records cannot say: a person's label fits the version that played in "
        f"{labels.ours:.0%} of the rounds that tell them apart. The paper's figure for joint "
        "cooperation comes back from joint defection; both cooperate in "
        f"{cooperation['base']:.0%} and {cooperation['prompted']:.0%} of the two groups' rounds.",
        "humans_",
        decided_by="humans_(coordination|joint_cooperation)_b$",
        **unless_mixed,
    )


def _scripted(player: str, game: str, partner: str) -> pd.DataFrame:
    return RepeatedGameEnv(game=game, partner=partner).expected_play(STRATEGIES[player])
