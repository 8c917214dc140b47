"""Bandit tasks that tell learning payouts from learning ranks (Hayes, Yax and Palminteri 2024)."""

from subrational.envs.bandit._env import BanditEnv, observations
from subrational.envs.bandit._tasks import ABSENT, SLOTS, TASKS, TRANSFER, Machine, Task, get_task

__all__ = ["TASKS", "BanditEnv", "Machine", "Task"]
