"""The crowd's figures: an imitation under controls for each trait, and what its settings change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from subrational import charts, imitation, page
from subrational.errors import check_choice, check_number, check_whole
from subrational.page.comparison._controls import dial
from subrational.stats import mean_action

FOLDS = 6
_IMITATED, _ANSWERED, _WHOLE = "imitation", "this persona", "the whole crowd"
_IGNORING = "ignoring the persona"
_STATE_WIDTHS = (0.2, 0.4, 0.7, 1.5, 4)
_SIZES = (3, 6, 12, 24, 60)


def at_most(answers: pd.DataFrame, count: int, per: Sequence[str] = ()) -> pd.DataFrame:
    """The answers of the first `count` respondents, or of so many for each value of `per`."""
    check_whole("demonstrations", count, 1)
    groups = [answers[name] for name in per] or np.zeros(len(answers))
    return answers[answers["respondent"].groupby(groups).rank(method="dense") <= count]


@dataclass(frozen=True, eq=False)
class Traits:
    """Controls for the crowd's traits, on the page and in a running notebook.

    Attributes:
        crowd: the crowd's answers.
        labels: each trait's column, and the words beside its control.
        start: the value at which each control opens.
        step: that of the slider for the trait that is a number.
    """

    crowd: pd.DataFrame
    labels: Mapping[str, str]
    start: Mapping[str, Any]
    step: float

    def __post_init__(self) -> None:
        for name in self.labels:
            values = self.values(name)
            if isinstance(values[0], str):
                check_choice(name, self.start[name], values)
            else:
                check_number(name, self.start[name], values[0], values[-1])

    def values(self, name: str) -> list[Any]:
        """A trait's words, or the steps from its least number to its greatest."""
        shown = sorted(self.crowd[name].unique().tolist())
        if isinstance(shown[0], str):
            return shown
        return np.arange(shown[0], shown[-1] + self.step / 2, self.step).round(6).tolist()

    def chart(
        self,
        policy: imitation.Policy,
        x: tuple[str, str],
        y_title: str,
        *,
        chosen: Mapping[str, Any] | None = None,
        panels: str | None = None,
        share: bool = True,
    ) -> Any:
        """The imitation's mean action at each `x`, beside the persona's and the whole crowd's.

        It has a control for each trait, unless the traits are `chosen`. `panels` names a second
        column of the policy's state, to draw a panel for each of its values. If `x` is the column
        `action`, it draws the chance of each action.
        """
        question = [name for name in policy.state_width if name not in self.labels]
        used = self.crowd[[*self.labels, *question, "action", "weight"]]
        controls, asked = [], used.dropna(subset=question)
        mixes = asked[question].drop_duplicates() if question else pd.DataFrame(index=[0])
        for name, label in self.labels.items():
            values, start = [chosen[name]] if chosen else self.values(name), self.start[name]
            if not chosen and isinstance(start, str):
                controls.append(charts.menu(name, values, label, start))
            elif not chosen:
                control, values = dial(name, values, label, start)
                controls.append(control)
            mixes = mixes.merge(pd.Series(values, name=name), how="cross")
        # With few demonstrations a word may have no answer. It then gets no imitation.
        words = [name for name in self.labels if isinstance(self.start[name], str)]
        # Ages are stored whole, and pandas warns if they are matched against halves.
        numbers = {name: float for name in self.labels if name not in words}
        asked, mixes = asked.astype(numbers), mixes.astype(numbers)
        known = mixes
        for name in words:
            known = known[known[name].isin(policy.fitted[name].unique())]
        imitated = policy.predict(known).rename(columns={"probability": "weight"})
        mean = partial(_shares, policy.actions) if x[0] == "action" else mean_action
        rows = pd.concat(
            [
                mean(imitated, list(mixes)).assign(player=_IMITATED),
                mean(asked, list(mixes)).merge(mixes).assign(player=_ANSWERED),
                mean(asked, question).assign(player=_WHOLE),
            ]
        )
        kinds = {_IMITATED: "imitation", _ANSWERED: "panel", _WHOLE: "theory"}
        width = charts.WIDTH // (1 if panels is None else 2)
        chart = charts.compare(rows, x, ("mean", y_title), kinds, share=share, width=width)
        if not chosen:
            same = (
                f"datum.{n} == {n}" if n in words else f"abs(datum.{n} - {n}) < 1e-6"
                for n in self.labels
            )
            chart = chart.transform_filter(f"datum.player == '{_WHOLE}' || ({' && '.join(same)})")
        drawn = (
            chart
            if panels is None
            else chart.facet(alt.Facet(f"{panels}:N", title=None), columns=2)
        )
        return drawn.add_params(*controls)


def _shares(actions: Sequence[Any], answers: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """As `mean_action`, with a row for each `action`, whose `mean` is its share."""
    return pd.concat(
        mean_action(
            answers.assign(action=answers["action"] == action, each=action), [*by, "each"]
        ).rename(columns={"each": "action"})
        for action in actions
    )


def show_settings(
    crowd: pd.DataFrame, traits: Sequence[str], question: Sequence[str], actions: Sequence[Any]
) -> None:
    """Show the error on held-out personas as each of the KDE's three settings moves."""
    state = [*traits, *question]

    def error(columns: Sequence[str] = state, **options: Any) -> float:
        errors = imitation.held_out_error(crowd, columns, actions=actions, folds=FOLDS, **options)
        return float(errors.set_index("method").loc["imitation policy", "held-out error"])

    widths = imitation.fit(crowd, state, actions=actions).state_width
    bandwidths = (0, 0.5, 1, 2) if len(actions) > 2 else (0, 0.25, 0.5, 1)
    across_states = {width: error(state_width=width) for width in _STATE_WIDTHS}
    across_actions = {width: error(state_width=widths, bandwidth=width) for width in bandwidths}
    sizes = {size: error(respondents=size) for size in _SIZES}
    chosen, ignoring = sizes[_SIZES[-1]], error(question)
    curves: dict[str, Mapping[Any, float]] = {
        "Width across states": across_states,
        "Width across actions": across_actions,
        "Personas imitated": sizes,
    }
    rows = pd.DataFrame(
        [
            (setting, f"{value:g}", player, score)
            for setting, curve in curves.items()
            for value, own in curve.items()
            for player, score in ((_IMITATED, own), (_IGNORING, ignoring))
        ],
        columns=["setting", "value", "player", "error"],
    )
    page.show(
        _settings_chart(rows),
        "settings",
        f"""The Brier score on personas that were held out of the fit, over {FOLDS} folds of the
        crowd. Lower is better. Each panel moves one setting; the library chooses the others.""",
        alt="The error on held-out personas against each kernel width and the number of personas.",
        numbers=rows.query("player == @_IMITATED")[["setting", "value", "error"]],
    )
    best, least = min(across_actions.items(), key=lambda pair: pair[1])
    moved = (
        f"A width across actions of {best:g} gives {least:.3f}, and none {across_actions[0]:.3f}."
        if least < across_actions[0] - 0.002
        else "A width across actions gains nothing here."
    )
    page.say(
        f"""With the widths that the library chooses, the error on a new persona is {chosen:.3f},
        against {ignoring:.3f} for ignoring the persona. One width for every column gives
        {min(across_states.values()):.3f} at best and {max(across_states.values()):.3f} at worst.
        {moved} Imitating only {_SIZES[1]} personas gives {sizes[_SIZES[1]]:.3f}."""
    )


def _settings_chart(rows: pd.DataFrame) -> alt.ConcatChart:
    kinds = {_IMITATED: "imitation", _IGNORING: "theory"}
    panels = [
        alt.Chart(part, width=150, height=150)
        .mark_line(point=True)
        .encode(
            alt.X("value:O", title=str(setting)).scale(domain=list(part["value"].unique())),
            alt.Y("error:Q", title="Held-out error").scale(domain=[0, rows["error"].max()]),
            charts.colour(kinds),
            tooltip=["setting", "value", "player", alt.Tooltip("error:Q", format=".3f")],
        )
        for setting, part in rows.groupby("setting", sort=False)
    ]
    return alt.concat(*panels, columns=3)
