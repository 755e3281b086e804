"""Language packs and ready-made models. NOTICE.md credits their sources."""
