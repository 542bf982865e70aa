# Writes probing.json. Run from the project's folder: Rscript tests/reference/probing.R
suppressMessages({library(lmerTest); library(sandwich); library(nnet)})
example <- function(name) read.csv(file.path("resources/examples", paste0(name, ".csv")), stringsAsFactors = TRUE)
cars <- setNames(example("mtcars"), c("mpg", "weight", "power", "cylinders", "gearbox"))
sleep <- transform(example("sleepstudy"), Subject = factor(Subject))
flowers <- setNames(example("iris"), c("length", "width", "petal_length", "petal_width", "species"))
tight <- glm.control(1e-13, 100)
line <- function(model, name, step = 1) {
  table <- if (inherits(model, "multinom")) cbind(c(t(coef(model))), sqrt(diag(vcov(model)))) else coef(summary(model))
  unname(step * table[name, 1:2])
}
resampled <- function(estimate, units) {
  set.seed(1)
  found <- replicate(6000, suppressWarnings(estimate(sample(units, replace = TRUE))))
  unname(quantile(found, c(0.025, 0.975), na.rm = TRUE))
}
ordinary <- function(model, name, others, step = 1) {
  data <- eval(model$call$data)
  moves <- sapply(seq_len(nrow(data)), function(i) line(update(model, data = data[-i, ]), name)[1]) - coef(model)[name]
  list(
    fitted = line(model, name, step),
    robust = step * sqrt(vcovHC(model, "HC3")[name, name]),
    row = unname(which.max(abs(moves))),
    without_row = line(update(model, data = data[-which.max(abs(moves)), ]), name, step),
    without = lapply(others, function(term) line(update(model, paste(". ~ . -", term)), name, step)),
    bootstrap = step * resampled(function(rows) coef(update(model, data = data[rows, ]))[name], nrow(data))
  )
}
linear <- lm(mpg ~ weight + power + gearbox, cars, weights = cylinders)
gamma <- glm(mpg ~ weight + power + gearbox, Gamma("log"), cars, control = tight)
logistic <- glm(species == "virginica" ~ width + length, binomial, flowers, control = tight)
manual <- names(coef(linear))[4]

# Leaves out, or resamples, whole subjects with the variances held: generalized least squares.
uneven <- sleep[-c(3:8, 25, 41:44, 100, 171:175), ]
mixed <- lmer(Reaction ~ Days + (Days | Subject), uneven)
v <- as.matrix(tcrossprod(getME(mixed, "Z") %*% getME(mixed, "Lambda"))) + diag(nrow(uneven))
x <- getME(mixed, "X")
parts <- lapply(split(seq_len(nrow(uneven)), uneven$Subject), function(rows) {
  crossprod(x[rows, ], solve(v[rows, rows], cbind(x[rows, ], uneven$Reaction[rows])))
})
slope <- function(groups) with(list(sums = Reduce(`+`, parts[groups])), solve(sums[, 1:2], sums[, 3])[2])
moves <- sapply(seq_along(parts), function(group) slope(-group)) - fixef(mixed)[2]

# Clustered two ways, after Cameron, Gelbach and Miller.
uneven <- transform(uneven, visit = factor(Days), zigzag = Reaction + 40 * Days %% 2)
crossed <- lmer(zigzag ~ Days + (1 | Subject) + (1 | visit), uneven)
pull <- solve(as.matrix(tcrossprod(getME(crossed, "Z") %*% getME(crossed, "Lambda"))) + diag(nrow(uneven)), x)
scores <- solve(crossprod(pull, x), t(pull))[2, ] * (uneven$zigzag - x %*% fixef(crossed))
by <- sapply(list(uneven$Subject, uneven$visit, seq_along(scores)), function(group) {
  sum(rowsum(scores, group)^2) * nlevels(factor(group)) / (nlevels(factor(group)) - 1)
})

# One Newton step without each row, from the multinomial's scores and information.
several <- multinom(cut(petal_width, c(0, 1.25, 1.75, 3)) ~ width + length, flowers, reltol = 1e-15, maxit = 999, trace = FALSE)
rows <- model.matrix(several)
chances <- fitted(several)[, -1]
own <- lapply(1:150, function(i) (diag(chances[i, ]) - tcrossprod(chances[i, ])) %x% tcrossprod(rows[i, ]))
steps <- sapply(1:150, function(i) solve(Reduce(`+`, own[-i]), residuals(several)[i, -1] %x% rows[i, ])[5])

curved <- lm(log(mpg) ~ weight + I(weight^2) + power * gearbox, cars)
car <- data.frame(weight = 2800, power = 150, gearbox = levels(cars$gearbox)[2])
chance <- predict(logistic, data.frame(width = 3, length = 7), se.fit = TRUE)
day <- contest(mixed, c(1, 7), joint = FALSE)
new_subject <- sqrt(day[["Std. Error"]]^2 + c(1, 7) %*% VarCorr(mixed)$Subject %*% c(1, 7) + sigma(mixed)^2)
averaged <- c(0, 0, 0, 1, 0, 0.5)

jsonlite::write_json(list(
  linear = ordinary(linear, manual, list(weight = "weight", power = "power")),
  gamma = ordinary(gamma, "power", list(weight = "weight", gearbox = "gearbox")),
  logistic = ordinary(logistic, "width", list(length = "length")),
  averaged = c(sum(averaged * coef(curved)), sqrt(averaged %*% vcov(curved) %*% averaged)),
  mixed = list(
    fitted = line(mixed, "Days"), robust = sqrt(sum(moves^2)), group = names(parts)[which.max(abs(moves))],
    without_group = line(update(mixed, data = subset(uneven, Subject != names(parts)[which.max(abs(moves))])), "Days"),
    bootstrap = resampled(slope, length(parts))
  ),
  crossed = sqrt(max(by[1] + by[2] - by[3], by[1:2])),
  multinomial = list(
    fitted = line(several, 5), robust = sqrt(sum(steps^2)), without = line(update(several, . ~ width), 4),
    chances = unname(predict(several, data.frame(width = 3, length = 6), "probs"))
  ),
  curved = exp(c(predict(curved, car, interval = "confidence"), predict(curved, car, interval = "prediction")[-1])),
  chance = plogis(chance$fit + c(0, -1, 1) * qnorm(0.975) * chance$se.fit),
  day = day$Estimate + qt(0.975, day$df) * c(0, -day[["Std. Error"]], day[["Std. Error"]], -new_subject, new_subject)
), "tests/reference/probing.json", digits = 10, auto_unbox = TRUE, pretty = TRUE)
