"""The user's own people, such as a class: read from a survey's export, kept in the user's cache."""

from subrational.people._form import Form, form_of
from subrational.people._read import read, read_against
from subrational.people._store import answers, file_of, label, load, names, save

__all__ = ["load", "names"]
