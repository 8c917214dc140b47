"""The book's page of every shipped subject's card."""

from functools import cache

from subrational import card, charts
from subrational._files import SHIPPED_DEMONSTRATIONS


@cache
def shipped_card() -> card.Card:
    """A builder's private cache stays out of the book."""
    return card.score(cache=SHIPPED_DEMONSTRATIONS)


def chapter_link(chapter: str) -> str:
    return f"../notebooks/{chapter}.html"


def subject_name(subject: str) -> str:
    """Without its maker, and with the panel marked as a model."""
    return subject.rpartition("/")[2].replace("panel", charts.PANEL)


def report_card_html() -> str:
    return card.section(shipped_card(), chapter_link)
