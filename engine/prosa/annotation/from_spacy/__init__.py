"""spaCy pipelines and ready `Doc`s as annotators. spaCy itself is imported only to load a pipeline."""
