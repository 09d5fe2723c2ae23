# What a new user reads. Figures are masked, as other tests check them.
mask_numbers <- function(lines) gsub(" +", " ", gsub("[0-9]+([.,][0-9]+)*", "#", lines))

exports <- Filter(
  is.function, mget(getNamespaceExports("phenostrata"), asNamespace("phenostrata"), inherits = TRUE)
)
exports <- exports[sort(names(exports), method = "radix")]
exports <- exports[vapply(
  exports, function(f) environmentName(environment(f)), ""
) == "phenostrata"]

test_that("the same argument has the same default everywhere", {
  arguments <- lapply(exports, formals)
  for (name in c("threads", "features", "group", "instrument")) {
    expect_lte(
      length(unique(lapply(Filter(function(a) name %in% names(a), arguments), `[[`, name))), 1,
      label = name
    )
  }
  expect_snapshot(
    for (name in names(arguments)) {
      cat(name, "(", toString(names(arguments[[name]])), ")\n", sep = "")
    }
  )
})

test_that("fits print and name their columns as before", {
  local_reproducible_output(width = 400)
  withr::local_seed(1)
  data <- simulate_blobs()$data
  classed <- transform(data, class = letters[simulate_blobs()$truth])
  fits <- list(
    find_subtypes = get_study_fit(), cluster_pam = cluster_pam(data, 3),
    validate_subtypes = validate_subtypes(get_study_fit(), data),
    fit_imputer = fit_imputer(insert_missing_values(data, 0.1)), glrm = glrm(data, 2),
    fit_archetypes = fit_archetypes(classed, truth = class),
    qsa_pam = qsa_pam(classed, class, 2, moves = 100),
    qsa_sweep = qsa_sweep(classed, class, 2:3, runs = 2, refine = 0)
  )
  expect_snapshot(transform = mask_numbers, for (name in names(fits)) {
    fit <- fits[[name]]
    cat("\n== ", name, "\n", sep = "")
    print(fit)
    cat("glance:", names(glance(fit)), "\ntidy:", names(tidy(fit)), "\n")
    cat("augment:", grep("^[.]", names(augment(fit)), value = TRUE)[1:2], "\n")
  })
})

test_that("errors name the call, the cause and the way out", {
  data <- simulate_instruments(40)
  calls <- alist(
    find_subtypes(data[0, ]), find_subtypes(data, truth = diagnosis), cluster_kmeans(data, 0),
    impute_missing(within(data, a_1[3] <- 999)), impute_missing(data, "forest"),
    glrm(data, 2, "logistic"), evaluate_imputation(data[1:3], task = "instruments"),
    qsa_pam(transform(data, class = "a"), class), as_cohort(data, id = patient),
    predict(cluster_pam(data, 2), data[-1]), predict(cluster_pam(data, 2), newdata = data),
    write_report(data, "report.html")
  )
  expect_snapshot(for (call in calls) {
    error <- rlang::catch_cnd(eval(call), "phenostrata_error")
    cat(deparse(call), "\n", class(error)[1], " in ", deparse(error$call[[1]]), "\n", sep = "")
    cat(conditionMessage(error), "\n\n")
  })
})

test_that("a column's name appears as typed in errors, plots and reports", {
  special_names <- c("<b>x</b>", "{stop()}", "`a` %s \\d")
  data <- stats::setNames(insert_missing_values(simulate_blobs()$data[1:3], 0.05), special_names)
  for (name in special_names) {
    with_sentinel <- replace(data, name, list(c(999, rep(0:2, length.out = 119))))
    expect_error(impute_missing(with_sentinel), encodeString(name), fixed = TRUE)
    expect_error(glrm(data, 1, stats::setNames("logistic", name)), encodeString(name), fixed = TRUE)
  }
  data[["<i>{class}"]] <- special_names[simulate_blobs()$truth]
  withr::local_seed(1)
  fits <- list(
    fit_quick_ensemble(data, truth = "<i>{class}", panel = 3), fit_imputer(data), glrm(data, 2),
    fit_archetypes(data, truth = "<i>{class}"), qsa_pam(data, "<i>{class}", moves = 50),
    qsa_sweep(data, "<i>{class}", runs = 2, refine = 0)
  )
  withr::local_pdf(NULL)
  labels <- function(grob) {
    c(as.character(grob$label), unlist(lapply(c(grob$grobs, grob$children), labels)))
  }
  for (fit in fits) {
    plot <- if (inherits(fit, "phenostrata_sweep")) autoplot(fit, "frequency") else autoplot(fit)
    drawn <- labels(ggplot2::ggplotGrob(plot))
    expect_true(
      all(sapply(special_names[1:2], function(name) any(startsWith(drawn, name)))),
      label = class(fit)[1]
    )
    path <- write_report(fit, withr::local_tempfile(fileext = ".html"))
    html <- paste(readLines(path, encoding = "UTF-8"), collapse = "\n")
    expect_match(html, "&lt;b&gt;x&lt;/b&gt;, {stop()}", fixed = TRUE)
    expect_no_match(html, "<b>|<i>")
  }
})
