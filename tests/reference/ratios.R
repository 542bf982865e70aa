# Writes ratios.json. Run from the project's folder: Rscript tests/reference/ratios.R
suppressMessages({library(survival); library(ordinal)})
data <- as.data.frame(jsonlite::read_json("tests/reference/single_index.json", simplifyVector = TRUE)$data)
data$older <- data$x > quantile(data$x, 0.5, type = 1)
fits <- list(
  cox = function(right) coxph(as.formula(paste("Surv(time, status) ~ strata(site) +", right)), data),
  logistic = function(right) glm(paste("status ~", right), binomial, data),
  counts = function(right) glm(paste("count ~ offset(log(time)) +", right), quasipoisson, data),
  ordinal = function(right) clm(as.formula(paste("factor(rating) ~", right)), data = data),
  matched = function(right) clogit(as.formula(paste("status ~ strata(pair) +", right)), data),
  linear = function(right) lm(paste("time ~", right), data)
)
df_of <- function(model) if (inherits(model, "lm") && family(model)$family != "binomial") df.residual(model) else Inf
ends <- function(model, names) {
  unname(coef(model)[names] + outer(sqrt(diag(vcov(model))[names]) * qt(0.975, df_of(model)), c(0, -1, 1)))
}
wald <- function(model, names) {
  b <- coef(model)[names]
  pf(c(b %*% solve(vcov(model)[names, names], b)) / length(b), length(b), df_of(model), lower.tail = FALSE)
}
levels <- c("groupb", "groupc")
found <- lapply(fits, function(fit) list(
  crude = rbind(ends(fit("group"), levels), ends(fit("x"), "x")), adjusted = ends(fit("group + x"), c(levels, "x")),
  crude_p = wald(fit("group"), levels), adjusted_p = wald(fit("group + x"), levels),
  within = ends(fit("x + older + older:group"), c("olderFALSE:groupb", "olderTRUE:groupb")),
  interaction_p = wald(fit("x + group * older"), "groupb:olderTRUE")
))
# The delta method, with numerical derivatives of R's own predictions.
model <- fits$logistic("group * x")
standardised <- function(one, other) {
  both <- function(b) {
    model$coefficients <- b
    risks <- sapply(list(one, other), function(rows) mean(predict(model, rows, type = "response")))
    c(risks[2] - risks[1], log(risks[2] / risks[1]))
  }
  slopes <- apply(diag(6) * 1e-6, 1, function(by) (both(coef(model) + by) - both(coef(model) - by)) / 2e-6)
  ends <- both(coef(model)) + outer(sqrt(diag(slopes %*% vcov(model) %*% t(slopes))), qnorm(c(0.5, 0.025, 0.975)))
  c(100 * ends[1, ], exp(ends[2, ]))
}
found$risks <- list(
  `group[c]` = standardised(transform(data, group = "a"), transform(data, group = "c")),
  x = standardised(data, transform(data, x = x + 1))
)
split <- survSplit(Surv(time, status) ~ ., data, cut = 6, episode = "period")
model <- coxph(Surv(tstart, time, status) ~ x:strata(period) + I(1 * (group == "b")):strata(period) +
  I(1 * (group == "c")):strata(period) + strata(site, period), split)
found$periods <- list(estimate = unname(coef(model)), se = unname(sqrt(diag(vcov(model)))))
split$by_period <- split$x * outer(split$period, 1:2, "==")
model <- coxph(Surv(tstart, time, status) ~ by_period + group + strata(site), split)
difference <- function(model) (coef(model)[[1]] - coef(model)[[2]])^2 / sum(vcov(model)[1:2, 1:2] * c(1, -1, -1, 1))
found$split_x <- list(estimate = unname(coef(model)), se = unname(sqrt(diag(vcov(model)))),
  p_difference = pchisq(difference(model), 1, lower.tail = FALSE), zph = unname(cox.zph(model)$table[, "chisq"]),
  dropped = 2 * (model$loglik[2] - c(update(model, ~ . - by_period)$loglik[2], update(model, ~ . - group)$loglik[2])),
  gain = 2 * diff(model$loglik), aic = AIC(model), concordance = concordance(model)$concordance)
model <- survey::svycoxph(Surv(tstart, time, status) ~ by_period + group + strata(site), survey::svydesign(~pair, weights = ~1, data = split))
found$split_clustered <- list(se = unname(sqrt(diag(vcov(model)))), f = c(survey::regTermTest(model, ~group)$Ftest))
model <- coxph(Surv(time, status) ~ x + group + strata(site), data)
curves <- summary(survfit(model, transform(data, group = "b")), c(3, 10), extend = TRUE)
found$survival <- unname(c(tapply(curves$surv, curves$time, mean)))
jsonlite::write_json(found, "tests/reference/ratios.json", digits = 9, auto_unbox = TRUE)
