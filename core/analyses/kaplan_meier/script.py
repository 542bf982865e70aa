"""The lines of R and of Python that give the same curves."""

from core.analyses.kaplan_meier.cohort import Cohort
from core.analyses.kaplan_meier.options import CurvesOptions
from core.analysis import Context
from core.inference.group_tests.code import level_literals, python_levels, r_factor
from core.inference.means.script import R_ADJUSTMENTS
from core.options.elapsed import DAYS_IN
from core.scripting.code import listed, number, wrapped
from core.scripting.script import Script
from core.scripting.values import Code, column_of
from core.stats.survival.curves import EVENT


def script(options: CurvesOptions, context: Context) -> Script:
    cohort, used = Cohort.of(options, context.data), listed(options.columns_used())
    status, time, level = cohort.events.column, column_of(options.outcome or "", "frame"), options.confidence
    if options.since:
        since, days = column_of(options.since, "frame"), number(DAYS_IN[options.unit])
        time = Code(
            f"as.numeric({time.r} - {since.r}) / {days}",
            f"({time.python} - {since.python}) / pd.Timedelta(days={days})",
        )
    event, at = level_literals(status, cohort.events.level), wrapped(map(number, cohort.at))
    ended, strata = column_of(status.name, "frame").r, options.strata if cohort.is_compared else ()
    group = context.data[options.group] if options.group else None
    r = [
        "library(survival)",
        f"frame <- data <- data[complete.cases(data[c({used})]), , drop = FALSE]",
        f"time <- {time.r}",
        f"event <- as.numeric({ended} == {event})",
        f"group <- {r_factor(group, cohort.groups.labels) if group else 'rep(1, length(time))'}",
        *[f"within <- as.integer(interaction(frame[c({listed(strata)})], drop = TRUE))"] * bool(strata),
    ]
    python = [
        f"frame = data.dropna(subset=[{used}])",
        f"time = ({time.python}).to_numpy(float)",
        f"event = ({python_levels(status)} == {event}).to_numpy(int)",
        f"group = {f'{python_levels(group)}.to_numpy()' if group else 'np.ones(len(time))'}",
    ]
    if cohort.rivals:
        rivals, test = (
            level_literals(status, *cohort.rivals),
            "cmprsk::cuminc(time[own], event[own], factor(group[own])",
        )
        test += f"{', within[own]' * bool(strata)})$Tests[1, ]"
        r += [
            f"event[{ended} %in% c({rivals})] <- 2",
            f"curves <- survfit(Surv(time, factor(event, 0:2)) ~ group, conf.int = {level})",
            f"found <- summary(curves, c({at}))",
            "with(found, data.frame(time, estimate = pstate[, 2], low = lower[, 2], high = upper[, 2]))",
            f'compare <- function(own) setNames({test}, c("statistic", "p", "df"))',
        ]
        python += [
            f"event = np.where({python_levels(status)}.isin([{rivals}]), 2, event)",
            "from statsmodels.duration.survfunc import CumIncidenceRight",
            "for name in np.unique(group):",
            "    curve = CumIncidenceRight(time[group == name], event[group == name])",
            f'    found = np.append(0, curve.cinc[0])[np.searchsorted(curve.times, [{at}], "right")]',
            f'    print(name, pd.DataFrame({{"estimate": found}}, [{at}]), sep="\\n")',
            "# The R script also gives the intervals, and Gray's test.",
        ]
    else:
        model = f"Surv(time, event) ~ group{' + strata(within)' * bool(strata)}"
        r += [
            f"curves <- survfit(Surv(time, event) ~ group, conf.int = {level})",
            f"print(curves, rmean = {number(cohort.until)}, digits = 7)",
            f"with(summary(curves, c({at})), data.frame(time, at_risk = n.risk, estimate = surv, lower, upper))",
            f"compare <- function(own) with(survdiff({model}, subset = own), c(statistic = chisq, p = pvalue))",
            *[f"summary(coxph({model}), conf.int = {level})", f"cox.zph(coxph({model}))"]
            * (cohort.is_compared and bool(cohort.totals[:, EVENT].all())),
        ]
        within = f", strata=frame.groupby([{listed(strata)}], observed=True).ngroup().to_numpy()" * bool(strata)
        python += [
            "for name in np.unique(group):",
            "    curve = sm.SurvfuncRight(time[group == name], event[group == name])",
            f'    found = np.append(1, curve.surv_prob)[np.searchsorted(curve.surv_times, [{at}], "right")]',
            f'    print(name, pd.DataFrame({{"estimate": found}}, [{at}]), sep="\\n")',
            *[f'print("statistic: %g, p: %g" % sm.duration.survdiff(time, event, group{within}))'] * cohort.is_compared,
            "# The R script also gives the medians, restricted means, hazard ratios and intervals.",
        ]
    r += ["compare(!is.na(group))"] * cohort.is_compared
    if cohort.is_compared and len(cohort.curves) > 2:
        adjust = R_ADJUSTMENTS.get(options.adjust, options.adjust)
        r += [
            "pairs <- combn(levels(group), 2)",
            "found <- t(apply(pairs, 2, function(pair) compare(group %in% pair)))",
            f'data.frame(t(pairs), found, p_adjusted = p.adjust(found[, "p"], "{adjust}"))',
        ]
    return Script(tuple(r), tuple(python))
