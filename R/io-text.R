# From a file's bytes to its text.

byte_order_marks <- list(
  "UTF-32" = c(0xff, 0xfe, 0, 0), "UTF-8" = c(0xef, 0xbb, 0xbf), "UTF-16LE" = c(0xff, 0xfe),
  "UTF-16BE" = c(0xfe, 0xff)
)

#' Check the argument `encoding`
#' @param encoding The argument.
#' @param paths A character vector: every file of the call.
#' @noRd
check_encoding <- function(encoding, paths) {
  is_well_formed <-
    if (is.null(names(encoding))) length(encoding) == 1 else rlang::is_named(encoding)
  if (!is.character(encoding) || !all(is_well_formed, !is.na(encoding), nzchar(encoding))) {
    signal_error(
      "argument", "{.arg encoding} must be one name, or a character vector named by path."
    )
  }
  for (name in encoding) {
    tryCatch(
      iconv(stringi::stri_encode("", name, "UTF-8"), name, "UTF-8"),
      error = function(error) {
        signal_error(
          "argument", "{.arg encoding} has {.val {name}}, which is not a known encoding."
        )
      }
    )
  }
  is_used <- Reduce(`|`, lapply(paths, is_same_file, names(encoding)), FALSE)
  if (rlang::is_named(encoding) && !all(is_used)) {
    signal_error(
      "argument", "{.arg encoding} names {.file {names(encoding)[!is_used]}}, an unread file."
    )
  }
  encoding
}

# A name may be the whole path, or its end.
is_same_file <- function(path, names) {
  names <- as.character(names)
  path <- normalizePath(path, "/", mustWork = FALSE)
  normalizePath(names, "/", mustWork = FALSE) == path | endsWith(path, paste0("/", names))
}

#' The entry of `encoding` that names a file, or `NULL`
#' @param path A string.
#' @param encoding A character vector from `check_encoding()`.
#' @noRd
get_named_encoding <- function(path, encoding) {
  index <- which(is_same_file(path, names(encoding)))
  if (length(index) > 0) encoding[[index[which.max(nchar(names(encoding)[index]))]]]
}

#' A file's text in UTF-8, with one kind of line end
#' @inheritParams get_named_encoding
#' @noRd
read_utf8 <- function(path, encoding = "UTF-8") {
  bytes <- wrap_read_errors(read_unpacked_bytes(path), path, "delimited text or JSON")
  if (length(bytes) == 0) signal_error("too_few_rows", "{.file {path}} is empty: it has no rows.")
  has_mark <- vapply(byte_order_marks, function(x) identical(bytes[seq_along(x)], as.raw(x)), NA)
  encoding <- c(
    names(which(has_mark)), get_named_encoding(path, encoding),
    if (is.null(names(encoding))) encoding, "UTF-8"
  )[1]
  # stringi warns of an invalid byte, and a string can't hold a zero byte.
  text <- tryCatch(
    stringi::stri_encode(bytes, encoding, "UTF-8"), error = \(error) NULL, warning = \(warning) NULL
  )
  if (is.null(text)) stop_invalid_text(bytes, path, encoding)
  normalise_newlines(if (any(has_mark)) stringi::stri_enc_toutf8(text) else text)
}

#' @param bytes A raw vector.
#' @param path,encoding Strings.
#' @noRd
stop_invalid_text <- function(bytes, path, encoding) {
  marker <- "\001invalid\001"
  bytes <- iconv(list(bytes), encoding, "UTF-8", sub = marker, toRaw = TRUE)[[1]]
  end <- min(length(bytes), unlist(lapply(list(marker, raw(1)), grepRaw, bytes, fixed = TRUE)))
  line <- 1 + max(sum(bytes[seq_len(end)] == 10), sum(bytes[seq_len(end)] == 13))
  suggestion <- if (bytes[end] == 0) "UTF-16LE" else "windows-1252"
  remedies <- c(
    sprintf('encoding = "%s"', suggestion),
    sprintf('encoding = c("%s" = "%s")', basename(path), suggestion)
  )
  signal_error(c("encoding", "file"), line = line, remedies = remedies, c(
    "Line {line} of {.file {path}} is not valid delimited text or JSON in {encoding}.",
    i = "{.code {remedies[1]}} is an example of naming the file's own encoding.",
    i = "For this file alone, use {.code {remedies[2]}}."
  ))
}

# Read in pieces, so that a file which unpacks past the limit is stopped there.
read_unpacked_bytes <- function(path) {
  file <- normalizePath(path)
  connection <- if (grepl("[.]zip$", path, ignore.case = TRUE)) {
    members <- utils::unzip(file, list = TRUE)$Name
    members <- members[!grepl("^__MACOSX/|/$|[.]DS_Store$", members)]
    if (length(members) != 1) {
      signal_error(
        "file", c("{.file {path}} holds {length(members)} files.", i = "Unzip it first.")
      )
    }
    unz(file, members, "rb")
  } else {
    gzfile(file, "rb")
  }
  on.exit(close(connection))
  chunks <- list(raw())
  total <- 0
  repeat {
    chunk <- readBin(connection, "raw", if (length(chunks) == 1) file.size(file) else 1e6)
    if (length(chunk) == 0) break
    chunks[[length(chunks) + 1]] <- chunk
    total <- total + length(chunk)
    if (total > max_file_bytes) stop_large_file(path)
  }
  if (is_truncated(file, total)) {
    signal_error(
      "file", c("The compressed file {.file {path}} is cut short.", i = "Copy it again.")
    )
  }
  if (length(chunks) == 2) chunks[[2]] else vctrs::list_unchop(chunks)
}

#' Whether a gzip or bzip2 file lacks its ending, which R unpacks without a word
#' @param file A string.
#' @param unpacked A number of bytes.
#' @noRd
is_truncated <- function(file, unpacked) {
  start <- readBin(file, "raw", 3)
  is_gzip <- identical(start, as.raw(c(0x1f, 0x8b, 8)))
  if (!is_gzip && !identical(start, charToRaw("BZh"))) return(FALSE)
  end <- utils::tail(readBin(file, "raw", file.size(file)), 11)
  # gzip ends with the size of its last part, and bzip2 has a mark that need not start on a byte.
  if (is_gzip) return(sum(as.integer(utils::tail(end, 4)) * 256^(0:3)) > unpacked)
  bits <- function(bytes) rawToBits(rev(as.raw(bytes)))
  length(grepRaw(bits(c(0x17, 0x72, 0x45, 0x38, 0x50, 0x90)), bits(end), fixed = TRUE)) == 0
}
