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
