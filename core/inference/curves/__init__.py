"""Named curves of one variable: their shapes, their fits, and which suits some data best."""
