# Which columns are dates, and which days they name. One that could be two days is never inferred.

spreadsheet_epoch <- as.double(as.Date("1899-12-30"))
earliest_date_number <- 1000
# A spreadsheet's serial numbers from 2000 to 2035. SAS and Stata count lower for the same days.
recent_serial_range <- c(36526, 49674)

is_date_name <- function(name) {
  words <- split_name_words(name)
  matches_pattern(words, "\\b(date|dob|datum|birthday)\\b", "date$", "^born$", " dt$") &
    !matches_pattern(words, "(candi|vali|man|up|se|exu|transu|pheni)date$")
}

#' Whether text has the form of a date or a time of day, even an impossible one
#' @param text A character vector.
#' @noRd
is_date_text <- function(text) {
  if (!any(matches_pattern(text, "\\d"))) return(logical(length(text)))
  parts <- split_dates(text)
  is_month <- function(part) !is.na(as_number(part)) | !is.na(match_month(part))
  has_year <- nchar(parts[, 2]) == 4 | nchar(parts[, 5]) %in% c(2, 4)
  has_parts <- has_year %in% TRUE & is_month(parts[, 2]) & is_month(parts[, 4])
  is_time <- matches_pattern(text, "^\\d{1,2}:\\d{2}(:\\d{2})?( ?[AaPp][Mm])?$")
  (has_parts & !matches_pattern(text, "^\\d+$")) | is_time
}

#' Whether numbers are dates: day counts under a date's name, or digits such as 20210301
#' @param values A double vector of distinct values, ascending.
#' @param name A string.
#' @noRd
is_numeric_date <- function(values, name) {
  if (!isTRUE(values[1] >= earliest_date_number)) return(FALSE)
  is_within <- function(range) all(is_between(values, range))
  if (is_within(c(19000101, 21001231))) {
    is_valid <- !anyNA(as.Date(sprintf("%.0f", values), "%Y%m%d"))
    return(is_valid && (length(values) > max_ordinal_span || is_date_name(name)))
  }
  if (is_date_name(name)) return(is_within(c(0, 60000)) && !is_within(c(1900, 2100)))
  is_within(recent_serial_range) && is_event_serial(values, name)
}

#' Whether recent day counts fall on weekdays alone, or stand under the name of an event
#' @inheritParams is_numeric_date
#' @noRd
is_event_serial <- function(values, name) {
  events <- "\\b(day|visit|seen|enrol|admi[ts]|discharge|onset|consent|start|end|death|died|birth)"
  is_on_weekdays <- all(length(values) >= 30, values %% 7 %in% 2:6)
  is_on_weekdays || matches_pattern(split_name_words(name), events)
}

#' A matrix of each date's match, first part, separator, second part and third part
#' @inheritParams read_dates
#' @noRd
split_dates <- function(text) {
  text <- stringi::stri_replace_all_regex(
    normalise_case(text), c(
      "[ t,:]+\\d{1,2}:\\d{2}(?!\\d).*$", "^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ",
      "(?<=\\d)(st|nd|rd|th)\\b", "^(\\d{4})(\\d{2})(\\d{2})$", "^(\\d{1,2})([a-z]{3})(\\d+)$"
    ), c("", "", "", "$1-$2-$3", "$1-$2-$3"), vectorize_all = FALSE
  )
  stringi::stri_match_first_regex(
    text, "^(\\d{1,4}|[a-z]{3,9})([-/., ]+)(\\d{1,2}|[a-z]{3,9})[-/., ]+(\\d{1,4})$"
  )
}

match_month <- function(text) pmatch(text, tolower(month.name), duplicates.ok = TRUE)

#' @param text A character vector: a column's distinct values.
#' @param order A string or `NA`: the order that the codebook gives, which the column can overrule.
#' @param serials A flag: five digits are a spreadsheet's count of days.
#' @returns A list: the `dates`, and which of those that are `NA` were `ambiguous`.
#' @noRd
read_dates <- function(text, order = NA, serials = TRUE) {
  parts <- split_dates(text)
  candidates <- list(
    dmy = make_date(parts[, 5], parts[, 4], parts[, 2]),
    mdy = make_date(parts[, 5], parts[, 2], parts[, 4]),
    ymd = make_date(parts[, 2], parts[, 4], parts[, 5])
  )
  # A year of two digits comes first only if the codebook says so.
  year_first <- nchar(parts[, 2]) == 4 & !is.na(as_number(parts[, 2]))
  if (!order %in% "ymd") candidates$ymd[!year_first %in% TRUE] <- NA
  days <- do.call(pmin, c(candidates, na.rm = TRUE))
  ambiguous <- which(days != do.call(pmax, c(candidates, na.rm = TRUE)))
  if (length(ambiguous) > 0) {
    in_digits <- !year_first & !matches_pattern(parts[, 1], "[a-z]")
    order <- infer_date_order(
      lapply(candidates, `[`, which(in_digits)), order, all(parts[ambiguous, 3] == ".")
    )
    days[ambiguous] <- if (is.na(order)) NA else candidates[[order]][ambiguous]
  }
  is_day_count <- serials & matches_pattern(text, "^[1-5]\\d{4}(\\.\\d+)?$")
  days[is_day_count] <- floor(as.double(text[is_day_count])) + spreadsheet_epoch
  list(dates = .Date(days), ambiguous = is.na(days) & seq_along(days) %in% ambiguous)
}

#' The order of a column's dates: as those with one reading show it, or else as it was stated
#' @param candidates A named list of double vectors, one for each order.
#' @param declared A string or `NA`.
#' @param has_dots A flag: they are written with full stops, which goes with the day first.
#' @noRd
infer_date_order <- function(candidates, declared, has_dots) {
  valid <- do.call(cbind, lapply(candidates, Negate(is.na)))
  evident <- names(candidates)[colSums(valid[rowSums(valid) == 1, , drop = FALSE]) > 0]
  if (length(evident) > 1) return(NA)
  c(evident, stats::na.omit(declared), if (has_dots) "dmy", NA)[1]
}

#' Days since 1970, or `NA` where the parts make no date
#' @param year,month,day Character vectors. A month may be a name in English.
#' @noRd
make_date <- function(year, month, day) {
  years <- replace(as_number(year), !nchar(year) %in% c(2, 4), NA)
  # Patients' dates lie in the past.
  this_year <- as.integer(format(Sys.Date(), "%Y"))
  years <- ifelse(years < 100, this_year - (this_year - years) %% 100, years)
  months <- as_number(month)
  months[is.na(months)] <- match_month(month[is.na(months)])
  as.double(as.Date(paste(years, months, as_number(day), "", sep = "-"), "%Y-%m-%d-"))
}
