# Writes single_index.json. Run from the project's folder: Rscript tests/reference/single_index.R
suppressMessages({library(survival); library(ordinal)})
set.seed(4)
n <- 160
data <- data.frame(x = round(rnorm(n, 50, 10)), group = sample(c("a", "b", "c"), n, TRUE), site = sample(1:4, n, TRUE),
  pair = rep(1:40, 4), count = sample(1:4, n, TRUE))
index <- with(data, (x - 50) / 15 + (group == "b") * 0.8)
data <- within(data, {
  start <- sample(0:3, n, TRUE)
  time <- start + ceiling(rexp(n, exp(index) / 9))
  status <- rbinom(n, 1, 0.75)
  rating <- findInterval(index + rlogis(n), c(-1.5, 0, 0.8, 2)) + 1
})
exact <- coxph.control(eps = 1e-11, toler.chol = 1e-13)
cox <- function(formula, new = NULL) {
  model <- coxph(formula, data, control = exact, model = TRUE, x = TRUE)
  found <- list(
    estimate = unname(coef(model)), se = unname(sqrt(diag(vcov(model)))), log_likelihood = model$loglik[2],
    concordance = concordance(model)$concordance, zph = unname(cox.zph(model)$table[, "chisq"]),
    dropped = drop1(model, test = "Chisq")$LRT[-1], martingale = unname(residuals(model)),
    robust = sqrt(sum(residuals(model, "dfbeta")[, 1]^2))
  )
  if (is.null(new)) return(found)
  curve <- summary(survfit(model, new, conf.type = "log-log"), 6)
  c(found, list(chance = 1 - c(curve$surv, curve$upper, curve$lower)))
}
new <- data.frame(x = 60, group = "c", site = as.numeric(names(which.max(tapply(data$status, data$site, sum)))))
tight <- clm.control(gradTol = 1e-10)
ordered <- function(weights) {
  data <- transform(data, w = weights, level = factor(rating))
  model <- clm(level ~ x + group, data = data, weights = w, control = tight)
  # The score test of slopes of their own at each threshold. The expected information is the observed one of a table
  # with every level for each row, weighted by its fitted chance.
  every <- transform(data[rep(1:n, 5), ], level = factor(rep(1:5, each = n)))
  every$w <- every$w * c(predict(model, data[c("x", "group")])$fit)
  free <- function(formula, nominal, start) {
    at <- lapply(list(data, every), function(rows) {
      found <- clm(formula, nominal = nominal, data = rows, weights = w, doFit = FALSE)
      found$par <- start
      found$clm.nll(found)
      list(score = found$clm.grad(found), information = found$clm.hess(found))
    })
    drop(crossprod(at[[1]]$score, solve(at[[2]]$information, at[[1]]$score)))
  }
  chances <- predict(model, new, se.fit = TRUE)
  list(
    estimate = unname(model$beta), se = unname(sqrt(diag(vcov(model)))[5:7]), thresholds = unname(model$alpha),
    threshold_se = unname(sqrt(diag(vcov(model)))[1:4]), log_likelihood = model$logLik,
    dropped = drop1(model, test = "Chisq")$LRT[-1], chances = c(chances$fit), chance_se = c(chances$se.fit),
    score_x = free(level ~ group, ~x, c(model$alpha, rep(-model$beta[1], 4), model$beta[2:3])),
    score_all = free(level ~ 1, ~x + group, c(model$alpha, rep(-model$beta, each = 4)))
  )
}
jsonlite::write_json(list(
  data = as.list(data),
  plain = cox(Surv(time, status) ~ x + group, new),
  strata = cox(Surv(time, status) ~ x + group + strata(site), new),
  many_strata = cox(Surv(time, status) ~ x + group + strata(pair)),
  late = cox(Surv(start, time, status) ~ x + group + strata(site), new),
  interaction = cox(Surv(time, status) ~ x * group),
  ordinal = ordered(rep(1, n)),
  weighted = ordered(data$count)
), "tests/reference/single_index.json", digits = 11, auto_unbox = TRUE)
