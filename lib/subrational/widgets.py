"""Live controls for a running notebook. The published page has Altair controls in their place."""

import time
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

import ipywidgets
from altair.utils.schemapi import debug_mode
from IPython.display import display

from subrational.charts import PANEL
from subrational.errors import SubrationalError
from subrational.page import VEGA_LITE, boxed, prose, to_spec

__all__ = ["Explorer", "menu", "slider"]

WIDGET = "application/vnd.jupyter.widget-view+json"
_FULL_LABEL = {"description_width": "initial"}
# The second half of a double click waits in the kernel's queue, and arrives as the work ends.
_QUEUED_CLICK_SECONDS = 0.5


def menu(label: str, options: Sequence[Any] | Mapping[str, Any], value: Any = None) -> Any:
    """A drop-down for an `Explorer`.

    Args:
        label: the words beside it.
        options: its values, or a mapping from the words to show to each value.
        value: the value at which it opens. The first by default.
    """
    pairs = options.items() if isinstance(options, Mapping) else [(each, each) for each in options]
    worded = [(PANEL if name == "panel" else str(name).replace("_", " "), v) for name, v in pairs]
    chosen = {} if value is None else {"value": value}
    return ipywidgets.Dropdown(description=label, options=worded, style=_FULL_LABEL, **chosen)


def slider(label: str, low: float, high: float, step: float, value: float) -> Any:
    """A slider for an `Explorer`.

    Args:
        label: the words beside it.
        low: its least value.
        high: its greatest value.
        step: the gap between its values.
        value: the value at which it opens, exactly. The range widens to hold it.
    """
    decimals = max(len(f"{number:f}".rstrip("0").partition(".")[2]) for number in (step, value))
    return ipywidgets.FloatSlider(
        description=label,
        min=min(low, value),
        max=max(high, value),
        step=step,
        value=value,
        readout_format=f".{decimals}f",
        style=_FULL_LABEL,
        layout={"width": "420px"},
    )


def button(label: str, work: Callable[[], str], status: Any, busy: str) -> Any:
    """A button that does `work` once for a click or a double click.

    The `ipywidgets.HTML` called `status` shows `busy`, and then the sentence that `work` returns.
    """
    control = ipywidgets.Button(
        description=label, layout={"width": "auto", "align_self": "flex-start"}
    )
    ready_at = 0.0

    def clicked(_: Any) -> None:
        nonlocal ready_at
        if time.monotonic() < ready_at:
            return
        control.disabled, status.value = True, escape(busy)
        try:
            _report(work, status)
        finally:
            control.disabled, ready_at = False, time.monotonic() + _QUEUED_CLICK_SECONDS

    control.on_click(clicked)
    return control


def show_live(widget: Any, about: str) -> None:
    """Show a widget. Where no kernel runs, a sentence says that a notebook has `about` here."""
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    bundle = {WIDGET: view, "text/plain": f"A running notebook has {about} here."}
    display(bundle, raw=True, metadata={"live": {}})


class Explorer:
    """Controls above a chart that follows them. Leave it as a cell's last line to show it.

    Args:
        draw: takes each control's value by name and returns an Altair chart. Keep it quick.
        retrain: takes the same values, trains an agent and returns a sentence about it.
        controls: widgets from `menu` and `slider`, by name.
    """

    def __init__(
        self,
        draw: Callable[..., Any],
        *,
        retrain: Callable[..., str] | None = None,
        **controls: Any,
    ) -> None:
        self._draw, self._controls = draw, controls
        self._chart, self._status = ipywidgets.Output(), ipywidgets.HTML()
        self._redraw()
        for control in controls.values():
            control.observe(lambda _: _report(self._redraw, self._status), names="value")
        parts = [*controls.values(), self._chart]
        self._about = f"controls ({', '.join(each.description for each in controls.values())})"
        if retrain:
            label = "Retrain the RL agent"
            parts.append(
                button(label, lambda: retrain(**self._values()), self._status, "Training…")
            )
            self._about += " and a button that trains an agent"
        self._box = ipywidgets.VBox([*parts, self._status])

    def _ipython_display_(self) -> None:
        show_live(self._box, self._about)

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self._controls.items()}

    def _redraw(self) -> str:
        with debug_mode(False):
            spec = to_spec(self._draw(**self._values()))
        # Setting the outputs, not capturing a display, keeps them out of the cell that nbval reads.
        self._chart.outputs = (
            {"output_type": "display_data", "data": {VEGA_LITE: spec}, "metadata": {}},
        )
        return ""


def _report(work: Callable[[], str], status: Any) -> None:
    """Do the work and show its sentence. Jupyter would hide a callback's error in its log."""
    try:
        sentence = work()
    except Exception as error:
        status.value = boxed(escape(str(error)), "status")
        if not isinstance(error, SubrationalError):
            raise
    else:
        status.value = boxed(prose([sentence])[0], "status") if sentence else ""
