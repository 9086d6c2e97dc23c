"""Search: the query language, and the index that scores staves over the recogniser's alternatives."""
