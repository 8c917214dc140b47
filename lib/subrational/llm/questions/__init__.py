"""How an experiment is declared and found. `subrational.experiments` offers these to users."""

from subrational.llm.questions._declaration import (
    LEADING_COLUMNS,
    NO_PERSONA,
    RESERVED,
    SOMEONE,
    TRAILING_COLUMNS,
    Design,
    Episode,
    Experiment,
    Persona,
    Prompts,
    Question,
    as_personas,
    ask_once,
    play,
    single_questions,
    usual_wording,
)
from subrational.llm.questions._registry import (
    Source,
    belongs_to_book,
    book_names,
    get,
    is_file,
    names,
)
from subrational.llm.questions._task import (
    BOOK_TASKS,
    LETTERS,
    Asking,
    CardTask,
    Effect,
    amount_task,
    last_line,
    lettered,
    refuse_task_name,
    without_last_line,
)
from subrational.llm.questions._wording import (
    Template,
    compose,
    fill,
    fits,
    placeholders,
    swap_order,
    two_answers,
)

__all__: list[str] = []
