"""k-means, fuzzy c-means and hierarchical clustering."""
