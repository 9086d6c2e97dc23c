"""The poster's recogniser: a left-to-right hidden Markov model of each symbol, and an n-gram."""

from scoreseek.manuscript.hmm.training import train_hmm

__all__ = ["train_hmm"]
