"""Makes a policy or a network from its saved file."""

from typing import Any

import numpy as np
import pandas as pd

from subrational.imitation._across_actions import positions_of
from subrational.imitation._density import Estimate
from subrational.imitation._features import Feature, places_of
from subrational.imitation._file import POLICY, FilePath, Header, StoredState, opened, read_policy
from subrational.imitation._policy import Policy


def load(path: FilePath) -> Any:
    """The `Policy` or `Network` that `save` wrote. The file is only data: loading runs no code."""
    kind, first, opening, lines = opened(path)
    if kind == POLICY:
        return _policy_of(*read_policy(path, first, opening, lines))
    from subrational.imitation._network import Network

    return Network.load(path)


def _policy_of(header: Header, rows: list[StoredState]) -> Policy:
    columns = {c.name: [row.state[n] for row in rows] for n, c in enumerate(header.columns)}
    features = tuple(Feature.of(c.name, c.scale, columns[c.name]) for c in header.columns)
    sizes, frequencies, densities, chances, anchors = (
        np.array([getattr(row, name) for row in rows], dtype=float)
        for name in ("weight", "frequency", "density", "probability", "anchor")
    )
    estimate = Estimate(
        features,
        [column.width for column in header.columns],
        *(places_of(features, columns, len(rows)), sizes, frequencies, densities, chances, anchors),
        positions=positions_of(header.actions),
        bandwidth=header.bandwidth,
        tabulated=header.tabulated,
    )
    return Policy(
        tuple(header.actions),
        header.actions_guessed,
        pd.DataFrame(columns, index=range(len(rows))),
        estimate,
        header.stakes,
        header.table_order or list(columns),
        header.given,
    )
