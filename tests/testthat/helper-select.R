# Three classes that `signal` numeric columns tell apart, among noise of every type.
simulate_markers <- function(sizes = c(40, 30, 20), signal = 3, noise = 12, shift = 3, seed = 1) {
  withr::local_seed(seed)
  class <- rep(seq_along(sizes), sizes)
  n <- length(class)
  markers <- lapply(seq_len(signal), function(j) {
    rnorm(n) + shift * (class == (j - 1) %% length(sizes) + 1)
  })
  makers <- list(
    function() rnorm(n), function() factor(sample(c("a", "b", "c"), n, TRUE)),
    function() sample(0:3, n, TRUE), function() factor(sample(c("no", "yes"), n, TRUE))
  )
  others <- lapply(rep_len(makers, noise), function(make) make())
  names <- c(sprintf("marker%d", seq_len(signal)), sprintf("noise%d", seq_len(noise)))
  data.frame(stats::setNames(c(markers, others), names), dx = letters[class])
}

fit_quick_panel <- function(data, ..., moves = 200, seed = 1) {
  withr::local_seed(seed)
  suppressMessages(qsa_pam(data, "dx", ..., moves = moves))
}

fit_quick_sweep <- function(data, ..., runs = 2, schedule = qsa_schedule(evaluations = 300),
                            seed = 1) {
  withr::local_seed(seed)
  suppressMessages(qsa_sweep(data, "dx", ..., runs = runs, schedule = schedule))
}

compute_oracle_purity <- function(data, features, ...) {
  distances <- suppressWarnings(cluster::daisy(data[features], "gower", ...))
  distances[is.na(distances)] <- 0.5
  clusters <- cluster::pam(distances, nlevels(factor(data$dx)), cluster.only = TRUE)
  sum(apply(table(clusters, data$dx), 1, max)) / sum(!is.na(data$dx))
}

sample_subsets <- function(data, count, sizes, seed = 1) {
  withr::local_seed(seed)
  lapply(rep_len(sizes, count), function(size) sample(setdiff(names(data), "dx"), size))
}

capture_print <- function(x) {
  gsub("\\s+", " ", paste(utils::capture.output(print(x)), collapse = " "))
}

# Small cohorts with mixed types, missing values, ties, duplicates, extreme scales and tiny classes.
simulate_labelled_table <- function(seed) {
  withr::local_seed(seed)
  n <- sample(c(3:9, 17, 33), 1)
  data <- simulate_markers(n, signal = 2, noise = 5, seed = seed)[1:7]
  data$marker1 <- data$marker1 * 10^sample(c(-60, 0, 60), 1)
  data[matrix(runif(7 * n), n) < sample(c(0, 0, 0.2, 0.7), 1)] <- NA
  data <- data[sample(n, replace = runif(1) < 0.3), sample(7, sample(7, 1)), drop = FALSE]
  data$dx <- sample(c(letters[seq_len(sample(2:5, 1))], NA), nrow(data), TRUE)
  data
}
