"""The same choice in R and Python."""

from core.analyses.select_features.options import FeatureOptions
from core.analysis import Context
from core.data.column import Kind
from core.inference.multivariate.script import on_matrix
from core.scripting.code import listed, string
from core.scripting.script import Script

_SCORES = {
    "variance": ("variance", "var(x)", "x.var()"),
    "range": ("range", "diff(range(x))", "np.ptp(x)"),
    "non_normal": (
        "negentropy",
        "e1071::skewness(x, type = 1)^2 / 12 + e1071::kurtosis(x, type = 1)^2 / 48",
        "stats.skew(x) ** 2 / 12 + stats.kurtosis(x) ** 2 / 48",
    ),
}


def script(options: FeatureOptions, context: Context) -> Script:
    data, outcome = context.data, string(options.outcome or "")
    names, keep = listed(options.candidates), options.kept_of(len(options.candidates))
    if options.method in _SCORES:
        label, r, python = _SCORES[options.method]
        return Script(
            r=(
                f"cbind({label} = head(sort(sapply(data[c({names})], function(x) {{x <- na.omit(x); {r}}}), "
                f"TRUE), {keep}))",
            ),
            python=(
                "from scipy import stats",
                f"scores = pd.Series({{name: {python} for name in [{names}] for x in [data[name].dropna()]}})",
                f'print(scores.nlargest({keep}).to_frame("{label}"))',
            ),
        )
    if options.method == "cluster":
        euclidean, is_central = options.distance == "euclidean", options.stand_in == "central"
        return on_matrix(
            options.columns,
            True,
            r=(
                f"gaps <- {'dist(t(x))' if euclidean else 'as.dist(1 - abs(cor(x)))'}",
                f'clusters <- split(colnames(x), cutree(hclust(gaps, "average"), {keep}))',
                "for (members in clusters) {",
                "  central <- members[which.min(rowSums(as.matrix(gaps)[members, members, drop = FALSE]))]"
                if is_central
                else '  central <- members[which.max(attr(x, "scaled:scale")[members])]',
                "  likeness <- mean(abs(cor(x[, central], x[, members])))",
                "  print(list(central = central, members = members, likeness = likeness))",
                "}",
            ),
            python=(
                "from scipy.cluster.hierarchy import fcluster, linkage",
                "from scipy.spatial.distance import pdist, squareform",
                "gaps = pdist(x.T)" if euclidean else 'gaps = 1 - abs(1 - pdist(x.T, "correlation"))',
                f'clusters = fcluster(linkage(gaps, "average"), {keep}, "maxclust")',
                "for own in (clusters == cluster for cluster in np.unique(clusters)):",
                "    members = x.loc[:, own]",
                "    central = members.columns[squareform(gaps)[own][:, own].sum(axis=1).argmin()]"
                if is_central
                else "    central = data.loc[x.index, members.columns].std().idxmax()",
                '    print(central, list(members.columns), "likeness:", members.corrwith(x[central]).abs().mean())',
            ),
        )
    test = "f_classif" if data[options.outcome or ""].kind is Kind.CATEGORY else "f_regression"
    return Script(
        r=(
            f"outcome <- data[[{outcome}]]",
            f'p <- sapply(data[c({names})], function(x) anova(lm(x ~ outcome))[1, "Pr(>F)"])',
            'cbind(p_adjusted = sort(p.adjust(p, "BH")))',
        ),
        python=(
            "from scipy.stats import false_discovery_control",
            f"from sklearn.feature_selection import {test}",
            f"pairs = [data[[name, {outcome}]].dropna() for name in [{names}]]",
            f"p = {{pair.columns[0]: {test}(pair.iloc[:, :1], pair.iloc[:, 1])[1][0] for pair in pairs}}",
            "p = pd.Series(p).dropna()",
            'print(pd.Series(false_discovery_control(p), p.index).sort_values().to_frame("p_adjusted"))',
        ),
    )
