"""The report card: any subject beside real people, on the same questions.

`record` asks for what is missing, `score` gives a `Card` of tables, and `text` and `html` show it.
"""

from subrational.card._archived import figures
from subrational.card._asking import record
from subrational.card._card import Card, score
from subrational.card._html import html, section
from subrational.card._measure import PEOPLE, Offer
from subrational.card._tasks import built_in, labelled
from subrational.card._text import headline, text
from subrational.card._verdict import VERDICTS

__all__ = ["Card", "html", "record", "score", "text"]
