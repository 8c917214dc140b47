"""What the preprint's abstract says, judged on the authors' records and tried on other models."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from subrational import llm
from subrational.archives.hayes2024._cells import RATE, chat_cells, comparisons_less_standard
from subrational.claims import Claim, Finding, Trial, numbers_of, trial
from subrational.experiments.bandit_bias.runs import LARGEST_RECORDED, card_scores, run_scores
from subrational.fitting.bandit import EXCESS
from subrational.stats import t_interval

_CHAPTER = "bandit_bias"
_CONTROL = "HuggingFaceTB/SmolLM2-"
_SHIPPED = (LARGEST_RECORDED, f"{_CONTROL}360M-Instruct")
_CONCLUSIONS = {"reproduced": "holds", "differs": "does_not_hold", "inconclusive": "inconclusive"}
_MEASURES = {
    EXCESS: "the relative choice rate, less a payout maximiser's",
    "training accuracy": "the change in training accuracy that comparisons bring",
    "transfer accuracy": "the change in transfer accuracy that comparisons bring, by payout",
}


def findings_of(
    claims: Sequence[Claim], measures: pd.DataFrame, model: str | None
) -> list[Finding]:
    by_name = {claim.id.partition(".")[2]: claim for claim in claims}
    subjects, cells = dict(_subjects(model)), chat_cells(measures)

    def finding(name: str, words: str, ours: str, checks: list[str], **more: Any) -> Finding:
        """The first check gives the conclusion and the figure."""
        beneath = [by_name[check] for check in checks]
        return Finding(
            f"{_CHAPTER}.{name}",
            "Hayes et al. (2024)",
            words,
            ours,
            tuple(claim.id for claim in beneath),
            numbers=numbers_of(c.verdict for c in beneath if isinstance(c.reported, float)),
            conclusion=_CONCLUSIONS[beneath[0].verdict],
            figure=beneath[0].figure,
            view=beneath[0].view,
            **more,
        )

    def named(*starts: str) -> list[str]:
        return [name for start in starts for name in by_name if name.startswith(start)]

    def points(name: str) -> str:
        found = by_name[name]
        ours, low, high = (100 * (x or 0) for x in (found.ours, found.low, found.high))
        return f"{ours:+.1f} points ({low:+.1f} to {high:+.1f})"

    def tried(measure: str, side: int) -> tuple[Trial, ...]:
        trials = (_trial(name, rows, cells, measure, side) for name, rows in subjects.items())
        # A reader's model is listed even where it has no answers, so that the gap shows.
        return tuple(each for each in trials if each.ours is not None or each.subject == model)

    ours = {name: claim.ours or 0.0 for name, claim in by_name.items()}
    return [
        finding(
            "relative_value_bias",
            "Like people, chat models favour a slot machine for having won its group.",
            "Their relative choice rate differs from a payout maximiser's by "
            f"{points('bias_both')}: by {100 * ours['bias_standard']:+.1f} with the standard "
            f"prompt, and {100 * ours['bias_comparisons']:+.1f} with comparisons. In Task 1, "
            f"people's differs by {points('people_task1')}.",
            [*named("bias_both", "bias_s", "bias_c", "people_"), "comparisons_bias"],
            trials=tried(EXCESS, 1),
            human_like=True,
        ),
        finding(
            "comparisons_help_training",
            "Saying which machine paid more helps a model while it trains.",
            f"Training accuracy moves by {points('comparisons_training')}.",
            ["comparisons_training"],
            trials=tried("training accuracy", 1),
        ),
        finding(
            "comparisons_hurt_transfer",
            "Saying which machine paid more hurts a model's later choices between groups.",
            f"By the authors' scores, transfer accuracy moves by {points('comparisons_transfer')}. "
            f"Task 4's scores do not follow its payouts. Scored by payout, the change is "
            f"{points('comparisons_transfer_by_payoff')}.",
            ["comparisons_transfer_by_payoff", "comparisons_transfer", *named("comparisons_task4")],
            trials=tried("transfer accuracy", -1),
        ),
        finding(
            "relative_learner",
            "A simple learner that encodes relative outcomes describes models' choices well.",
            f"Such a learner wins {ours['relative_models_win_cell']:.0f} of the {len(cells)} "
            f"cells. Comparisons take its weight on them from {ours['omega_standard']:.2f} to "
            f"{ours['omega_comparisons']:.2f}.",
            named("relative_models", "simulated", "wins_", "omega_", "alpha_", "bias_f", "confirm"),
        ),
        finding(
            "pretrained_bias",
            "A model with no chat training has the relative value bias too.",
            "Gemma-7b's relative choice rate differs from a payout maximiser's by "
            f"{points('pretrained_bias_both')}. That rests on one prompt: the difference is "
            f"{100 * ours['pretrained_bias_comparisons']:+.1f} with comparisons, and "
            f"{100 * ours['pretrained_bias_standard']:+.1f} without.",
            [*named("pretrained_bias"), "comparisons_pretrained"],
        ),
        finding(
            "hidden_states",
            "Relative value can be read from a pretrained model's last hidden layer.",
            f"On histories that it never saw, a probe names the higher rank "
            f"{ours['hidden_units_standard']:.1%} of the time with the standard prompt, and "
            f"{ours['hidden_units_comparisons']:.1%} with comparisons. Chance is a half.",
            named("hidden_units", "hidden_count"),
        ),
    ]


def _subjects(model: str | None) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each subject's scores by run. The card's bandit stands in where the chapter was not asked."""
    # The panel never played these tasks.
    chosen = model is not None and model != "panel"
    for name in [str(model)] if chosen else _SHIPPED:
        if name not in llm.models(_CHAPTER) and name in llm.models("card"):
            yield name, card_scores(name)
        elif chosen or name in llm.models(_CHAPTER):
            yield name, run_scores(llm.load(_CHAPTER, name))


def _trial(name: str, scores: pd.DataFrame, cells: pd.DataFrame, measure: str, side: int) -> Trial:
    """The paper's effect is that of its four models in the tasks and prompts that `name` played."""
    rows = scores[(scores["measure"] == measure) & scores["prompt"].isin(cells["prompt"])]
    if measure == EXCESS:
        runs = rows.groupby(["task", "run"])["value"].mean()
        theirs = cells[RATE] - cells["ideal"]
        matched = theirs.groupby([cells["task"], cells["prompt"]]).mean()
        played = matched.reindex(pd.MultiIndex.from_frame(rows[["task", "prompt"]]))
    else:
        runs = comparisons_less_standard(
            rows.set_index(["task", "run", "prompt"])["value"]
        ).dropna()
        theirs = comparisons_less_standard(cells.set_index(["task", "agent", "prompt"])[measure])
        played = theirs.groupby("task").mean().reindex(runs.index.get_level_values("task"))
    paper, why = played.mean(), ""
    if not side * paper > 0:
        paper = theirs.mean()
        why = "the paper's own models show no such effect in the tasks that it played."
    if runs.empty:
        why = "it has too few readable answers to the prompts that this needs."
    if name.startswith(_CONTROL):
        why = "a tiny control model."
    tasks = " and ".join(map(str, sorted(set(rows["task"]))))
    words = _MEASURES[measure] + (f", in Task {tasks}" if tasks else "")
    return trial(name, "recorded", words, t_interval(runs), paper=paper, not_counted=why)
