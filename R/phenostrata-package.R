#' @section Conventions:
#' * **Data.** Functions take a data frame, tibble, data.table or matrix. Missing values are allowed
#'   everywhere, and results line up with the input rows.
#' * **Column types.** An ordered factor is ordinal. A factor or character column is nominal, and a
#'   logical one binary. Whole numbers that fill most of a run of up to 12 are ordinal, and other
#'   numbers continuous. Blank text, text such as `"N/A"` and an `NA` level are missing values.
#' * **Labelled columns** from haven are read as [read_cohort()] reads them: user-missing codes and
#'   labels such as "Don't know" are missing, and unordered labels are nominal. A duration in new
#'   data is converted to the fit's unit.
#' * **Features.** By default they are all columns without a role or a leading dot. Identifiers,
#'   dates, free text, and constant or empty columns are set aside with a message.
#' * **Codebooks.** A cohort from [read_cohort()] takes its types, default features and instruments
#'   from its codebook instead.
#' * **Undeclared codes.** A common missing code, such as 9 or 999, that stands apart from a
#'   column's other values is an error. Set it to `NA`, or wrap the column in `I()` to keep it, or
#'   declare it in a codebook.
#' * **Clusters** are a factor `.cluster`, numbered from the largest. It is `NA` for a row that
#'   answers under a tenth of the features. Ten answers are always enough.
#' * **Reproducibility.** [set.seed()] fixes a result, whatever the number of threads and the
#'   processor's vector instructions.
#' * **Other machines.** Under a plan from the future package, independent tasks go to its workers,
#'   with the same result. See `vignette("large-cohorts")`.
#' * **Errors** have the class `phenostrata_error`, and a narrower one such as
#'   `phenostrata_error_stray_code`.
#' @section Options:
#' * `phenostrata.threads`: the default number of threads, 2.
#' * `phenostrata.max_gb`: the most memory that one step may ask for, 8 GB.
#' * The environment variable `PHENOSTRATA_SIMD` (`baseline`, `avx2` or `avx512`) caps the vector
#'   instructions. It is read once.
#' @keywords internal
#' @useDynLib phenostrata, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom RcppParallel RcppParallelLibs
#' @importFrom rlang %||% .data
#' @importFrom stats predict
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot
