"""Principal components, k-means and Ward's tree. Every contender scales the columns first, as Plainfit does."""

from functools import partial

import numpy as np
import pandas as pd

from core.analysis import catalogue
from core.inference.multivariate.tree import last_tree
from core.project import edits
from tests.benchmarks.harness import Workload, analysis_run
from tests.benchmarks.scenes import Scene


def names(width):
    return [f"x{i}" for i in range(width)]


def factors(rows, width):
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, 5)) @ random.normal(size=(5, width)) + 2 * random.normal(size=(rows, width))
    return pd.DataFrame((x * np.geomspace(1, 10, width) + 20).round(4), columns=names(width))


def blobs(rows):
    """Eight clusters that touch."""
    random = np.random.default_rng(1)
    x = 1.5 * random.normal(size=(8, 10))[random.integers(8, size=rows)] + random.normal(size=(rows, 10))
    return pd.DataFrame(x.round(4), columns=names(10))


def on_scaled(fit):
    def prepare(path):
        x = pd.read_csv(path, engine="pyarrow").to_numpy()
        return lambda: fit((x - x.mean(axis=0)) / x.std(axis=0, ddof=1))

    return prepare


def sklearn_pca(x):
    from sklearn.decomposition import PCA

    return PCA().fit(x).components_[:5] @ x.T


def sklearn_kmeans(x):
    from sklearn.cluster import KMeans

    return KMeans(8, n_init=10, random_state=1).fit(x).inertia_


def scipy_ward(x):
    from scipy.cluster.hierarchy import fcluster, linkage

    return fcluster(linkage(x, "ward"), 8, "maxclust")


def our_kmeans(path):
    run = analysis_run({"analysis": "kmeans", "columns": names(10), "clusters": 8, "starts": 10})(path)
    ours, theirs = run()[0].findings.table("fit").value("model", "within_ss"), on_scaled(sklearn_kmeans)(path)()
    assert ours <= theirs * (1 + 1e-6), f"The split is worse than scikit-learn's: {ours} against {theirs}"
    return run


def our_ward(path):
    run = analysis_run({"analysis": "hierarchical", "columns": names(10), "clusters": 8})(path)
    return lambda: (last_tree.clear(), run())


def pca(key, title, rows, width):
    return Workload(
        key,
        f"PCA, {title}: every variance, and five components' loadings and scores",
        at_least=2,
        table=partial(factors, rows, width),
        ours=analysis_run({"analysis": "pca", "columns": names(width), "components": 5}),
        python_peers={"scikit-learn": on_scaled(sklearn_pca)},
        r_peers={"R `prcomp`": "prcomp(d, scale. = TRUE, rank. = 5)"},
    )


WORKLOADS = [
    pca("pca_tall", "200k × 100", 200_000, 100),
    pca("pca_wide", "102 × 5,565", 102, 5565),
    Workload(
        "kmeans",
        "k-means, 200k × 10, k = 8, 10 starts, as good a split",
        at_least=2,
        table=partial(blobs, 200_000),
        ours=our_kmeans,
        python_peers={"scikit-learn": on_scaled(sklearn_kmeans)},
        r_peers={"R `kmeans`": "set.seed(1); kmeans(scale(d), 8, iter.max = 100, nstart = 10)"},
    ),
    Workload(
        "ward",
        "Ward tree, 10k × 10",
        at_least=2,
        table=partial(blobs, 10_000),
        ours=our_ward,
        python_peers={"SciPy": on_scaled(scipy_ward)},
        r_peers={"R `hclust`": 'cutree(hclust(dist(scale(d)), "ward.D2"), 8)'},
    ),
]


def opened(stage, folder, frame):
    frame.to_csv(path := folder / "structure.csv", index=False)
    stage.session.open(None, None)
    stage.do(lambda: stage.window.files.open(path))


def start(stage, title, key, **options):
    """Adds the analysis, and then every column to it as Ctrl+A and Enter do."""
    stage.do(lambda: stage.window.analyses.add(catalogue()[key]))
    stage.do(lambda: change(stage, **options))
    columns = stage.space.builder.columns
    stage.do(columns.view.selectAll)
    stage.time(title, lambda: columns.picked.emit(columns.selected()))


def change(stage, **options):
    stage.session.apply("", edits.set_options(stage.session.entry_id, **options))


def long(stage, folder):
    opened(stage, folder, blobs(1_000_000))
    start(stage, "1M × 10: PCA", "pca")
    start(stage, "1M × 10: k-means, k = 8", "kmeans", clusters=8)
    opened(stage, folder, blobs(10_000))
    start(stage, "10k × 10: Ward tree and heat map", "hierarchical")
    stage.time("10k × 10: cut the tree elsewhere", lambda: change(stage, clusters=5))


def wide(stage, folder):
    opened(stage, folder, factors(100, 20_000))
    stage.time("100 × 20,000: select every column", stage.space.builder.columns.view.selectAll)
    start(stage, "100 × 20,000: put every column in a PCA", "pca")
    stage.time("100 × 20,000: plot another component", lambda: change(stage, up=3))
    start(stage, "100 × 20,000: k-means", "kmeans")
    start(stage, "100 × 20,000: tree and heat map", "hierarchical")
    start(stage, "100 × 20,000: choose by variance", "select_features")


SCENES = [Scene("structure_long", long), Scene("structure_wide", wide)]
