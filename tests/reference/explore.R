# Writes explore.json: R's answers for test_summaries.py, test_correlation.py and test_autoregression.py.
# Run it from this folder. It needs the packages jsonlite and e1071.
air <- read.csv("../../resources/examples/airquality.csv")
spots <- read.csv("../../resources/examples/sunspots.csv")$sunspots

describe <- function(all) {
  x <- all[!is.na(all)]
  counts <- table(x)
  q <- quantile(x, c(0, .25, .5, .75, 1, .025, .9), names = FALSE)
  ci <- t.test(x, conf.level = .9)$conf.int
  list(n = length(x), missing = sum(is.na(all)), mean = mean(x), sd = sd(x), variance = var(x), sum = sum(x),
       se = sd(x) / sqrt(length(x)), ci_low = ci[1], ci_high = ci[2], min = q[1], q1 = q[2], median = q[3], q3 = q[4],
       max = q[5], p2.5 = q[6], p90 = q[7], iqr = IQR(x), range = diff(range(x)), midrange = mean(range(x)),
       mode = as.numeric(names(which.max(counts))), mode_count = max(counts), geometric_mean = exp(mean(log(x))),
       harmonic_mean = 1 / mean(1 / x), skewness = e1071::skewness(x, type = 2), kurtosis = e1071::kurtosis(x, type = 2))
}
summary <- list()
for (name in c("Ozone", "Wind")) {
  summary[[name]] <- describe(air[[name]])
  for (month in 5:9) summary[[paste0(name, "|", month)]] <- describe(air[air$Month == month, name])
}

counts <- lapply(table(air$Month), function(count) {
  ci <- prop.test(count, nrow(air), correct = FALSE)$conf.int
  list(count = count, percent = 100 * count / nrow(air), ci_low = 100 * ci[1], ci_high = 100 * ci[2])
})

correlate <- function(method, adjust) {
  pairs <- combn(c("Ozone", "Solar.R", "Wind", "Day"), 2, simplify = FALSE)
  lines <- lapply(pairs, function(pair) {
    both <- na.omit(air[pair])
    test <- cor.test(both[[1]], both[[2]], method = method, exact = FALSE)
    c(list(r = unname(test$estimate), p = test$p.value, n = nrow(both), covariance = cov(both)[1, 2]),
      if (method == "pearson") list(ci_low = test$conf.int[1], ci_high = test$conf.int[2]))
  })
  adjusted <- p.adjust(sapply(lines, `[[`, "p"), adjust)
  setNames(Map(function(line, p) c(line, p_adjusted = p), lines, adjusted), sapply(pairs, paste, collapse = "|"))
}

series <- function(x, order) {
  lagged <- embed(x, order + 1)
  model <- lm(lagged[, 1] ~ lagged[, -1])
  slopes <- unname(coef(model)[-1])
  level <- coef(model)[[1]] / (1 - sum(slopes))
  ahead <- KalmanForecast(5, attr(KalmanRun(x - level, makeARIMA(slopes, numeric(), numeric()), update = TRUE), "mod"))
  path <- c(tail(replace(x, is.na(x), mean(x, na.rm = TRUE)), order), level + ahead$pred)
  gradient <- matrix(stats::filter(cbind(1, embed(path, order + 1)[, -1]), slopes, "recursive"), 5)
  list(estimate = unname(coef(model)), se = unname(coef(base::summary(model))[, 2]), aic = AIC(model),
       acf = acf(x, 8, na.action = na.pass, plot = FALSE)$acf[-1],
       pacf = c(pacf(x, 8, na.action = na.pass, plot = FALSE)$acf),
       forecast = level + ahead$pred, forecast_se = sqrt(ahead$var * sigma(model)^2 + rowSums(gradient %*% vcov(model) * gradient)))
}
whole <- ar.ols(spots, aic = FALSE, order.max = 3, demean = FALSE, intercept = TRUE)
lagged <- embed(spots, 25)
box <- Box.test(na.omit(whole$resid), 24, "Ljung-Box", 3)

jsonlite::write_json(list(
  summary = summary, counts = counts, anscombe = anscombe,
  correlation = list(pearson = correlate("pearson", "holm"), spearman = correlate("spearman", "BH"),
                     kendall = correlate("kendall", "BY")),
  whole = modifyList(series(spots, 3), list(forecast = c(predict(whole, n.ahead = 5)$pred))),
  next_step = c(predict(lm(X1 ~ ., data.frame(embed(spots, 4))), interval = "prediction",
                        setNames(as.list(rev(tail(spots, 3))), c("X2", "X3", "X4")))),
  gaps = series(replace(spots, c(40, 41, 150, 288), NA), 3),
  ljung_box = unname(box$statistic),
  aics = sapply(0:24, function(order) AIC(lm(lagged[, 1] ~ 0 + cbind(1, lagged[, 1 + seq_len(order)]))))
), "explore.json", auto_unbox = TRUE, digits = NA, dataframe = "columns")
