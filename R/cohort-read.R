#' Read a cohort from the files that sites send
#'
#' Checks every value against the codebook, stacks the files of different sites and joins those of
#' different instruments. A value that is not accepted becomes `NA`, and [cohort_problems()] lists
#' it.
#'
#' @section Files:
#' Delimited text (with any common separator, decimal mark and compression), NDA downloads and
#' submissions, REDCap exports of codes or labels, Excel workbooks, SPSS, Stata and SAS files, JSON
#' records and JSON Lines. Excel needs the package readxl, and SPSS, Stata and SAS need haven. A
#' file may hold 2 GB, and JSON may nest 64 deep.
#'
#' The header is the first row that names the id, and each sheet of a workbook that has one is read.
#' Empty rows, titles, and rows of descriptions, units or totals are skipped. Columns match items by
#' name, alias or wording, in any letter case. A cell may hold a code or its label. Blanks, `NA`,
#' `N/A`, `NULL`, `.` and the missing codes are read as missing. A message and the report list each
#' code that was read as missing.
#'
#' @section Merging:
#' Rows with the same id (and `visit`) merge item by item. An answer beats a missing value or a
#' rejected value. Different answers become `NA`, and each is listed as a conflict. A file without
#' the `visit` column, such as an intake form, fills every visit of its subjects.
#'
#' A warning says when the data seem to hold repeat visits, when ids differ only in leading zeros or
#' letter case, and when a site's scale is off by one.
#'
#' @section The result in other functions:
#' A cohort keeps its codebook through subsetting, [merge()] and dplyr's verbs. That gives each
#' fit its default `features`, their types and their instruments, and the fit can score a new raw
#' export. With `visit`, the id is the default `group`.
#'
#' Where the codebook says when an item applies, a blank is a missing value only if that condition
#' is known to hold. Other blanks are never imputed, and that includes those whose condition is
#' itself unanswered. An answer that was given is kept either way.
#' @param paths A character vector of files.
#' @param codebook A data frame from [read_codebook()], a character vector of paths for that
#'   function, or `NULL`. Without one, columns are typed by what they hold. With one, a column that
#'   it does not name is kept unchecked, and is not a feature.
#' @param id A column name, bare or quoted: what identifies a subject. It is kept as text. `NULL`
#'   takes the codebook's id. Failing that, files with the same columns are stacked without merging,
#'   and others are joined on a column with a name such as `id` or `subject_id`.
#' @param visit A column name, bare or quoted, or a character vector of several: what tells a
#'   subject's visits apart. `".source"` makes each file or sheet a visit. `NULL` gives one row a
#'   subject.
#' @param labels A flag: nominal items are factors of their labels, and not codes.
#' @param recode A flag: apply the codebook's recodes and reverse keys. `NULL` does, but stops if
#'   the data may have come from a cohort and a second pass would change them.
#' @param encoding A string: the encoding of every text file, such as `"windows-1252"`. Or a
#'   character vector named by path, with UTF-8 for the files that it does not name. A byte order
#'   mark overrides it. An SPSS, Stata or SAS file keeps its own encoding unless it is named.
#' @returns A tibble of class `phenostrata_cohort`, one row a subject or visit. `.source` names each
#'   row's files. Ordinal and binary items hold their codes, and dates are `Date`s.
#' @examples
#' folder <- system.file("extdata", package = "phenostrata")
#' codebook <- read_codebook(file.path(folder, "dictionary.csv"))
#' cohort <- read_cohort(list.files(file.path(folder, "sites"), full.names = TRUE), codebook)
#' cohort
#' cohort_problems(cohort)
#'
#' as_cohort(data.frame(child_id = c("a", "b"), sleep_settles = c("Often", "7")), codebook)
#' @export
read_cohort <- function(paths, codebook = NULL, id = NULL, visit = NULL, labels = TRUE,
                        recode = NULL, encoding = "UTF-8") {
  check_paths(if (!missing(paths)) paths)
  check_encoding(encoding, c(paths, if (is.character(codebook)) codebook))
  options <- resolve_import_options(
    codebook, rlang::enquo(id), rlang::enquo(visit), labels, recode, encoding = encoding
  )
  build_cohort(read_raw_tables(paths, options), options)
}

#' @rdname read_cohort
#' @param data A data frame or matrix, or a list of them named by source. A cohort keeps its own
#'   codebook, id and visit unless others are given.
#' @export
as_cohort <- function(data, codebook = NULL, id = NULL, visit = NULL, labels = TRUE,
                      recode = NULL) {
  if (missing(data)) as_input()
  options <- resolve_import_options(
    codebook, rlang::enquo(id), rlang::enquo(visit), labels, recode, get_cohort_metadata(data)
  )
  build_cohort(as_raw_tables(data), options)
}

#' @inheritParams read_cohort
#' @param id,visit Quosures.
#' @param earlier A list: the metadata of the cohort that is being read again, or `NULL`.
#' @param ... Passed to `new_import_options()`.
#' @noRd
resolve_import_options <- function(codebook, id, visit, labels = TRUE, recode = NULL,
                                   earlier = NULL,
                      encoding = "UTF-8", ...) {
  new_import_options(
    if (is.null(codebook)) earlier$codebook else as_codebook(codebook, encoding),
    resolve_key_names(id, "id") %||% if (isTRUE(earlier$merged)) earlier$id,
    resolve_key_names(visit, "visit", max_count = 10) %||% earlier$visit, labels, recode,
    encoding = encoding, ...
  )
}

as_raw_tables <- function(data, source = "data") {
  if (!rlang::is_bare_list(data) || length(data) == 0) data <- rlang::set_names(list(data), source)
  sources <- rlang::names2(data)
  sources[!nzchar(sources)] <- paste(source, which(!nzchar(sources)))
  list(tables = unname(Map(as_raw_table, data, make.unique(sources))), skipped = new_skipped_rows())
}
