# Reading: real entry errors, speed, and the refusal of malformed files.

real_data <- questionnaire_loaders$bdi_bai_ais()
real_path <- write_cohort_file(real_data)
real_codebook <- data.frame(item = names(real_data), levels = "0::3")
real_cohort <- suppress_conditions(read_cohort(real_path, real_codebook, id = "id"))
warning_text <- tryCatch(read_cohort(real_path), warning = function(warning) warning$message[[1]])

questionnaire <- simulate_questionnaire_cohort()
codebook_path <- write_codebook(path = tempfile(fileext = ".csv"), data.frame(
  item = c("id", names(questionnaire$data)), instrument = c(NA, questionnaire$instrument),
  levels = c(NA, ifelse(questionnaire$instrument == "interview", "0::4", "0::3")),
  missing = c(NA, rep("8 | 9 | 999", ncol(questionnaire$data)))
))

add_ids <- function(data) cbind(id = sprintf("S%07d", seq_len(nrow(data))), data)

# Overwrites 0.9% of the cells with a missing-value code, and 0.1% with a value out of range.
insert_entry_errors <- function(data) {
  list2DF(lapply(data, function(x) {
    indices <- sample(length(x), length(x) / 100)
    replace(x, indices, ifelse(seq_along(indices) %% 10 == 0, 33L, 999L))
  }))
}

# Writing on several threads can hang in older versions of vroom.
write_with_readr <- function(data, path) {
  readr::write_csv(data, path, na = "", progress = FALSE, num_threads = 1)
}

format_csv_lines <- function(data) strsplit(readr::format_csv(data, na = ""), "\n")[[1]]

compare_readers <- function(name, data, write = write_with_readr, codebook = codebook_path) {
  path <- tempfile(fileext = ".csv")
  on.exit(unlink(path))
  write(data, path)
  size <- paste(format_count(nrow(data)), "x", ncol(data) - 1)
  rm(data)
  # The readers alternate, so that both run under the same load and the same state of R's heap.
  measure_seconds <- function(code) system.time(suppress_conditions(code))[["elapsed"]]
  seconds <- replicate(if (file.size(path) < 2e7) 7 else 3, c(
    measure_seconds(readr::read_csv(path, progress = FALSE, show_col_types = FALSE)),
    measure_seconds(read_cohort(path, codebook))
  ))
  seconds <- apply(seconds, 1, stats::median)
  new_table(
    File = name, Size = size, "read_csv (s)" = format_significant(seconds[1]),
    "read_cohort (s)" = format_significant(seconds[2]),
    "Time ratio" = format_decimal(seconds[2] / seconds[1])
  )
}

set.seed(1)
responses <- add_ids(insert_entry_errors(questionnaire$data))
measurements <- as.data.frame(matrix(rnorm(16291 * 250, 50, 10), 16291))
ranges <- data.frame(item = names(measurements), lower = 0, upper = 100)
speeds <- rbind(
  compare_readers("Scores", responses),
  compare_readers("Scores, no codebook", responses, codebook = NULL),
  compare_readers("Scores, from write.csv()", responses, function(x, path) {
    write.csv(x, path, row.names = FALSE)
  }),
  compare_readers(
    "Scores, with accents in the ids", transform(responses, id = paste0("\u00e9", id))
  ),
  compare_readers("Scores, with a blank line", responses, function(x, path) {
    writeLines(append(format_csv_lines(x), "", 8000), path)
  }),
  compare_readers(
    "Measurements to two decimals", add_ids(round(measurements, 2)), codebook = ranges
  ),
  compare_readers("Measurements to 15 digits", add_ids(measurements), codebook = ranges),
  compare_readers("Measurements to 15 digits, no codebook", add_ids(measurements), codebook = NULL),
  compare_readers("Scores, no codebook", responses[1:300, 1:41], codebook = NULL),
  compare_readers("Scores", add_ids(insert_entry_errors(questionnaire$data[rep(1:16291, 10), ])))
)

read_responses <- function(path) read_cohort(path, codebook_path)

measure_refusal <- function(name, lines, read = read_responses, extension = ".csv") {
  path <- tempfile(fileext = extension)
  on.exit(unlink(path))
  writeLines(lines, path)
  measurement <- measure_run(function() tryCatch(read(path), error = identity))
  new_table(
    Input = name, Error = class(measurement$value)[1],
    Seconds = format_significant(measurement$seconds, 2)
  )
}

lines <- format_csv_lines(responses)
refusals <- rbind(
  measure_refusal("Truncated, 16,291 x 250", c(head(lines, -1), substr(tail(lines, 1), 1, 99))),
  measure_refusal("A ragged row, 16,291 x 250", replace(lines, 9000, paste0(lines[9000], ",1"))),
  measure_refusal("Duplicate names, 16,291 x 250", replace(lines, 1, sub("_2,", "_1,", lines[1]))),
  measure_refusal("No id column, 16,291 x 250", replace(lines, 1, sub("id", "who", lines[1]))),
  measure_refusal(
    "A circular $ref", '{"properties": {"a": {"$ref": "#"}}}', read_codebook, ".json"
  ),
  measure_refusal("JSON nested 100,000 deep", strrep(c("[", "]"), 1e5), extension = ".json")
)

list(
  "Entry errors in bdi_bai_ais" = as.data.frame(cohort_problems(real_cohort)),
  "The same file without a codebook" = new_table(Warning = gsub("\\s+", " ", warning_text)),
  "Reading and validating" = speeds, Refusals = refusals
)
