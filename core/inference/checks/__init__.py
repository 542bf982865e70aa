"""Whether a model can be trusted, and what would mend it."""
