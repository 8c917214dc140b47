"""The book's visual language, and the charts that several chapters share."""

import json
import re
from collections.abc import Mapping, Sequence
from inspect import isroutine
from itertools import product
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from subrational.envs.spaces import exact_rules, seat_of
from subrational.errors import SubrationalError, check_choice
from subrational.players import Constant, Scripted, Seat, TablePlayer

__all__ = [
    "HEIGHT",
    "KINDS",
    "PANEL",
    "WIDTH",
    "chances",
    "colour",
    "compare",
    "intervals",
    "learning_curves",
    "menu",
    "shape",
    "slider",
    "your_turn",
]

# One colour per kind of player, from Okabe and Ito's palette for colour-blind readers, plus a grey,
# a violet and a brown, which is for a user's own people. Each holds on a white page and a dark one.
KINDS = {
    "people": "#D55E00",
    "archive": "#0072B2",
    "panel": "#009E73",
    "recorded": "#CC79A7",
    "imitation": "#56B4E9",
    "rl": "#E69F00",
    "theory": "#8A8A8A",
    "reported": "#7B5CD6",
    "own_people": "#A0623A",
}
# What a reader is told that the model `panel` is. Bare, the word would pass for a panel of people.
PANEL = "LLM panel"
WIDTH, HEIGHT = 520, 240
READER = "you"

# Vega starts these again if there are more players.
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-left")
_DASHES = ([1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 4], [1, 4])
# With more values of x than this, points set side by side would crowd each other.
_MOST_SIDE_BY_SIDE = 12
_FONT = "Helvetica, Arial, sans-serif"


@alt.theme.register("subrational", enable=True)
def _theme() -> Any:
    text = {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal"}
    return {
        "config": {
            "font": _FONT,
            "view": {"continuousWidth": WIDTH, "continuousHeight": HEIGHT, "stroke": None},
            "axis": {**text, "gridOpacity": 0.5, "labelLimit": 260},
            "axisX": {"labelAngle": 0, "grid": False},
            "legend": {**text, "orient": "top", "labelLimit": 260, "symbolOpacity": 1},
            "header": {**text, "labelFontWeight": "bold"},
            "title": {"fontSize": 13, "anchor": "start"},
            "point": {"filled": True, "size": 70, "opacity": 1},
            "range": {"category": list(KINDS.values()), "heatmap": {"scheme": "cividis"}},
        }
    }


def colour(players: Mapping[str, str], field: str = "player", **options: Any) -> alt.Color:
    """Colour `field` by kind of player. `players` maps each label to one of `KINDS`.

    Further players of one kind get other shades of its colour, so pair this with `shape`.
    """
    shades = []
    for place, kind in enumerate(players.values()):
        check_choice("kind of player", kind, KINDS)
        shades.append(_shade(KINDS[kind], list(players.values())[:place].count(kind)))
    scale = alt.Scale(domain=list(players), range=shades)
    defaults = {"title": None, "legend": alt.Legend(columns=3)}
    return alt.Color(f"{field}:N", scale=scale, **{**defaults, **options})


def shape(players: Mapping[str, str], field: str = "player", **options: Any) -> alt.Shape:
    """A marker per player, so that colour is never the only cue. It shares `colour`'s legend."""
    scale = alt.Scale(domain=list(players), range=_SHAPES)
    options.setdefault("title", None)
    return alt.Shape(f"{field}:N", scale=scale, **options)


def menu(
    name: str, options: Sequence[Any] | Mapping[Any, str], label: str, value: Any = None
) -> alt.Parameter:
    """A drop-down that works on the static page. Filter with `alt.datum.column == menu`.

    `options` are its values, or a mapping from each value to the words to show.
    """
    words = options.values() if isinstance(options, Mapping) else options
    labels = [PANEL if each == "panel" else str(each).replace("_", " ") for each in words]
    options = [_plain(option) for option in options]
    control = alt.binding_select(options=options, labels=labels, name=f"{label} ")
    return alt.param(name=name, value=options[0] if value is None else _plain(value), bind=control)


def slider(
    name: str, low: float, high: float, step: float, label: str, value: float
) -> alt.Parameter:
    """A slider that works on the static page. Match rows within half a step, never by equality."""
    control = alt.binding_range(min=low, max=high, step=step, name=f"{label} ")
    return alt.param(name=name, value=value, bind=control)


def compare(
    table: pd.DataFrame,
    x: tuple[str, str],
    y: tuple[str, str],
    players: Mapping[str, str],
    *,
    share: bool = True,
    panels: str | None = None,
    control: alt.Parameter | Sequence[alt.Parameter] = (),
    width: int = WIDTH,
    height: int = HEIGHT,
) -> Any:
    """Each `player`'s y at each x. A few values of x get points side by side, and many get lines.

    Args:
        table: has the column `player`. If it has a column `link`, the marks open it.
        x, y: a column and its title.
        players: each player's label, and its kind among `KINDS`.
        share: whether y runs from 0 to 100%.
        panels: a column that has a panel for each value. The panels share `width`.
        control: a `menu` or `slider`, or several, each named after the column that it filters.
            A row with no value in that column is always drawn.
    """
    (x_name, x_title), (y_name, y_title) = (_field(x[0]), x[1]), (_field(y[0]), y[1])
    table, panels = table.rename(columns=_field), None if panels is None else _field(panels)
    values = table[x_name].drop_duplicates()
    numeric = pd.api.types.is_numeric_dtype(values)
    side_by_side = not numeric or len(values) <= _MOST_SIDE_BY_SIDE
    names = [] if panels is None else table[panels].drop_duplicates().tolist()
    columns = 2 if len(names) == 4 else min(max(len(names), 1), 3)
    width //= columns
    y_format = ".0%" if share else ".3~f"
    y_scale = alt.Scale(domain=[0, 1], padding=6) if share else alt.Scale(zero=False, padding=6)
    y_axis: Any = {"format": y_format, "tickCount": 4 if height > 150 else 2}
    base = alt.Chart().encode(
        alt.Y(f"{y_name}:Q", title=y_title, scale=y_scale, axis=y_axis), colour(players)
    )
    controls = [control] if isinstance(control, alt.Parameter) else list(control)
    for each in controls:
        check_choice("column for the control", each.name, table.columns)
        step = getattr(each.param.bind, "step", None)
        chosen = alt.datum[each.name]
        matches = abs(chosen - each) < step / 2 if step else chosen == each
        base = base.transform_filter(matches | ~alt.expr.isValid(chosen))
    tooltip = [
        "player:N",
        alt.Tooltip(f"{x_name}:O", title=x_title),
        alt.Tooltip(f"{y_name}:Q", title=y_title, format=y_format),
    ]
    if side_by_side:
        base = base.encode(
            alt.X(f"{x_name}:O", title=x_title, scale=alt.Scale(paddingInner=0.55)),
            alt.XOffset("player:N", scale=alt.Scale(domain=list(players))),
        )
        points = base.mark_point(size=70 if width > 300 else 45)
        points = points.encode(shape(players), tooltip=tooltip)
        layers = [base.mark_line(strokeWidth=1.5, opacity=0.55), _linked(points, table)]
    else:
        lines = base.mark_line(strokeWidth=2).encode(
            alt.X(f"{x_name}:Q", title=x_title, scale=alt.Scale(zero=False, nice=False)),
            colour(players, legend=alt.Legend(columns=3, symbolType="stroke", symbolSize=500)),
            alt.StrokeDash("player:N", title=None).scale(domain=list(players), range=_DASHES),
            tooltip=tooltip,
        )
        layers = [_linked(lines, table)]
    chart: Any = alt.LayerChart(data=table, layer=layers, width=width, height=height)
    if panels is not None:
        facet = alt.Facet(f"{panels}:N", title=None, sort=names)
        if pd.api.types.is_numeric_dtype(table[panels]):
            facet = facet.header(labelExpr=f"{json.dumps(_words(panels) + ' ')} + datum.value")
        chart = chart.facet(facet, columns=columns)
    return chart.add_params(*controls)


def chances(
    players: Mapping[str, Any],
    states: Any,
    x: str | tuple[str, str],
    title: str = "Chance",
    *,
    action: Any = 1,
    env: Any = None,
    kinds: Mapping[str, str] | None = None,
    **options: Any,
) -> Any:
    """Several players' chances of one action, against a state. The chart's `data` is the table.

    The table has the states' columns, `player` and `chance`. If a state is itself called `chance`,
    the chances are in `chance_`. A state called `player` or `link` is renamed `player_` or `link_`.

    Args:
        players: labels and players. In place of a player, a function may choose one for each state.
        states: a table, or a dict whose lists are combined in every way, or a tabular game.
        x: the state's column to draw along, or that and its title.
        title: of the chance.
        action: its name or index.
        env: the game, if `states` is not. Players' actions are then matched to its own by name.
        kinds: labels, and their kinds among `KINDS`. By default a training is "rl", a script or a
            solution "theory", and any other an "imitation".
        options: as for `compare`, such as `panels` and `control` for the states' other columns.

    >>> from subrational import envs, solver
    >>> game = envs.UltimatumEnv(seat="responder")
    >>> chart = chances({"rational": solver.solve(game)}, game, "offer", action="accept")
    >>> chart.data["chance"].tolist()[:3]
    [0.5, 1.0, 1.0]
    """
    if rules := exact_rules(states):
        env, states = states, pd.DataFrame(rules.states)
    elif isinstance(states, Mapping):
        lists = [values if np.ndim(values) else [values] for values in states.values()]
        states = pd.DataFrame(product(*lists), columns=list(states))
    if not (players and isinstance(states, pd.DataFrame) and len(states)):
        raise SubrationalError("chances needs players by label, and states as a table or a dict.")
    x = (x, _words(x)) if isinstance(x, str) else x
    check_choice("state column", x[0], states.columns)
    fields = {name: _field(name) for name in states} | {"player": "player_", "link": "link_"}
    shown, x = states.rename(columns=fields), (fields[x[0]], x[1])
    y = "chance_" if "chance" in states else "chance"
    if options.get("panels") in states:
        options["panels"] = fields[options["panels"]]
    _check_one_point_each(shown, x[0], options)
    seat, parts, guessed = None if env is None else seat_of(env), [], {}
    for label, given in players.items():
        chance = []
        for state in states.to_dict("records"):
            player = given(state) if isroutine(given) else given
            chance.append(_chance(player, state, action, seat, exact_rules(env)))
        parts.append(shown.assign(player=label, **{y: chance}))
        guessed[label] = (kinds or {}).get(label) or _kind(player)
    return compare(pd.concat(parts, ignore_index=True), x, (y, title), guessed, **options)


def _check_one_point_each(states: pd.DataFrame, x: str, options: Mapping[str, Any]) -> None:
    control = options.get("control", ())
    controls = [control] if isinstance(control, alt.Parameter) else control
    told_apart = [x, options.get("panels"), *(each.name for each in controls)]
    if states.duplicated([name for name in states if name in told_apart]).any():
        raise SubrationalError(
            f"Several of the states {list(states)} share a value of {x!r}. Give each other column "
            "one value, or name it as panels= or in a control=."
        )


def _chance(player: Any, state: dict, action: Any, seat: Seat | None, rules: Any) -> float:
    if seat is not None:
        names, row = seat.actions, seat.seated(player, rules).probabilities(state)
    elif not hasattr(player, "probabilities"):
        raise SubrationalError(
            f"{type(player).__name__} is no player. A Stable-Baselines3 model needs its tabular "
            "game as env=, and a rule needs players.Scripted."
        )
    else:
        row = player.probabilities(state)
        names = tuple(getattr(player, "actions", range(len(row))))
    # An index means nothing among actions that were merely sorted.
    in_order = seat is not None or not getattr(player, "actions_guessed", False)
    if in_order and action in range(len(row)) and all(isinstance(name, str) for name in names):
        return float(row[action])
    if action not in names:
        raise SubrationalError(
            f"The action {action!r} is none of {list(names)[:12]}. Name one of those, or pass the "
            "game as env=."
        )
    return float(row[names.index(action)])


def _words(column: str) -> str:
    return column.replace("_", " ").capitalize()


def _kind(player: Any) -> str:
    if hasattr(player, "curve"):
        return "rl"
    return "theory" if isinstance(player, Constant | Scripted | TablePlayer) else "imitation"


def intervals(
    table: pd.DataFrame,
    x: tuple[str, str],
    y: str,
    players: Mapping[str, str],
    *,
    line: float | None = None,
    numbers: str = ".0%",
    ticks: Sequence[float] = (),
    log: bool = False,
    legend: bool = True,
    width: int = 320,
) -> alt.LayerChart:
    """A row for each value of the column `y`, with each `player`'s point and its interval.

    Args:
        table: it may have `low` and `high`, a `link` to open, a `note` to write in a row, and what
            to expect `by_chance`, to draw as a grey bar.
        x: a column and its title.
        players: each one's kind. Those that `table` lacks stay out of the legend.
        line: where to draw a dashed line, such as at chance.
        numbers: a d3 format.
        ticks: the axis's values. Its ends are the first and the last, and cut any interval.
    """
    table, x, y = table.rename(columns=_field), (_field(x[0]), x[1]), _field(y)
    drawn = {name: kind for name, kind in players.items() if name in set(table["player"])}
    domain = {"domain": [ticks[0], ticks[-1]], "clamp": True, "nice": False} if ticks else {}
    scale = {"type": "log"} if log else {"zero": False, "padding": 8}
    axis = {"format": numbers, **({"values": list(ticks)} if ticks else {"tickCount": 4})}
    along: dict[str, Any] = {"title": x[1], "scale": scale | domain, "axis": axis}
    colours = colour(drawn, legend=alt.Legend(columns=2) if legend else None)
    rows = alt.Y(f"{y}:N", title=None, sort=table[y].unique().tolist())
    base = alt.Chart().encode(rows.axis(labelLimit=330, grid=True, tickBand="extent"), colours)
    shared_row = table.groupby(y)["player"].nunique().max() > 1
    if shared_row:
        base = base.encode(
            alt.YOffset("player:N", scale={"domain": list(drawn), "paddingOuter": 0.5})
        )
    titles = {x[0]: x[1], "low": "From", "high": "To", "by_chance": "By chance alone"}
    exact = ".1%" if "%" in numbers else ".2f"
    figures = [alt.Tooltip(f"{n}:Q", title=titles[n], format=exact) for n in titles if n in table]
    points = base.mark_point(size=55).encode(
        alt.X(f"{x[0]}:Q", **along),
        shape(drawn) if legend else shape(drawn, legend=None),
        tooltip=[*dict.fromkeys([f"{y}:N", "player:N"]), *figures],
    )
    layers = [_linked(points, table)]
    if "low" in table:
        layers.insert(0, base.mark_rule(strokeWidth=2).encode(alt.X("low:Q", **along), x2="high:Q"))
    if "by_chance" in table:
        bars = base.mark_bar(opacity=0.4, height=4).encode(color=alt.value(KINDS["theory"]))
        layers.insert(0, bars.encode(alt.X("by_chance:Q", **along)))
    if "note" in table:
        words = base.mark_text(align="left", dx=4, fontStyle="italic", fontSize=10)
        words = words.encode(x=alt.value(0), text="note:N", color=alt.value(KINDS["theory"]))
        layers.append(words.transform_filter("datum.note"))
    if line is not None:
        dashed = alt.Chart().mark_rule(color=KINDS["theory"], strokeDash=[4, 3])
        layers.insert(0, dashed.transform_aggregate(rows="count()").encode(x=alt.datum(line)))
    height = table[y].nunique() * (14 + 7 * len(drawn) if shared_row else 22)
    return alt.LayerChart(data=table, layer=layers, width=width, height=height)


def your_turn(shares: pd.DataFrame, answers: Sequence[str], question: str) -> alt.LayerChart:
    """Ask the reader first, then show that answer among the players'.

    `shares` has the columns `player`, `kind`, `answer` (one of `answers`) and `share`, and may have
    `link`.
    """
    answers = list(answers)
    for answer in shares["answer"].unique():
        check_choice("answer", answer, answers)
    players = dict(zip(shares["player"], shares["kind"], strict=True))
    you = alt.param(name=READER, value="", bind=alt.binding_radio(options=answers, name=question))
    revealed = f"{READER} !== ''"
    x = alt.X("answer:N", title=None, scale=alt.Scale(domain=answers), axis=alt.Axis(orient="top"))
    y = alt.Y("player:N", title=None, scale=alt.Scale(domain=["You", *players]))
    others = alt.Chart(shares[shares["share"] >= 0.005]).transform_filter(revealed).encode(x, y)
    dots = others.mark_circle(opacity=1).encode(
        color=colour({kind: kind for kind in players.values()}, "kind", legend=None),
        size=alt.Size("share:Q", legend=None, scale=alt.Scale(domain=[0, 1], range=[0, 480])),
        tooltip=["player", "answer", alt.Tooltip("share:Q", format=".0%")],
    )
    mine = alt.Chart(pd.DataFrame({"answer": answers, "player": "You"}))
    mine = mine.transform_filter(alt.datum.answer == you)
    invitation = (
        alt.Chart(pd.DataFrame({"text": ["Choose to see the others"]}))
        .transform_filter(f"!({revealed})")
        .mark_text(fontSize=13, fontStyle="italic")
        .encode(text="text:N")
    )
    layers = [
        mine.mark_bar(color=KINDS["theory"], opacity=0.18).encode(x),
        mine.mark_text(text="★", fontSize=22).encode(x, y),
        _linked(dots, shares),
        invitation,
    ]
    if len(answers) <= 4:
        # In a column too narrow for a share beside its dot, it goes beneath.
        roomy = f"width > {85 * len(answers)}"
        labels = others.mark_text(
            align=alt.ExprRef(f"{roomy} ? 'left' : 'center'"),
            dx=alt.ExprRef(f"{roomy} ? 15 : 0"),
            dy=alt.ExprRef(f"{roomy} ? 0 : 16"),
            fontSize=alt.ExprRef(f"{roomy} ? 11 : 9"),
        )
        layers.append(labels.encode(text=alt.Text("share:Q", format=".0%")))
    width = min(440, 120 * len(answers))
    return alt.LayerChart(layer=layers, width=width, height=alt.Step(32)).add_params(you)


def learning_curves(
    trainings: Mapping[str, Any],
    *,
    measure: str = "value",
    title: str = "Return",
    columns: int = 3,
    width: int = WIDTH,
) -> alt.FacetChart:
    """A panel per training: the mean over its seeds, their range, and any exact optimum.

    Args:
        trainings: labels and what `baselines.train` gave, or one of those alone.
        measure: "value" (discounted) or "reward" (undiscounted, drawn without the optimum).
        title: of the measure.
        columns, width: the most panels in a row, and the width that they share.

    >>> from subrational import baselines, envs
    >>> chart = learning_curves({"PPO": baselines.train(envs.UltimatumEnv(), seeds=1, updates=2)})
    >>> chart.data["steps"].tolist()
    [0, 1024, 2048]
    """
    check_choice("measure", measure, ("value", "reward"))
    trainings = trainings if isinstance(trainings, Mapping) else {"PPO": trainings}
    if not (trainings and all(hasattr(run, "curve") for run in trainings.values())):
        raise SubrationalError("learning_curves needs trainings by label, from baselines.train.")
    curves = pd.concat(
        run.curve.groupby("steps")[measure]
        .agg(["min", "mean", "max"])
        .reset_index()
        .assign(agent=name, optimum=np.nan if run.optimum is None else run.optimum)
        for name, run in trainings.items()
    )
    x = alt.X("steps:Q", title="Training steps", axis=alt.Axis(format="~s", tickCount=4))
    y: dict[str, Any] = {"title": title, "scale": alt.Scale(zero=False)}
    base = alt.Chart().encode(x)
    names = {"mean": f"{title}, mean", "min": "Lowest seed", "max": "Highest seed"}
    has_optimum = measure == "value" and curves["optimum"].notna().any()
    if has_optimum:
        names["optimum"] = "Optimum"
    values = [alt.Tooltip(f"{name}:Q", title=words, format=".3~f") for name, words in names.items()]
    tooltip = ["agent:N", alt.Tooltip("steps:Q", title="Training steps"), *values]
    layers = [
        base.mark_area(color=KINDS["rl"], opacity=0.3).encode(alt.Y("min:Q", **y), y2="max:Q"),
        base.mark_line(color=KINDS["rl"]).encode(alt.Y("mean:Q", **y), tooltip=tooltip),
    ]
    if has_optimum:
        optimum = base.mark_line(color=KINDS["theory"], strokeDash=[4, 3])
        layers.append(optimum.encode(alt.Y("optimum:Q", **y)))
    columns = min(columns, len(trainings))
    panels = alt.layer(*layers, data=curves).properties(width=width // columns, height=140)
    return panels.facet(alt.Facet("agent:N", title=None, sort=list(trainings)), columns=columns)


def _field(column: Any) -> str:
    """A column's name without the signs that Altair and Vega would read as a path or a formula."""
    return re.sub(r"""[.:()\[\]'"\\]""", "_", str(column))


def _linked(marks: alt.Chart, table: pd.DataFrame) -> alt.Chart:
    return marks.encode(href="link:N") if "link" in table else marks


def _shade(hex_colour: str, rank: int) -> str:
    """The colour itself at rank 0, then lighter and darker in turn."""
    towards, step = (255, 0.33) if rank % 2 else (0, 0.25)
    amount = min(0.6, step * ((rank + 1) // 2))
    channels = bytes.fromhex(hex_colour[1:])
    return "#" + bytes(round(c + (towards - c) * amount) for c in channels).hex().upper()


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else value
