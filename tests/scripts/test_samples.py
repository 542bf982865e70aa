"""Under sampling weights, a regression's script uses R's survey package, and prints our numbers."""

from dataclasses import replace

import pytest

from core.data.study import Study, Weight
from tests.scripts.case import Case, sample
from tests.scripts.test_analyses import check
from tests.support import project_of

TERMS = {"terms": ["gappy", "arm", ["gappy", "arm"]]}
ASKED = TERMS | {"means": ["arm"], "predict": [{"gappy": 4}], "compare_with": ["gappy"]}
FITTED = {"coefficients": "estimate se p ci_low", "anova/gappy:arm": "p"}
TOLD = FITTED | {
    "anova": "statistic",
    "means": "estimate se ci_low",
    "predictions": "estimate ci_high",
    "model_comparison": "p",
}
CASES = {
    "linear": (ASKED | {"analysis": "linear", "outcome": "y", "weights": "weight", "ss": 3}, TOLD),
    "logistic": (ASKED | {"analysis": "logistic", "outcome": "cured"}, TOLD),
    "failures": (ASKED | {"analysis": "logistic", "outcome": "successes", "failures": "score"}, TOLD),
    "rates": (ASKED | {"analysis": "glm", "outcome": "count", "family": "negative_binomial", "exposure": "u"}, TOLD),
    "multinomial": (
        TERMS | {"analysis": "multinomial", "outcome": "group", "weights": "weight"},
        {"coefficients": "estimate se"},
    ),
    "ordinal": (TERMS | {"analysis": "ordinal", "outcome": "score", "weights": "weight"}, FITTED),
    "cox": (TERMS | {"analysis": "cox", "time": "y", "status": "cured", "strata": ["group"]}, FITTED),
}


@pytest.mark.parametrize("name", CASES)
def test_the_script_of_a_sample_prints_our_numbers(name, run, language):
    recipe, printed = CASES[name]
    data = replace(sample(), study=Study(weight=Weight("z", "sampling", "half", "subject")))
    # These rows are a whole cluster.
    check(Case(recipe, {}, printed, tolerance=1e-3), project_of(data, recipe, exclude=[1, 2, 3]), run, language)
