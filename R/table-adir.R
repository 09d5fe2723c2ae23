#' The ADI-R features of Shen et al. (2007)
#'
#' Table 1 of the study: 64 questions of the Autism Diagnostic Interview-Revised, in 22 features. It
#' is a `map` for [score_features()], and holds only the questions' numbers.
#'
#' The items are named `q2`, `q4` and so on. Edit `item` to match other names, as in
#' `transform(adir_features, item = paste0("adi_", question))`. Recode the interview's special codes
#' first: the study scores a question that does not apply as 0.
#' @format A tibble with 64 rows: `feature`, its `label`, the `question`'s number, the `item`, and
#'   its `default_lower` and `default_upper` scores, 0 and 3.
#' @inherit cluster_ensemble references
#' @examples
#' set.seed(1)
#' answers <- matrix(sample(0:3, 64 * 30, TRUE), 30, dimnames = list(NULL, adir_features$item))
#' score_features(answers, adir_features)
#' @export
adir_features <- local({
  questions <- list(
    "Onset of symptoms" = c(2, 4, 86, 87),
    "Early development" = 5:8,
    "Acquisition age of language" = 9:10,
    "Conversational interchange" = 34:35,
    "Stereotyped speech" = c(33, 36:38),
    "Receptive communication" = 29,
    "Gesture communication" = 42:45,
    "Behaviors to regulate interaction" = c(50, 51, 57),
    "Peer relationships" = c(49, 62, 63),
    "Shared enjoyment" = 52:54,
    "Socioemotional reciprocity" = c(31, 55, 56, 58, 59),
    "Social development" = c(46:48, 61),
    "Initiation of activities" = 60,
    "Encompassing preoccupation" = c(67, 76),
    "Stereotyped motor mannerisms" = 77:78,
    "Ritualistic behavior" = c(39, 70),
    "Sensory issues" = c(69, 71:73),
    "Adherence to routine" = 74:75,
    "Symptoms of Rett syndrome" = c(79, 84),
    "Aggression" = 81:83,
    "Epilepsy" = 85,
    "Demonstrated isolated skills" = 88:93
  )
  label <- rep(names(questions), lengths(questions))
  question <- as.integer(unlist(questions))
  tibble::tibble(
    feature = chartr(" ", "_", tolower(label)), label, question, item = paste0("q", question),
    default_lower = 0, default_upper = 3
  )
})
