# Writes validation.json: Rscript validation.R
rows <- function(i) {
  x <- (i * 37) %% 101 / 20
  g <- c("a", "b", "c")[i %% 3 + 1]
  y <- x + (g == "b") + (i * 53) %% 97 / 16 + i / 400
  data.frame(x, g, y, big = y > 6, size = cut(y, c(-Inf, 5, 7, Inf), c("low", "mid", "top")))
}
old <- rows(1:150)
new <- rows(151:270)
exact <- function(x) c(mean(x), binom.test(sum(x), length(x))$conf.int)
auc <- function(y, p) c(pROC::ci.auc(pROC::roc(y, p, direction = "<", quiet = TRUE)))[c(2, 1, 3)]
last <- function(fit, ends) unname(c(tail(coef(fit), 1), tail(ends(fit), 1)))
# The delta method, by the survey package.
log_ratio <- function(top, bottom = 1) {
  means <- survey::svymean(~ top + bottom, survey::svydesign(~1, weights = ~1, data = data.frame(top, bottom)))
  found <- survey::svycontrast(means, quote(log(top / bottom)))
  exp(c(coef(found)) + c(0, -1, 1) * qt(0.975, length(top) - 1) * c(survey::SE(found)))
}
p <- predict(glm(big ~ x + g, binomial, old, epsilon = 1e-14), new, type = "response")
m <- predict(lm(y ~ x + g, old), new)
chances <- predict(nnet::multinom(size ~ x + g, old, trace = FALSE, reltol = 1e-15, maxit = 1000), new, "probs")
with(new, jsonlite::write_json(list(
  big = list(
    auc = auc(big, p), brier = log_ratio((big - p)^2),
    scaled_brier = 1 - log_ratio((big - p)^2, (big - mean(big))^2)[c(1, 3, 2)],
    intercept = last(glm(big ~ offset(qlogis(p)), binomial, epsilon = 1e-14), confint.default),
    slope = last(glm(big ~ qlogis(p), binomial, epsilon = 1e-14), confint.default),
    sensitivity = exact(p[big] > 0.3), specificity = exact(p[!big] <= 0.3),
    ppv = exact(big[p > 0.3]), npv = exact(!big[p <= 0.3]), accuracy = exact(big == (p > 0.3))
  ),
  y = list(
    rmse = sqrt(log_ratio((y - m)^2)), mae = log_ratio(abs(y - m)),
    r2 = 1 - log_ratio((y - m)^2, (y - mean(y))^2)[c(1, 3, 2)],
    intercept = last(lm(y - m ~ 1), confint), slope = last(lm(y ~ m), confint)
  ),
  size = list(
    accuracy = exact(max.col(chances, "first") == as.integer(size)),
    brier = log_ratio(rowSums((model.matrix(~ size - 1) - chances)^2)), "auc|mid" = auc(size == "mid", chances[, 2])
  )
), "validation.json", digits = 10, pretty = TRUE))
