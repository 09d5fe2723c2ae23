# A file's prefix is its layer, and it may use only its own layer and earlier ones.
layers <- c(
  "RcppExports|phenostrata|utils", "run", "infer", "io", "codebook", "cohort", "table",
  "fit|distance|metrics", "glrm", "impute", "cluster", "mixture", "select", "ensemble",
  "subtypes|outcome", "plot", "report"
)

test_that("no file uses a name from a later layer", {
  skip_if_not_installed("codetools")
  files <- list.files(test_path("..", "..", "R"), "[.]R$", full.names = TRUE)
  skip_if(length(files) == 0, "the package's sources are absent")
  definitions <- lapply(files, function(file) {
    Filter(function(expression) rlang::is_call(expression, "<-"), as.list(parse(file)))
  })
  file_layers <- vapply(basename(files), function(name) {
    match(TRUE, vapply(sprintf("^(%s)[-.]", layers), grepl, NA, name))
  }, 1L)
  expect_equal(names(which(is.na(file_layers))), character())
  name_layers <- rep(file_layers, lengths(definitions))
  definitions <- unlist(definitions)
  names(name_layers) <- vapply(definitions, function(x) as.character(x[[2]]), "")
  expect_equal(anyDuplicated(names(name_layers)), 0)
  violations <- unlist(Map(function(definition, name, layer) {
    used <- codetools::findGlobals(rlang::new_function(NULL, definition[[3]]))
    sprintf("%s uses %s", name, names(which(name_layers[used] > layer)))
  }, definitions, names(name_layers), name_layers), use.names = FALSE)
  expect_equal(violations, character())
})
