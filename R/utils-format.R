# Numbers and lists as printouts, messages and reports word them.

suppressed_mark <- "*"

format_thousands <- function(x) {
  replace(format(x, big.mark = ",", scientific = FALSE, trim = TRUE), is.na(x), suppressed_mark)
}

format_decimal <- function(x) ifelse(is.na(x), "NA", sprintf("%.2f", x))

format_percent <- function(proportion) {
  text <- ifelse(
    proportion > 0 & proportion < 0.005, "<1%",
    ifelse(proportion < 1 & proportion >= 0.995, ">99%", sprintf("%.0f%%", 100 * proportion))
  )
  replace(text, is.na(proportion), suppressed_mark)
}

format_p_value <- function(p) if (p < 0.001) "p < 0.001" else paste("p =", signif(p, 2))

format_count <- function(n, noun) paste0(format_thousands(n), " ", noun, ifelse(n == 1, "", "s"))

#' A list in prose, cut short after `max_count` entries
#' @param x A character vector.
#' @param max_count A whole number.
#' @noRd
format_enumeration <- function(x, max_count = 8) {
  x <- gsub("[[:cntrl:]]", " ", x)
  if (length(x) > max_count) {
    x <- c(x[seq_len(max_count - 1)], paste(length(x) - max_count + 1, "more"))
  }
  if (length(x) < 2) return(paste(x, collapse = ""))
  paste(paste(x[-length(x)], collapse = ", "), "and", x[length(x)])
}

#' Print paragraphs as they are, wrapped to the console
#' @param ... Character vectors, one paragraph an element.
#' @noRd
print_lines <- function(...) cat(strwrap(c(...), getOption("width"), exdent = 2), sep = "\n")

print_table <- function(table) print(as.data.frame(table), digits = 2, row.names = FALSE)

capitalise <- function(text) paste0(toupper(substring(text, 1, 1)), substring(text, 2))

truncate_text <- function(text, max_length = 40) {
  ifelse(
    nchar(text) > max_length,
    paste0(substr(text, 1, max_length - 12), "...", substring(text, nchar(text) - 8)), text
  )
}

# "sex: male" for a level, and the bare name for a number.
label_measures <- function(table) {
  ifelse(is.na(table$level), table$feature, paste0(table$feature, ": ", table$level))
}
