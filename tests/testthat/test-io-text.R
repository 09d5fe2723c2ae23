encode_file <- function(text, encoding, mark = raw(), envir = parent.frame()) {
  write_csv_file(c(as.raw(mark), iconv(text, "UTF-8", encoding, toRaw = TRUE)[[1]]), envir)
}
site_text_file <- "id,site,note\r\na,London,seen in the clinic\r\nb,Malmö,seen on the ward\r\n"

test_that("text is UTF-8 unless a byte order mark or `encoding` says otherwise", {
  marks <- list(
    "UTF-8" = c(0xef, 0xbb, 0xbf), "UTF-16LE" = c(0xff, 0xfe), "UTF-16BE" = c(0xfe, 0xff),
    "UTF-32LE" = c(0xff, 0xfe, 0, 0)
  )
  for (name in names(marks)) {
    path <- encode_file(site_text_file, name, marks[[name]])
    expect_equal(read_quietly(path, encoding = "latin1")$site[2], "Malmö")
    expect_equal(names(read_quietly(path))[1], "id")
  }
  utf8 <- encode_file(site_text_file, "UTF-8")
  windows <- encode_file(site_text_file, "windows-1252")
  expect_equal(read_quietly(utf8)$site[2], "Malmö")
  expect_equal(read_quietly(windows, encoding = "windows-1252")$site[2], "Malmö")
  for (name in c(windows, basename(windows))) {
    encoding <- setNames("windows-1252", name)
    cohort <- read_quietly(c(utf8, windows), id = id, encoding = encoding)
    expect_equal(cohort$site, c("London", "Malmö"))
  }
  japanese <- encode_file("id,site\na,\u6771\u4eac\n", "Shift_JIS")
  expect_equal(read_quietly(japanese, encoding = "Shift_JIS")$site, "\u6771\u4eac")
})

test_that("invalid bytes get an error with the file, the line and the remedy", {
  withr::local_options(cli.condition_width = Inf)
  path <- encode_file(site_text_file, "windows-1252")
  pattern <- paste0("Line 3 of .*", basename(path), '.*encoding = "windows-1252"')
  expect_failure_kind(read_cohort(path), "encoding", pattern)
  expect_failure_kind(read_codebook(path), "encoding", pattern)
  expect_failure_kind(find_subtypes(path), "encoding", pattern)
  expect_failure_kind(read_cohort(encode_file("id,x\n", "UTF-16LE")), "encoding", "UTF-16LE")
  for (encoding in list("klingon", c("latin1", "UTF-8"), NA, c(other.csv = "latin1"))) {
    expect_failure_kind(read_cohort(path, encoding = encoding), "argument", "encoding")
  }
})

test_that("a codebook and a fit's new files are read in the call's encoding", {
  codebook <- encode_file("item,levels\nid,\nx,0 = Léger | 1 = Fort\ny,0::3\n", "windows-1252")
  expect_match(read_codebook(codebook, "windows-1252")$levels[2], "Léger")
  rows <- paste(1:20, c("Léger", "Fort"), 0:3, sep = ",", collapse = "\n")
  path <- encode_file(paste0("id,x,y\n", rows), "windows-1252")
  fit <- cluster_pam(read_quietly(path, codebook, encoding = "windows-1252"), 2)
  expect_equal(predict(fit, path), predict(fit))
})
