"""The numbers that R or Python printed, each with the words that label it."""

import re
from dataclasses import dataclass

# R's way of printing a tiny p is a number too.
_NUMBER = re.compile(
    r"(?<![\w.])(?P<below>< ?)?(?P<sign>-?)(?P<digits>\d*\.?\d+|\d+\.)(?:e(?P<power>[-+]?\d+))?(?![\w%])"
)
_INLINE = re.compile(r"(?P<name>[A-Za-z][\w .()/^²-]*?)'?\s*[=:]\s*(?:np\.\w+\(|array\()?\[*\s*$")
_WORD = re.compile(r"\S+")
_IS_VALUE = re.compile(rf"{_NUMBER.pattern}|NA|NaN|<|-?[Ii]nf|\.|None|nonEst|-+")
# The headings of R's `confint`.
_PERCENTS = re.compile(r"(\s+(ratio|[\d.]+ %))+\s*")


@dataclass(frozen=True)
class Printed:
    found: re.Match
    # The name just before it, as in "p-value = 0.04"; or else the heading of its column.
    label: str
    # All that stands before it on its line.
    row: str
    # A line such as "$cor" or "Coefficients:" that opens its block.
    title: str

    def is_about(self, value, tolerance, signs=True, is_p=False):
        """To the digits printed, which must be at least three, unless it is a p or the number is exact."""
        below, sign, digits, power = self.found.group("below", "sign", "digits", "power")
        number = float(f"{sign * signs}{digits}e{power or 0}")
        if below and is_p:
            return value < number <= 1e-4 or value < 1e-14
        decimals = len(digits.partition(".")[2])
        precise = len(digits.replace(".", "").lstrip("0")) >= 3 or (is_p and (decimals >= 4 or bool(power)))
        rounding = 0.51 * 10.0 ** (min(int(power or 0), 300) - decimals) if precise and (decimals or power) else 0
        return abs(number - (value if signs else abs(value))) <= tolerance * (abs(value) or 1) + rounding + 1e-11


def numbers_in(text):
    lines, title = text.splitlines(), ""
    for place, line in enumerate(lines):
        if line.startswith("$") or line.endswith(":") or (not line.strip() and not lines[place - 1].endswith(":")):
            title = line
        for found in _NUMBER.finditer(line):
            before = line[: found.start()]
            named = _INLINE.search(before[-60:] + "=" * bool(found["below"] and before.endswith("p-value ")))
            yield Printed(found, named["name"].strip() if named else _heading(lines, place, found), before, title)


def _heading(lines, place, found):
    """The words that stand over it."""
    for line in reversed(lines[:place]):
        if not line.strip():
            break
        over = [word for word in _WORD.finditer(line) if word.start() < found.end() and word.end() > found.start()]
        if over and (_PERCENTS.fullmatch(line) or not any(map(_IS_VALUE.fullmatch, (word[0] for word in over)))):
            start = line.rfind("  ", 0, over[-1].start()) + 1
            return line[start : over[-1].end()].strip()
    return ""


# By our heading's key, how the label ends in R or Python, if not as ours does.
_LABELS = {
    "estimate": r"Estimate|Value|^coef|Coef\.|Coefficients|emmean|prob|mean|diff|fit",
    "se": r"Std\. ?Err(ors?|\.)|SE|se\(coef\)",
    "statistic": r"\b[tzF]( [vV]alue)?|[Cc]hisq|LRT|Deviance|LR stat\.|-squared",
    "p": r"p[-.]?val(ue)?|P(R|r)?\(>?.*\)|P>\|[tz]\|",
    "p_adjusted": r"p\.value|p[ _]adj",
    "ci_low": r"\blow|lwr|lower(\.CL)?|LCL|\[0\.\d+|2\.5 %|5 %|2\.5%|confidence interval:",
    "ci_high": r"\bhigh|upr|upper(\.CL)?|UCL|0\.9\d+\]|9[57](\.5)? ?%|confidence interval:",
    "pi_low": r"obs_ci_lower|mean_ci_lower|lwr|\blow",
    "pi_high": r"obs_ci_upper|upr",
    "df": r"Df|df_diff|df_resid",
    "df_denominator": "DenDF",
    "n": "count",
    "sd": "std|Standard deviation",
    "r2": "Multiple R-squared|^rsquared",
    "adj_r2": "Adjusted R-squared|rsquared_adj",
    "f": r"F-statistic|fvalue|\bF",
    "deviance": "Residual deviance",
    "original": "prob|rate|response",
    "lambda": "penalty",
    "proportion": "share|Proportion of Variance",
    "within_ss": r"tot\.withinss|Within-cluster sum of squares",
    "effect": r"\b(d|f|f2|r|h)",
    "r": r"Canonical Correlation|\$cor",
    "variance": "Variances? of [a-z ]+",
    "min": "^0%",
    "p10": "^10%",
    "q1": "^25%",
    "median": "^50%",
}
_ROWS = {"Intercept": "[Ii]ntercept|const", "lag1": r"(lag|L).*1 ", "lag2": r"(lag|L).*2 "}


def stands_for(printed, heading):
    """By the heading over it, the name before it, the name that starts its line or the title of its block."""
    own = r"\W*".join(re.findall(r"\w+", heading))
    wanted = re.compile(rf"({_LABELS.get(heading, '(?!)')}|(?<![A-Za-z])(?i:{own}))\W*$")
    start = re.split(r"\s+-?[\d.]", printed.row + " 0")[0]
    return any(map(wanted.search, (printed.label, start, printed.title)))


def is_in_row(printed, coefficient):
    """By the columns in the coefficient's name. R and Python have their own ways with its levels and powers."""
    columns = re.findall(r"(?:^|:)\(?(\w+)", coefficient.rpartition("|")[2])
    return all(re.search(_ROWS.get(name, name), printed.row + printed.label) for name in columns)
