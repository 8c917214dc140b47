"""The crowd's figures: an imitation under controls for each trait, and what its settings change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from subrational import charts, imitation, page
from subrational.errors import check_choice, check_number
from subrational.stats import mean_action

FOLDS = 6
_IMITATED, _ANSWERED, _WHOLE = "imitation", "this persona", "the whole crowd"
_IGNORING = "ignoring the persona"
_STATE_WIDTHS = (0.2, 0.4, 0.7, 1.5, 4)
_SIZES = (3, 6, 12, 24, 60)


def dial(
    name: str, steps: Sequence[float], label: str, value: float
) -> tuple[alt.Parameter, list[float]]:
    """A control that starts at exactly `value`, and the values that it can take.

    It is a slider over the even `steps` if `value` is one of them, and otherwise a menu. Rounding
    `value` to a step would let the figure contradict the text.
    """
    values = sorted({*(round(float(step), 6) for step in steps), value})
    if len(values) > len(steps):
        return charts.menu(name, values, label, value), values
    step = round(values[1] - values[0], 6)
    return charts.slider(name, values[0], values[-1], step, label, value), values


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
        asked = self.crowd[[*self.labels, *question, "action", "weight"]].dropna(subset=question)
        mixes = asked[question].drop_duplicates() if question else pd.DataFrame(index=[0])
        words = [name for name in self.labels if isinstance(self.start[name], str)]
        controls = []
        for name, label in self.labels.items():
            if chosen:
                values = [chosen[name]]
            elif name in words:
                values = self.values(name)
                controls.append(charts.menu(name, values, label, self.start[name]))
            else:
                control, values = dial(name, self.values(name), label, self.start[name])
                controls.append(control)
            mixes = mixes.merge(pd.Series(values, name=name), how="cross")
        # Ages are stored whole, and pandas warns if they are matched against halves.
        numbers = {name: float for name in self.labels if name not in words}
        asked, mixes = asked.astype(numbers), mixes.astype(numbers)
        # With few demonstrations a word may have no answer. It then gets no imitation.
        shown = {name: policy.fitted[name].unique() for name in words}
        known = mixes[mixes[words].isin(shown).all(axis=1)]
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
        y = ("mean", y_title)
        return charts.compare(rows, x, y, kinds, share=share, panels=panels, control=controls)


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
    across_states = pd.Series({width: error(state_width=width) for width in _STATE_WIDTHS})
    across_actions = pd.Series({b: error(state_width=widths, bandwidth=b) for b in bandwidths})
    sizes = pd.Series({size: error(respondents=size) for size in _SIZES})
    chosen, ignoring = sizes[_SIZES[-1]], error(question)
    curves = {
        "Width across states": across_states,
        "Width across actions": across_actions,
        "Personas imitated": sizes,
    }
    errors = pd.concat(curves, names=["setting", "value"]).reset_index(name="error")
    rows = [errors.assign(player=_IMITATED), errors.assign(player=_IGNORING, error=ignoring)]
    axes = ("value", "Value"), ("error", "Held-out error")
    kinds = {_IMITATED: "imitation", _IGNORING: "theory"}
    chart = charts.compare(pd.concat(rows), *axes, kinds, share=False, panels="setting", height=160)
    page.show(
        chart.resolve_scale(x="independent").configure_line(point=True),
        "settings",
        f"""The Brier score on personas that were held out of the fit, over {FOLDS} folds of the
        crowd. Lower is better. Each panel moves one setting; the library chooses the others.""",
        alt="The error on held-out personas against each kernel width and the number of personas.",
        numbers=errors.assign(value=errors["value"].map("{:g}".format)),
    )
    best, least = across_actions.idxmin(), across_actions.min()
    moved = (
        f"A width across actions of {best:g} gives {least:.3f}, and none {across_actions[0]:.3f}."
        if least < across_actions[0] - 0.002
        else "A width across actions gains nothing here."
    )
    page.say(
        f"""With the widths that the library chooses, the error on a new persona is {chosen:.3f},
        against {ignoring:.3f} for ignoring the persona. One width for every column gives
        {across_states.min():.3f} at best and {across_states.max():.3f} at worst.
        {moved} Imitating only {_SIZES[1]} personas gives {sizes[_SIZES[1]]:.3f}."""
    )
