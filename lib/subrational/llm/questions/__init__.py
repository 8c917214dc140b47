"""How an experiment is declared and found. `subrational.experiments` offers these to users."""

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
from subrational.llm.questions.declaration import (
    NO_PERSONA,
    RESERVED,
    Design,
    Episode,
    Experiment,
    Persona,
    Prompts,
    Question,
    ask_once,
    play,
    single_questions,
)
from subrational.llm.questions.registry import Source, book_names, get, is_file, names
from subrational.llm.questions.wording import fill, placeholders, two_answers
