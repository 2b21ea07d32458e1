# One of subjects_rxode2.py's processes. Each line of its input is a command, and gets one line back.
suppressMessages(library(rxode2))
setRxThreads(1)

# conda-forge's R would compile the model for any x86-64.
Sys.setenv(R_MAKEVARS_USER = tempfile())
writeLines("CFLAGS += -O3 -march=native -fno-math-errno", Sys.getenv("R_MAKEVARS_USER"))

models <- list(
  dop853 = "
    d/dt(depot) = -ka * depot
    d/dt(central) = ka * depot - (cl + 8) * central / v + 0.08 * tissue
    d/dt(tissue) = 8 * central / v - 0.08 * tissue
    conc = central / v
  ",
  linCmt = "conc = linCmt(cl, v, q, vp, ka)"
)

arguments <- commandArgs(trailingOnly = TRUE)
model <- rxode2(paste(models[[arguments[1]]], "alag(depot) = delay", "f(depot) = 0.8", sep = "\n"))
exchange <- arguments[2]

# Smaller batches take longer a subject, and rxode2 5.0.1 crashed on 20,000.
batch_size <- 4000

prepare <- function(count, rows) {
  values <- readBin(exchange, "double", file.size(exchange) / 8)
  subjects <- matrix(values[seq_len(6 * count)], count, dimnames = list(NULL, c("n", "WT", "lag", 1:3)))
  events <- as.data.frame(matrix(values[-seq_len(6 * count)], rows))
  names(events) <- c("TIME", "EVID", "AMT", "CMT", "RATE", "II", "ADDL")
  events$ID <- rep(seq_len(count), subjects[, "n"])
  size <- subjects[, "WT"] / 70
  params <- data.frame(
    cl = 5 * size^0.75 * exp(subjects[, "1"]), v = 50 * size * exp(subjects[, "2"]),
    ka = 1.2 * exp(subjects[, "3"]), delay = subjects[, "lag"], q = 8, vp = 100
  )
  lapply(split(seq_len(count), (seq_len(count) - 1) %/% batch_size), function(ids) {
    own <- events[events$ID >= ids[1] & events$ID <= ids[length(ids)], ]
    own$ID <- own$ID - ids[1] + 1L
    list(params = params[ids, ], events = etTrans(own, model))
  })
}

# The default hmax would hold steps to the times' spacing.
solve <- function(batch, tolerance) {
  rxSolve(model, batch$params, batch$events, method = "dop853", rtol = tolerance, atol = tolerance, hmax = 0,
          cores = 1, returnType = "matrix", addCov = FALSE)[, "conc"]
}

commands <- file("stdin", "r")
while (length(line <- readLines(commands, 1))) {
  words <- strsplit(line, " ")[[1]]
  if (words[1] == "prepare") {
    batches <- prepare(as.integer(words[2]), as.integer(words[3]))
    tolerance <- as.numeric(words[4])
  } else {
    writeBin(unlist(lapply(batches, solve, tolerance), use.names = FALSE), exchange)
  }
  cat("done\n")
  flush(stdout())
}
