"""Generalized linear and multinomial models."""
