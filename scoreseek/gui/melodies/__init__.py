"""The views that name a tune."""
