# Writes paths.json. Run it from this folder.
d <- read.csv("../../resources/examples/sugar_story.csv")
names(d) <- c("x", "m1", "m2", "y", "gender", "age")
d$x <- as.numeric(d$x == "front page")
products <- function(d, i) {
  d <- d[i, ]
  a1 <- coef(lm(m1 ~ x + age, d)); a2 <- coef(lm(m2 ~ x + m1 + age, d)); b <- coef(lm(y ~ x + m1 + m2 + age, d))
  a <- coef(lm(m1 ~ x * age, d)); b7 <- coef(lm(y ~ x + m1, d))
  a15 <- coef(lm(m1 ~ x, d)); b15 <- coef(lm(y ~ (x + m1) * gender, d))
  unname(c(a1["x"] * b["m1"], a2["x"] * b["m2"], a1["x"] * a2["m1"] * b["m2"],
    a["x:age"] * b7["m1"], (a["x"] + a["x:age"] * high) * b7["m1"], a15["x"] * b15["m1:gendermale"]))
}
high <- mean(d$age) + sd(d$age)
set.seed(1)
drawn <- boot::boot(d, products, 10000)
effects <- cbind(drawn$t0, t(apply(drawn$t, 2, quantile, c(0.025, 0.975))))
by_t <- function(fit) c(coef(fit)[["x"]], confint(fit)["x", ])
one <- lm(y ~ age + gender, d); two <- update(one, ~ . + m1 + m2)
partial <- function(method) {
  r <- psych::partial.r(d[-5], c("y", "m1"), c("age", "m2"), method = method)
  c(r[1, 2], psych::corr.p(r, nrow(d) - 2, adjust = "none")$p[1, 2])
}
jsonlite::write_json(list(
  effects = effects, direct = by_t(lm(y ~ x + m1 + m2 + age, d)), total = by_t(lm(y ~ x + age, d)),
  block = c(summary(two)$r.squared, summary(two)$r.squared - summary(one)$r.squared, unlist(anova(one, two)[2, c("F", "Pr(>F)")])),
  beta = coef(two)[["m1"]] * sd(d$m1) / sd(d$y), pearson = partial("pearson"), spearman = partial("spearman")
), "paths.json", digits = 12, auto_unbox = TRUE)
