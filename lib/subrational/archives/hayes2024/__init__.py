"""Every trial of Hayes, Yax and Palminteri (2024): four chat models in five bandit tasks.

Pretrained Gemma played Task 3 only. It is summarised alike, but left out of the pooled figures.
"""

import re

import numpy as np
import pandas as pd

from subrational.archives import Study
from subrational.card import Offer, labelled
from subrational.envs.bandit import ABSENT, TASKS, TRANSFER
from subrational.fitting import bandit
from subrational.fitting.bandit import CELL, MEASURES, OUTCOME_RANGES, read_trials, run_means
from subrational.stats import t_margin

PRETRAINED = "gemma-7b"
# Two of the choices of model in the chapter's figure `bias`, to which claims link.
ALL_FOUR, GEMMA = "Mean of four chat models", "Gemma-7b, pretrained"
AUTHORS_SCORING = "transfer accuracy, authors' scoring"

# The likelihood is pinned tightly. Along a ridge, or near a bound, parameters can move much further
# at no cost in it, and another processor's rounding decides where the search stops.
TOLERANCES = {
    "fits": {
        **dict.fromkeys(("nll", "bias_first", "omega"), 0.002),
        **dict.fromkeys(("alpha_con", "alpha_dis"), 0.005),
        **dict.fromkeys(("beta_train", "beta_transfer"), 0.25),
        "bic": 0.004,
    },
    "simulated": dict.fromkeys(MEASURES, 0.005),
}


def tidy() -> pd.DataFrame:
    """One row per trial, in the archive's columns after `task`. -99 stands for none, as there."""
    archive = Study("hayes2024")
    files = [
        pd.read_csv(archive.fetch(path)).assign(task=int(re.findall(r"Task (\d)", path)[0]))
        for path in sorted(archive.paths, key=lambda path: ("gemma" in path, path))
    ]
    absent = {"M_index": ABSENT, "middle_index": ABSENT, "M_outcome": 0, "middle_outcome": 0}
    columns = ["task", *max(files, key=lambda file: file.shape[1]).columns.drop("task")]
    filled = [file if "M_index" in file else file.assign(**absent) for file in files]
    return pd.concat(filled, ignore_index=True)[columns]


def offers() -> list[Offer]:
    """Four models on the transfer choices of Task 1, under the standard prompt."""
    rows = tidy().query("task == 1 and condition == 'standard prompt'")
    rows = rows[rows["context"] == TRANSFER]
    offered = rows[["left_index", "right_index"]].to_numpy()
    better = np.where(rows["choice_idx"] == offered.argmax(axis=1), 1.0, 0.0)
    answers = rows.assign(
        unit=rows["id"],
        worse=offered.min(axis=1),
        better=offered.max(axis=1),
        action=np.where(rows["choice_idx"] == ABSENT, np.nan, better),
    )
    note = "It had the study's standard prompt, and a fresh history in each run."
    return [
        Offer("bandit", str(model), runs, note=note)
        for model, runs in labelled("bandit", answers).groupby("model")
    ]


def summarise() -> dict[str, pd.DataFrame]:
    trials = tidy()
    tasks = list(trials.groupby("task"))
    scores = pd.concat([_scores(rows, task) for task, rows in tasks])
    chat = scores[scores["agent"] != PRETRAINED]
    effects = [
        *(_prompt_effects(rows, f"task {task}") for task, rows in chat.groupby("task")),
        _prompt_effects(chat, "all tasks"),
        _prompt_effects(scores[scores["agent"] == PRETRAINED], PRETRAINED),
    ]
    fits = pd.concat(
        bandit.fit(trials, outcome_range=scale, jobs=-1).assign(outcome_range=scale)
        for scale in OUTCOME_RANGES
    )
    fullest = fits.query("outcome_range == 'cell' and model in ['ABS-full', 'REL-full']")
    invalid = read_trials(trials).labels.assign(invalid=trials["choice_idx"] == ABSENT)
    return {
        "measures": bandit.average(scores, CELL),
        "prompt_effects": pd.concat(effects, ignore_index=True),
        "anova": chat.groupby("measure").apply(_anova).reset_index(),
        "pairs": pd.concat(bandit.transfer_choices(rows, task) for task, rows in tasks),
        "replies": invalid.groupby(CELL)["invalid"].agg(trials="size", invalid="sum").reset_index(),
        "fits": fits.drop(columns="starts_near_best").round(4),
        "simulated": bandit.predict(fullest, runs=300)[[*CELL, "model", *MEASURES]].round(4),
    }


def _scores(trials: pd.DataFrame, task: int) -> pd.DataFrame:
    """Run means. Training accuracy, and one of two transfer accuracies, use the authors' column.

    That column rewards the higher index, which in Task 4's transfer need not pay more.
    """
    means = TASKS[task].means
    marked = trials["accuracy"].where(trials["choice_idx"] != ABSENT).to_numpy()
    transfer = trials["context"].to_numpy() == TRANSFER
    unequal = means[trials["L_index"]] != means[trials["H_index"]]
    by_column = {
        "training accuracy": np.where(transfer, np.nan, marked),
        AUTHORS_SCORING: np.where(transfer & unequal, marked, np.nan),
    }
    by_choice = bandit.score(trials, task).query("measure != 'training accuracy'")
    return pd.concat([run_means(read_trials(trials).labels, pd.DataFrame(by_column)), by_choice])


def _prompt_effects(scores: pd.DataFrame, scope: str) -> pd.DataFrame:
    """Comparisons less standard, with every cell weighted alike and a Welch 95% interval."""
    rows = []
    for measure, runs in scores.groupby("measure"):
        cells = runs.groupby(CELL)["value"].agg(["mean", "sem", "size"])
        standard, comparisons = cells.groupby("prompt")["mean"].mean()[["standard", "comparisons"]]
        variances = (cells["sem"] * 2 / len(cells)) ** 2
        freedom = variances.sum() ** 2 / (variances**2 / (cells["size"] - 1)).sum()
        effect, reach = comparisons - standard, t_margin(np.sqrt(variances.sum()), freedom)
        rows.append((scope, measure, standard, comparisons, effect, effect - reach, effect + reach))
    columns = ["scope", "measure", "standard", "comparisons", "effect", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def _anova(scores: pd.DataFrame) -> pd.Series:
    """The prompt's F test on run means, with sequential sums of squares: task, agent, prompt."""
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    fitted = ols("value ~ C(task) * C(agent) * C(prompt)", scores.reset_index(drop=True)).fit()
    return pd.Series({"residual_df": fitted.df_resid, "F": anova_lm(fitted).loc["C(prompt)", "F"]})
