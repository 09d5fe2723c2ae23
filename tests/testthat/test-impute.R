test_that("every type of column is filled better than by its median or mode", {
  complete <- simulate_mixed_table(600)
  incomplete <- insert_missing_values(complete, 0.15)
  completed <- impute_missing(incomplete)
  for (name in names(complete)) {
    truth <- complete[[name]][is.na(incomplete[[name]])]
    imputed <- completed[[name]][is.na(incomplete[[name]])]
    ratio <- if (is.numeric(truth)) {
      mean(abs(imputed - truth)) / mean(abs(median(truth) - truth))
    } else {
      mean(imputed != truth) / (1 - max(table(truth)) / length(truth))
    }
    expect_lt(ratio, 0.8, label = name)
  }
})

test_that("it comes close to the best possible guess for Gaussian data", {
  withr::local_seed(1)
  x <- matrix(rnorm(3000), 1500) %*% matrix(rnorm(16), 2) + rnorm(12000, sd = 0.5)
  masked <- 1:400
  best <- predict(lm(x[, 1] ~ x[, -1]))[masked]
  incomplete <- x
  incomplete[masked, 1] <- NA
  fit <- fit_imputer(incomplete)
  error <- function(imputed) mean(abs(imputed - x[masked, 1]))
  expect_lt(error(predict(fit, incomplete)[masked, 1]), 1.05 * error(best))
})

test_that("dimensions that the data do not support are dropped", {
  expect_lte(glance(fit_imputer(simulate_questionnaire(400, 30), iterations = 200))$rank, 3)
})

test_that("probabilities are calibrated, and draws follow them", {
  withr::local_seed(1)
  complete <- simulate_mixed_table(2500)
  fit <- fit_imputer(insert_missing_values(complete, 0.2))
  prob <- predict(fit, type = "prob")
  totals <- tapply(prob$.prob, paste(prob$.row, prob$feature), sum)
  expect_equal(as.vector(totals), rep(1, length(totals)))
  drawn <- predict(fit, type = "draw")
  for (data in list(complete, drawn)) {
    cells <- sapply(data, as.character)[cbind(prob$.row, match(prob$feature, names(data)))]
    band <- cut(prob$.prob, 0:5 / 5, include.lowest = TRUE)
    expect_lt(max(abs(tapply((cells == prob$level) - prob$.prob, band, mean))), 0.06)
  }
  is_missing <- is.na(fit$data$weight)
  expect_equal(sd(drawn$weight[is_missing]), sd(complete$weight), tolerance = 0.1)
  expect_equal(
    cor(drawn$weight[is_missing], drawn$age[is_missing]), cor(complete$weight, complete$age),
    tolerance = 0.1
  )
})

test_that("rarely endorsed items settle instead of oscillating", {
  withr::local_seed(1)
  trait <- rnorm(1500)
  items <- replicate(30, findInterval(3 * trait + rlogis(1500), c(5, 7.5, 9)))
  offsets <- function(iterations) {
    fit_imputer(items, iterations = iterations)$model$items[[1]]$offsets
  }
  expect_lt(max(abs(offsets(60) - offsets(61))), 0.05)
  expect_equal(offsets(60), c(5, 7.5, 9), tolerance = 0.25)
})

test_that("a row is filled the same alone, in a batch and from a saved fit", {
  data <- simulate_mixed_table(100, missing_rate = 0.2)
  fit <- unserialize(serialize(fit_imputer(data), NULL))
  together <- predict(fit, data)
  expect_identical(together, impute_missing(data))
  for (i in c(1, 17, 100)) {
    expect_identical(predict(fit, data[i, ]), together[i, ])
    expect_identical(predict(fit, data[i, ], "scores"), predict(fit, data, "scores")[i, ])
  }
})

test_that("an answer that the fit never saw is kept", {
  data <- simulate_mixed_table(missing_rate = 0.1)
  patient <- transform(data[1, ], smoker = "quit", age = NA, stage = NA)
  expect_warning(completed <- predict(fit_imputer(data), patient), "quit")
  expect_equal(completed$smoker, "quit")
  expect_false(anyNA(completed))
})

test_that("one column, unrelated columns and wide tables give a result", {
  withr::local_seed(1)
  expect_equal(impute_missing(data.frame(x = c(1, 2, 2, 2, 3, NA)))$x[6], 2)
  expect_false(
    anyNA(impute_missing(insert_missing_values(as.data.frame(matrix(rnorm(600), 200)), 0.1)))
  )
  expect_false(anyNA(impute_missing(insert_missing_values(simulate_questionnaire(15, 200), 0.1))))
})

test_that("the fit describes itself", {
  data <- simulate_mixed_table(missing_rate = 0.1)
  fit <- fit_imputer(data)
  expect_equal(tidy(fit)$gaps, unname(colSums(is.na(data))))
  expect_equal(glance(fit)$missing, mean(is.na(data)))
  expect_equal(nrow(tidy(fit, "loadings")), 9 * glance(fit)$rank)
  expect_equal(augment(fit)$.n_observed, unname(rowSums(!is.na(data))))
  expect_output(print(fit), "80 rows")
})

test_that("lopsided and many-levelled categories do not make the fit diverge", {
  skip_if_not_installed("MASS")
  for (complete in list(na.omit(MASS::survey), na.omit(MASS::Cars93[3:26]))) {
    incomplete <- insert_missing_values(complete, 0.1)
    fit <- fit_imputer(incomplete, iterations = 150)
    expect_lt(max(abs(fit$model$loadings)), 10)
    errors <- function(imputed) {
      sum(sapply(names(Filter(is.factor, complete)), function(name) {
        sum((imputed(name) != complete[[name]])[is.na(incomplete[[name]])])
      }))
    }
    completed <- predict(fit)
    expect_lt(
      errors(function(name) completed[[name]]),
      errors(function(name) names(which.max(table(incomplete[[name]]))))
    )
  }
})

test_that("items that copy each other are imputed almost exactly", {
  copies <- simulate_mixed_table(150)[rep(3:7, 30)]
  incomplete <- insert_missing_values(copies, 0.2)
  imputed <- suppressMessages(impute_missing(incomplete))
  expect_gt(mean((as.matrix(imputed) == as.matrix(copies))[is.na(incomplete)]), 0.995)
})

test_that("a subject's response style is estimated", {
  withr::local_seed(1)
  stretch <- exp(rnorm(800, sd = 0.7))
  latent <- (rnorm(800) + matrix(rlogis(800 * 20), 800)) / stretch
  fit <- fit_imputer(
    insert_missing_values(as.data.frame(apply(latent, 2, findInterval, c(-1, 1))), 0.1)
  )
  middle <- subset(predict(fit, type = "prob"), level == "1")
  expect_gt(cor(middle$.prob, log(stretch[middle$.row])), 0.7)
  plain <- tidy(fit_imputer(simulate_questionnaire(3000)), "loadings")
  expect_lt(mean(plain$stretch^2), mean(tidy(fit, "loadings")$stretch^2) / 20)
})

test_that("two items that share more than the trait are linked, in guesses and in draws", {
  withr::local_seed(1)
  data <- as.data.frame(rnorm(2000) + matrix(rnorm(2000 * 12), 2000))
  data$V2 <- data$V2 + 0.4 * (data$V1 - rowMeans(data))
  incomplete <- data
  incomplete[1:300, "V2"] <- NA
  incomplete[301:900, c("V1", "V2")] <- NA
  fit <- fit_imputer(incomplete, rank = 1)
  expect_equal(unlist(tidy(fit, "links")[1, 1:2]), c("V1", "V2"), ignore_attr = TRUE)
  effect <- function(d) coef(lm(V2 ~ ., d))[["V1"]]
  drawn <- predict(fit, type = "draw")
  for (completed in list(predict(fit)[1:300, ], drawn[1:300, ], drawn[301:900, ])) {
    expect_equal(effect(completed), effect(data), tolerance = 0.35)
  }
})
