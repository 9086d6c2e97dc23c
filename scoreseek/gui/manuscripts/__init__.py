"""The views that search and correct manuscripts."""
