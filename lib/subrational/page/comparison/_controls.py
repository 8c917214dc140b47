"""Controls that the one-shot chapters' figures share."""

from collections.abc import Sequence

import altair as alt

from subrational import charts
from subrational.page.comparison._answers import EVERYONE

# True of the rows to show for the menu called `persona`.
FOR_PERSONA = f"(datum.persona == persona || datum.persona == '{EVERYONE}')"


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
