"""The one reader of users' tables, the checks on their columns, and spreadsheet-safe output."""

from subrational.tables._columns import label_column, number_column, refuse, require_columns
from subrational.tables._layout import Cells, place, without
from subrational.tables._mapping import SOURCE, Spread, listed, mapped, stacked
from subrational.tables._numbers import is_number, read_number
from subrational.tables._read import naming, read_cells, read_table
from subrational.tables._spelling import column_name, folded, identity, means_no_value, short
from subrational.tables._surveys import person_columns
from subrational.tables._types import whole_if_possible
from subrational.tables._write import csv_text, print_csv

__all__ = ["read_table"]
