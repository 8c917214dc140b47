"""What Hayes et al.'s abstract says, judged on the authors' records and tried on other models."""

from collections.abc import Iterator

import pandas as pd

from subrational import llm
from subrational.archives import summaries
from subrational.archives.hayes2024._claims import (
    chat_cells,
    claims,
    effect_in,
    hidden_state_scores,
)
from subrational.claims import Checks, Finding, Target, Trial
from subrational.experiments.bandit_bias.runs import on_card, run_scores
from subrational.fitting.bandit import EXCESS
from subrational.page import comparison
from subrational.stats import Estimate, t_interval

_CHAPTER, _TRAINING = "bandit_bias", "training accuracy"
_MEASURES = {
    EXCESS: "points of relative choice rate above a payout maximiser's",
    _TRAINING: "points of training accuracy that comparisons add",
    "transfer accuracy": "points of transfer accuracy that comparisons add, scored by payout",
}


def findings(model: str | None = None, *, from_archive: bool = False) -> Iterator[Finding]:
    checks = Checks("Hayes et al. (2024)", claims(from_archive=from_archive))
    cells = chat_cells(summaries(_CHAPTER, from_archive)["measures"])
    subjects = _subjects(model)
    ours = {name: claim.estimate.value for name, claim in checks.items()}
    probe, payout_alone = hidden_state_scores()
    wins = checks["relative_models_win_cell"].estimate

    def points(name: str) -> str:
        return _points(checks[name].estimate)

    def over_models(name: str, measure: str) -> str:
        by_cell = effect_in(cells[measure])
        positive = (by_cell.groupby("agent").mean() > 0).sum()
        return (
            f"{points(name)} over the four models, and is positive for {positive} of them. With "
            f"the {len(by_cell)} pairs of task and model as units, it would be "
            f"{_points(t_interval(by_cell))}."
        )

    def reading(prompt: str) -> str:
        low, high = payout_alone[prompt]
        return f"{probe[prompt].value:.1%} of the time (made-up layers: {low:.0%} to {high:.0%})"

    def tried(measure: str, side: int) -> tuple[Trial, ...]:
        trials = (_trial(name, rows, cells, measure, side) for name, rows in subjects.items())
        # A reader's model is listed even where it has no answers, so that the gap shows.
        return tuple(each for each in trials if each.ours is not None or each.subject == model)

    yield checks.finding(
        "relative_value_bias",
        "Like people, chat models favour a slot machine for having won its group.",
        "Their relative choice rate, less a payout maximiser's, is "
        f"{over_models('bias_both', EXCESS)} It is {100 * ours['bias_standard']:+.1f} with the "
        f"standard prompt, and {100 * ours['bias_comparisons']:+.1f} with comparisons. In "
        f"Task 1, people's is {points('people_task1')}.",
        "bias_(both|standard|comparisons)|people_|comparisons_bias",
        decided_by="bias_both",
        trials=tried(EXCESS, 1),
        human_like=True,
    )
    yield checks.finding(
        "comparisons_help_training",
        "Saying which machine paid more helps a model while it trains.",
        f"The change in training accuracy is {over_models('comparisons_training', _TRAINING)}",
        "comparisons_training",
        decided_by="comparisons_training",
        trials=tried(_TRAINING, 1),
    )
    yield checks.finding(
        "comparisons_hurt_transfer",
        "Saying which machine paid more hurts a model's later choices between groups.",
        "By the authors' scores, transfer accuracy moves by "
        f"{points('comparisons_transfer')} over the four models. Task 4's scores do not follow "
        f"its payouts. By payout, it moves by {points('comparisons_transfer_by_payoff')}.",
        "comparisons_transfer|comparisons_task4",
        decided_by="comparisons_transfer_by_payoff",
        trials=tried("transfer accuracy", -1),
    )
    yield checks.finding(
        "relative_learner",
        "A simple learner that encodes relative outcomes describes models' choices well.",
        f"Such a learner wins {wins.value:.1%} of the {len(cells)} cells ({wins.low:.0%} to "
        f"{wins.high:.0%} over the four models). "
        f"Comparisons take its weight on them from {ours['omega_standard']:.2f} to "
        f"{ours['omega_comparisons']:.2f}.",
        "relative_models|simulated|wins_|omega_|alpha_|bias_first|confirmation",
        decided_by="relative_models_win_cell",
    )
    yield checks.finding(
        "pretrained_bias",
        "A model with no chat training has the relative value bias too.",
        "Gemma-7b's relative choice rate differs from a payout maximiser's by "
        f"{points('pretrained_bias_both')}, over its runs. That rests on one prompt: the "
        f"difference is {100 * ours['pretrained_bias_comparisons']:+.1f} with comparisons, and "
        f"{100 * ours['pretrained_bias_standard']:+.1f} without.",
        "pretrained_bias|comparisons_pretrained",
        decided_by="pretrained_bias_both",
        fragile=checks["pretrained_bias_standard"].verdict != "reproduced",
    )
    yield checks.finding(
        "hidden_states",
        "Relative value can be read from a pretrained model's last hidden layer.",
        "A machine's rank follows from its payout here, so we set a probe of Gemma's layer "
        "beside made-up layers that hold only payouts. On unseen histories it names the higher "
        f"rank {reading('standard')} with the standard prompt, and {reading('comparisons')} "
        "when the prompt spells out the comparisons.",
        "hidden_",
        decided_by="hidden_units",
        exploratory="The probe and its control are ours, made with the results in view.",
    )


def _points(share: Estimate) -> str:
    return "{:+.1f} points ({:+.1f} to {:+.1f})".format(*share.scaled(100))


def _subjects(model: str | None) -> dict[str, pd.DataFrame]:
    """Each subject's scores by run. The card's bandit stands in where the chapter was not asked."""
    # The panel never played these tasks.
    chosen = model is not None and model != "panel"
    found = {}
    for name in [str(model)] if chosen else comparison.CONTROLS:
        if name not in llm.models(_CHAPTER) and name in llm.models("card"):
            found[name] = run_scores(on_card(name))
        elif chosen or name in llm.models(_CHAPTER):
            found[name] = run_scores(llm.load(_CHAPTER, name))
    return found


def _trial(name: str, scores: pd.DataFrame, cells: pd.DataFrame, measure: str, side: int) -> Trial:
    """The effect to match is that of the paper's models, in the tasks and prompts played."""
    rows = scores.query("measure == @measure and prompt in ['standard', 'comparisons']")
    rows = rows.join(cells[measure].groupby(["task", "prompt"]).mean(), on=["task", "prompt"])
    by_run = rows.set_index(["task", "run", "prompt"])
    runs, played = (effect_in(by_run[column].rename(measure)) for column in ("value", measure))
    effect, where, why = played.mean(), "with the same tasks and prompts", ""
    if not side * effect > 0:
        effect, where = effect_in(cells[measure]).mean(), "over all tasks"
        why = "the paper's own models show no such effect in the tasks that it played"
    if runs.empty:
        why = "it has too few readable answers to the prompts that this needs"
    why = comparison.why_uncounted(name) or why
    tasks = " and ".join(map(str, sorted(set(rows["task"]))))
    target = Target(
        _MEASURES[measure] + (f", in Task {tasks}" if tasks else ""),
        100 * effect,
        f"Our mean of the paper's four models, {where}",
        within=(-100, 100),
    )
    return target.tried(name, "recorded", t_interval(runs).scaled(100), why)
