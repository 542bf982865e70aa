"""
Nonlinear least squares for many problems at once. The last axis of an array counts the problems, and the one before it
the curves within a problem, which may share parameters.
"""
