# The expected values of test_models_tried.py. Run it from the project's folder.
options(digits = 12)
air <- read.csv("resources/examples/airquality.csv")
same <- na.omit(air)
fits <- list(lm(Ozone ~ Temp, same), lm(Ozone ~ Temp + Solar.R, same), lm(log(Ozone) ~ Temp + Solar.R, same),
             glm(Ozone ~ Temp, Gamma("log"), same))
print(sapply(fits, AIC) + c(0, 0, 2 * sum(log(same$Ozone)), 0))
print(unlist(anova(fits[[1]], fits[[2]])[2, ]))
print(coef(summary(fits[[1]])))
sleep <- read.csv("resources/examples/sleepstudy.csv")
print(AIC(lm(Reaction ~ Days, sleep), lme4::lmer(Reaction ~ Days + (1 | Subject), sleep, REML = FALSE)))
print(unlist(anova(glm(am ~ wt, binomial, mtcars), glm(am ~ wt + hp, binomial, mtcars), test = "LRT")[2, ]))
