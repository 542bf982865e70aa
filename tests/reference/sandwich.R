# Writes sandwich.json. Run from the project's folder: Rscript tests/reference/sandwich.R
suppressMessages({library(survey); library(sandwich)})
set.seed(9)
n <- 180
data <- data.frame(region = rep(c("n", "s", "w"), each = 60), site = rep(1:10, each = 6), pw = round(runif(n, 5, 60), 1),
  x = round(rnorm(n, 50, 10)), group = sample(c("a", "b", "c"), n, TRUE), day = sample(n), size = sample(4:9, n, TRUE))
index <- with(data, (x - 50) / 15 + (group == "b") * 0.8 + rep(rnorm(30, 0, 0.5), each = 6))
data <- within(data, {
  place <- paste(region, site)
  y <- round(index + rnorm(n), 2)
  drifting <- round(index + arima.sim(list(ar = c(0.5, 0.3)), n)[day], 2)
  hits <- rbinom(n, size, plogis(index))
  status <- rbinom(n, 1, plogis(index + 1))
  time <- ceiling(rexp(n, exp(index) / 9))
  rating <- findInterval(index + rlogis(n), c(-1, 0.3, 1.5)) + 1
  # One whole cluster is outside the rows used.
  gappy <- ifelse(place == "n 1" | seq_len(n) %% 17 == 0, NA, x)
})
design <- svydesign(~site, strata = ~region, weights = ~pw, nest = TRUE, data = data)
clustered <- svydesign(~place, weights = ~1, data = data)
complete <- svydesign(~place, weights = ~1, data = data[!is.na(data$gappy), ])
told <- function(model) {
  test <- regTermTest(model, ~group)
  slopes <- grep("^(x|gappy|group)", names(coef(model)), value = TRUE)
  list(estimate = unname(coef(model)[slopes]), se = unname(sqrt(diag(vcov(model)))[slopes]), group = c(test$Ftest, test$ddf, test$p))
}
exact <- glm.control(1e-13, 200)
fits <- function(design) list(
  linear = svyglm(y ~ gappy + group, design),
  logistic = svyglm(status ~ gappy + group, design, family = quasibinomial(), control = exact),
  shares = svyglm(cbind(hits, size - hits) ~ x + group, design, family = quasibinomial("probit"), control = exact),
  rates = svyglm(hits ~ x + group + offset(log(size)), design, family = quasipoisson(), control = exact),
  gamma = svyglm(time ~ x + group, design, family = Gamma("log"), control = exact),
  ordinal = svyolr(factor(rating) ~ x + group, design, control = list(reltol = 1e-15, ndeps = rep(1e-5, 6))),
  cox = svycoxph(Surv(time, status) ~ gappy + group, design)
)
crossed <- svyglm(y ~ x * group, design)
serial <- function(formula, order = seq_len(n)) {
  model <- lm(formula, data[order, ])
  list(se = unname(sqrt(diag(NeweyWest(model)))), lag = floor(bwNeweyWest(model)))
}
z <- function(values) c(scale(values))
found <- list(
  data = data, sampled = lapply(fits(design), told),
  clustered = lapply(c(fits(clustered)[c("shares", "rates", "ordinal")], fits(complete)[c("linear", "cox")]), told),
  crossed = car::Anova(crossed, test.statistic = "F")$F[1:3],
  serial = list(serial(drifting ~ x + group, order(data$day)), serial(y ~ x), serial(drifting ~ 1, order(data$day))),
  serial_glm = lapply(list(
    logistic = glm(status ~ gappy + group, binomial, data[order(data$day), ], control = exact),
    rates = glm(hits ~ x + group + offset(log(size)), poisson, data[order(data$day), ], control = exact),
    gamma = glm(time ~ x + group, Gamma("log"), data[order(data$day), ], control = exact)
  ), function(model) list(se = unname(sqrt(diag(NeweyWest(model))))[-1],
    p = car::Anova(model, vcov. = NeweyWest(model), test.statistic = "Wald")$Pr)),
  standardised = unname(coef(lm(z(y) ~ z(x) * (z(group == "b") + z(group == "c")) + I(z(x)^2), data))[c(2:4, 6:7, 5)])
)
jsonlite::write_json(found, "tests/reference/sandwich.json", digits = 12, dataframe = "columns", auto_unbox = TRUE, na = "null")
