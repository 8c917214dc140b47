"""Live controls for a running notebook. The published page has Altair controls in their place."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

import ipywidgets
import pandas as pd
from altair.utils.schemapi import debug_mode
from IPython.display import display

from subrational import llm
from subrational.charts import PANEL
from subrational.errors import SubrationalError
from subrational.llm import questions
from subrational.page import AS_SVG, VEGA_LITE, boxed, prose, to_spec
from subrational.page.comparison import Traits

__all__ = ["Explorer", "menu", "persona_box", "slider", "trait_controls"]

WIDGET = "application/vnd.jupyter.widget-view+json"
_FULL_LABEL = {"description_width": "initial"}
# The second half of a double click waits in the kernel's queue, and arrives as the work ends.
_QUEUED_CLICK_SECONDS = 0.5
_NO_PERSONA = "Describe a persona. Nothing is asked yet."
_NO_MODEL = """No model is set up, so nothing can be asked. Name one above, with its server's
    address if that is not OpenAI. The other controls need no model. For OpenAI, first run this in
    a new cell: import getpass, os; os.environ["OPENAI_API_KEY"] = getpass.getpass()"""


def menu(label: str, options: Sequence[Any] | Mapping[str, Any], value: Any = None) -> Any:
    """A drop-down for an `Explorer`.

    Args:
        label: the words beside it.
        options: its values, or a mapping from the words to show to each value.
        value: the value at which it opens. The first by default.

    >>> menu("Playing", ["age_3", "age_4"], "age_4").label
    'age 4'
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

    >>> slider("Discount", 0, 1, 0.1, 0.44).value
    0.44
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


def trait_controls(traits: Traits) -> dict[str, Any]:
    """A menu or a slider for each of the crowd's traits, to pass to an `Explorer` with `**`."""
    controls = {}
    for name, label in traits.labels.items():
        values, start = traits.values(name), traits.start[name]
        if isinstance(start, str):
            controls[name] = menu(label, values, start)
        else:
            controls[name] = slider(label, values[0], values[-1], traits.step, start)
    return controls


def _button(label: str, work: Callable[[], str], status: Any, busy: str) -> Any:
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

    >>> import altair as alt
    >>> def draw(discount):
    ...     worth = pd.DataFrame({"day": range(5)}).assign(worth=lambda t: discount**t.day)
    ...     return alt.Chart(worth).mark_line().encode(x="day", y="worth")
    >>> explorer = Explorer(draw, discount=slider("Discount", 0, 1, 0.01, 0.9))
    """

    def __init__(
        self, draw: Callable, *, retrain: Callable[..., str] | None = None, **controls: Any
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
            train = _button(label, lambda: retrain(**self._values()), self._status, "Training…")
            parts.append(train)
            self._about += " and a button that trains an agent"
        self._box = ipywidgets.VBox([*parts, self._status])

    def _ipython_display_(self) -> None:
        show_live(self._box, self._about)

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self._controls.items()}

    def _redraw(self) -> str:
        _set_chart(self._chart, lambda: self._draw(**self._values()))
        return ""


def persona_box(
    experiment: questions.Source,
    draw: Callable[[pd.DataFrame], Any],
    *,
    samples: int = 3,
    **options: Any,
) -> None:
    """Show a box that puts a typed persona to the reader's own model, and draws its answers.

    Nothing is asked until a click. The answers are stored as the model `NAME-typed`, apart from
    other recordings, so a persona is paid for once. The box opens on the model that
    `SUBRATIONAL_MODEL` names, if any.

    Args:
        experiment: whose questions are asked, in its main wording. As for `llm.record`.
        draw: takes the readable answers of the personas asked so far, as a table from `llm.load`
            whose `persona` is the typed text. It fits them, and returns an Altair chart.
        samples: answers to each question.
        options: passed on to `llm.record`, such as `conditions` or `parameters`.
    """
    experiment = questions.get(experiment)
    options = {"samples": samples, "wordings": experiment.main_wording, "retries": 2, **options}
    box = _PersonaBox(experiment, draw, options).box
    show_live(box, "a box that puts a persona of your own to your own model")


class _PersonaBox:
    def __init__(self, experiment: questions.Experiment, draw: Callable, options: dict) -> None:
        self._experiment, self._draw, self._options = experiment, draw, options
        self._asked: dict[str, list[str]] = {}
        self._fields = [
            _text("Persona", "a retired judge"),
            _text("Model", "its name on the server", os.getenv("SUBRATIONAL_MODEL", "")),
            _text("Server", "blank for OpenAI or OPENAI_BASE_URL"),
        ]
        self._bar = ipywidgets.FloatProgress(max=1, layout={"display": "none"})
        self._chart, status = ipywidgets.Output(), ipywidgets.HTML()
        for field in self._fields:
            field.observe(lambda _: _report(self._forecast, status), names="value")
        _report(self._forecast, status)
        ask = _button("Ask my model", self._ask, status, "Asking…")
        self.box = ipywidgets.VBox([*self._fields, status, ask, self._bar, self._chart])

    def _request(self) -> dict[str, Any]:
        """The arguments of `llm.record` for what is typed."""
        persona, model, server = (" ".join(field.value.split()) for field in self._fields)
        if not (model and persona):
            raise SubrationalError(_NO_PERSONA if model else _NO_MODEL)
        whole = persona.lower().startswith(("you ", "you'", "you’"))
        personas = {persona: persona if whole else f"You are {persona.rstrip('.')}."}
        typed = {"model": model, "name": f"{model}-typed", "personas": personas}
        return {**typed, "base_url": server or None, **self._options}

    def _forecast(self) -> str:
        request = self._request()
        count = llm.record(self._experiment, **request, dry_run=True).requests
        (text,) = request["personas"].values()
        return f"""Requests that a click will make: **{count:,}**, and more only to repeat one that
            fails. The model is told: “{text}”"""

    def _advance(self, done: int, total: int) -> None:
        self._bar.value, self._bar.description = done / total, f"{done} of {total}"
        self._bar.layout.display = "flex"

    def _ask(self) -> str:
        request = self._request()
        self._bar.layout.display = "none"
        report = llm.record(self._experiment, **request, progress=self._advance)
        table = llm.load(self._experiment, request["name"], cache=request.get("cache"))
        own, readable = table["persona"].isin(list(request["personas"])), table["action"].notna()
        total, used = (table.loc[rows, "record"].nunique() for rows in (own, own & readable))
        counts = f"Replies that gave an answer: {used} of {total}. They are in `{report.path}`."
        if not used:
            return f"{counts} There is nothing to draw."
        asked = self._asked.setdefault(request["name"], [])
        asked.extend(request["personas"])
        _set_chart(self._chart, lambda: self._draw(table[readable & table["persona"].isin(asked)]))
        return counts


def _text(label: str, hint: str, value: str = "") -> Any:
    return ipywidgets.Text(value, description=label, placeholder=hint, layout={"width": "420px"})


def _set_chart(output: Any, draw: Callable[[], Any]) -> None:
    # Altair's check of each part as it is made would take most of a redraw's time.
    with debug_mode(False):
        spec = to_spec(draw())
    # Setting the outputs, not capturing a display, keeps them out of the cell that nbval reads.
    output.outputs = (
        {"output_type": "display_data", "data": {VEGA_LITE: spec}, "metadata": AS_SVG},
    )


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
