# Builds and formats the suites' tables.

new_table <- function(...) data.frame(..., check.names = FALSE)

map_rows <- function(x, build_rows) do.call(rbind, lapply(x, build_rows))

format_significant <- function(x, digits = 3) {
  ifelse(is.na(x), "", trimws(formatC(signif(x, digits), digits, format = "fg", big.mark = ",")))
}

format_decimal <- function(x, digits = 2) ifelse(is.na(x), "", formatC(x, digits, format = "f"))

format_count <- function(x) format_significant(x, 7)

format_dimensions <- function(data) paste(format_count(dim(data)), collapse = " x ")

format_call <- function(call) paste0("`", deparse1(call), "`")

format_markdown_table <- function(title, table) {
  format_row <- function(cells) paste0("| ", paste(cells, collapse = " | "), " |")
  rows <- do.call(paste, c(lapply(table, as.character), sep = " | "))
  c(
    paste("###", title), "", format_row(names(table)), format_row(rep("---", ncol(table))),
    paste("|", rows, "|"), ""
  )
}
