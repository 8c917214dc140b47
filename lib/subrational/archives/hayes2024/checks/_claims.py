"""Hayes, Yax and Palminteri (2024): language models learn relative values in bandit tasks."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from subrational.archives import summaries
from subrational.archives.hayes2024 import AUTHORS_SCORING, PRETRAINED
from subrational.claims import Claim, Judge
from subrational.envs.bandit import TASKS
from subrational.fitting import bandit
from subrational.stats import ANY, SHARE, Estimate, Range, difference, t_interval

RATE = "relative choice rate"
# Choices of the model in the chapter's figure `bias`.
ALL_FOUR, GEMMA = "Mean of four chat models", "Gemma-7b, pretrained"

_ARCHIVE = Judge("bandit_bias", "Hayes, Yax and Palminteri (2024)", "archive")
_ABSTRACT = replace(_ARCHIVE, note="The direction is from the preprint's abstract.")
_NOTEBOOKS = replace(_ARCHIVE, note="The figure is second-hand, from the authors' saved output.")
_ENDS = ["mean", "low", "high"]


def claims(model: str | None = None, *, from_archive: bool = False) -> list[Claim]:
    tables = summaries("bandit_bias", from_archive)
    fits = tables["fits"].query("agent != @PRETRAINED")
    cells = chat_cells(tables["measures"])
    return [
        *_bias(cells),
        *_people(from_archive),
        *_pretrained(tables["measures"], tables["prompt_effects"]),
        *_prompts(cells, tables["anova"]),
        *_task_four(tables["prompt_effects"]),
        *_winners(fits),
        *_parameters(fits.query("model == 'REL-full'")),
        _simulation(tables["simulated"], tables["measures"]),
        *_hidden_states(),
    ]


def chat_cells(measures: pd.DataFrame) -> pd.DataFrame:
    """A row for each task, chat model and prompt, with each measure and the task's `ideal` rate."""
    chat = measures[measures["agent"] != PRETRAINED]
    cells = chat.pivot(index=bandit.CELL, columns="measure", values="mean").reset_index()
    return cells.assign(ideal=[TASKS[task].ideal_rate for task in cells["task"]])


def comparisons_less_standard(values: pd.Series) -> pd.Series:
    """`values` has `prompt` in its index. Where either prompt is missing, so is the result."""
    by_prompt = values.unstack("prompt").reindex(columns=["standard", "comparisons"])
    return by_prompt["comparisons"] - by_prompt["standard"]


def _over_models(values: pd.Series, within: Range = ANY) -> Estimate:
    """A claim about models in general counts models, since one model's tasks go together."""
    return t_interval(values.groupby("agent").mean(), within)


def _by_pair(values: pd.Series) -> str:
    _, low, high = t_interval(values)
    return f"With task and model together as the unit, the interval is {low:.3f} to {high:.3f}."


def _bias(cells: pd.DataFrame) -> Iterator[Claim]:
    judge = replace(_ABSTRACT, figure="bias", view={"model": ALL_FOUR, "measure": RATE})
    excess = cells.assign(excess=cells[RATE] - cells["ideal"]).pivot(
        index=["task", "agent"], columns="prompt", values="excess"
    )
    excess["both"] = excess.mean(axis=1)
    for prompt in ("both", "standard", "comparisons"):
        yield judge.direction(
            f"bias_{prompt}",
            f"Chat models pick the higher relative value more than is ideal ({_under(prompt)})",
            _over_models(excess[prompt]),
            above=0,
            note=f"It is above the ideal in {(excess[prompt] > 0).sum()} of {len(excess)} pairs of "
            f"task and model. {_by_pair(excess[prompt])}",
        )


def _under(prompt: str) -> str:
    return "both prompts" if prompt == "both" else f"{prompt} prompt"


def _people(from_archive: bool) -> Iterator[Claim]:
    first, fourth = (
        summaries(study, from_archive)["measures"].set_index("measure")[_ENDS]
        for study in ("bavard2018", "bavard2023")
    )
    judge = replace(_ARCHIVE, note="The measure is this chapter's, and the person is the unit.")
    yield replace(judge, source="Bavard et al. (2018)").direction(
        "people_task1",
        "In Task 1, people pick the higher relative value more than is ideal",
        Estimate(*(first.loc[RATE] - TASKS[1].ideal_rate)),
        above=0,
        figure="bias",
        view={"measure": RATE},
    )
    yield replace(judge, source="Bavard and Palminteri (2023)").direction(
        "people_task4",
        "In Task 4, of two machines that pay alike, people pick the one that won its group",
        Estimate(*fourth.loc[bandit.RANK_ALONE]),
        above=0.5,
        figure="people",
    )


def _pretrained(measures: pd.DataFrame, effects: pd.DataFrame) -> Iterator[Claim]:
    judge = replace(_ABSTRACT, figure="bias", view={"model": GEMMA, "measure": RATE})
    rates = measures.query("agent == @PRETRAINED and measure == @RATE").set_index("prompt")
    excess = rates[_ENDS] - TASKS[3].ideal_rate
    first, second = (excess.loc[prompt] / 2 for prompt in ("standard", "comparisons"))
    both = difference(Estimate(*first), Estimate(*-second[["mean", "high", "low"]]))
    found = {"both": both, **{str(name): Estimate(*row) for name, row in excess.iterrows()}}
    for prompt, ours in found.items():
        yield judge.direction(
            f"pretrained_bias_{prompt}",
            f"Gemma-7b picks the higher relative value more than is ideal ({_under(prompt)})",
            ours,
            above=0,
            note="The abstract names no prompt.",
        )
    yield replace(judge, note="The direction is our reading of the study's design.").direction(
        "comparisons_pretrained",
        "Explicit comparisons raise Gemma-7b's relative choice rate",
        _effect(effects, PRETRAINED, RATE),
        above=0,
    )


def _effect(effects: pd.DataFrame, *key: str) -> Estimate:
    return Estimate(*effects.set_index(["scope", "measure"]).loc[key, ["effect", "low", "high"]])


def _prompts(cells: pd.DataFrame, anova: pd.DataFrame) -> Iterator[Claim]:
    # The abstract speaks of what comparisons do to accuracy, but not to the bias itself.
    of_bias = replace(_ARCHIVE, note="The direction is our reading of the study's design.")
    tests = anova.query("term == 'prompt'").set_index("measure")
    rows = {
        RATE: ("bias", "raise the relative choice rate"),
        "training accuracy": ("training", "raise training accuracy"),
        AUTHORS_SCORING: ("transfer", "lower transfer accuracy, scored as the authors do"),
        "transfer accuracy": ("transfer_by_payoff", "lower transfer accuracy, scored by payout"),
    }
    for measure, (name, words) in rows.items():
        changes = comparisons_less_standard(cells.set_index(bandit.CELL)[measure])
        test, rises = tests.loc[measure], words.startswith("raise")
        yield (of_bias if measure == RATE else _ABSTRACT).direction(
            f"comparisons_{name}",
            f"Explicit comparisons {words}",
            _over_models(changes),
            above=0 if rises else None,
            below=None if rises else 0,
            note=f"{_by_pair(changes)} With the run as the unit, as the authors have it, "
            f"F({test['df']}, {test['residual_df']}) = {test['F']:.1f}.",
            figure="bias" if rises else "task-four",
            view={"model": ALL_FOUR, "measure": measure} if rises else {},
        )


def _task_four(effects: pd.DataFrame) -> Iterator[Claim]:
    scorings = {
        AUTHORS_SCORING: ("", "as the authors do"),
        "transfer accuracy": ("_by_payoff", "by payout"),
    }
    for measure, (name, words) in scorings.items():
        yield _ABSTRACT.direction(
            f"comparisons_task4_transfer{name}",
            f"Explicit comparisons lower Task 4's transfer accuracy, scored {words}",
            _effect(effects, "task 4", measure),
            below=0,
            note="The abstract singles out no task.",
            figure="task-four",
        )


def _winners(fits: pd.DataFrame) -> list[Claim]:
    best = bandit.winners(fits)
    wins = best.query("outcome_range == 'cell'")["model"].value_counts()
    # The authors' count of cells won, out of 40.
    theirs = dict(zip(bandit.MODELS, ("0", "0", "3", "8", "2", "9", "8", "10"), strict=True))
    found = [
        _NOTEBOOKS.printed(
            f"wins_{name.lower().replace('-', '_')}",
            f"Cells in which {name} has the lowest BIC",
            count,
            wins.get(name, 0),
            figure="winners",
            view={"range": "cell"},
        )
        for name, count in theirs.items()
    ]
    relative = best.set_index(["outcome_range", "agent"])["model"].str.startswith("REL")
    return found + [
        _ABSTRACT.direction(
            f"relative_models_win_{scale}",
            f"A learner with relative outcomes wins most of a model's cells (range of the {scale})",
            _over_models(won, SHARE),
            above=0.5,
            note=f"It wins {won.sum()} of all {len(won)} cells.",
            figure="winners",
            view={"range": scale},
        )
        for scale, won in relative.groupby("outcome_range")
    ]


def _parameters(full: pd.DataFrame) -> list[Claim]:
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
    found = [
        judge.printed(
            name,
            f"Mean {words}",
            theirs,
            ours[name],
            view={"parameter": name if name in means else "omega"},
        )
        for name, (words, theirs) in printed.items()
    ]
    found.append(
        judge.printed(
            "confirmation",
            "Cells where the confirming rate is higher",
            "38",
            (cells["alpha_con"] > cells["alpha_dis"]).sum(),
            view={"parameter": "alpha_gap"},
        )
    )
    for scale, rows in full.groupby("outcome_range"):
        paired = rows.pivot(index=["task", "agent"], columns="prompt", values="omega")
        rise = paired["comparisons"] - paired["standard"]
        found.append(
            judge.direction(
                f"omega_rises_{scale}",
                f"Comparisons raise the weight on relative outcomes (range of the {scale})",
                _over_models(rise),
                above=0,
                note=_by_pair(rise),
                view={"parameter": "omega", "range": scale},
            )
        )
    return found


def _simulation(simulated: pd.DataFrame, measures: pd.DataFrame) -> Claim:
    rates = simulated.query("agent != @PRETRAINED").merge(measures[measures["measure"] == RATE])
    misses = rates.assign(miss=(rates[RATE] - rates["mean"]).abs()).pivot(
        index=["task", "agent", "prompt"], columns="model", values="miss"
    )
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
    probe, payout_alone = hidden_state_scores()
    units = summaries("hayes2024_activations")["units"].query("follows == 'any relative'")
    for prompt, theirs in {"standard": "117", "comparisons": "2199"}.items():
        ours, (least, most) = probe[prompt], payout_alone[prompt]
        yield _ABSTRACT.direction(
            f"hidden_units_{prompt}",
            "A held-out probe reads rank better from Gemma-7b's last layer than from payouts alone "
            f"(gap in accuracy, {prompt} prompt)",
            Estimate(ours.value - (least + most) / 2, ours.low - most, ours.high - least),
            above=0,
            note="The probe is ours. The interval covers every made-up layer that we tried.",
            figure="hidden-units",
        )
        yield _NOTEBOOKS.printed(
            f"hidden_count_{prompt}",
            f"Units of that layer that follow relative value ({prompt} prompt)",
            theirs,
            units.set_index("prompt")["units"][prompt],
            figure="hidden-units",
        )
