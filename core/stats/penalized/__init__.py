"""
Numerics for models of many predictors. A matrix has one line for each predictor. Sums over the rows use `np.dot`,
since `@` holds the GIL when its result is small.
"""
