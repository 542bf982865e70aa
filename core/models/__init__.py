"""Fitted models: the protocol in `base`, and one module for each kind."""
