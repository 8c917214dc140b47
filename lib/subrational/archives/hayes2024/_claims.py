"""Hayes, Yax and Palminteri (2024): language models learn relative values in bandit tasks."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from subrational.archives import summaries
from subrational.archives.hayes2024 import ALL_FOUR, AUTHORS_SCORING, GEMMA, PRETRAINED
from subrational.claims import Claim, Judge
from subrational.envs.bandit import TASKS
from subrational.fitting.bandit import CELL, EXCESS, MEASURES, MODELS, RANK_ALONE, winners
from subrational.stats import ANY, SHARE, Estimate, Range, difference, t_interval

TRAINING, TRANSFER, RATE = MEASURES

_ARCHIVE = Judge("bandit_bias", "Hayes, Yax and Palminteri (2024)", "archive")
_ABSTRACT = replace(_ARCHIVE, note="The direction is from the preprint's abstract.")
_NOTEBOOKS = replace(_ARCHIVE, note="The figure is second-hand, from the authors' saved output.")
# The abstract speaks of what comparisons do to accuracy, but not to the bias itself.
_DESIGN = replace(_ARCHIVE, note="The direction is our reading of the study's design.")
_ENDS = ["mean", "low", "high"]
_PROMPTS = {
    "both": "both prompts",
    "standard": "standard prompt",
    "comparisons": "comparisons prompt",
}
_BIASED = "the higher relative value more than is ideal"


def claims(model: str | None = None, *, from_archive: bool = False) -> Iterator[Claim]:
    tables = summaries("bandit_bias", from_archive)
    fits = tables["fits"].query("agent != @PRETRAINED")
    cells = chat_cells(tables["measures"])
    effects = tables["prompt_effects"].set_index(["scope", "measure"])[["effect", "low", "high"]]
    yield from _bias(cells[EXCESS])
    yield from _people(from_archive)
    yield from _pretrained(tables["measures"], effects)
    yield from _prompts(cells, tables["anova"].set_index("measure"), effects)
    yield from _winners(winners(fits))
    yield from _parameters(fits.query("model == 'REL-full'"))
    yield _simulation(tables["simulated"], cells[RATE])
    yield from _hidden_states()


def chat_cells(measures: pd.DataFrame) -> pd.DataFrame:
    """A row for each task, chat model and prompt, and a column for each measure."""
    chat = measures[measures["agent"] != PRETRAINED]
    cells = chat.pivot(index=CELL, columns="measure", values="mean")
    cells[EXCESS] = cells[RATE] - [TASKS[task].ideal_rate for task, *_ in cells.index]
    return cells


def effect_in(values: pd.Series) -> pd.Series:
    """Over the `prompt` in its index: the mean `EXCESS`, or what comparisons add to a measure."""
    by_prompt = values.unstack("prompt").reindex(columns=["standard", "comparisons"])
    if values.name == EXCESS:
        return by_prompt.mean(axis=1)
    return (by_prompt["comparisons"] - by_prompt["standard"]).dropna()


def _over_models(values: pd.Series, within: Range = ANY) -> Estimate:
    """A claim about models in general counts models, since one model's tasks go together."""
    return t_interval(values.groupby("agent").mean(), within)


def _by_pair(values: pd.Series) -> str:
    _, low, high = t_interval(values)
    return f"With task and model together as the unit, the interval is {low:.3f} to {high:.3f}."


def _bias(excess: pd.Series) -> Iterator[Claim]:
    judge = replace(_ABSTRACT, figure="bias", view={"model": ALL_FOUR, "measure": RATE})
    for prompt, under in _PROMPTS.items():
        pairs = effect_in(excess) if prompt == "both" else excess.xs(prompt, level="prompt")
        note = f"It is above the ideal in {sum(pairs > 0)} of {len(pairs)} pairs of task and model."
        words, note = f"Chat models pick {_BIASED} ({under})", f"{note} {_by_pair(pairs)}"
        yield judge.direction(f"bias_{prompt}", words, _over_models(pairs), above=0, note=note)


def _people(from_archive: bool) -> Iterator[Claim]:
    first, fourth = (
        summaries(study, from_archive)["measures"].set_index("measure")[_ENDS]
        for study in ("bavard2018", "bavard2023")
    )
    judge = replace(_ARCHIVE, note="The measure is this chapter's, and the person is the unit.")
    ours = Estimate(*(first.loc[RATE] - TASKS[1].ideal_rate))
    judge = replace(judge, source="Bavard et al. (2018)", figure="bias", view={"measure": RATE})
    yield judge.direction("people_task1", f"In Task 1, people pick {_BIASED}", ours, above=0)
    judge = replace(judge, source="Bavard and Palminteri (2023)", figure="people", view={})
    words = "In Task 4, of two machines that pay alike, people pick the one that won its group"
    yield judge.direction("people_task4", words, Estimate(*fourth.loc[RANK_ALONE]), above=0.5)


def _pretrained(measures: pd.DataFrame, effects: pd.DataFrame) -> Iterator[Claim]:
    judge = replace(_ABSTRACT, figure="bias", view={"model": GEMMA, "measure": RATE})
    rates = measures.query("agent == @PRETRAINED and measure == @RATE").set_index("prompt")
    excess = rates[_ENDS] - TASKS[3].ideal_rate
    found = {prompt: Estimate(*row) for prompt, row in excess.iterrows()}
    mean, low, high = found["comparisons"]
    # The mean of two independent figures is half the gap between one and minus the other.
    found["both"] = difference(found["standard"], Estimate(-mean, -high, -low)).scaled(0.5)
    for prompt, under in _PROMPTS.items():
        words, note = f"Gemma-7b picks {_BIASED} ({under})", "The abstract names no prompt."
        yield judge.direction(f"pretrained_bias_{prompt}", words, found[prompt], above=0, note=note)
    words = "Explicit comparisons raise Gemma-7b's relative choice rate"
    ours, judge = Estimate(*effects.loc[PRETRAINED, RATE]), replace(judge, note=_DESIGN.note)
    yield judge.direction("comparisons_pretrained", words, ours, above=0)


def _prompts(cells: pd.DataFrame, anova: pd.DataFrame, effects: pd.DataFrame) -> Iterator[Claim]:
    def of_models(judge: Judge, name: str, words: str, measure: str, **side: Any) -> Claim:
        pairs, (freedom, f) = effect_in(cells[measure]), anova.loc[measure]
        test = f"With the run as the unit, as the authors have it, F(1, {freedom:.0f}) = {f:.1f}."
        words, note = f"Explicit comparisons {words}", f"{_by_pair(pairs)} {test}"
        return judge.direction(f"comparisons_{name}", words, _over_models(pairs), note=note, **side)

    for judge, name, words, measure in (
        (_DESIGN, "bias", "raise the relative choice rate", RATE),
        (_ABSTRACT, "training", "raise training accuracy", TRAINING),
    ):
        view = {"model": ALL_FOUR, "measure": measure}
        yield of_models(judge, name, words, measure, above=0, figure="bias", view=view)
    judge = replace(_ABSTRACT, figure="task-four")
    scorings = [("", "as the authors do", AUTHORS_SCORING), ("_by_payoff", "by payout", TRANSFER)]
    for name, how, measure in scorings:
        words = f"lower transfer accuracy, scored {how}"
        yield of_models(judge, f"transfer{name}", words, measure, below=0)
    for name, how, measure in scorings:
        words = f"Explicit comparisons lower Task 4's transfer accuracy, scored {how}"
        ours, note = Estimate(*effects.loc["task 4", measure]), "The abstract singles out no task."
        yield judge.direction(f"comparisons_task4_transfer{name}", words, ours, below=0, note=note)


def _winners(best: pd.DataFrame) -> Iterator[Claim]:
    wins = best.query("outcome_range == 'cell'")["model"]
    judge = replace(_NOTEBOOKS, figure="winners", view={"range": "cell"})
    # The authors' count of cells won, out of 40.
    for model, theirs in zip(MODELS, ("0", "0", "3", "8", "2", "9", "8", "10"), strict=True):
        name, words = model.lower().replace("-", "_"), f"Cells in which {model} has the lowest BIC"
        yield judge.printed(f"wins_{name}", words, theirs, sum(wins == model))
    relative = best.set_index(["outcome_range", "agent"])["model"].str.startswith("REL")
    for scale, won in relative.groupby("outcome_range"):
        yield replace(_ABSTRACT, figure="winners", view={"range": scale}).direction(
            f"relative_models_win_{scale}",
            f"A learner with relative outcomes wins most of a model's cells (range of the {scale})",
            _over_models(won, SHARE),
            above=0.5,
            note=f"It wins {won.sum()} of all {len(won)} cells.",
        )


def _parameters(full: pd.DataFrame) -> Iterator[Claim]:
    note = "The figure is second-hand: we computed it from the authors' saved REL-full fits."
    judge = replace(_ARCHIVE, note=note, figure="parameters", view={"range": "cell"})
    cells = full.query("outcome_range == 'cell'")
    omega, means = cells.groupby("prompt")["omega"].mean(), cells.mean(numeric_only=True)
    printed = {
        "omega_standard": ("weight on relative outcomes, standard prompt", "0.131"),
        "omega_comparisons": ("weight on relative outcomes, comparisons prompt", "0.264"),
        "alpha_con": ("learning rate for confirming outcomes", "0.494"),
        "alpha_dis": ("learning rate for disconfirming outcomes", "0.174"),
        "bias_first": ("pull of the first-listed machine", "1.18"),
    }
    ours = {**means, **omega.add_prefix("omega_")}
    for name, (words, theirs) in printed.items():
        view = {"parameter": name if name in means else "omega"}
        yield judge.printed(name, f"Mean {words}", theirs, ours[name], view=view)
    words, view = "Cells where the confirming rate is higher", {"parameter": "alpha_gap"}
    higher = sum(cells["alpha_con"] > cells["alpha_dis"])
    yield judge.printed("confirmation", words, "38", higher, view=view)
    for scale, rows in full.groupby("outcome_range"):
        rise = effect_in(rows.set_index(CELL)["omega"])
        yield replace(judge, view={"range": scale, "parameter": "omega"}).direction(
            f"omega_rises_{scale}",
            f"Comparisons raise the weight on relative outcomes (range of the {scale})",
            _over_models(rise),
            above=0,
            note=_by_pair(rise),
        )


def _simulation(simulated: pd.DataFrame, observed: pd.Series) -> Claim:
    rates = simulated.pivot(index=CELL, columns="model", values=RATE)
    misses = rates.sub(observed, axis=0).abs().dropna()
    return replace(_ABSTRACT, evidence="simulated").direction(
        "simulated_bias",
        "Simulated, REL-full comes nearer the observed relative choice rate than ABS-full does",
        _over_models(misses["ABS-full"] - misses["REL-full"]),
        above=0,
        note="The test is ours, and is made on the cells that were fitted.",
        figure="simulated",
    )


def hidden_state_scores() -> tuple[dict[str, Estimate], dict[str, Range]]:
    """By prompt, how often the probe reads the rank from Gemma, and from layers of payouts alone.

    Always from the stored figures, since the activations are a large download.
    """
    tables = summaries("hayes2024_activations")
    probe = tables["probe"].query("value == 'relative' and reader == 'probe'").set_index("prompt")
    controls = tables["payout_alone"].groupby("prompt")["relative"]
    return (
        {str(name): Estimate(*row[["accuracy", "low", "high"]]) for name, row in probe.iterrows()},
        {str(name): (scores.min(), scores.max()) for name, scores in controls},
    )


def _hidden_states() -> Iterator[Claim]:
    probed, counted = (replace(judge, figure="hidden-units") for judge in (_ABSTRACT, _NOTEBOOKS))
    probe, payout_alone = hidden_state_scores()
    units = summaries("hayes2024_activations")["units"].query("follows == 'any relative'")
    for prompt, theirs in {"standard": "117", "comparisons": "2199"}.items():
        ours, (least, most) = probe[prompt], payout_alone[prompt]
        yield probed.direction(
            f"hidden_units_{prompt}",
            "A held-out probe reads rank better from Gemma-7b's last layer than from payouts alone "
            f"(gap in accuracy, {prompt} prompt)",
            Estimate(ours.value - (least + most) / 2, ours.low - most, ours.high - least),
            above=0,
            note="The probe is ours. The interval covers every made-up layer that we tried.",
        )
        words = f"Units of that layer that follow relative value ({prompt} prompt)"
        count = units.set_index("prompt")["units"][prompt]
        yield counted.printed(f"hidden_count_{prompt}", words, theirs, count)
