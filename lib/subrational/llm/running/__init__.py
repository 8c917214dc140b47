"""Runs an experiment against a backend, asking only for what is not stored.

`record` checks its arguments and makes the `design`. A `session` opens the `recording`, counts what
is missing (`planning`), and asks for it (`episodes`).
"""

__all__: list[str] = []
