"""Principal components, canonical correlations and screening of many columns."""
