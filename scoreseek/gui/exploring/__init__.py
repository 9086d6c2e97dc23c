"""The views of the Melodies tab that explore a collection: Collection, Families and Classify."""
