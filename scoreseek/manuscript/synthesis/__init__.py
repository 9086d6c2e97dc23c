"""Simulated manuscripts: strips to train the recogniser on, and whole pages to show."""

from scoreseek.manuscript.synthesis.page import draw_page
from scoreseek.manuscript.synthesis.strips import Sample, Synthesiser

__all__ = ["Sample", "Synthesiser", "draw_page"]
