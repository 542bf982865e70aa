"""The few technical words that findings cannot do without, each in one plain sentence."""

import re

_MEANINGS = {
    r"% CI\b": "CI, or confidence interval: the range of true values that the data are reasonably consistent with.",
    r"prediction interval": "Prediction interval: where one new value is likely to fall.",
    r"\bSDs?\b|standard deviation": "SD, or standard deviation: how far values typically lie from their average.",
    r"\bp [=<]": "p: how often a result this strong would turn up by chance if there were truly nothing there.",
    r"\bodds\b": "Odds: the chance that it happens, divided by the chance that it does not.",
    r"\br = ": "r: how closely two columns follow a straight line, from −1 through 0 (not at all) to 1.",
    r"\bICC\b": "ICC: how alike the rows of one group are, from 0 (no more than any rows) to 100%.",
    r"\bAIC\b": "AIC: misfit, plus a charge for each coefficient. Lower is better.",
    r"\bAUC\b": "AUC: how well the model tells the two outcomes apart, from 50% (guessing) to 100%.",
    r"Cohen's d\b": "Cohen's d: a difference, counted in standard deviations.",
    r"% power\b": "Power: the chance that the study finds an effect of this size, if there is one.",
    r"significance level": "Significance level: the risk of finding an effect when there is none.",
    r"cross-validation": "Cross-validation: each part of the rows is predicted by a model fitted to the rest.",
    r"\bbootstrap\b": "Bootstrap: the analysis is repeated on many random redraws of the rows.",
    r"\bresiduals\b": "Residuals: how far each row lies above or below what the model predicts for it.",
    r"\bsilhouette\b": "Silhouette: near 1 if rows sit well inside their clusters, and near 0 if on the borders.",
}


def explained(text: str) -> list[str]:
    return [meaning for pattern, meaning in _MEANINGS.items() if re.search(pattern, text)]
