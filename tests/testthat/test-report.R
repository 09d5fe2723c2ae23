test_that("the report gives the finding, embeds its figures, and holds no id", {
  html <- read_report_text(get_study_fit())
  expect_match(html, "3 distinct subtypes among 120 patients")
  expect_match(html, "<title>Subtype analysis</title>")
  sources <- regmatches(html, gregexpr('(src|href)="[^"]{0,22}', html))[[1]]
  expect_equal(sources, rep('src="data:image/png;base64,', 10))
  expect_no_match(html, 'alt=""|PT-0')
})

test_that("users' text stays text", {
  data <- setNames(simulate_blobs()$data, c("<b>x</b>", "{stop()}", "größe", "a&b"))
  fit <- name_subtypes(fit_quick_ensemble(data), c("<script>", "b", "c"))
  html <- read_report_text(fit, title = "<i>T</i>")
  expect_match(html, "&lt;b&gt;x&lt;/b&gt;, {stop()}, größe and a&amp;b", fixed = TRUE)
  expect_no_match(html, "<script>|<b>|<i>")
  expect_setequal(levels(autoplot(fit)$data$measure), names(data))
})

test_that("a low-rank model's report says how it was solved", {
  expect_match(read_report_text(glrm(USArrests, 2, "quadratic")), "by eigendecomposition")
  expect_match(
    read_report_text(run_seeded(glrm(airquality[1:4], 1))), "by alternating minimisation"
  )
})

test_that("every kind of fit has a report", {
  withr::local_seed(1)
  data <- simulate_mixed_table(missing_rate = 0.1)
  expect_match(read_report_text(fit_imputer(data)), "Low-rank imputer")
  expect_match(read_report_text(cluster_pam(data, 2)), "PAM: 2 clusters")
  expect_match(read_report_text(cluster_hclust(dist(faithful), 2)), "Hierarchical")
  expect_match(
    read_report_text(validate_subtypes(get_study_fit(), simulate_blobs()$data)), "second cohort"
  )
  expect_match(
    read_report_text(suppressMessages(strip_data(get_study_fit()))), "3 distinct subtypes"
  )
  expect_match(
    read_report_text(fit_quick_ensemble(data.frame(a = c(rep(0, 99), 1)))), "do not divide"
  )
})

test_that("a bad path is refused, and nothing is overwritten", {
  data <- write_csv_file("a,b")
  expect_failure_kind(write_report(get_study_fit(), data), "argument", "html")
  expect_equal(readLines(data, warn = FALSE), "a,b")
  absent <- file.path(tempfile(), "a.html")
  expect_failure_kind(write_report(get_study_fit(), absent), "file", "directory")
  expect_failure_kind(write_report(iris, "a.html"), "argument", "fit")
})

headings <- function(html) sub("<h2>", "", regmatches(html, gregexpr("<h2>[^<]*", html))[[1]])

test_that("it runs in the order of a paper, and says the same once the fit is stripped", {
  data <- transform(
    simulate_study(),
    age = run_seeded(round(rnorm(120, 50, 9))), town = c(paste("Hamlet", 1:8), rep("City", 112)),
    dose = c(999, rep(0:2, length.out = 119))
  )
  fit <- fit_quick_ensemble(data, truth = diagnosis, features = V1:V4, panel = 2, seed = 4321)
  html <- run_seeded(read_report_text(fit))
  expect_equal(headings(html), c(
    "Flow of participants", "Data", "Missing values and imputation accuracy",
    "Are there subtypes at all?", "How many, and how stable?", "What sets the subtypes apart",
    "Could missing values or sites explain them?", "Against the known classes", "Outside variables",
    "A short panel that identifies the subtypes", "Methods", "To reproduce this"
  ))
  quartiles <- quantile(data$age[augment(fit)$.cluster == 1], c(0.5, 0.25, 0.75))
  expect_match(html, do.call(sprintf, c("<td>%s [%s, %s]</td>", as.list(quartiles))), fixed = TRUE)
  expect_match(html, "Not shown: patient_id, town and dose")
  expect_no_match(html, "Hamlet|PT-0")
  expect_match(html, "fit$provenance$random_state with the saved fit", fixed = TRUE)
  expect_match(html, "Shen JJ.*Annual Symposium")
  text <- function(html) gsub("\\s*<figure>.*?</figure>", "", html)
  expect_equal(text(read_report_text(run_seeded(suppressMessages(strip_data(fit))))), text(html))
})

test_that("a fit can be made again from the generator's state that it keeps", {
  withr::local_seed(1)
  runif(3)
  fit <- cluster_kmeans(faithful, 5, starts = 1)
  expect_match(read_report_text(fit), "fit$provenance$random_state", fixed = TRUE)
  assign(".Random.seed", fit$provenance$random_state, globalenv())
  expect_identical(cluster_kmeans(faithful, 5, starts = 1), fit)
  expect_match(read_report_text(fit_imputer(faithful)), "drew no random numbers")
})
