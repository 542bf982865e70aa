"""Other names for analyses and commands: what textbooks, other programs and everyday speech call them."""

ANALYSES = {
    "linear": "regression, multiple regression, least squares, OLS, lm, line of best fit, slope, trend line, "
    "R squared, polynomial, interaction, moderation",
    "logistic": "odds, odds ratio, logit, probit, binary, chance, risk, probability, ROC, AUC, classify, dose response",
    "count_regression": "rate, rate ratio, incidence, negative binomial, overdispersion, offset",
    "multinomial": "nominal, several outcomes, polytomous, classify",
    "glm": "GLM, generalised linear model, gamma, link function, skewed, costs",
    "mixed": "repeated measures, repeated measures ANOVA, multilevel, hierarchical linear model, random effects, "
    "longitudinal, panel, nested, lmer, ICC, split plot",
    "plot": "graph, chart, picture, histogram, scatter plot, box plot, bar chart, violin, density, QQ, heat map",
    "describe": "descriptive statistics, summary, average, standard deviation, variance, quartile, percentile, "
    "skewness, range",
    "frequencies": "frequency table, tally, percentages, mode",
    "correlation": "Pearson, Spearman, Kendall, correlation matrix, relationship",
    "autoregression": "time series, forecast, AR, autocorrelation, ACF, lag",
    "t_test": "t test, paired t test, before and after, pre post, two groups, independent samples, one sample, "
    "Mann-Whitney, Wilcoxon, Cohen's d, nonparametric",
    "one_way": "ANOVA, analysis of variance, Kruskal-Wallis, Tukey, post hoc, Games-Howell, Levene, nonparametric",
    "anova": "two-way ANOVA, factorial, analysis of variance, analysis of covariance, adjusted means, contrasts",
    "crosstab": "chi square, chi squared, chi2, crosstab, contingency table, cross tabulation, independence, "
    "odds ratio, relative risk, two proportions, Fisher's exact test",
    "proportion": "binomial test, percentage, chi square goodness of fit, expected shares",
    "pca": "PCA, dimension reduction, biplot, scree, loadings",
    "kmeans": "cluster, clustering, cluster analysis, segments, fuzzy",
    "hierarchical": "cluster, cluster analysis, dendrogram, Ward",
    "select_features": "variable selection, screening, important columns",
    "ica": "ICA, source separation",
    "cca": "CCA",
    "penalized": "regularisation, penalised regression, shrinkage, glmnet",
    "lars": "LARS, stepwise, forward selection",
    "component_regression": "partial least squares, PCR, chemometrics",
    "compare_prediction": "model comparison, accuracy, holdout, RMSE",
    "power": "sample size, power, power analysis, detectable effect",
}

# By a word in the command's name.
_COMMANDS = {
    "filter": "subset, select cases, where, keep rows",
    "exclude": "remove outlier, omit, drop rows, leave out",
    "compute": "formula, calculate, transform, new variable, log",
    "recode": "merge categories, relabel",
    "join": "merge, lookup",
    "long": "reshape, pivot, stack, melt",
    "wide": "reshape, pivot, unstack",
    "open": "import, load, Excel, CSV, SPSS",
    "export": "save as, write",
    "report": "Word, PDF, write up",
    "theme": "dark mode, light mode, appearance",
    "tour": "tutorial, introduction, walkthrough",
    "quit": "exit",
}


def for_command(name: str) -> str:
    return ", ".join(others for word, others in _COMMANDS.items() if word in name.casefold())
