"""The lotteries of the four tasks, and what people said of them in 1992."""

from typing import NamedTuple

__all__ = ["PRICE_LISTS"]


class Lottery(NamedTuple):
    """`outcome_1` dollars with `probability`, and `outcome_2` otherwise."""

    outcome_1: float
    outcome_2: float
    probability: float


# Outcomes, then each chance of the first with its median as a gain and, in size, as a loss.
_MEDIANS: dict[tuple[int, int], dict[float, tuple[float, float]]] = {
    (50, 0): {0.1: (9, 8), 0.5: (21, 21), 0.9: (37, 39)},
    (100, 0): {0.05: (14, 8), 0.25: (25, 23.5), 0.5: (36, 42), 0.75: (52, 63), 0.95: (78, 84)},
    (200, 0): {0.01: (10, 3), 0.1: (20, 23), 0.5: (76, 89), 0.9: (131, 155), 0.99: (188, 190)},
    (400, 0): {0.01: (12, 14), 0.99: (377, 380)},
    (100, 50): {0.1: (59, 59), 0.5: (71, 71), 0.9: (83, 85)},
    (150, 50): {
        0.05: (64, 60),
        0.25: (72.5, 71),
        0.5: (86, 92),
        0.75: (102, 113),
        0.95: (128, 132),
    },
    (200, 100): {
        0.05: (118, 112),
        0.25: (130, 121),
        0.5: (141, 142),
        0.75: (162, 158),
        0.95: (178, 179),
    },
}

# Tversky and Kahneman (1992), second-hand: 25 students' median certainty equivalent of each
# lottery, and the median gain at which they would accept an even chance of each loss.
MEDIANS_1992 = {
    Lottery(sign * far, sign * near, chance): sign * medians[side]
    for side, sign in enumerate((1, -1))
    for (far, near), by_chance in _MEDIANS.items()
    for chance, medians in by_chance.items()
}
BREAK_EVEN_1992 = {25: 61, 50: 101, 100: 202, 150: 280}

_PRIZES_1 = (68, 75, 83, 93, 106, 125, 150, 185, 220, 300, 400, 600, 1000, 1700)
_PRIZES_2 = (54, 56, 58, 60, 62, 65, 68, 72, 77, 83, 90, 100, 110, 130)
_SERIES_3 = ((25, 4, 21), (4, 4, 21), (1, 4, 21), (1, 4, 16), (1, 8, 16), (1, 8, 14), (1, 8, 11))
_SERIES = (
    [(Lottery(40, 10, 0.3), Lottery(prize, 5, 0.1)) for prize in _PRIZES_1],
    [(Lottery(40, 30, 0.9), Lottery(prize, 5, 0.7)) for prize in _PRIZES_2],
    [(Lottery(gain, -loss, 0.5), Lottery(30, -risk, 0.5)) for gain, loss, risk in _SERIES_3],
)

# Tanaka, Camerer and Nguyen (2010): the safer and the riskier lottery by series and row, from 1.
PRICE_LISTS = {
    (series, row): pair
    for series, pairs in enumerate(_SERIES, 1)
    for row, pair in enumerate(pairs, 1)
}

_GAINS = (12, 20, 28, 36, 44)

# Coin tosses by design. Both designs offer the same gains.
MIXED_GAMBLES = {
    design: [Lottery(gain, -(size // divisor), 0.5) for gain in _GAINS for size in _GAINS]
    for design, divisor in (("symmetric", 1), ("smaller_losses", 2))
}
