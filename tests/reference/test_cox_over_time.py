"""Cox's periods, adjusted curves and dates. Expected values are from ratios.R."""

import numpy as np
import pytest

from core import words
from core.data.column import Column, Kind
from core.errors import UserError
from core.models import cox
from core.task import Task
from tests.contract.answers import assert_answers_first
from tests.reference.test_ratios import CELLS, R
from tests.reference.test_single_index import COX, DATA, column
from tests.reference.test_single_index import R as WHOLE
from tests.support import analyse, project_of, raised, remedied, results_of, table


def test_ratios_by_period():
    result = analyse(DATA, **COX, strata="site", split_at=6, of_interest="x")
    for heading, expected in R["periods"].items():
        assert column(result, "periods", heading) == pytest.approx(expected, rel=1e-5)
    early, late = np.exp(R["periods"]["estimate"][:2])
    assert f"is {early:.3f} up to 6" in result.findings.headline and f"{late:.3f} after 6" in result.findings.headline
    assert result.plots[0].build(Task()).layers[1].estimate == pytest.approx([early, late])
    assert_answers_first(result.findings)


def test_the_fit_and_every_test_are_of_the_split_model():
    result, expected = analyse(DATA, **COX, strata="site", split_at=6, split_only="x", of_interest="x"), R["split_x"]
    periods, fit = map(result.findings.table, ("periods", "fit"))
    assert periods.row_keys == ("x|1", "x|2", "group[b]", "group[c]")
    for heading in ("estimate", "se"):
        assert column(result, "periods", heading) == pytest.approx(expected[heading], rel=1e-5)
    assert periods.value("x|1", "p_difference") == pytest.approx(expected["p_difference"], rel=1e-5)
    assert f"for the difference, {words.p_statement(expected['p_difference'])}" in result.findings.headline
    assert column(result, "anova", "statistic") == pytest.approx(expected["dropped"], abs=1e-4)
    assert column(result, "anova", "df") == [2, 2] and fit.value("model", "df_model") == 4
    assert column(result, "proportional_hazards", "statistic") == pytest.approx(expected["zph"], rel=1e-5)
    for heading, key in (("statistic", "gain"), ("aic", "aic"), ("concordance", "concordance")):
        assert fit.value("model", heading) == pytest.approx(expected[key])


def test_a_split_allows_for_clusters():
    result = analyse(DATA, **COX, strata="site", split_at=6, split_only="x", clusters="pair")
    assert column(result, "periods", "se") == pytest.approx(R["split_clustered"]["se"], rel=1e-5)
    assert result.findings.table("anova").value("group", "statistic") == pytest.approx(R["split_clustered"]["f"], 1e-5)


def test_all_terms_that_drift_are_named_and_no_other_is_split():
    random = np.random.default_rng(2)
    x, z, steady = random.normal(size=(3, 900))
    early = random.exponential(1 / np.exp(x - z + steady / 2))
    time = np.where(early < 0.7, early, 0.7 + random.exponential(1 / np.exp(steady / 2)))
    data = table({"time": time, "status": np.ones(900), "x": x, "z": z, "steady": steady})
    project = project_of(data, COX | {"terms": ["steady", "x", "z"], "horizon": None, "of_interest": "steady"})
    notice = raised(results_of(project)[0])["not_proportional"]
    assert "“x”" in notice.text and "“z”" in notice.text and "steady" not in notice.text
    mended = results_of(remedied(project, notice, notice.remedies[0]))[0]
    assert mended.findings.table("periods").row_keys == ("steady", "x|1", "x|2", "z|1", "z|2")
    assert "over the whole follow-up" in mended.findings.headline
    assert_answers_first(mended.findings)


def test_a_split_column_stays_so_as_its_log():
    random = np.random.default_rng(1)
    dose, z = np.floor(random.lognormal(1, 2, 600)), random.normal(size=600)
    data = table({"time": random.exponential(1 / (dose + 1)), "status": np.ones(600), "dose (mg)": dose, "z": z})
    cox = COX | {"terms": ["dose (mg)", "z"], "horizon": None, "split_at": 0.2, "split_only": "dose (mg)"}
    notice = raised(results_of(project := project_of(data, cox))[0])["nonlinear"]
    mended = results_of(remedied(project, notice, notice.remedies[0]))[0].findings
    assert mended.table("periods").row_keys == ("log(dose + 1)|1", "log(dose + 1)|2", "z")
    assert "each extra unit of log(dose + 1)" in mended.headline


def test_a_number_whose_effect_fades_is_mended_by_a_split():
    random = np.random.default_rng(2)
    x = random.normal(size=600)
    early = random.exponential(1 / np.exp(x))
    time = np.where(early < 0.7, early, 0.7 + random.exponential(size=600))
    project = project_of(table({"time": time, "status": np.ones(600), "x": x}), COX | {"terms": ["x"], "horizon": None})
    notice = raised(results_of(project)[0])["not_proportional"]
    mended = results_of(remedied(project, notice, notice.remedies[0]))[0]
    assert notice.level == "warning" and "not_proportional" not in raised(mended)
    assert column(mended, "periods", "estimate") == pytest.approx([1, 0], abs=0.25)


def test_adjusted_curves_lead():
    plot = analyse(DATA, **COX, strata="site", of_interest="group").plots[0].build(Task())
    line = plot.layers[plot.legend.index("b")]
    assert line.y[np.searchsorted(line.x, [3, 10], "right") - 1] == pytest.approx(100 * np.array(R["survival"]))


def test_the_time_from_two_dates():
    began = 19_000.0 + np.arange(len(DATA))
    data = DATA.with_column(Column("began", Kind.DATE, began))
    data = data.with_column(Column("ended", Kind.DATE, began + 7 * np.array(CELLS["time"])))
    result = analyse(data, **COX | {"time": "ended", "since": "began", "unit": "weeks"})
    assert column(result, "coefficients", "estimate") == pytest.approx(WHOLE["plain"]["estimate"])
    assert result.plots[0].build(Task()).x.label == "Time (weeks)"
    with pytest.raises(UserError, match="“began” is before “ended” in rows 1"):
        analyse(data, **COX | {"time": "began", "since": "ended"})
    with pytest.raises(UserError, match="From the date"):
        analyse(data, **COX | {"time": "ended"})


def test_tests_of_terms_that_keep_the_information_agree(monkeypatch):
    monkeypatch.setattr(cox, "_MANY_ROWS", 0)
    assert column(analyse(DATA, **COX), "anova", "statistic") == pytest.approx(WHOLE["plain"]["dropped"], abs=1e-4)


def test_other_endings_are_said_to_be_censored():
    data = table(CELLS | {"status": np.where(np.arange(160) % 9, CELLS["status"], 2)})
    with pytest.raises(UserError, match="over two values: “0”, “1” and “2”"):
        analyse(data, **COX)
    assert "“0” and “2” all count as censored" in analyse(data, **COX, event=1).findings.summary
    with pytest.raises(UserError, match="no events after 1,000"):
        analyse(DATA, **COX, split_at=1000)
