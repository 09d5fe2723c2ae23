write_temporary <- function(codebook, extension, envir = parent.frame()) {
  write_codebook(codebook, withr::local_tempfile(fileext = extension, .local_envir = envir))
}

# Every column in use. The fixtures hold it as format 1 was first written: never write them again.
make_full_codebook <- function() {
  as_codebook(data.frame(
    item = c("id", "speaks", "words", "b_words", "dose", "seen", "aid___1", "hand"),
    instrument = c(NA, "talk", "talk", "talk_b", "body", "body", "body", "body"),
    type = c("text", "binary", "ordinal", "ordinal", "continuous", "date", "binary", "nominal"),
    levels = c(NA, "0 = No | 1 = Sí", "0::3", "0::3", NA, NA, "0 | 1", "L = Left \\| both | R"),
    lower = c(NA, NA, NA, NA, 0.1, NA, NA, NA), upper = c(NA, NA, NA, NA, Inf, NA, NA, NA),
    excluded = c(NA, NA, NA, NA, "4 | between 10 and 20", NA, NA, NA),
    missing = c(NA, "9", "8 = Not applicable | 9", NA, "-1", NA, NA, NA),
    recode = c(NA, NA, "3 = 2 | N/A = 0 | skipped = 0", rep(NA, 5)), reverse = 1:8 == 3,
    aliases = c("kind_nr", NA, "b_words", rep(NA, 5)),
    applies = c(NA, NA, "[speaks] = '1'", rep(NA, 5)),
    checkbox = 1:8 == 7, date_order = c(rep(NA, 5), "dmy", NA, NA), label = c("=Who", rep(NA, 7)),
    owner = c("data team", rep(NA, 7))
  ))
}

test_that("codebooks that were written in format 1 open whole, and mean the same", {
  data <- data.frame(
    kind_nr = 1:3, speaks = c("sí", "0", "1"), b_words = c(3, NA, 1), dose = c(4, 15, 20)
  )
  for (file in c("codebook-1.csv", "codebook-1.json")) {
    codebook <- read_codebook(test_path("fixtures", file))
    expect_identical(codebook, make_full_codebook())
    expect_equal(get_visible_columns(as_cohort_quietly(data, codebook))[-1], list(
      speaks = c(1, 0, 1), words = c(0, 2, 1), dose = c(NA, NA, 20)
    ))
  }
  expect_failure_kind(
    read_codebook(write_csv_file(c("item,codebook_format", "a,2"))), "format", "Update"
  )
})

test_that("any text survives both formats", {
  withr::local_seed(1)
  pieces <- c(
    "=", "+1", "-", "@", "'", '"', "\\", "|", ";", ",", "NA", "é", "\n", "0", "1-2", "x y", "{a}",
    "="
  )
  text <- function(n) {
    vapply(seq_len(n), function(i) paste(sample(pieces, sample(3, 1)), collapse = ""), "")
  }
  for (round in 1:4) {
    codes <- replicate(
      8, unique(normalise_codes(na.omit(blank_to_na(c("k", text(3)))))), simplify = FALSE
    )
    labels <- lapply(lengths(codes), function(n) blank_to_na(text(n)))
    lists <- unlist(Map(format_list, codes, labels))
    expect_equal(parse_lists(lists), Map(list, code = codes, label = labels))
    codebook <- as_codebook(data.frame(
      item = paste0(text(8), letters[1:8]), instrument = text(8), label = text(8), note = text(8),
      aliases = vapply(paste0(text(8), "z"), format_list, "", USE.NAMES = FALSE),
      levels = replace(lists, 1:2, NA), lower = c(-runif(1), -Inf, rep(NA, 6))
    ))
    for (extension in c(".csv", ".json")) {
      expect_identical(read_codebook(write_temporary(codebook, extension)), codebook)
    }
  }
})

test_that("no cell of the CSV is a formula to a spreadsheet", {
  codebook <- data.frame(
    item = c("=1+1", "b"), label = c("@SUM(A1)", "+cmd"), missing = "-9 = Gone", lower = -1
  )
  codebook$`=note` <- "-x"
  cells <- unlist(
    read.csv(write_temporary(codebook, ".csv"), header = FALSE, colClasses = "character")
  )
  expect_equal(unname(grep("^[-=+@]", cells, value = TRUE)), c("-1", "-1"))
})

test_that("the schema's standard keywords say what is valid, and edits to them count", {
  path <- write_temporary(make_mood_codebook(), ".json")
  writeLines(sub('"maximum": 2000', '"maximum": 200', readLines(path)), path)
  expect_equal(read_codebook(path)$upper[4], 200)
  writeLines(gsub("x-phenostrata", "x-other", readLines(path)), path)
  expect_equal(read_codebook(path)$levels, make_mood_codebook()$levels)
  expect_equal(read_codebook(path)$missing[2], "8 = Not applicable | 9 = Missing")
})

test_that("a bad path or codebook writes nothing", {
  path <- write_csv_file("kept")
  expect_failure_kind(write_codebook(data.frame(item = "a", type = "?"), path), "codebook")
  expect_equal(readLines(path, warn = FALSE), "kept")
  expect_failure_kind(write_codebook(make_mood_codebook(), "a.txt"), "argument", "csv")
})
