"""From labelled texts to a cross-validated model."""
