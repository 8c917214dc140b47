"""What is asked of any subject, and what is measured. Each folder here is one chapter.

A folder's `__init__` declares its `EXPERIMENT`, and `pyproject.toml` names it as an entry point.
"""

from subrational.experiments._chapter import Chapter, chapters
from subrational.llm.questions import (
    Design,
    Episode,
    Experiment,
    Persona,
    Question,
    ask_once,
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
