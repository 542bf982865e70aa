"""The headline that every regression shares. The cells' means are planted, so the true answers are plain."""

from itertools import product

import numpy as np
import pytest

from core.results.plot import Line
from core.task import Task
from tests.contract.answers import assert_answers_first
from tests.support import analyse, table

WEEKS = ["Week 0", "Week 4", "Week 8", "Week 9"]
PATIENT, VISIT = np.array(list(product(range(24), range(4)))).T
ON_DRUG, IS_MALE = PATIENT % 2 == 0, PATIENT // 2 % 2 == 0
# Each adds up to nothing within every arm, sex and visit.
SIDE = np.where(PATIENT // 4 % 2, 1, -1)
WOBBLE = SIDE * (1 + np.array([0.4, -0.4, -0.4, 0.4])[VISIT] * (1 + PATIENT // 8))
GROUPED = {"random": [{"group": "patient"}]}


def trial(score):
    return table(
        {
            "score": score + WOBBLE,
            "arm": np.where(ON_DRUG, "Drug", "Dummy").tolist(),
            "sex": np.where(IS_MALE, "M", "F").tolist(),
            "visit": [WEEKS[each] for each in VISIT],
            "patient": [f"p{each}" for each in PATIENT],
        }
    )


def test_two_arms_over_four_visits_are_told_and_drawn_over_time():
    data = trial(20 - VISIT - ON_DRUG * VISIT)
    result = analyse(
        data, "mixed", outcome="score", terms=["arm", "visit", ["arm", "visit"]], of_interest="arm", **GROUPED
    )
    assert result.findings.headline.startswith(
        "The change in score with visit differs by arm (interaction p < 0.001), most of all from Week 0 to Week 9: it "
        "falls 3.00 for Dummy and falls 6.00 for Drug, a difference of 3.00 (95% CI"
    )
    plot = result.plots[0].build(Task())
    assert (plot.x.categories, plot.legend) == (tuple(WEEKS), ("Drug", "Dummy"))
    lines = [layer.y for layer in plot.layers if isinstance(layer, Line)]
    assert np.array(lines) == pytest.approx(np.array([[20, 18, 16, 14], [20, 19, 18, 17]]))
    assert "These are the 4 largest of 6 such differences" in (detail := " ".join(result.findings.detail))
    assert "6.00 lower for Week 9 when arm is Drug" in detail and "for Week 4 when arm is Dummy" not in detail


def test_no_headline_averages_over_a_real_interaction():
    terms = ["arm", "visit", "sex", ["arm", "visit"], ["sex", "visit"]]
    two = analyse(trial(VISIT * (3.0 * ON_DRUG + IS_MALE)), "mixed", outcome="score", terms=terms, **GROUPED).findings
    assert "the change is about 9.0 lower for Dummy than for Drug" in two.headline and "rises" not in two.headline
    assert "also show the interaction sex × visit" in two.summary
    terms += [["arm", "sex"], ["arm", "sex", "visit"]]
    three = analyse(trial(2.0 * VISIT * ON_DRUG * IS_MALE), "mixed", outcome="score", terms=terms, **GROUPED)
    assert "differs by arm and sex" in three.findings.headline and "6.00 for Drug, M" in three.findings.headline
    assert len(three.plots[0].build(Task()).legend) == 4


def test_an_unclear_interaction_leads_and_the_average_effect_follows():
    terms = ["arm", "visit", ["arm", "visit"]]
    findings = analyse(
        trial(5.0 * ON_DRUG), "mixed", outcome="score", terms=terms, of_interest="arm", **GROUPED
    ).findings
    assert findings.headline.startswith("The data leave open whether the change in score with visit differs by arm")
    assert "Averaged over visit, score is about 5.00 lower where arm is Dummy" in findings.headline


RANDOM = np.random.default_rng(3)
X, Z, NOISE = RANDOM.normal(size=(3, 300))
SMOKES = RANDOM.integers(0, 2, 300)
INDEX = 1.5 * X + SMOKES * (1 + 1.5 * Z) + NOISE
COLUMNS = {"x": X, "z": Z, "smokes": SMOKES, "y": INDEX, "ill": 1.0 * (INDEX > 0), "time": np.exp(-INDEX)}
COLUMNS |= {"grade": np.digitize(INDEX, [-1, 1]), "kind": ["abc"[i] for i in np.digitize(INDEX, [-1, 1])]}
COLUMNS |= {"falls": RANDOM.poisson(np.exp(INDEX / 3)), "seen": 1.0 * (np.arange(300) % 7 > 0)}
MODELS = [
    ("linear", {"outcome": "y"}, "y is about"),
    ("logistic", {"outcome": "ill"}, "the odds of ill are"),
    ("logistic", {"outcome": "ill", "link": "probit"}, "the chance of ill differs"),
    ("count_regression", {"outcome": "falls"}, "(rate ratio"),
    ("multinomial", {"outcome": "kind"}, "the chance that kind is"),
    ("ordinal", {"outcome": "grade"}, "(odds ratio"),
    ("cox", {"time": "time", "status": "seen"}, "(hazard ratio"),
]


@pytest.mark.parametrize(("key", "options", "said"), MODELS)
def test_the_column_of_interest_leads_and_the_rest_are_allowed_for(key, options, said):
    result = analyse(table(COLUMNS), key, terms=["x", "z", "smokes"], of_interest="smokes", **options)
    assert result.findings.headline.startswith("Allowing for x and z, ") and said in result.findings.headline
    assert result.plots[0].key == ("survival:smokes" if key == "cox" else "effect:smokes")
    assert_answers_first(result.findings)


@pytest.mark.parametrize(("key", "options"), [each[:2] for each in MODELS])
def test_an_interaction_leads_though_another_column_is_clearer(key, options):
    result = analyse(table(COLUMNS), key, terms=["x", "z", "smokes", ["z", "smokes"]], **options)
    assert "with z differs by smokes (interaction p" in result.findings.headline
    plot = result.plots[0].build(Task())
    assert plot.x.label == "z" and (plot.legend == ("0", "1") or len(plot.panels) == 2)
    assert_answers_first(result.findings)


def test_sentence_table_and_plot_share_the_values_of_a_moderator():
    terms = ["smokes", "z", ["z", "smokes"]]
    result = analyse(table(COLUMNS), "linear", outcome="y", terms=terms, of_interest="smokes", at={"z": [-0.5, 2]})
    assert "at z 2 and" in result.findings.headline and "at z −0.5" in result.findings.headline
    assert result.plots[0].build(Task()).legend == ("−0.5", "2")
    assert result.findings.table("slopes").row_keys[:2] == ("smokes|z|−0.5", "smokes|z|2")


def test_headings_that_are_whole_questions_leave_the_headline_whole():
    y, x = (f"{start} " + "how very " * 12 + "much?" for start in ("Tell us", "And now"))
    findings = analyse(table({y: INDEX, x: X}), "linear", outcome=y, terms=[x]).findings
    assert "“Tell us how very…” is about" in findings.headline and "95% CI" in findings.headline
    assert_answers_first(findings)


def test_degrees_of_freedom_take_no_thousands_comma():
    anova = analyse(
        table({"y": np.tile(INDEX, 5), "x": np.tile(X, 5)}), "linear", outcome="y", terms=["x"]
    ).findings.table("anova")
    assert "1498" in anova.as_text()[-1]
