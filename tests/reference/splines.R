# Rscript tests/reference/splines.R writes splines.json. The data are MASS's mcycle and birthwt, and R's ToothGrowth.
library(splines)
tied <- list(plain = c(1, 2, 4, 5, 7, 11, 12, 20), on_an_end = c(rep(0, 6), 1:9), inside = c(1:3, rep(4, 9), 5:7))
at <- c(-2, 0.5, 3, 4.5, 25)
bases <- lapply(tied, function(x) lapply(2:5, function(df) unclass(predict(ns(x, df), at))[, ]))
births <- MASS::birthwt
curved <- lm(bwt ~ ns(age, 3) + log(lwt) + smoke, births)
low <- glm(low ~ ns(age, 3) * smoke + log(lwt), binomial, births, epsilon = 1e-12)
dose <- MASS::dose.p(glm(low ~ log(lwt), binomial, births, epsilon = 1e-12), p = 0.5)
jsonlite::write_json(list(
  tied = tied, at = at, bases = bases, births = as.list(births[c("low", "age", "lwt", "smoke", "bwt")]),
  motorcycle = as.list(MASS::mcycle), linear = unname(coef(summary(curved))[, 1:2]),
  bend = unlist(anova(lm(bwt ~ age + log(lwt) + smoke, births), curved)[2, c("F", "Df", "Pr(>F)")], use.names = FALSE),
  logistic = unname(predict(low, data.frame(age = c(20, 50), smoke = c(1, 0), lwt = 120), type = "response")),
  dose = exp(c(dose) + c(0, -1, 1) * qnorm(0.975) * c(attr(dose, "SE")))
), "tests/reference/splines.json", digits = NA)
