"""The book's page of every shipped subject's card."""

from functools import cache

from subrational import card
from subrational._files import SHIPPED_DEMONSTRATIONS


@cache
def shipped_card() -> card.Card:
    """A builder's private cache stays out of the book."""
    return card.score(cache=SHIPPED_DEMONSTRATIONS)


def chapter_link(chapter: str) -> str:
    return f"../notebooks/{chapter}.html"


def report_card_html() -> str:
    return card.section(shipped_card(), chapter_link)
