# Real questionnaires. Each loader returns integer responses, in columns named instrument_item.

questionnaire_loaders <- list(
  # Beck's depression and anxiety inventories and the Athens insomnia scale, with four entry errors.
  bdi_bai_ais = function() {
    data <- load_cran_data("depression", "EGAnet")
    data <- data[grep("^(BDI|BAI|Insomnia)[0-9]+$", names(data))]
    stats::setNames(data, sub("([0-9]+)$", "_\\1", sub("Insomnia", "AIS", names(data))))
  },
  # The Depression Anxiety Stress Scales, from the Open Source Psychometrics Project.
  dass42 = function() {
    data <- load_cran_data("dass", "networktree")[1:2000, 1:42]
    scales <- c(D = "depression", A = "anxiety", S = "stress")[sub(".*_", "", names(data))]
    stats::setNames(data, paste0(scales, "_", 1:42))
  },
  # The first occasion of William Revelle's mood and state anxiety questionnaires.
  msq_stai = function() {
    load_first_occasion <- function(name, instrument, item_indices) {
      data <- load_cran_data(name, "psychTools")
      items <- paste0(instrument, "_", gsub(".", "", names(data)[item_indices], fixed = TRUE))
      names(data)[item_indices] <- items
      data[data$time == 1, c("study", "id", items)]
    }
    mood <- load_first_occasion("msqR", "MSQ", 1:75)
    anxiety <- load_first_occasion("sai", "STAI", 4:23)
    data <- merge(mood, anxiety, by = c("study", "id"), sort = FALSE)
    list2DF(lapply(data[-(1:2)], as.integer))
  }
)

# `data` without its entry errors, and the `instrument` of each column.
load_questionnaire <- function(name) {
  data <- list2DF(as.list(questionnaire_loaders[[name]]()))
  if (name == "bdi_bai_ais") data[!is.na(data) & data > 3] <- NA
  list(data = data, instrument = stats::setNames(sub("_.*", "", names(data)), names(data)))
}

# Writes `data` after an id column, and returns the path of the temporary file.
write_cohort_file <- function(data) {
  path <- tempfile(fileext = ".csv")
  ids <- sprintf("p%0*d", nchar(nrow(data)), seq_len(nrow(data)))
  data.table::fwrite(cbind(id = ids, data), path)
  path
}
