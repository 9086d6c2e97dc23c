"""The views that explore a collection: Collection, Families and Classify."""
