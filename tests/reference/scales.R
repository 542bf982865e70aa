# Writes scales.json. Run from the project's root.
suppressMessages({library(psych); library(lavaan)})
five <- read.csv("resources/examples/personality.csv")[1:25]
tests <- read.csv("resources/examples/abilities.csv")
ordered_as_ours <- function(l, phi = diag(ncol(l))) {
  order <- order(-diag(phi %*% crossprod(l))); l <- unclass(l)[, order]
  signs <- apply(l, 2, function(v) sign(v[which.max(abs(v))]))
  list(loadings = t(l) * signs, phi = phi[order, order] * outer(signs, signs))
}
promaxed <- function(l) {
  turned <- promax(varimax(l, eps = 1e-14)$loadings)
  ordered_as_ours(turned$loadings, solve(crossprod(turned$rotmat)))
}
oblimined <- function(l) with(GPArotation::oblimin(l, eps = 1e-8, maxit = 1e4), ordered_as_ours(loadings, Phi))

x <- na.omit(five[1:5]); x$A1 <- 7 - x$A1
a <- psych::alpha(x)
omega <- cfa("f =~ a*A1 + b*A2 + c*A3 + d*A4 + e*A5; A1 ~~ p*A1; A2 ~~ q*A2; A3 ~~ r*A3; A4 ~~ s*A4; A5 ~~ t*A5
  logit := log((a + b + c + d + e)^2 / (p + q + r + s + t))", x, std.lv = TRUE)
scale <- list(alpha = c(a$total$raw_alpha, unlist(a$feldt[c("lower.ci", "upper.ci")])), rest = a$item.stats$r.drop,
  without = a$alpha.drop$raw_alpha, mean = a$total$mean, sd = a$total$sd,
  omega = plogis(unlist(subset(parameterEstimates(omega), lhs == "logit")[c("est", "ci.lower", "ci.upper")])))

x <- na.omit(five); ml <- factanal(x, 5, rotation = "none", control = list(opt = list(factr = 1)))
axes <- function(r, fm) fa(r, 5, rotate = "none", fm = fm, min.err = 1e-10, max.iter = 2000)$loadings
poly <- unclass(lavCor(x, ordered = TRUE))
components <- principal(x, 5, rotate = "none")$loadings
explored <- list(
  ml = oblimined(ml$loadings), promax = promaxed(ml$loadings), minres = oblimined(axes(cor(x), "minres")),
  pa = ordered_as_ours(varimax(axes(cor(x), "pa"), eps = 1e-14)$loadings), polychoric = oblimined(axes(poly, "minres")),
  pca_varimax = ordered_as_ours(varimax(components, eps = 1e-14)$loadings), pca_oblimin = oblimined(components))
suitability <- list(kmo = KMO(cor(x))$MSAi, bartlett = cortest.bartlett(cor(x), nrow(x))$chisq, statistic = ml$STATISTIC,
  scores = factor.scores(x, t(explored$ml$loadings), explored$ml$phi, method = "Thurstone")$scores[1:3, 1])
rare <- data.frame(lapply(x[c("A2", "A3", "N1", "O4", "O1")], function(v) as.integer(v > 1)))
coarse <- list(five = polychoric(x[1:5], correct = 0, progress = FALSE)$rho, two = unclass(lavCor(rare, ordered = TRUE)))

confirmed <- lapply(c(plain = "ML", robust = "MLM"), function(estimator) {
  m <- cfa("Visual =~ perception + cubes + lozenges + capitals; Verbal =~ paragraphs + sentences + words
    Speed =~ addition + dots + capitals; cubes ~~ addition", tests, std.lv = TRUE, estimator = estimator)
  free <- parTable(m)$free > 0
  found <- cbind(parameterEstimates(m, standardized = TRUE), std_se = standardizedSolution(m)$se)[free, ]
  keys <- c("chisq", "pvalue", "cfi", "tli", "rmsea", "rmsea.ci.lower", "rmsea.ci.upper")
  if (estimator == "MLM") keys <- paste0(keys, rep(c(".scaled", ".robust"), c(2, 5)))
  list(estimates = found[c("lhs", "rhs", "est", "se", "std.all")], fit = c(fitMeasures(m)[c(keys, "srmr")]),
    modifications = head(modindices(m, sort. = TRUE), 4)[c("lhs", "rhs", "mi", "sepc.all")], scores = lavPredict(m)[1:3, 1])
})
jsonlite::write_json(list(scale = scale, explored = explored, suitability = suitability, coarse = coarse, confirmed = confirmed),
  "tests/reference/scales.json", digits = I(7), auto_unbox = TRUE, dataframe = "values")
