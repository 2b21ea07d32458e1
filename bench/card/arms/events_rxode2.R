# One of events_rxode2.py's processes. Each line of its input is a command, and gets one line back.
suppressMessages(library(rxode2))

# conda-forge's R would compile the model for any x86-64.
Sys.setenv(R_MAKEVARS_USER = tempfile())
writeLines("CFLAGS += -O3 -march=native -fno-math-errno", Sys.getenv("R_MAKEVARS_USER"))

lotka_volterra <- function() {
  model <- rxode2("
    d/dt(prey) = prey * (birth - predation * predators)
    d/dt(predators) = predators * (growth * prey - death)
  ")
  times <- et(seq(0, 10, length.out = 200))
  first <- c(prey = 1, predators = 1)
  function(inputs, tolerance) {
    rates <- setNames(as.data.frame(inputs), c("birth", "predation", "death", "growth"))
    function() solve(model, rates, times, "liblsoda", tolerance, tolerance, inits = first)[, "prey"]
  }
}

# A dose cannot depend on the state, so a second solve starts from the review.
dosing <- function() {
  model <- rxode2("
    gut(0) = gut0
    central(0) = central0
    tissue(0) = tissue0
    auc(0) = auc0
    conc = central / volume
    d/dt(gut) = -absorption * gut
    d/dt(central) = absorption * gut - clearance * conc - 8 * (conc - tissue / 100)
    d/dt(tissue) = 8 * (conc - tissue / 100)
    d/dt(auc) = conc
    alag(gut) = delay
    f(gut) = share
  ")
  before <- et(0:72) |> et(amt = 100, cmt = "gut", time = 12 * 0:5)
  after <- et(0:96) |>
    et(amt = 100, cmt = "gut", time = 12 * 0:7) |>
    et(amt = 100, rate = 1000, cmt = "central", time = 28)
  states <- c("gut", "central", "tissue", "auc")
  function(inputs, tolerance) {
    function() {
      size <- inputs[, 1] / 70
      patients <- data.frame(
        clearance = 5 * size^0.75 * exp(inputs[, 2]), volume = 50 * size * exp(inputs[, 3]),
        absorption = 1.2 * exp(inputs[, 4]), delay = inputs[, 5], share = 0.8,
        gut0 = 0, central0 = 0, tissue0 = 0, auc0 = 0
      )
      first <- solve(model, patients, before, "dop853", tolerance, tolerance / 100)
      review <- first[73 * seq_along(size), , drop = FALSE]
      patients[paste0(states, 0)] <- review[, states, drop = FALSE]
      patients$share <- ifelse(review[, "conc"] > 0.8, 0.4, 0.8)
      second <- solve(model, patients, after, "dop853", tolerance, tolerance / 100)
      rbind(
        matrix(first[, "conc"], 73), matrix(second[, "conc"], 97)[-1, , drop = FALSE],
        second[97 * seq_along(size), "auc"]
      )
    }
  }
}

# Each model has the faster of liblsoda and dop853. The default hmax would hold steps to the times' spacing.
solve <- function(model, params, events, method, rtol, atol, ...) {
  rxSolve(model, params, events, method = method, rtol = rtol, atol = atol, hmax = 0, cores = 1,
          returnType = "matrix", addCov = FALSE, ...)
}

arguments <- commandArgs(trailingOnly = TRUE)
prepare <- get(arguments[1])()
exchange <- arguments[2]
commands <- file("stdin", "r")
while (length(line <- readLines(commands, 1))) {
  words <- strsplit(line, " ")[[1]]
  if (words[1] == "prepare") {
    values <- readBin(exchange, "double", file.size(exchange) / 8)
    inputs <- matrix(values, as.integer(words[2]), byrow = TRUE)
    tolerance <- as.numeric(words[3])
    run <- prepare(inputs, tolerance)
  } else {
    writeBin(as.vector(run()), exchange)
  }
  cat("done\n")
  flush(stdout())
}
