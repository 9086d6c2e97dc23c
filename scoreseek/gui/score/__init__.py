"""The Score view: a work's voices on the page, beside its engraved score."""
