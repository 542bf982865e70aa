"""Factor models and reliability, from the covariances or correlations of items."""
