"""Puts estimates into the outcome's own words and units, undoing any logarithm or link."""

import math
import re
from dataclasses import dataclass

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.data.column import LOG_IN_NAME, Column, Kind, with_unit
from core.data.dataset import Dataset
from core.errors import UserError
from core.results.gap import Gap
from core.stats.glm.links import LINKS, Link

_LEAST_CHANCE = 1e-5
_PLURAL = re.compile(r"(?<=[A-Za-z][a-hj-rtv-z])(?:(?<=ch)e)?s$")
_MARKS = dict.fromkeys(("1", "TRUE", "True", "true"), "") | dict.fromkeys(("0", "FALSE", "False", "false"), "no ")


@dataclass(frozen=True, eq=False)
class Scale:
    # What the model was fitted to.
    modelled: Column
    # If that is a logarithm, the natural log of its base.
    log_base: float = 0

    @property
    def name(self) -> str:
        if not self.log_base:
            return self.modelled.name
        match = LOG_IN_NAME.fullmatch(self.modelled.name)
        return match[1] or match[2] if match else f"unlogged {self.modelled.name}"

    @property
    def noun_and_unit(self) -> tuple[str, str]:
        return Column(self.name, Kind.NUMBER, self.modelled.values, unit=self.modelled.unit).noun_and_unit

    @property
    def noun(self) -> str:
        return self.noun_and_unit[0]

    @property
    def average(self) -> str:
        return "geometric mean" if self.log_base else "average"

    @property
    def per(self) -> str:
        """For a rate, as in "per m"."""
        return ""

    @property
    def ratio(self) -> str:
        """What `ratios` makes of a difference; empty if differences stay as they are."""
        return "Ratio" if self.log_base else ""

    @property
    def subject(self) -> str:
        """What a difference is said of."""
        return self.noun

    @property
    def times_subject(self) -> str:
        """With its verb, if a difference is told as a multiple, as in "the odds that default is Yes are"."""
        return ""

    @property
    def line(self) -> str:
        """The scale that the model is a straight line on; empty if it is the outcome's own."""
        return "log" if self.log_base else ""

    @property
    def difference_title(self) -> str:
        return f"Difference in {self.modelled.title}"

    def ratios(self, differences: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(self.log_base * differences) if self.log_base else differences

    def with_interval(self, value: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
        """Taken back, the lower end still first."""
        value, low, high = map(self.back, (value, low, high))
        return value, np.minimum(low, high), np.maximum(low, high)

    def back(self, values: Floats) -> Floats:
        """Means in the original units."""
        return self.ratios(values)

    def original(self) -> Column:
        return self.modelled.changed(name=self.name, values=self.back(self.modelled.values))

    def times(self, value: float, low: float, high: float, confidence: float) -> tuple[str, str]:
        """A difference as a ratio: ("1.77 times as high", "95% CI 1.70 to 1.86")."""
        ratio, least, most = self.ratios(np.array([value, low, high])).tolist()
        size, interval = words.ratio_with_interval(ratio, least, most, confidence)
        return "about as high" if size.rstrip("0") == "1." else f"{size} times as high", interval

    def level(self, value: float, low: float, high: float, confidence: float) -> str:
        """ "5.53 kg (95% CI 5.12 to 5.93)"."""
        value, low, high = map(float, self.with_interval(*map(np.array, (value, low, high))))
        size, interval = words.estimate_with_interval(value, low, high, confidence)
        return f"{with_unit(size, self.noun_and_unit[1])} ({interval})"

    def difference(self, value: float, low: float, high: float, confidence: float) -> tuple[str, str]:
        """("about 121 g higher", "95% CI 78 to 163")."""
        amounts = np.array([value, low, high])
        if self.log_base:
            amounts = 100 * (np.minimum(self.ratios(amounts), 1e300) - 1)
        value, low, high = amounts.tolist()
        gap = Gap(value, low, high, confidence, self.noun_and_unit[1], relative=bool(self.log_base))
        return gap.amount, gap.interval

    def turned_round(self, difference: float) -> str:
        """A clause to follow a difference, where higher on the model's scale is lower on the outcome's."""
        return ""

    def miss(self, sd: float) -> str:
        if self.log_base:
            return words.percent(math.expm1(min(self.log_base * sd, 100)))
        return with_unit(words.number(sd), self.noun_and_unit[1])


@dataclass(frozen=True, eq=False)
class LinkScale(Scale):
    """
    `modelled` is on its own scale, and the model is of a link of its mean. `log_base` is 1 if differences are
    ratios.
    """

    link: Link = LINKS["identity"]
    # For a yes/no outcome, what follows the word "chance", as in "that default is Yes".
    event: str = ""
    # The field's own name for a ratio under the log link.
    ratio_name: str = ""
    # For a rate, what is counted. The unit of `modelled` then says per what.
    counted: str = ""

    @property
    def name(self) -> str:
        return self.modelled.name

    @property
    def noun(self) -> str:
        return self.event or (f"of {self.counted}" if self.counted else super().noun)

    @property
    def average(self) -> str:
        return "chance" if self.event else "rate" if self.counted else "average"

    @property
    def per(self) -> str:
        return self.modelled.unit if self.counted else ""

    @property
    def subject(self) -> str:
        if self.counted:
            return f"the rate {self.noun} {self.per}"
        return f"the chance {self.event}" if self.event else self.noun

    @property
    def times_subject(self) -> str:
        return f"the odds {self.noun} are" if self.link.key == "logit" and self.log_base else ""

    def turned_round(self, difference: float) -> str:
        falls = self.link.key in ("inverse", "inverse_square")
        return f", which means a {'lower' if difference > 0 else 'higher'} average" * falls

    @property
    def ratio(self) -> str:
        return (
            "Odds ratio"
            if self.link.key == "logit" and self.log_base
            else super().ratio and (self.ratio_name or "Ratio")
        )

    @property
    def line(self) -> str:
        return {"identity": "", "logit": "log-odds"}.get(self.link.key, self.link.name)

    @property
    def difference_title(self) -> str:
        return f"Difference on the {self.line} scale" if self.line else super().difference_title

    def back(self, values: Floats) -> Floats:
        return self.link.back(values)

    def original(self) -> Column:
        return self.modelled

    def level(self, value: float, low: float, high: float, confidence: float) -> str:
        value, low, high = map(float, self.with_interval(*map(np.array, (value, low, high))))
        if math.isnan(low):
            size = words.fixed(value := round(value, 7), words.decimals_for(value))
            return chances(value)[0] if self.event else with_unit(size, self.noun_and_unit[1])
        if self.event:
            middle, least, most = chances(value, low, high)
            return f"{middle} ({words.percent(confidence, 6)} CI {least} to {most})" if least != most else middle
        return Scale(self.modelled).level(value, low, high, confidence)

    def difference(self, value: float, low: float, high: float, confidence: float) -> tuple[str, str]:
        if self.link.key == "log" or not (self.line or self.event):
            return super().difference(value, low, high, confidence)
        times, unit = (1, "") if self.line else (100, "%")
        bare = Scale(Column("", Kind.NUMBER, np.empty(0), unit=unit), self.log_base)
        size, interval = bare.difference(times * value, times * low, times * high, confidence)
        return size + (" in odds" if self.log_base else f" on the {self.line} scale" * bool(self.line)), interval


@dataclass(frozen=True, eq=False)
class RatioScale(Scale):
    """For an equation of which only differences have a meaning, as ratios."""

    ratio_name: str = ""
    link_name: str = ""
    ratio_subject: str = ""
    # What differs, if that is not the outcome itself.
    about: str = ""

    @property
    def subject(self) -> str:
        return self.about or self.noun

    @property
    def name(self) -> str:
        return self.modelled.name

    @property
    def ratio(self) -> str:
        return self.ratio_name

    @property
    def line(self) -> str:
        return self.link_name

    @property
    def times_subject(self) -> str:
        return self.ratio_subject


def per_unit(exposure: Column) -> str:
    """ "per m", "per person-year", or for want of a unit "per unit of Holders"."""
    noun, unit = exposure.noun_and_unit
    if not unit or exposure.clock:
        return f"per unit of {noun}"
    return f"per {_PLURAL.sub('', unit)}"


def rate_column(count: Column, exposure: Column) -> Column:
    with np.errstate(divide="ignore", invalid="ignore"):
        rates = np.where(exposure.values > 0, count.values / exposure.values, np.nan)
    return Column(f"Rate of {count.noun}", Kind.NUMBER, rates, unit=per_unit(exposure))


def event_words(column: Column, level: str) -> str:
    """To follow "the chance". A column that only marks its rows with 0 and 1 is named after what it marks."""
    if level in _MARKS and _MARKS.keys() >= set(column.levels):
        return f"of {_MARKS[level]}{column.noun}"
    return f"that {column.noun} is {level}"


def event_name(column: Column, level: str) -> str:
    """As `event_words`, to stand alone."""
    if level in _MARKS and _MARKS.keys() >= set(column.levels):
        return f"{_MARKS[level]}{column.noun}"
    return f"{column.noun} = {level}"


def chance_scale(column: Column, level: str) -> LinkScale:
    """The log-odds that a category has a level."""
    return LinkScale(column, 1, LINKS["logit"], f"that {column.name} is {level}")


def chances(*shares: float) -> list[str]:
    """Rounded alike: to two digits of the first, or enough to tell them from each other and from never and always."""
    extremes = {share: "under 0.001%" for share in shares if 0 <= share < _LEAST_CHANCE}
    extremes |= {share: "over 99.999%" for share in shares if 0 <= 1 - share < _LEAST_CHANCE}
    plain = [100 * share for share in shares if share not in extremes]
    fewest = min(words.decimals_for(100 * shares[0], 2), 4)
    enough = (n for n in range(fewest, 5) if len({0, 100, *(round(each, n) for each in plain)}) == len(plain) + 2)
    decimals = next(enough, 4)
    return [extremes.get(share) or f"{words.fixed(100 * share, decimals)}%" for share in shares]


_BASES = {"no": 0, "take": 1, "is_ln": 1, "is_log10": math.log(10), "is_log2": math.log(2)}


def on_scale(data: Dataset, outcome: str, log: str, rows: Ints) -> tuple[Dataset, Scale]:
    """The data with the column to model, and how to speak of that."""
    column = data[outcome]
    if log == "take":
        if len(unfit := rows[column.values[rows] <= 0]):
            raise UserError(
                f"{words.quoted(outcome)} is zero or negative in {data.name_rows(unfit)}, so it has no logarithm. "
                "Model it as it is, or exclude those rows."
            )
        name = f"log {outcome}" if f"log {outcome}" not in data else words.unused_name(f"log({outcome})", data.names)
        column = column.changed(name=name, values=np.log(np.where(column.values > 0, column.values, np.nan)))
        data = data.with_column(column)
    return data, Scale(column, _BASES[log])
