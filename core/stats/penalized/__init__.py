"""
Numerics for models of many predictors. A matrix is predictors × rows. Sums over the rows use `np.dot`,
since `@` holds the GIL when its result is small.
"""
