"""Pages that libraries publish through IIIF."""

from scoreseek.manuscript.sources.iiif.cache import cached_path, load_image
from scoreseek.manuscript.sources.iiif.download import is_address
from scoreseek.manuscript.sources.iiif.manifest import SUFFIX, manifest_pages

__all__ = ["SUFFIX", "cached_path", "is_address", "load_image", "manifest_pages"]
