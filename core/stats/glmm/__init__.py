"""
Generalized linear mixed models: η = Xβ + ZΛu, where u is standard normal and each row follows a family given its η.

`conditional` gives the rows' log-likelihoods and their derivatives. `precision` factors H = ΛᵀZᵀWZΛ + I. `marginal`
integrates u out, with the exact gradient of that, and `search` finds the maximum.
"""
