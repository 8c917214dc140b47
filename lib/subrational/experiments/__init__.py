"""What is asked of any subject, and what is measured. Each folder here is one chapter.

A folder's `__init__` declares its `EXPERIMENT`, and `pyproject.toml` names it as an entry point.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from subrational.llm.questions import (
    Design,
    Episode,
    Experiment,
    Persona,
    Question,
    ask_once,
    book_names,
    get,
    names,
    single_questions,
)
from subrational.llm.questions.environment import from_env

__all__ = [
    "Design",
    "Episode",
    "Experiment",
    "Persona",
    "Question",
    "ask_once",
    "from_env",
    "get",
    "names",
    "single_questions",
]


@dataclass(frozen=True)
class Chapter(Experiment):
    """An experiment with a notebook in the book.

    Attributes:
        checks: the module whose `claims` and `findings` judge a paper on new data, if any. It is
            named and not imported, so that asking the questions loads no statistics.
        hidden_columns: what the pages of replies leave out, since it means nothing to a reader.
        column_words, value_words: for a column on those pages, the words for its name, and for its
            stored values.
    """

    checks: str = ""
    hidden_columns: tuple[str, ...] = ()
    column_words: Mapping[str, str] = field(default_factory=dict)
    value_words: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


def chapters() -> dict[str, Chapter]:
    return {name: found for name in book_names() if isinstance(found := get(name), Chapter)}
