"""
Numerics on arrays, with no knowledge of columns' names or of words. `x` is rows × columns, `xt` is a model matrix held
transposed, as columns × rows, and `zt` is the like for random effects. A `root` times its transpose is a covariance.
"""
