# How a fit takes in files, or a data frame with a codebook.

#' The data for a fit: files read, or a data frame checked against a codebook
#' @param data A data frame or matrix, or a character vector of paths.
#' @inheritParams read_cohort
#' @returns A cohort, or `data` itself if it is no file and nothing else was given.
#' @noRd
resolve_cohort_input <- function(data, codebook = NULL, id = NULL, visit = NULL,
                                 encoding = "UTF-8") {
  id <- rlang::enquo(id)
  visit <- rlang::enquo(visit)
  keys <- c(resolve_key_names(id, "id"), resolve_key_names(visit, "visit", max_count = 10))
  if (is.null(codebook) && is.null(keys) && !is_paths(data)) return(data)
  check_encoding(encoding, c(if (is_paths(data)) data, if (is.character(codebook)) codebook))
  options <- resolve_import_options(
    codebook, id, visit, earlier = get_cohort_metadata(data), encoding = encoding, strict = TRUE
  )
  build_cohort(if (is_paths(data)) read_raw_tables(data, options) else as_raw_tables(data), options)
}

is_paths <- function(data) is.character(data) && !is.matrix(data)

#' What a fit keeps of its cohort's reading: everything but the problems, which identify patients
#' @param data A data frame or `NULL`.
#' @noRd
get_shareable_metadata <- function(data) {
  metadata <- get_cohort_metadata(data)
  metadata[names(metadata) != "problems"]
}
