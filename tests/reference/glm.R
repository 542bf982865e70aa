# Writes glm.json: R's answers for test_glm.py. Run from this folder; needs jsonlite, car, MASS, nnet, emmeans and brglm2.
air <- transform(read.csv("../../resources/examples/airquality.csv"), Month = factor(Month))
air <- transform(air[!is.na(air$Ozone), ], Smog = as.numeric(Ozone > 40), Tries = Ozone + Temp,
                 Sky = factor(c("a", "b", "c")[1 + (Temp + Day > 88) + (Temp + Day > 100)]))
columns <- function(...) lapply(list(...), function(values) I(unname(c(values))))
exact <- glm.control(1e-14, 200)
cases <- list()
case <- function(name, options, ...) cases[[name]] <<- list(options = options, tables = list(...))
usual <- function(name, options, m, ..., fit = list()) {
  s <- summary(m); a <- car::Anova(m, type = 2); top <- head(order(-cooks.distance(m)), 5)
  case(name, options, ...,
       coefficients = columns(estimate = coef(m), se = s$coefficients[, 2], p = s$coefficients[, 4]),
       fit = c(columns(deviance = m$deviance, null_deviance = m$null.deviance, aic = m$aic, dispersion = s$dispersion,
                       pearson = sum(resid(m, "pearson")^2)), fit),
       anova = columns(statistic = a$`LR Chisq`, df = a$Df),
       influence = columns(cooks_d = cooks.distance(m)[top], leverage = hatvalues(m)[top], pearson = resid(m, "pearson")[top]))
}
plain <- c("Wind", "Month")

m <- glm(Smog ~ Wind + Month, binomial, air, control = exact)
p <- predict(m, data.frame(Wind = 8, Month = "7"), se.fit = TRUE)
means <- emmeans::emmeans(m, "Month"); back <- summary(means, type = "response"); pairs <- summary(pairs(means, type = "response"))
called <- table(m$y, fitted(m) >= 0.3); smaller <- update(m, ~Wind)
usual("logistic", list(outcome = "Smog", terms = plain, means = I("Month"), threshold = 0.3, compare_with = I("Wind"),
                       predict = list(list(Wind = 8, Month = "7"))), m,
      fit = columns(auc = wilcox.test(fitted(m)[m$y == 1], fitted(m)[m$y == 0], exact = FALSE)$statistic / prod(table(m$y))),
      predictions = columns(estimate = plogis(p$fit), ci_low = plogis(p$fit - qnorm(0.975) * p$se.fit)),
      means = columns(original = back$prob, original_ci_high = back$asymp.UCL),
      comparisons = columns(ratio = pairs$odds.ratio, p_adjusted = pairs$p.value),
      confusion = columns(called_event = rev(called[, 2]), called_other = rev(called[, 1])),
      model_comparison = columns(statistic = smaller$deviance - m$deviance, aic_change = smaller$aic - m$aic))
for (link in c("probit", "cloglog", "cauchit")) {
  m <- glm(cbind(Ozone, Tries - Ozone) ~ Wind, binomial(link), air, control = exact); dose <- MASS::dose.p(m, p = 0.3)
  usual(link, list(family = "binomial", outcome = "Ozone", trials = "Tries", terms = I("Wind"), link = link, dose_for = 0.3), m,
        doses = columns(estimate = dose, se = attr(dose, "SE")))
}
families <- list(poisson = poisson(), quasi_poisson = quasipoisson("sqrt"), gamma = Gamma(), inverse_gaussian = inverse.gaussian("log"),
                 gaussian = gaussian("log"))
for (name in names(families)) {
  usual(name, list(outcome = "Temp", family = name, link = families[[name]]$link, weights = "Day", terms = list("Wind", "Month", plain)),
        glm(Temp ~ Wind * Month, families[[name]], air, weights = Day, control = exact))
}
m <- MASS::glm.nb(Ozone ~ Wind + Month + offset(log(Temp)), air, control = exact)
usual("negative_binomial", list(outcome = "Ozone", family = "negative_binomial", exposure = "Temp", terms = plain), m, fit = columns(theta = m$theta))
m <- glm(Ozone ~ Wind + Month, Gamma("log"), air, control = exact)
case("exponential", list(outcome = "Ozone", family = "exponential", link = "log", terms = plain),
     coefficients = columns(se = summary(m, dispersion = 1)$coefficients[, 2]),
     fit = columns(log_likelihood = sum(dexp(air$Ozone, 1 / fitted(m), log = TRUE))))
a <- anova(glm(Ozone ~ Wind * Month, poisson, air, control = exact))[-1, ]
case("in_order", list(outcome = "Ozone", ss = 1, terms = list("Wind", "Month", plain)),
     anova = columns(deviance = a$Deviance, residual_deviance = a$`Resid. Dev`))
usual("no_intercept", list(outcome = "Smog", terms = c("Wind", "Day"), intercept = FALSE), glm(Smog ~ 0 + Wind + Day, binomial, air, control = exact))
usual("no_intercept_rate", list(family = "poisson", outcome = "Ozone", terms = plain, exposure = "Temp", intercept = FALSE),
      glm(Ozone ~ 0 + Wind + Month + offset(log(Temp)), poisson, air, control = exact))
m <- glm(Ozone ~ 0 + Wind + Day, Gamma(), air, control = exact)
case("no_intercept_inverse", list(outcome = "Ozone", family = "gamma", terms = c("Wind", "Day"), intercept = FALSE),
     coefficients = columns(estimate = coef(m), se = summary(m)$coefficients[, 2]), fit = columns(aic = m$aic))

multinomial <- function(formula) nnet::multinom(formula, air, reltol = 1e-16, maxit = 5000, trace = FALSE, Hess = TRUE)
m <- multinomial(Sky ~ Wind + Smog)
case("multinomial", list(outcome = "Sky", terms = c("Wind", "Smog"), predict = list(list(Wind = 8, Smog = 1))),
     coefficients = columns(estimate = t(coef(m)), se = sqrt(diag(vcov(m)))), fit = columns(aic = m$AIC),
     anova = columns(statistic = c(multinomial(Sky ~ Smog)$deviance, multinomial(Sky ~ Wind)$deviance) - m$deviance, df = c(2, 2)),
     predictions = columns(estimate = predict(m, data.frame(Wind = 8, Smog = 1), "probs")))
m <- multinomial(Sky ~ 0 + Wind + Smog)
case("multinomial_no_intercept", list(outcome = "Sky", terms = c("Wind", "Smog"), intercept = FALSE),
     coefficients = columns(estimate = t(coef(m))), fit = columns(aic = m$AIC, df_model = 4))
air <- transform(air, Odd = factor(Day %% 2), Third = factor(Temp %% 3))
m <- nnet::multinom(Sky ~ Wind + Odd + Third, air, weights = Day, reltol = 1e-16, maxit = 5000, trace = FALSE, Hess = TRUE)
means <- summary(emmeans::emmeans(m, "Sky", by = "Odd", mode = "prob"))
# emmeans would take the number of coefficients as degrees of freedom.
by_sky <- function(by) emmeans::emmeans(m, by, by = "Sky", mode = "prob", df = Inf)
compared <- function(s) columns(estimate = s$estimate, se = s$SE, p_adjusted = s$p.value, ci_low = s$asymp.LCL)
case("multinomial_pairs", list(outcome = "Sky", terms = c("Wind", "Odd", "Third"), weights = "Day", means = c("Third", "Odd")),
     comparisons = compared(summary(pairs(by_sky(c("Third", "Odd"))), infer = TRUE)))
case("multinomial_control", list(outcome = "Sky", terms = c("Wind", "Odd", "Third"), weights = "Day", means = I("Third"),
                                 comparisons = "control", adjust = "bonferroni", references = list(Third = "1")),
     comparisons = compared(summary(emmeans::contrast(by_sky("Third"), "trt.vs.ctrl", ref = 2, adjust = "bonferroni"), infer = TRUE)))
case("multinomial_means", list(outcome = "Sky", terms = c("Wind", "Odd", "Third"), weights = "Day", means = I("Odd")),
     means = columns(estimate = means$prob, se = means$SE), fit = columns(bic = BIC(m)))

# Firth's fit from its definition, where Ozone separates Smog completely.
x <- cbind(1, (air$Ozone - 40) / 10)
penalised <- function(b) {
  eta <- drop(x %*% b)
  -2 * sum(plogis((2 * air$Smog - 1) * eta, log.p = TRUE)) - log(det(crossprod(x * sqrt(dlogis(eta)))))
}
best <- optim(c(0, 1), penalised, control = list(reltol = 1e-16, maxit = 5000))
case("firth", list(outcome = "Smog", terms = I("Ozone"), firth = TRUE),
     coefficients = columns(estimate = c(best$par[1] - 4 * best$par[2], best$par[2] / 10)),
     anova = columns(statistic = optimize(function(a) penalised(c(a, 0)), c(-3, 3), tol = 1e-10)$objective - best$value))

# Sky is never "c" in June.
m <- brglm2::brmultinom(Sky ~ Wind + Month, air[, c("Sky", "Wind", "Month")], type = "AS_mean", epsilon = 1e-12, maxit = 2000)
case("multinomial_firth", list(outcome = "Sky", terms = plain, firth = TRUE),
     coefficients = columns(estimate = t(coef(m)), se = t(summary(m)$standard.errors)))

# Best fits at the edge of the link. From other starts, glm jams just short of them: so the line is held at the edge
# where x is least, and its slope is searched for.
at_edge <- function(name, options, x, family, edge, slopes) {
  line <- function(slope) c(edge - slope * min(x), slope)
  misfit <- function(slope) sum(family$dev.resids(air$Smog, family$linkinv(drop(cbind(1, x) %*% line(slope))), 1))
  m <- suppressWarnings(glm(air$Smog ~ x, family, start = line(optimize(misfit, slopes, tol = 1e-12)$minimum)))
  case(name, options, coefficients = columns(estimate = coef(m), se = summary(m)$coefficients[, 2]),
       fit = columns(deviance = m$deviance, aic = m$aic), anova = columns(statistic = m$null.deviance - m$deviance))
}
at_edge("log_binomial", list(outcome = "Smog", terms = I("Wind"), link = "log"), air$Wind, binomial("log"), -1e-11, c(-1, 0))
at_edge("identity_poisson", list(outcome = "Smog", terms = I("Temp"), family = "poisson", link = "identity"), air$Temp, poisson("identity"), 1e-11, c(0, 1))
writeLines(jsonlite::toJSON(cases, auto_unbox = TRUE, digits = 10, na = "null"), "glm.json")
