# Writes repeated.json. Run from the project's root; needs afex, emmeans, nlme, lmerTest and jsonlite.
library(nlme); library(emmeans)
wide <- read.csv("resources/examples/jaw_growth.csv", check.names = FALSE, stringsAsFactors = TRUE)
wide$start <- wide$`age 8` - mean(wide$`age 8`)
long <- data.frame(wide[c("child", "sex", "start")], age = factor(rep(c(8, 10, 12, 14), each = 27)), y = unlist(wide[3:6]))
long$years <- as.numeric(as.character(long$age))
long$family <- factor((as.integer(long$child) - 1) %/% 3)
gappy <- long[-c(30, 57, 60, 84, 87, 95, 101), ]
gappy <- gappy[order(gappy$child, gappy$age), ]

of_anova <- function(m) {
  plain <- anova(m, correction = "none"); s <- summary(m)
  list(anova = list(statistic = plain$F, p = plain$`Pr(>F)`, generalized_eta2 = plain$ges,
                    partial_eta2 = anova(m, es = "pes")$pes, p_greenhouse_geisser = anova(m)$`Pr(>F)`,
                    p_huynh_feldt = anova(m, correction = "HF")$`Pr(>F)`),
       sphericity = list(statistic = s$sphericity.tests[, 1], p = s$sphericity.tests[, 2], epsilon = s$pval.adjustments[, 1]))
}
of_means <- function(means) {
  each <- summary(means); gaps <- summary(pairs(means, simple = "sex"))
  list(means = list(estimate = each$emmean, se = each$SE, df = each$df),
       comparisons = list(estimate = gaps$estimate, se = gaps$SE, df = gaps$df))
}
m <- afex::aov_ez("child", "y", long, "sex", "age")
out <- list(complete = c(of_anova(m), of_means(emmeans(m, ~ age * sex))))
trends <- as.matrix(wide[3:6]) %*% contr.poly(4)
out$complete$trends <- list(statistic = c(apply(trends, 2, function(y)
  coef(summary(lm(y ~ sex, wide, contrasts = list(sex = "contr.sum"))))[, 3]^2)))
out$covariate <- of_anova(afex::aov_ez("child", "y", droplevels(long[long$age != 8, ]), "sex", "age", "start", factorize = FALSE))
out$hotelling <- anova(lm(as.matrix(wide[3:6]) ~ sex, wide), X = ~1, test = "Hotelling")["sex", c("approx F", "den Df", "Pr(>F)")]

tight <- list(maxIter = 500, msMaxIter = 500, niterEM = 100, msTol = 1e-12, tolerance = 1e-10)
of_fit <- function(m) {
  t <- summary(m)$tTable
  list(coefficients = list(estimate = t[, 1], se = t[, 2]), fit = list(log_likelihood = c(logLik(m)), aic = AIC(m)))
}
m <- gls(y ~ age * sex, gappy, corSymm(form = ~ as.integer(age) | child), varIdent(form = ~ 1 | age), control = tight)
out$unstructured <- c(of_fit(m), of_means(emmeans(m, ~ age * sex, mode = "satterthwaite")))
# For nlme, emmeans takes Satterthwaite's df from a rough Hessian. lmerTest has it exactly, for the same covariance.
same <- lmerTest::lmer(y ~ age * sex + (0 + age | child), gappy, control = lme4::lmerControl(
  check.nobs.vs.nRE = "ignore", optCtrl = list(xtol_abs = 1e-12, ftol_abs = 1e-12)))
exact <- of_means(emmeans(same, ~ age * sex, lmer.df = "satterthwaite"))
for (name in names(exact)) out$unstructured[[name]]$df <- exact[[name]]$df
out$unstructured$anova <- with(anova(same, type = 2), list(statistic = `F value`, df_denominator = DenDF))
out$unstructured$error_spreads <- list(sd = unname(sqrt(diag(getVarCov(m, "F01")))))
out$unstructured_ml <- of_fit(update(m, method = "ML"))
m <- lme(y ~ age * sex, gappy, ~ 1 | child, corAR1(form = ~ as.integer(age) | child), control = tight)
out$ar1 <- of_fit(m)
out$ar1$error_correlations <- list(r = unname(coef(m$modelStruct$corStruct, FALSE)))
out$ar1_by_visit <- of_fit(update(m, weights = varIdent(form = ~ 1 | age)))
out$slopes_by_sex <- of_fit(lme(y ~ years * sex, gappy, ~ years | child, weights = varIdent(form = ~ 1 | sex), control = tight))
out$nested <- of_fit(lme(y ~ years, gappy, ~ 1 | family / child, weights = varIdent(form = ~ 1 | sex), control = tight))
gappy$kin <- interaction(gappy$sex, as.integer(gappy$child) %% 3, drop = TRUE)
gappy$kin[gappy$kin == "Male.2"] <- "Male.1"
m <- lmerTest::lmer(y ~ sex + kin + years + (1 | child), droplevels(gappy))
out$nested_means <- list(means = with(summary(emmeans(m, ~ sex, lmer.df = "satterthwaite")), list(estimate = emmean, se = SE, df = df)))
writeLines(jsonlite::toJSON(out, digits = 10, pretty = 2), "tests/reference/repeated.json")
