"""Naming works, comparing them with editions and with each other, and the inventory."""
