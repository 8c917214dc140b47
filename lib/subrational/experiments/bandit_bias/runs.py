"""The bandit's measures for recorded models, run by run, and for real people."""

import pandas as pd

from subrational.envs.bandit import ABSENT, SLOTS, TASKS, TRANSFER
from subrational.experiments._carded import card_answers
from subrational.experiments.bandit_bias.tasks import TASKS as ON_CARD
from subrational.fitting.bandit import EXCESS, run_means, score_choices
from subrational.stats import t_intervals


def run_scores(answers: pd.DataFrame) -> pd.DataFrame:
    """Each `task`, `run` and `prompt`'s `value` on each `measure`, from loaded answers.

    A model read from its logits is scored by its chances. A run keeps its number across prompts,
    under which it has the same payouts.
    """
    answers = answers.assign(prompt=answers["wording"]).dropna(subset="action")
    answers["run"] = answers.groupby(["persona", "respondent"]).ngroup()
    parts = []
    for number, task in TASKS.items():
        rows = answers[answers["task"] == number]
        listed = rows[[f"{slot}_index" for slot in SLOTS]].to_numpy(dtype=int)
        of_two = listed[:, 1] == ABSENT
        listed[of_two, 1] = listed[of_two, 2]
        chosen = rows["action"].to_numpy(dtype=int).choose(listed.T)
        scores = score_choices(task, listed, chosen, rows["context"] == TRANSFER)
        parts.append(run_means(rows[["task", "run", "prompt"]], scores, rows["weight"].to_numpy()))
    return pd.concat(parts)


def on_card(model: str) -> pd.DataFrame:
    """A model's readable answers on the card, if any, in the columns of this chapter's.

    Each wording and order is a run of Task 1, with the machine that pays less as `left_index`.
    """
    (task,) = ON_CARD
    pairs = pd.DataFrame(task.items).T.set_axis(["left_index", "right_index"], axis=1)
    rows = card_answers(model, task.id).join(pairs, on="item")
    rows = rows.rename(columns={"wording": "persona", "order": "respondent"})
    return rows.assign(task=1, wording="standard", context=TRANSFER, middle_index=ABSENT)


def summarise_people(choices: pd.DataFrame, task: int) -> dict[str, pd.DataFrame]:
    """Means over people, with Student's intervals: of each measure, and of each transfer pair.

    Args:
        choices: `person`, `phase`, the `low` and `high` index on offer, and the one `chosen`.
    """
    transfer = choices["phase"] == "transfer"
    pairs = choices[["low", "high"]].add_suffix("_index")
    scores = score_choices(TASKS[task], pairs, choices["chosen"], transfer).drop(columns=EXCESS)
    measures = run_means(choices[["person"]], scores).groupby("measure")["value"]
    took_high = pairs.assign(person=choices["person"], value=choices.eval("chosen == high"))
    by_person = took_high[transfer].groupby([*pairs, "person"])["value"].mean()
    groups = {"measures": measures, "pairs": by_person.groupby(list(pairs))}
    return {name: t_intervals(each, "people").assign(task=task) for name, each in groups.items()}
