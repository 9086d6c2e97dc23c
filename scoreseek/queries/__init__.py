"""The query language of both panels: its syntax tree, its words and its parser."""
