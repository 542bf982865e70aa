"""Well-known methods that Plainfit lacks, so that a search says so and offers nothing that only sounds alike."""

# Each with its other names. A test holds that no analysis has any of them.
METHODS = {
    "Structural equation modelling": "SEM, path analysis, latent variables",
    "Item response theory": "IRT, Rasch",
    "Generalized additive models": "GAM",
    "Propensity scores": "propensity matching",
    "Instrumental variables": "two-stage least squares",
    "Neural networks": "deep learning",
    "Support vector machines": "SVM",
    "Bayesian analysis": "Bayes factor, MCMC",
}
