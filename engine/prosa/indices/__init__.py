"""Indices: from texts to one row of numbers per text, paragraph, sentence or idea unit."""

from prosa.indices.extraction import Extraction
from prosa.indices.extractor import Extractor
from prosa.indices.listing import describe_catalogue
from prosa.indices.options import UNITS, Lexicon, Options
from prosa.indices.registry import CATALOGUE_VERSION, FAMILIES, catalogue

__all__ = [
    "CATALOGUE_VERSION",
    "FAMILIES",
    "UNITS",
    "Extraction",
    "Extractor",
    "Lexicon",
    "Options",
    "catalogue",
    "describe_catalogue",
]
