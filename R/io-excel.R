# Excel workbooks.

#' Each worksheet as a grid of text, named by sheet
#' @param file A string.
#' @noRd
read_workbook_grids <- function(file) {
  grids <- lapply(rlang::set_names(readxl::excel_sheets(file)), function(sheet) {
    tryCatch(new_cell_grid(read_worksheet(file, sheet)), error = identity)
  })
  # readxl lists chart sheets, but can't read them.
  is_error <- vapply(grids, inherits, NA, "error")
  if (any(is_error) && sum(is_error) > count_chart_sheets(file)) stop(grids[is_error][[1]])
  grids[!is_error]
}

count_chart_sheets <- function(file) {
  if (readxl::format_from_signature(file) != "xlsx") return(0)
  sum(grepl("^xl/(chart|dialog|macro)sheets/[^/]+xml$", utils::unzip(file, list = TRUE)$Name))
}

#' @param file,sheet Strings.
#' @returns A character matrix.
#' @noRd
read_worksheet <- function(file, sheet) {
  # Anchored at A1, so that rows have the numbers that Excel shows. The warnings are about dates
  # before 1900, which are read again below.
  read_cells <- function(type) {
    suppressWarnings(readxl::read_excel(
      file, sheet, range = readxl::cell_limits(c(1, 1), c(NA, NA)), col_names = FALSE,
      col_types = type, .name_repair = "minimal", progress = FALSE
    ))
  }
  cells <- read_cells("list")
  text <- matrix(as.character(unlist(lapply(cells, format_workbook_cells))), nrow(cells))
  # Times, durations and small numbers under a date format fall just after the workbook's epoch.
  is_early <- text == early_date_marker
  columns <- which(colSums(is_early, na.rm = TRUE) > 0)
  serials <- if (length(columns) > 0) read_cells("text")
  for (j in columns) {
    rows <- which(is_early[, j])
    text[rows, j] <- format_serials(as_number(serials[[j]][rows]), cells[[j]][rows])
  }
  text
}

early_date_marker <- "\001date"

#' Cells with a date or time format and a date before 1907, as times of day, numbers or dates
#' @param serials A double vector: the days that the cells hold.
#' @param cells A list: the same as date-times.
#' @noRd
format_serials <- function(serials, cells) {
  seconds <- round(86400 * serials)
  time_text <- sprintf(
    "%02.0f:%02.0f:%02.0f", seconds %/% 3600, seconds %/% 60 %% 60, seconds %% 60
  )
  is_short <- is_between(serials, c(0, 7)) %in% TRUE
  is_time <- is_short & !is_integer_valued(serials[is_short])
  text <- ifelse(is_time, time_text, format_number(serials))
  is_date <- is.na(serials) | serials > earliest_date_number
  replace(text, is_date, format_date_time(.POSIXct(as.double(unlist(cells[is_date])), "UTC")))
}

format_workbook_cells <- function(cells) {
  group <- vctrs::vec_group_id(cells)
  cells <- cells[!duplicated(group)]
  times <- vapply(cells, is.object, NA)
  text <- character(length(cells))
  text[!times] <- format_scalars(cells[!times])
  dates <- format_date_time(.POSIXct(round(as.double(unlist(cells[times]))), "UTC"))
  is_early <- is.na(dates) | as_number(substr(dates, 1, 4)) < 1907
  text[times] <- replace(dates, is_early, early_date_marker)
  text[group]
}

#' The sheets that have the key column, or all that hold anything if none has
#' @param grids A list from `read_workbook_grids()`.
#' @inheritParams extract_raw_tables
#' @noRd
select_workbook_sheets <- function(grids, source, layout) {
  headers <- lapply(grids, find_header, layout)
  used <- !is.na(vapply(headers, function(header) as.integer(header$row), 1L))
  if (!any(used)) stop_empty_file(source)
  has_key <- vapply(headers, `[[`, NA, "keyed")
  if (layout$margins) {
    has_key[has_key] <-
      !as.logical(Map(is_dictionary, grids[has_key], headers[has_key], list(layout)))
  }
  read <- if (any(has_key)) has_key else used
  sources <- if (sum(read) > 1) sprintf("%s[%s]", source, names(grids)[read]) else source
  tables <- unname(Map(function(grid, source, name) {
    c(extract_grid_table(grid, source, layout), typed = TRUE, prefix = name)
  }, grids[read], sources, names(grids)[read]))
  skipped_names <- sprintf("%s[%s]", source, names(grids)[used & !read])
  list(tables = tables, skipped = vctrs::vec_rbind(
    new_skipped_rows(rep("sheet without an id column", length(skipped_names)), skipped_names),
    !!!lapply(tables, `[[`, "skipped")
  ))
}

# A sheet that lists the variables names the id too, but under a heading such as "Variable".
is_dictionary <- function(grid, header, layout) {
  above <- grid$top[seq_len(header$row - 1)]
  starts <- vapply(above, function(row) row[!is.na(row)][1], "")
  any(layout$is_item_header(starts) & count_nonblank(above) > 1)
}
