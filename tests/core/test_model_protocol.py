"""A model with no coefficients at all needs only to predict and to refit."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from core.analysis import Context, ModelSource, analysis_named
from core.analysis.result import Result
from core.design.design import Design
from core.errors import UserError
from core.inference.effects.curves import prediction_offers
from core.models.base import Model
from core.results.findings import Findings
from core.task import Task
from tests.support import table

X = np.arange(40.0)
DATA = table({"x": X + 100 * (X >= 20), "y": np.where(X >= 20, 7, 2)})


@dataclass(frozen=True, eq=False)
class Stump(Model):
    design: Design
    outcome_kind = "number"

    @property
    def targets(self):
        return [self.design.data["y"]]

    def predict(self, frame, length, task):
        x, y = (self.design.data[name].values[self.design.rows] for name in "xy")
        return DecisionTreeRegressor(max_depth=1).fit(x[:, None], y).predict(frame["x"][:, None])[None]

    def refit(self, design, task):
        return replace(self, design=design)


STUMP = Stump(Design(DATA, np.arange(40), (("x",),)))


def ask(key, **options):
    linear, analysis = analysis_named("linear"), analysis_named(key)
    own = linear.options(outcome="y", terms=(("x",),))
    source = ModelSource("Stump", linear, own, lambda task: Result(Findings(sentences=()), fit=STUMP), id="m")
    return analysis.run(analysis.options.from_recipe(options), Context(DATA, Task(), 1, (source,))).findings


def test_it_answers_what_if():
    assert ask("what_if", model="m", values={"x": 130}).table("prediction").as_json() == {"y": {"estimate": 7}}


def test_it_can_be_cross_validated():
    assert ask("compare_prediction", models=["m"]).tables[0].value("Stump", "skill") == 1


def test_it_has_an_effect_plot():
    line = prediction_offers(STUMP, 0.95)[0].build(Task()).layers[-1]
    assert line.y[[0, -1]].tolist() == [2, 7]


def test_sensitivity_says_what_it_lacks():
    with pytest.raises(UserError, match="no intervals to check"):
        ask("sensitivity", model="m")
