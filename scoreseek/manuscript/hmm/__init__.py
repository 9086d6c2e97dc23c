"""A recogniser with a left-to-right hidden Markov model of each symbol, and an n-gram.

After J. Calvo-Zaragoza, A. H. Toselli and E. Vidal, "Probabilistic music-symbols spotting in handwritten
scores".
"""

from scoreseek.manuscript.hmm.training import train_hmm

__all__ = ["train_hmm"]
