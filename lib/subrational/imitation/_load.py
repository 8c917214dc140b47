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
    from subrational.imitation.network import Network

    return Network.load(path)


def _policy_of(header: Header, rows: list[StoredState]) -> Policy:
    columns = {c.name: [row.state[n] for row in rows] for n, c in enumerate(header.columns)}
    features = tuple(Feature.of(c.name, c.scale, columns[c.name]) for c in header.columns)
    estimate = Estimate(
        features,
        widths=[column.width for column in header.columns],
        places=places_of(features, columns, len(rows)),
        sizes=np.array([row.weight for row in rows]),
        frequencies=np.array([row.frequency for row in rows]),
        densities=np.array([row.density for row in rows]),
        chances=np.array([row.probability for row in rows]),
        anchors=np.array([row.anchor for row in rows], dtype=float),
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
