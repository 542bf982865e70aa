# Writes the files beside it. Run it in this folder, in a UTF-8 locale.
kinds <- data.frame(
  number = c(1.5, NA, Inf),
  integer = c(1L, NA, 3L),
  factor = factor(c("low", "high", NA), levels = c("low", "high")),
  string = c("é", "NA", NA),
  logical = c(TRUE, NA, FALSE),
  day = as.Date(c("2024-01-15", NA, "1960-01-01")),
  moment = as.POSIXct(c("2024-07-01 12:30:00", NA, "2024-01-01 00:00:00"), tz = "Europe/Berlin")
)
kinds$scaled <- scale(1:3)
kinds$list <- list(1, 2, 3)
kinds$asked <- structure(c(1, 2, 9), labels = c(No = 1, Yes = 2), na_values = 9, label = "Was asked",
                         class = c("haven_labelled_spss", "haven_labelled"))
saveRDS(kinds, "kinds.rds")

# Long vectors of text are read another way, unless they hold something unusual.
long <- data.frame(
  usual = rep(c("nine long", "é", NA, "", strrep("x", 265)), 4000),
  latin = rep(c(iconv("é", "UTF-8", "latin1"), "a"), 10000),
  tabs = rep(c("\t", "a\tb"), 10000),
  after = 1:2
)
saveRDS(long, "long.rds", compress = "xz")

double <- function(x) 2 * x
grid <- matrix(1:4, 2, dimnames = list(c("a", "b"), c("x", "y")))
save(double, cars, grid, file = "workspace.RData", compress = "xz")

# These need R 4.5 with zstd, and the packages lubridate and rlang.
Sys.setenv(TZ = "Asia/Kolkata")
times <- data.frame(at = as.POSIXct(c("2024-07-01 12:30:00", NA)))
times$lap <- lubridate::hms(c("1:02:03", "0:45:10"))
times$said <- structure(c("yes", "n/k"), na_values = "n/k", class = c("haven_labelled_spss", "haven_labelled"))
saveRDS(times, "times.rds", compress = "zstd")

doses <- data.frame(x = 1:4, y = c(0, 1, 0, 1))
for (i in 1:1500) assign(paste0("n", i), i)
# Compiled, as the functions in a fitted model or a plot are.
compiled <- compiler::cmpfun(function(x, link = "logit") {
  inner <- function(mu) if (any(mu < 0)) stop("negative") else mu * (1 - mu)
  switch(link, logit = inner(x), log = y ~ x, for (i in x) inner(inner(i)))
})
odd <- list(as.raw(1:3), .BaseNamespaceEnv, as.environment("package:stats"), rlang::new_weakref(globalenv()))
save(list = c("compiled", "odd", paste0("n", 1:1500), "doses"), file = "cluttered.RData", compress = "xz")
