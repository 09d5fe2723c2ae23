example <- local({
  codebook <- read_example_codebook()
  codebook$reverse[codebook$item == "sleep_rested"] <- TRUE
  read_quietly(list_example_sites(), codebook)
})
example_fit <- fit_quick_ensemble(example, truth = diagnosis, site = site)
make_input <- function(data, ...) suppressMessages(prepare_input(data, rlang::quo(NULL), ...))

test_that("the example goes from exports to its three subtypes", {
  expect_equal(nrow(example), 150)
  expect_equal(
    cohort_problems(example)$item, c("move_ball", "sleep_wakes", "age", "move_spoon", "move_ball")
  )
  expect_equal(glance(example_fit)$k, 3)
  expect_gt(adjusted_rand(augment(example_fit)$.cluster, example$diagnosis), 0.6)
  read <- suppressMessages(
    resolve_cohort_input(list_example_sites(), get_example_path("dictionary.csv"), id = kind_nr)
  )
  expect_equal(read$sleep_rested, 3 - example$sleep_rested)
  expect_identical(resolve_cohort_input(iris), iris)
  expect_true("age" %in% suppressMessages(compare_subtypes(example_fit))$variable)
})

test_that("the codebook gives the features, their types and their instruments", {
  codebook <- data.frame(
    item = c("a1", "b1", "b2", "colour", "count", "age"),
    instrument = c("a", "b", "b", "c", "c", NA),
    levels = c("0|1|9", "0|1|9", "0|1|9", "1|2|3", NA, NA), missing = NA,
    aliases = c("b1", rep(NA, 5)),
    type = c("ordinal", "ordinal", "ordinal", "nominal", "continuous", "continuous")
  )
  data <- data.frame(
    a1 = c(0, 1, 9), b2 = c(1, 0, 0), colour = 1:3, count = 1:3, age = 4:6, x = 1:3
  )
  for (labels in c(TRUE, FALSE)) {
    schema <- make_input(as_cohort_quietly(data, codebook, labels = labels))$table$schema
    expect_equal(schema$name, c("a1", "b2", "colour", "count"))
    expect_equal(schema$type, c("ordinal", "ordinal", "nominal", "continuous"))
    expect_equal(resolve_instruments(NULL, schema), c("a", "a", "c", "c"))
  }
  edited <- example
  edited$move_ball[1:5] <- 999
  expect_failure_kind(make_input(edited), "stray_code", "move_ball")
})

test_that("a cohort keeps its codebook through subsetting and dplyr", {
  skip_if_not_installed("dplyr")
  grouped <- dplyr::group_by(example, site)
  results <- list(
    example[1:20, ], example[-3], head(example), subset(example, age > 5), rbind(example, example),
    dplyr::filter(example, age > 5), dplyr::arrange(example, age), dplyr::select(example, -sex),
    dplyr::mutate(example, old = age > 5), dplyr::distinct(example),
    dplyr::bind_rows(example, example),
    dplyr::left_join(example, data.frame(child_id = "0001", z = 1), "child_id"), grouped,
    dplyr::ungroup(dplyr::mutate(grouped, n = dplyr::n())), dplyr::slice_head(grouped, n = 9),
    dplyr::select(grouped, -age), dplyr::mutate(dplyr::rowwise(example), z = 1),
    augment(example_fit)
  )
  for (result in results) {
    expect_identical(cohort_codebook(result), cohort_codebook(example))
    expect_equal(nrow(cohort_problems(result)), 5)
  }
  expect_equal(dplyr::summarise(grouped, n = dplyr::n())$n, c(50, 50, 50))
  renamed <- dplyr::rename(grouped, speech = talk_speaks, who = child_id)
  expect_equal(make_input(renamed)$table[-1], make_input(example)$table[-1])
  fit <- cluster_pam(renamed, 3)
  expect_equal(suppressMessages(predict(fit, list_example_sites())), predict(fit))
})

test_that("a fit scores raw exports as it did its cohort, after stripping too", {
  expected <- predict(example_fit)
  stripped <- suppressMessages(strip_data(example_fit))
  expect_equal(suppressMessages(predict(stripped, list_example_sites())), expected)
  expect_equal(predict(stripped, example[5:9, ]), expected[5:9, ])
  one <- write_text_file(
    '{"sleep": {"settles": 3, "wakes": "Always", "naps": 3, "rested": 0}}', "a.json"
  )
  expect_message(scored <- predict(stripped, one), "taken as missing")
  expect_equal(scored$.n_observed, 4)
  stored <- unlist(
    rapply(unclass(stripped), function(x) list(x, names(x)), "character", how = "list")
  )
  expect_false(any(c(example$child_id, "Often?") %in% stored))
  expect_null(stripped$reading$problems)
})

test_that("a raw data frame keeps its rows, and is refused if it could be reversed twice", {
  raw <- read.csv(get_example_path("sites", "hill-redcap.csv"))[c(1:9, 1), ]
  expect_failure_kind(predict(example_fit, raw), "ambiguous_recode", "sleep_rested")
  fit <- cluster_pam(read_quietly(list_example_sites(), read_example_codebook()), 3)
  scored <- suppressMessages(augment(fit, raw))
  expect_equal(scored$.cluster, predict(fit)$.cluster[c(1:9, 1)])
  expect_equal(scored$child_id, raw$child_id)
  expect_true(is.na(scored$sleep_wakes[7]))
  unreversed <- suppressMessages(predict(example_fit, fit$data, type = "prob"))
  expect_equal(unreversed, predict(example_fit, type = "prob"))
})

test_that("new data are read alike whether or not their scores are valid already", {
  withr::local_seed(1)
  codebook <- read_example_codebook()
  codebook <- codebook[codebook$role != "id", ]
  raw <- as.data.frame(example)[intersect(names(example), codebook$item)]
  raw <- raw[vapply(raw, is.numeric, NA)]
  fit <- suppressMessages(cluster_kmeans(as_cohort_quietly(raw, codebook), 2))
  for (error_count in c(0, 3, 40)) {
    for (j in sample(ncol(raw), error_count, TRUE)) {
      raw[sample(150, 1), j] <- sample(c(9, 2.5, -1), 1)
    }
    expected <- as_cohort_quietly(raw, codebook)
    read <- suppressMessages(reread_frame(raw, fit$reading))
    expect_equal(as.list(read)[names(raw)], as.list(expected)[names(raw)])
    expect_equal(cohort_problems(read)[-1], cohort_problems(expected)[-1])
    expect_equal(
      get_cohort_metadata(read)$quality$unfound, get_cohort_metadata(expected)$quality$unfound
    )
  }
})

test_that("a patient is read alone as in the whole export", {
  raw <- read.csv(get_example_path("sites", "hill-redcap.csv"))
  full_cohort <- as_cohort_quietly(raw, read_example_codebook())
  for (i in 1:12) {
    alone <- as_cohort_quietly(raw[i, ], read_example_codebook())
    items <- intersect(read_example_codebook()$item, names(alone))
    expect_equal(lapply(alone[items], as.character), lapply(full_cohort[i, items], as.character))
  }
})

test_that("a fit to changed columns refuses a raw export", {
  example$move_ball <- example$move_ball / 7
  fit <- cluster_pam(example, 3)
  expect_equal(predict(fit, example), predict(fit))
  expect_failure_kind(predict(fit, list_example_sites()), "changed_column", "move_ball")
})

test_that("labels and codes predict alike", {
  codebook <- data.frame(item = "hand", levels = "1 = Left | 2 = Right | 3 = Both")
  data <- data.frame(hand = c(1, 1, 1, 2, 2, 3))
  cohorts <- lapply(c(TRUE, FALSE), function(x) as_cohort_quietly(data, codebook, labels = x))
  for (i in 1:2) {
    fit <- cluster_pam(cohorts[[i]], 3)
    expect_equal(predict(fit, cohorts[[3 - i]]), predict(fit))
  }
})

test_that("with visits, the id is the default group", {
  data <- data.frame(id = rep(1:3, 2), wave = rep(1:2, each = 3), sad = c(0:3, 1, 2))
  input <- make_input(as_cohort_quietly(data, visit = wave), list(group = rlang::quo(NULL)))
  expect_equal(input$roles, list(group = "id"))
  expect_equal(input$table$schema$name, "sad")
})

test_that("scored features take their ranges from the codebook, and become features", {
  codebook <- make_mood_codebook(recode = c(NA, "3 = 2", NA, NA))
  cohort <- as_cohort_quietly(data.frame(id = 1:2, sad = c(1, 3), tense = 1), codebook)
  scored <- score_features(cohort, list(mood = c("sad", "tense")))
  expect_equal(scored$mood, c(2, 3) / 5)
  expect_equal(make_input(scored)$table$schema$name, "mood")
})

test_that("the report has a section on data quality, with no id or value", {
  report <- function(fit) as.character(build_quality_section(fit))
  html <- report(suppressMessages(strip_data(example_fit)))
  expect_match(html, "4 tables with 201 rows gave 150 subjects")
  expect_match(html, "5 values were not accepted: 2 in conflict, 2 out of range and 1 unreadable")
  expect_no_match(html, paste(c(example$child_id, "Often"), collapse = "|"))
  expect_match(as.character(htmltools::tagList(build_data_section(example_fit))), "Data quality")
  files <- list(
    `PT-1` = data.frame(id = "PT-1", sad = 0), `PT-01` = data.frame(id = "PT-01", sad = 1)
  )
  files[[1]]$`<b>` <- 1
  html <- report(cluster_pam(suppressWarnings(as_cohort_quietly(files, make_mood_codebook())), 2))
  expect_match(html, "&lt;b&gt;.*leading zeros")
  expect_no_match(html, "PT-")
})
