"""One table of everyone's answers, in which `player` is the name that a chart shows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from subrational import charts, imitation, llm, page, people
from subrational.errors import SubrationalError, check_choice, check_whole
from subrational.llm import questions
from subrational.stats import mean_action

TINY = tuple(f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("360M", "1.7B", "135M"))
CONTROLS = ("HuggingFaceTB/SmolLM3-3B", TINY[0])
# The persona of a pooled group, or of people, who are shown whichever persona is chosen.
EVERYONE = "everyone"
# True of a chart's rows to show for the menu called `persona`.
FOR_PERSONA = f"(datum.persona == persona || datum.persona == '{EVERYONE}')"

_MOST_APART = 12
_MOST_GROUPS = 6


def load(chapter: str, model: str = "panel") -> pd.DataFrame:
    """The answers of the panel, the shipped controls and `model`, with a short name as `player`."""
    names = _models(chapter, model)
    short = [name.rpartition("/")[2] for name in names]
    tables = []
    for name, label in zip(names, short, strict=True):
        answers, served = _answers_of(chapter, name)
        tables.append(answers.assign(player=(label if short.count(label) == 1 else name) + served))
    return pd.concat(tables, ignore_index=True)


def gather(chapter: str, model: str, *, persona: str = "", split_by: str = "") -> pd.DataFrame:
    """The `recording` of the panel, of each shipped control and of `model`."""
    tables = [
        recording(chapter, name, persona=persona, split_by=split_by if name == model else "")
        for name in _models(chapter, model)
    ]
    return pd.concat(tables, ignore_index=True)


def recording(chapter: str, model: str, *, persona: str = "", split_by: str = "") -> pd.DataFrame:
    """A model's answers, as one `player` or several.

    A population, and a recording with a parameter set, is each a `variant`: a player of its own.
    In a population the respondent is the member. One named as `persona` also stands alone.
    """
    (answers, served), experiment = _answers_of(chapter, model), questions.get(chapter)
    group = _groups(answers, set(experiment.personas), split_by)
    pooled = answers[group != ""]
    members = pd.factorize(pooled["persona"])[0]
    answers = pd.concat(
        [
            answers[(group == "") | (answers["persona"] == persona)].assign(player=""),
            pooled.assign(player=", " + group[pooled.index], persona=EVERYONE, respondent=members),
        ],
        ignore_index=True,
    )
    answers = _by_parameter(answers, experiment).sort_values("player", kind="stable")
    player = _label(model) + served + answers["player"]
    return answers.assign(variant=answers["player"] != "", player=player).reset_index(drop=True)


def own_people(chapter: str, name: str, like: pd.DataFrame) -> pd.DataFrame:
    """The user's people of this `name`, with the columns of `like`. No name gives no rows."""
    if name == "":
        return like.iloc[:0]
    answers = people.load(chapter, name).assign(
        player=people.label(name),
        evidence="own_people",
        model="",
        variant=True,
        persona=EVERYONE,
        wording=llm.main_wording(like),
        weight=1.0,
    )
    return _by_parameter(answers, questions.get(chapter))


def in_main_wording(answers: pd.DataFrame) -> pd.DataFrame:
    return answers[answers["wording"] == llm.main_wording(answers)]


def featured(answers: pd.DataFrame, model: str) -> pd.DataFrame:
    """The answers for a chapter's main figure: the main wording's, less the tiny controls'."""
    main = in_main_wording(answers)
    return main[~main["model"].isin(TINY) | (main["model"] == model)]


def why_uncounted(model: str) -> str:
    """Why this model's trials decide no finding, or nothing if they may."""
    return "it is a tiny control model" if model in TINY else ""


def at_most(answers: pd.DataFrame, count: int, per: Sequence[str] = ()) -> pd.DataFrame:
    """The answers of the first `count` respondents, or of so many for each value of `per`."""
    check_whole("demonstrations", count, 1)
    groups = [answers[name] for name in per] or np.zeros(len(answers))
    return answers[answers["respondent"].groupby(groups).rank(method="dense") <= count]


def players(answers: pd.DataFrame) -> dict[str, str]:
    """Each player's kind, for `charts.colour`."""
    return dict(zip(answers["player"], answers["evidence"], strict=True))


def means(answers: pd.DataFrame, chapter: str, state: str) -> pd.DataFrame:
    """The `mean` action per player, wording, persona and `state`, with a `link` to the replies."""
    place = ["model", "wording", "persona", state]
    table = page.with_reply_links(mean_action(answers, ["player", *place]), chapter, place)
    # The replies' pages have no filter for a variant.
    variants = answers.loc[answers["variant"], "player"]
    return table.assign(link=table["link"].mask(table["player"].isin(variants)))


def imitate_each(
    answers: pd.DataFrame, state: Sequence[str], **options: Any
) -> dict[str, imitation.Policy]:
    """A policy for each player that gave a readable answer to the main wording."""
    by_player = in_main_wording(answers).dropna(subset="action").groupby("player", sort=False)
    return {player: imitation.fit(rows, state, **options) for player, rows in by_player}


def first_with(policies: Mapping[str, imitation.Policy], persona: str) -> str:
    """The first player whose policy knows `persona`."""
    for player, policy in policies.items():
        if persona in set(policy.fitted["persona"]):
            return player
    raise SubrationalError(f"No model gave a readable answer as the persona {persona!r}.")


def _models(chapter: str, model: str) -> list[str]:
    stored = llm.models(chapter)
    shipped = [name for name in ("panel", *CONTROLS) if name in stored]
    return list(dict.fromkeys([*shipped, model if isinstance(model, str) else repr(model)]))


def _by_parameter(answers: pd.DataFrame, experiment: questions.Experiment) -> pd.DataFrame:
    """Each parameter as a column, and in the `player`'s name where it is not the default."""
    for name, default in experiment.parameters.items():
        values = answers.get(name, pd.Series(default, answers.index)).astype(float).fillna(default)
        words = values.map(f", {name} {{:,.12g}}".format).where(values != default, "")
        answers = answers.assign(player=answers["player"] + words, **{name: values})
    return answers


def _answers_of(chapter: str, model: str) -> tuple[pd.DataFrame, str]:
    """The answers, and words to follow their name if the server called the model otherwise."""
    answers = llm.load(chapter, model)
    return answers, answers.attrs.pop("label", model).removeprefix(model)


def _label(model: str) -> str:
    """The mark on a user's model keeps it apart from any other player, whatever its name."""
    short = model.rpartition("/")[2] or model
    if model in (*CONTROLS, *TINY):
        return short.removesuffix("-Instruct")
    return charts.PANEL if model == "panel" else f"{short} (yours)"


def _groups(answers: pd.DataFrame, built_in: set[str], split_by: str) -> "pd.Series[str]":
    """The name of each row's group, which is empty for a persona that stands alone.

    Many personas are pooled, since each may have answered only a question or two.
    """
    names = answers.get("population", pd.Series("", answers.index)).fillna("").astype(str)
    own = (names == "") & ~answers["persona"].isin(built_in)
    has_trait = split_by in answers and answers.loc[own, split_by].notna().any()
    if has_trait or answers.loc[own, "persona"].nunique() > _MOST_APART:
        names = names.mask(own, "own personas")
    if not split_by:
        return names
    pooled = answers[names != ""]
    if pooled.empty:
        raise SubrationalError(
            f"There is no population to split by {split_by!r}. Set `model` to one that was "
            "recorded with --population, or with personas of your own that have that trait."
        )
    others = pooled.columns.difference([*questions.RESERVED, "population"])
    most = pooled.groupby("persona")[list(others)].nunique().max()
    try:
        check_choice("trait", split_by, most.index[most == 1])
    except SubrationalError as error:
        raise SubrationalError(
            f"{error} To add a column of the population, at no cost, record again with --trait."
        ) from None
    levels = _levels(pooled.groupby("persona")[split_by].first())
    return names.mask(names != "", names + f", {split_by} " + pooled["persona"].map(levels))


def _levels(values: pd.Series) -> "pd.Series[str]":
    """Few enough levels for one chart: quarters of a number, or the commonest words."""
    known = values.dropna().infer_objects()
    if known.dtype.kind not in "if":
        words = known.astype(str)
        if words.nunique() > _MOST_GROUPS:
            words = words.where(words.isin(words.value_counts().index[: _MOST_GROUPS - 1]), "other")
    elif known.nunique() > _MOST_GROUPS:
        quarters = known.groupby(pd.qcut(known, 4, labels=False, duplicates="drop"))
        words = quarters.transform(lambda part: f"{part.min():.10g} to {part.max():.10g}")
    else:
        words = known.map("{:.10g}".format)
    return words.reindex(values.index, fill_value="unknown")
