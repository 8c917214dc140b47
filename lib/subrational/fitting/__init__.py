"""Estimators: bandit learning, prospect theory, discounting and meta-analysis."""
