"""Indices: from texts to one row of numbers per text, paragraph, sentence or idea unit."""

from prosa.extraction.extraction import Extraction
from prosa.extraction.extractor import Extractor
from prosa.extraction.listing import describe_catalogue
from prosa.extraction.registry import FAMILIES, catalogue
from prosa.extraction.spec import UNITS, ExtractionSpec, Lexicon

__all__ = [
    "FAMILIES",
    "UNITS",
    "Extraction",
    "ExtractionSpec",
    "Extractor",
    "Lexicon",
    "catalogue",
    "describe_catalogue",
]
