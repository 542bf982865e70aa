"""Designs that a newcomer does not declare, and what a textbook does about each."""

import numpy as np
import pytest
from scipy import stats

from core.data.dataset import Dataset
from core.data.design_roles import roles_of
from core.errors import Incomplete
from core.guide.profiles import Survey
from core.guide.questions import QUESTIONS
from core.task import Task
from tests.core.test_guide import ask, findings, noise
from tests.support import analyse, raised, table


def crossed(**levels):
    """A row for each combination, the last column changing fastest."""
    grids = np.meshgrid(*map(np.array, levels.values()), indexing="ij")
    return {name: grid.ravel().tolist() for name, grid in zip(levels, grids, strict=True)}


def proposed(columns):
    return [(role.role, role.column, role.of) for role in roles_of(table(columns))]


@pytest.mark.parametrize(("name", "labels"), [("Subject", [1, 2, 3, 4]), ("bench", [*"abcd"])])
def test_a_few_blocks_with_one_row_of_each_treatment_are_allowed_for(name, labels):
    # anova(lm(y ~ block + drug)) gives p = 0.021, and without the blocks 0.53.
    taps = [11, 56, 15, 6, 26, 83, 34, 13, 20, 71, 41, 32]
    data = table(crossed(drug=["p", "q", "r"], **{name: labels}) | {"y": taps})
    assert "p = 0.021" in findings(data, ask(data, "compare", outcome="y", groups=("drug",))[0]).headline


def test_a_bare_numbering_within_groups_is_no_block():
    data = table(crossed(drug=["p", "q", "r"], rep=[1, 2, 3, 4]) | {"y": noise(1, 12)})
    assert ask(data, "compare", outcome="y", groups=("drug",))[0].analysis == "one_way"


def test_a_few_blocks_of_plots_are_allowed_for():
    columns = crossed(block=[*"xyz"], shade=[*"abcd"], vine=[1, 2, 3, 4])
    del columns["vine"]
    data = table(columns | {"plot": [f"p{row // 4}" for row in range(48)], "y": noise(2, 48)})
    best = ask(data, "compare", outcome="y", groups=("shade",))[0]
    assert (best.options["terms"], best.options["random"]) == (("shade", "block"), [{"group": "plot"}])


@pytest.mark.parametrize("blocks", [3, 6])
def test_a_whole_plot_is_found_though_its_subplots_are_dates(blocks):
    columns = crossed(Block=range(1, blocks + 1), variety=[*"abc"], date=["early", "mid", "late", "never"])
    y = noise(3, 12 * blocks) + 3 * np.repeat(noise(4, 3 * blocks), 4)
    data = table(columns | {"y": y})
    best = ask(data, "compare", outcome="y", groups=("variety", "date"))[0]
    assert {"group": ["Block", "variety"]} in best.options["random"]
    assert "Averaged over date" in findings(data, best).summary


def test_a_factorial_that_was_shuffled_within_its_blocks_has_no_whole_plots():
    columns = crossed(block=[*"xyz"], a=[*"pqr"], b=[*"stu"])
    order = np.argsort(np.repeat([0, 100, 200], 9) + noise(5, 27))
    data = table({name: [cells[row] for row in order] for name, cells in columns.items()} | {"y": noise(6, 27)})
    best = ask(data, "compare", outcome="y", groups=("a", "b"))[0]
    assert (best.analysis, best.options["terms"]) == ("anova", ["a", "b", "block", ("a", "b")])


def cohort(third, effect=0):
    random = np.random.default_rng(3)
    years = random.uniform(20, 80, 900).round()
    smokes = random.random(900) < 1.1 - years / 80
    died = random.logistic(size=900) < (years - 55) / 8 + effect * smokes
    return table({"smokes": [*np.where(smokes, "yes", "no")], "died": [*np.where(died, "yes", "no")], third: years})


def test_a_gap_that_is_owed_to_age_is_compared_like_for_like():
    def leading(data):
        return ask(data, "compare", outcome="died", groups=("smokes",))[:2]

    best, plain = leading(cohort("age"))
    assert (best.options["terms"], plain.analysis) == (("smokes", "age"), "crosstab")
    assert leading(cohort("age", effect=-3))[0].analysis == "crosstab"
    # This could be how smoking has its effect.
    assert leading(cohort("pressure"))[0].analysis == "crosstab"


def test_a_tallied_table_is_not_summed_over_a_column_that_turns_the_gap_round():
    # 35% against 65% in all, but 80% against 70% of the mild and 30% against 20% of the severe.
    columns = crossed(form=["mild", "severe"], drug=["a", "b"], cured=["no", "yes"])
    data = table(columns | {"count": [4, 16, 54, 126, 126, 54, 16, 4]})
    best = ask(data, "compare", outcome="cured", groups=("drug",))[0]
    assert (best.options["terms"], best.options["weights"]) == (("drug", "form"), "count")


def test_an_outcome_over_orders_of_magnitude_is_compared_by_ratios():
    def leading(values):
        data = table({"y": values, "organ": [*"abc"] * (len(values) // 3)})
        return [each.options.get("log") for each in ask(data, "compare", outcome="y", groups=("organ",))[:2]]

    assert leading(np.exp(noise(1, 45) / 1.5)) == ["take", None]
    assert leading(np.exp(noise(1, 300) / 1.5)) == [None, "take"]
    assert leading(np.random.default_rng(1).uniform(0.1, 90, 45)) == [None]


def test_a_rating_can_be_compared_as_ordered_answers():
    data = table({"grade": [1, 2, 3, 4, 5, 2, 3] * 6, "arm": [*"ab"] * 21})
    assert "ordinal" in [each.analysis for each in ask(data, "compare", outcome="grade", groups=("arm",))]


def test_two_columns_on_one_scale_are_the_groups():
    level = 5 * noise(1, 12)
    assert ask(table({"warm": level + noise(2, 12), "cold": level + 9}), "compare")[0].options["paired_with"] == "cold"
    with pytest.raises(Incomplete):
        ask(table({"body": level + noise(2, 12), "brain": level / 3}), "compare")


def test_counts_named_as_opposites_are_those_with_and_without():
    columns = crossed(sex=["f", "m"], schooling=range(12))
    agree = np.random.default_rng(1).permutation(24)
    assert proposed(columns | {"agree": agree, "disagree": agree * 7 % 11}) == [("failures", "disagree", "agree")]
    assert proposed({"heated": agree + 200, "unheated": agree * 7 % 11 + 200}) == []


def test_delta_is_a_status_if_it_is_0_or_1():
    time = np.random.default_rng(1).exponential(50, 40).round()
    assert proposed({"time": time, "delta": [0, 1] * 20}) == [("status", "delta", "time")]
    assert proposed({"time": time, "delta": [1, 2] * 20}) == []


def test_a_status_goes_with_the_time_that_it_cuts_off_whatever_the_others_are_called():
    random = np.random.default_rng(2)
    ttr = np.minimum(random.exponential(150, 80).round(), 182)
    columns = {"ttr": ttr, "relapse": 1 * (ttr < 182), "arm": [*"ab"] * 40, "years smoking": random.integers(2, 50, 80)}
    assert proposed(columns) == [("status", "relapse", "ttr")]


def test_tallies_are_seen_by_bands_that_are_not_whole_or_under_the_name_y():
    counts = [98, 0, 0, 51, 2, 1, 34, 6, 3, 35, 5, 8]
    bands = crossed(year=[5.8, 15, 21.5, 27.5], status=["normal", "mild", "severe"])
    assert proposed(bands | {"Freq": counts}) == [("weight", "Freq", None)]
    assert proposed(crossed(kind=[*"abcd"], drug=[*"pqr"]) | {"y": counts}) == [("weight", "y", None)]


def test_grades_of_a_disease_do_not_end_a_follow_up():
    assert not proposed({"status": ["normal", "mild", "severe"] * 10, "year": np.abs(noise(1, 30)) * 10})


def test_opposite_counts_need_not_come_down_to_nothing():
    columns = {"disease": [77, 19, 47, 48, 16, 31], "nondisease": [381, 128, 447, 336, 111, 433]}
    assert proposed(columns) == [("failures", "nondisease", "disease")]


def test_a_small_latin_square_is_allowed_for():
    square = crossed(run=[1, 2, 3, 4], position=[1, 2, 3, 4])
    data = table(square | {"material": [*"CDBAABDCDCABBACD"], "wear": 200 + 10 * noise(2, 16)})
    first = ask(data, "compare", outcome="wear", groups=("material",))[0]
    assert list(first.options["terms"]) == ["material", "run", "position"]


def test_people_numbered_from_one_in_each_arm_are_not_paired():
    columns = crossed(arm=["a", "b"], id=range(1, 17)) | {"y": noise(3, 32)}
    assert ("unit", "id", None) in proposed(columns | {"sex": [*"FM" * 16]})
    assert ("unit", "id", None) not in proposed(columns | {"sex": [*"FM" * 8, *"FFMM" * 4]})


def trial():
    columns = {"arm": ["Control", "Drug"] * 20, "clinic": [1, 1, 2, 2] * 10, "age": 40 + 5 * noise(4, 40)}
    names = "Depth baseline (mm)", "Depth visit 3 (mm)", "Depth visit 5 (mm)"
    columns |= {name: 3 + np.array(noise(seed, 40)) for seed, name in enumerate(names)}
    columns[names[1]][[1, 3, 4]] = columns[names[2]][[1, 3, 4, 8]] = np.nan
    return table(columns), names


def test_a_trial_can_allow_for_its_clinic_and_reports_its_losses_by_arm():
    data, times = trial()
    found = ask(data, "change", layout="columns", times=times, group="arm", allow_for=("clinic",))
    assert all("clinic" in each.options.get("covariates", each.options.get("terms")) for each in found)
    result = findings(data, next(each for each in found if times[0] in each.options.get("covariates", ())))
    assert any("1 of 20 for Control and 2 of 20 for Drug" in each.text for each in result.notices)
    visits = result.table("visits")
    assert "19 (Control) and 18 (Drug)" in visits.note and visits.row_labels[0] == "Visit 3, Control"


def test_the_guess_at_a_first_table_leaves_out_later_visits():
    data, times = trial()
    guessed = QUESTIONS["describe"].guess(Survey(data, Task())).columns
    assert times[0] in guessed and not {*times[1:]} & {*guessed}


def test_technicians_within_labs_are_the_sample():
    columns = crossed(lab=[*"abcd"], technician=["one", "two"], again=[1, 2, 3])
    cells = np.array([0, 3, 1, 5, 2, 0, 6, 3.0])
    data = table(
        {name: columns[name] for name in ("lab", "technician")} | {"fat": cells.repeat(3) + np.tile([-1, 0, 1], 8) / 5}
    )
    tests = findings(data, ask(data, "compare", outcome="fat", groups=("lab",))[0]).table("anova")
    # In a balanced nested design, the test is that of the technicians' means.
    assert tests.value("lab", "p") == pytest.approx(stats.f_oneway(*cells.reshape(4, 2)).pvalue, rel=1e-3)


def test_a_count_and_its_total_are_seen_behind_an_n():
    columns = {"dose": [1, 2, 4, 8, 16, 32], "ndead": [1, 4, 9, 13, 18, 20], "ntotal": [20] * 6}
    assert ("trials", "ntotal", "ndead") in proposed(columns)


def test_a_missed_curve_does_not_hide_the_memory_of_a_series():
    year = np.arange(1920, 2000)
    wave = np.sin((year - 1920) / 13)
    data = table({"year": year, "x": wave + noise(1, 80) / 200, "y": 3 * wave**2 + noise(2, 80) / 10})
    assert {"nonlinear", "autocorrelated"} <= raised(analyse(data, "linear", outcome="y", terms=["x"])).keys()


def test_a_chance_in_a_headline_names_the_level_that_is_held():
    cells = crossed(age=["young", "old"], smokes=["no", "yes"], dead=["no", "yes"])
    data = table({name: np.repeat(own, [95, 5, 88, 12, 20, 20, 10, 30]) for name, own in cells.items()})
    result = analyse(data, "logistic", outcome="dead", terms=["smokes", "age"], of_interest="smokes")
    assert "When age is young, the chance" in result.findings.headline


def test_a_last_visit_that_many_missed_is_compared_with_the_other_visits_in_the_model():
    data, times = trial()
    data = Dataset.of(column for column in data.columns if column.name != "clinic")
    assert ask(data, "compare", outcome=times[1], groups=("arm",))[0].analysis == "t_test"
    gappy = data[times[2]].changed(values=np.where(np.arange(40) < 20, np.nan, data[times[2]].values))
    first = ask(data.with_column(gappy), "compare", outcome=times[2], groups=("arm",))[0]
    assert (first.analysis, first.options["covariates"]) == ("repeated_anova", times[:1])
