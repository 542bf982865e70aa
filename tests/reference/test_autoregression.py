"""Autoregression against R (explore.R), and how times and gaps are read."""

import numpy as np
import pandas as pd
import pytest

from core.data.column import Column, Kind
from core.errors import UserError
from core.project.opening import EXAMPLES
from tests.reference.explore import R, column_of, table_of
from tests.support import analyse, raised, table

SPOTS = pd.read_csv(EXAMPLES / "sunspots.csv")
GAPS = [40, 41, 150, 288]
OPTIONS = {"outcome": "sunspots", "order": 3, "horizon": 5, "lags": 8}
NOISE = np.random.default_rng(3).normal(size=300)


def assert_as_in_r(result, expected):
    for key, table_key, heading in [
        ("estimate", "coefficients", "estimate"),
        ("se", "coefficients", "se"),
        ("acf", "autocorrelation", "acf"),
        ("pacf", "autocorrelation", "pacf"),
        ("forecast", "forecasts", "estimate"),
        ("forecast_se", "forecasts", "se"),
    ]:
        assert column_of(result, table_key, heading) == pytest.approx(expected[key], rel=1e-8), key
    assert column_of(result, "fit", "aic") == pytest.approx([expected["aic"]])


def test_a_whole_series_matches_r():
    result = analyse(table_of(SPOTS), "autoregression", **OPTIONS)
    assert_as_in_r(result, R["whole"])
    assert column_of(result, "fit", "ljung_box") == pytest.approx([R["ljung_box"]])
    assert [column_of(result, "forecasts", key)[0] for key in ("estimate", "pi_low", "pi_high")] == pytest.approx(
        R["next_step"]
    )
    assert raised(result)["autocorrelated"].remedies[0].changes == {"order": None}


def test_the_order_with_the_least_aic_is_chosen():
    result = analyse(table_of(SPOTS), "autoregression", outcome="sunspots", time="year")
    assert column_of(result, "orders", "aic") == pytest.approx(R["aics"])
    assert column_of(result, "fit", "order") == [np.argmin(R["aics"])]
    assert not {"non_stationary", "autocorrelated", "gaps"} & set(raised(result))


@pytest.mark.parametrize("cause", ["blank", "excluded", "missing times, shuffled"])
def test_gaps_are_never_closed_up(cause):
    frame, options = SPOTS.copy(), dict(OPTIONS)
    if cause == "blank":
        frame.loc[np.array(GAPS) - 1, "sunspots"] = np.nan
    elif cause != "excluded":
        frame, options["time"] = frame.drop(np.array(GAPS) - 1).sample(frac=1, random_state=1), "year"
    result = analyse(table_of(frame), "autoregression", GAPS if cause == "excluded" else (), **options)
    assert_as_in_r(result, R["gaps"])
    assert "no value at 4 of its 289 steps" in raised(result)["gaps"].text


def dated(dates):
    days = np.array(dates, "datetime64[s]").astype(float) / 86_400
    return table({"y": NOISE[: len(days)]}).with_column(Column("when", Kind.DATE, days, version="1"))


@pytest.mark.parametrize(
    ("frequency", "step"),
    [
        ("MS", "1 month"),
        ("ME", "1 month"),
        ("BME", "1 month"),
        ("QS", "3 months"),
        ("YE", "1 year"),
        ("W", "1 week"),
        ("28D", "4 weeks"),
        ("B", "1 working day"),
        ("D", "1 day"),
        ("15min", "15 minutes"),
    ],
)
def test_the_calendar_is_followed(frequency, step):
    dates = pd.date_range("2021-01-01", periods=41, freq=frequency)
    result = analyse(dated(dates[:40].delete(20)), "autoregression", outcome="y", time="when", order=1)
    assert f"in steps of {step}." in result.findings.summary
    assert "no value at 1 of its 40 steps" in raised(result)["gaps"].text
    following = pd.Timestamp(result.findings.table("forecasts").row_labels[0])
    assert abs(following - dates[40]) <= pd.Timedelta(days=2 if frequency == "BME" else 0)


def test_rounded_decimal_years_are_even():
    data = table({"y": NOISE[:60], "t": (1990 + np.arange(60) / 12).round(2)})
    assert "gaps" not in raised(analyse(data, "autoregression", outcome="y", time="t"))


@pytest.mark.parametrize(
    ("times", "complaint"),
    [
        ([1, 2, 2, 3, 4], "is 2 in both rows 2 and 3"),
        ([1, 2, 3.5, 5, 6], "compare 1 to 2 with 2 to 3.5"),
        ([1, 2, 3, 4, 1e12], "not evenly spaced"),
        ([1, 2, 4, 6, 8], "so many gaps"),
    ],
)
def test_unusable_times_are_refused(times, complaint):
    with pytest.raises(UserError, match=complaint):
        analyse(table({"y": NOISE[:5], "t": times}), "autoregression", outcome="y", time="t")


def test_a_wandering_series_is_warned_of_and_noise_is_not():
    data = table({"walk": NOISE.cumsum(), "noise": NOISE})
    assert "non_stationary" in raised(analyse(data, "autoregression", outcome="walk"))
    result = analyse(data, "autoregression", outcome="noise", order=0)
    assert [notice.code for notice in result.findings.notices if notice.is_raised] == ["row_order"]
    assert column_of(result, "forecasts", "estimate") == pytest.approx([NOISE.mean()] * 10)


def test_an_exact_rule_is_continued():
    result = analyse(table({"y": np.arange(30) * 2}), "autoregression", outcome="y", horizon=2)
    assert "perfect_fit" in raised(result)
    assert column_of(result, "forecasts", "estimate") == pytest.approx([60, 62])


def test_a_slow_trend_gets_no_tick_from_a_long_autoregression():
    data = table({"y": NOISE[150:] + np.linspace(0, 1, 150)})
    assert "non_stationary" in raised(analyse(data, "autoregression", outcome="y", order=12))
