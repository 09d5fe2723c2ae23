writers <- list(
  html = function(path) write_report(cluster_pam(dist(faithful), 2), path),
  csv = function(path) write_codebook(draft_codebook(faithful), path)
)

test_that("a replaced file keeps its mode and its links, and a read-only one is refused", {
  skip_on_os("windows")
  for (extension in names(writers)) {
    write <- writers[[extension]]
    directory <- withr::local_tempdir()
    paths <- file.path(directory, paste0(c("target.", "symbolic.", "hard."), extension))
    file.create(paths[1])
    Sys.chmod(paths[1], "640", use_umask = FALSE)
    file.symlink(paths[1], paths[2])
    file.link(paths[1], paths[3])
    write(paths[2])
    expect_equal(Sys.readlink(paths[2]), paths[1])
    expect_equal(format(file.mode(paths[1])), "640")
    expect_gt(file.size(paths[3]), 100)
    expect_length(dir(directory, all.files = TRUE, no.. = TRUE), 3)
    Sys.chmod(paths[1], "444")
    expect_failure_kind(write(paths[1]), "file", "read-only")
  }
})

test_that("write_codebook() replaces its own format, and any other file only on request", {
  codebook <- draft_codebook(faithful)
  others <- list(
    write_csv_file(c("id,item,value", "1,sad,2")), write_redcap_dictionary(),
    write_csv_file(c("a,b", "1,2,3")),
    write_text_file('[{"id": 1}]', "data.json"),
    write_text_file('{"properties": {"x": {}}}', "schema.json")
  )
  for (path in others) {
    before <- readBin(path, "raw", 1e4)
    expect_failure_kind(write_codebook(codebook, path), "file", "overwrite = TRUE")
    expect_identical(readBin(path, "raw", 1e4), before)
    write_codebook(codebook, path, overwrite = TRUE)
    expect_equal(read_codebook(write_codebook(codebook[1, ], path))$item, "eruptions")
  }
  typed <- write_csv_file(c("Variable;Min;Max", "x;0;3"))
  expect_equal(nrow(read_codebook(write_codebook(codebook, typed))), 2)
})
