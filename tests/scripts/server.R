# Runs each script whose path it is sent, as Rscript would, and leaves what it printed and its `data` beside it.
local({
  options(digits = 12, width = 250, warn = -1, emmeans = list(opt.digits = FALSE))
  grDevices::pdf(NULL)
  attached <- search()
  plain <- function(column) {
    kind <- if (is.factor(column)) "category" else if (inherits(column, "Date")) "date" else
      if (is.character(column)) "text" else if (is.numeric(column)) "number" else class(column)
    list(kind = kind, levels = I(as.character(levels(column))),
         cells = I(if (kind %in% c("number", "date")) as.numeric(column) else as.character(column)))
  }
  requests <- file("stdin", "r")
  while (length(path <- readLines(requests, 1))) {
    setwd(dirname(path))
    sink("printed.txt")
    failure <- tryCatch({
      suppressMessages(source(path, print.eval = TRUE, encoding = "UTF-8"))
      if (exists("data", globalenv(), inherits = FALSE)) {
        jsonlite::write_json(lapply(data, plain), "data.json", auto_unbox = TRUE, digits = NA, na = "null")
      }
      ""
    }, error = function(error) paste(conditionMessage(error), "in", deparse(conditionCall(error))[1]))
    sink()
    rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
    for (name in setdiff(search(), attached)) detach(name, character.only = TRUE)
    cat("done:", gsub("[\r\n]", " ", failure), "\n")
    flush(stdout())
  }
})
