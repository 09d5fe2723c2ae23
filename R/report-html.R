# The page and its parts. htmltools escapes every string that these put in a tag.

render_page <- function(title, body) {
  tags <- htmltools::tags
  style <- readLines(system.file("report.css", package = "phenostrata", mustWork = TRUE))
  versions <- sprintf(
    "Made by phenostrata %s on R %s.", utils::packageVersion("phenostrata"), getRversion()
  )
  paste0("<!DOCTYPE html>\n", htmltools::doRenderTags(tags$html(
    lang = "en",
    tags$head(
      tags$meta(charset = "utf-8"),
      tags$meta(name = "viewport", content = "width=device-width, initial-scale=1"),
      tags$title(title), tags$style(htmltools::HTML(paste(style, collapse = "\n")))
    ),
    tags$body(tags$main(tags$h1(title), body), tags$footer(versions))
  )), "\n")
}

render_section <- function(heading, ...) htmltools::tags$section(htmltools::tags$h2(heading), ...)

render_paragraphs <- function(...) lapply(c(...), htmltools::tags$p)

render_finding <- function(text) htmltools::tags$p(class = "finding", text)

render_table <- function(table) {
  tags <- htmltools::tags
  text <- lapply(table, function(x) {
    if (is.double(x)) return(format_decimal(x))
    if (is.integer(x)) format_thousands(x) else as.character(x)
  })
  rows <- lapply(
    seq_len(nrow(table)), function(i) tags$tr(unname(lapply(text, function(x) tags$td(x[i]))))
  )
  header <- tags$tr(lapply(names(table), tags$th, scope = "col"))
  tags$div(class = "table", tags$table(tags$thead(header), tags$tbody(rows)))
}

#' A plot as an embedded image
#' @param plot A ggplot.
#' @param height A number, in inches.
#' @noRd
render_figure <- function(plot, height = 3.8) {
  file <- tempfile(fileext = ".png")
  on.exit(unlink(file))
  ggplot2::ggsave(file, plot, width = 7.5, height = height, dpi = 160, limitsize = FALSE)
  source <- base64enc::dataURI(file = file, mime = "image/png")
  htmltools::tags$figure(htmltools::tags$img(src = source, alt = ggplot2::get_alt_text(plot)))
}
