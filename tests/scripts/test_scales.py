"""The scripts of factors and of ratings print our numbers for a real questionnaire."""

import pytest

from tests.reference.test_scales import FIVE, ITEMS
from tests.scripts.case import Case
from tests.scripts.test_analyses import check
from tests.support import project_of, table

EXPLORED, LOADINGS = {"analysis": "factor_analysis", "columns": ITEMS[5:15], "factors": 2}, {"loadings": "F1 F2"}
CLOSE = {"tolerance": 5e-3, "signs": False}
CASES = {
    "oblimin": Case(EXPLORED, LOADINGS, **CLOSE),
    "promax": Case(EXPLORED | {"method": "minres", "rotation": "promax"}, LOADINGS, **CLOSE),
    "polychoric": Case(EXPLORED | {"method": "pa", "correlation": "polychoric"}, {}, LOADINGS, **CLOSE),
    "components": Case(
        {"analysis": "pca", "columns": ITEMS[5:15], "rotation": "varimax"}, {"loadings": "RC1 RC2"}, **CLOSE
    ),
    "glance": Case(
        {"analysis": "frequencies", "column": "A1", "more_columns": ["A2"], "by": "N1"}, {"glance": "above"}
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_script_prints_our_numbers(name, run, language):
    case = CASES[name]
    check(case, project_of(table(FIVE.to_dict("list")), case.recipe), run, language, by_label=False)
