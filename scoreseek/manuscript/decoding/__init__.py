"""From a recogniser's frame scores to a symbol lattice, its posteriorgram and the reading that is kept."""

from scoreseek.manuscript.decoding.decoder import Decoder, Topology, ctc_decoder, ctc_lattice
from scoreseek.manuscript.decoding.lattice import Lattice, Path
from scoreseek.manuscript.decoding.ngram import NGram
from scoreseek.manuscript.decoding.spans import Posteriorgram

__all__ = ["Decoder", "Lattice", "NGram", "Path", "Posteriorgram", "Topology", "ctc_decoder", "ctc_lattice"]
