"""The Manuscripts tab."""
