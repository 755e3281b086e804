"""How right the packs' word data is. See docs/word-data.md."""
