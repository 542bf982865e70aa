"""A difference with its interval, in words that need no minus sign."""

from dataclasses import dataclass

from core import words
from core.data.column import with_unit

DIRECTION_OPEN = " The data leave the direction open: it could also be the other way, or no different."


@dataclass(frozen=True)
class Gap:
    value: float
    low: float
    high: float
    confidence: float
    unit: str = ""
    alternative: str = "two_sided"
    # Whether the numbers are percentages of what is compared with.
    relative: bool = False

    @classmethod
    def of_shares(cls, ends: tuple[float, float, float], confidence: float, alternative: str = "two_sided") -> "Gap":
        value, low, high = (100 * each for each in ends)
        return cls(value, low, high, confidence, "%", alternative)

    @property
    def is_nil(self) -> bool:
        """Zero, or as near as rounding error leaves it."""
        return abs(self.value) <= 1e-9 * min(self.value - self.low, self.high - self.value)

    def _written(self, value: float) -> str:
        """Rounded alike with the estimate and both ends."""
        return words.fixed(abs(value), words.decimals_alike(self.value, self.low, self.high))

    def _directed(self, value: float, unit: str = "") -> str:
        written = with_unit(self._written(value), "%" if self.relative else unit)
        return f"{written} {'higher' if value >= 0 else 'lower'}"

    @property
    def amount(self) -> str:
        """ "about 113 g lower"."""
        return f"about {self._directed(self.value, 'percentage points' if self.unit == '%' else self.unit)}"

    @property
    def size(self) -> str:
        return "the same" if self.is_nil else self.amount

    @property
    def than(self) -> str:
        return "as" if self.is_nil else "than"

    @property
    def interval(self) -> str:
        """ "95% CI 78 to 163" in the direction spoken of, or "95% CI 352 lower to 126 higher"."""
        level = f"{words.percent(self.confidence, 6)} CI"
        if self.alternative != "two_sided":
            end, side = (self.low, 1) if self.alternative == "greater" else (self.high, -1)
            return f"one-sided {level}: at {'least' if (end >= 0) == (side > 0) else 'most'} {self._directed(end)}"
        if self.low < 0 < self.high:
            return f"{level} {self._directed(self.low)} to {self._directed(self.high)}"
        near, far = sorted((self.low, self.high), key=abs)
        sign = "%" * self.relative
        return f"{level} {self._written(near)}{sign} to {self._written(far)}{sign}"

    def caution(self, p: float = 0) -> str:
        """What to add unless the difference is clear. `p` is of any test that the interval does not come from."""
        if not self.low <= 0 <= self.high:
            if p > 1 - self.confidence:
                return " The test below is more cautious than that interval, and leaves the direction open."
            return ""
        if self.alternative != "two_sided":
            sought = "higher" if self.alternative == "greater" else "lower"
            return f" This one-sided test asks only whether it is {sought}, and the data do not show that it is."
        if self.is_nil:
            return " The data leave room for a difference in either direction."
        return DIRECTION_OPEN
