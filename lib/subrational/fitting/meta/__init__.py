"""Random-effects meta-analysis, in two levels or three, with moderators."""

from subrational.fitting.meta._analysis import MetaAnalysis, Pooled, meta_analysis

__all__ = ["MetaAnalysis", "Pooled", "meta_analysis"]
