"""Pages that libraries publish through IIIF."""

from scoreseek.manuscript.sources.iiif.cache import cached_path, load_image
from scoreseek.manuscript.sources.iiif.manifest import SUFFIX, looks_like_manifest, manifest_pages
from scoreseek.manuscript.sources.names import is_address

__all__ = ["SUFFIX", "cached_path", "is_address", "load_image", "looks_like_manifest", "manifest_pages"]
