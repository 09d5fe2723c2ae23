moods <- list(id = c("007", "012"), sad = c(2, NA), tense = c(0, 3), weight = c(61.5, NA))
read_moods <- function(path, ...) get_visible_columns(read_quietly(path, make_mood_codebook(), ...))

test_that("an NDA download and an NDA submission lose their extra rows", {
  download <- write_csv_file(gsub(",", "\t", c(
    "collection_id,mood01_id,id,sad,tense,weight", "collection_id,mood01_id,Who,Sad?,Tense?,kg",
    "9,1,007,2,0,61.5", "9,2,012,9,3,"
  )))
  expect_equal(read_moods(download), moods)
  expect_named(get_visible_columns(read_quietly(download)), names(moods))
  submission <- c("mood,01", "ID,SAD,TENSE,WEIGHT", "007,2,0,61.5", "012,8,3,-1")
  expect_equal(read_moods(write_csv_file(submission)), moods)
})

test_that("JSON records may be nested, wrapped or one to a line", {
  records <- c(
    '{"id": "007", "mood": {"sad": 2, "tense": "Never"}, "body": {"weight": 61.5}}',
    '{"id": "012", "mood": {"sad": null, "tense": 3}, "body": null}'
  )
  array <- paste0("[", paste(records, collapse = ",\n"), "]")
  expect_equal(read_moods(write_text_file(array, "a.json")), moods)
  expect_equal(read_moods(write_text_file(c(records[1], "", records[2]), "a.jsonl")), moods)
  expect_equal(read_moods(write_text_file(c('{"n": 2, "rows":', array, "}"), "a.txt")), moods)
  irregular <- read_quietly(
    write_text_file('{"id": 12345678901234567, "sad": [1, 2]}', "a.json"), make_mood_codebook()
  )
  expect_equal(
    unlist(cohort_problems(irregular)[c(3, 5)]), c(id = "12345678901234567", value = "1; 2")
  )
})

test_that("damaged JSON gets an error that names the cause", {
  expect_refusal <- function(text, ...) {
    expect_failure_kind(read_cohort(write_text_file(text, "a.json")), ...)
  }
  expect_refusal('[{"id": "a", "x": 1}, {"id": "b", "x"', "file", "cut short")
  expect_refusal('[{"id": "a", "x": 1, "x": 2}]', "duplicate_names", "Record 1")
  expect_refusal('[{"id": "a"}, 3]', "file", "Record 2")
  expect_refusal(sprintf('{"a": [%s1]}', strrep("1,", 1e5)), "too_large", "fields")
  expect_refusal("[]", "too_few_rows", "no records")
  expect_refusal(paste0(strrep('{"a":', 1e5), "1", strrep("}", 1e5)), "too_large", "64 levels")
  brackets <- sprintf('[{"id": "a", "x": "\\"%s"}]', strrep("[", 100))
  expect_equal(nchar(read_quietly(write_text_file(brackets, "a.json"))$x), 101)
})

test_that("each sheet of a workbook that has the id is read", {
  skip_if_not_installed("readxl")
  skip_if_not_installed("openxlsx")
  workbook <- openxlsx::createWorkbook()
  sheets <- list(
    About = data.frame(Variable = c("id", "sad"), Meaning = c("Who it is", "How sad")),
    Mood = data.frame(id = moods$id, sad = c(2, 7), tense = c("never", "3")),
    Body = data.frame(ID = "007", weight = 61.5, seen = as.Date("2021-03-04"))
  )
  for (name in names(sheets)) {
    openxlsx::addWorksheet(workbook, name)
    openxlsx::writeData(workbook, name, sheets[[name]], startRow = 3)
  }
  openxlsx::writeData(workbook, "Mood", "A title")
  path <- write_text_file("", "book.xlsx")
  openxlsx::saveWorkbook(workbook, path, overwrite = TRUE)
  expect_message(cohort <- resolve_cohort_input(path, make_mood_codebook()), "About") |>
    suppressMessages()
  expect_equal(get_visible_columns(cohort), c(moods, list(seen = as.Date(c("2021-03-04", NA)))))
  expect_equal(cohort$.source, c("book.xlsx[Mood]; book.xlsx[Body]", "book.xlsx[Mood]"))
  expect_equal(cohort_problems(cohort)$row, 5)
  writeBin(readBin(path, "raw", 2000), path)
  expect_failure_kind(read_cohort(path), "file", "Excel")
})

test_that("SPSS and Stata files keep their labels and missing codes", {
  skip_if_not_installed("haven")
  data <- tibble::tibble(
    id = moods$id, sad = haven::labelled_spss(c(2, 77), na_range = c(70, 80)),
    # This site numbers the answers from 1, and its labels say so.
    tense = haven::labelled(c(1, 4), c(Never = 1, Always = 4)), weight = c(61.5, NA)
  )
  spss <- write_text_file("", "a.sav")
  haven::write_sav(data, spss)
  expect_equal(read_moods(spss), moods)
  expect_equal(nrow(cohort_problems(read_quietly(spss, make_mood_codebook()))), 0)
  data$sad <- c(2, haven::tagged_na("a"))
  data$blood <- haven::labelled(c(3, 9), c(A = 1, B = 2, O = 3, Unknown = 9))
  stata <- write_text_file("", "a.dta")
  haven::write_dta(data, stata)
  expect_equal(read_moods(stata), c(moods, list(blood = factor(c("O", NA), c("A", "B", "O")))))
  expect_equal(read_quietly(stata, labels = FALSE)$blood, c(3, NA))
  writeBin(head(readBin(spss, "raw", 1e4), -12), spss)
  expect_failure_kind(read_cohort(spss), "file", "SPSS")
})

test_that("REDCap's exports of codes and of labels agree", {
  raw <- write_csv_file(c(
    "record_id,redcap_event_name,a_hard,a_aid___1,a_aid____2,a_complete,b_hard,b_loud,b_complete",
    "1,start,2,1,0,2,0,1,2", "1,end,,0,0,0,1,0,2", "2,start,,0,0,2,,,0", "3,start,3,0,0,0,,,0"
  ))
  labels <- write_csv_file(c(
    paste0(
      "Record ID,Event Name,How hard?,Aids (choice=Cards),Aids (choice='Songs'),Complete?,",
      "How hard?,Loud?,Complete?"
    ),
    "1,start,1,Checked,Unchecked,Complete,Easy,Yes,Complete",
    "1,end,,Unchecked,Unchecked,Incomplete,Hard,No,Complete",
    "2,start,,Unchecked,Unchecked,Complete,,,Incomplete",
    "3,start,2,Unchecked,Unchecked,Incomplete,,,Incomplete"
  ))
  for (path in c(raw, labels)) {
    cohort <- read_quietly(path, make_two_form_codebook(), visit = redcap_event_name)
    expect_equal(get_visible_columns(cohort), list(
      record_id = c("1", "1", "2", "3"), redcap_event_name = c("start", "end", "start", "start"),
      a_hard = c(2, NA, NA, 3), a_aid___1 = c(1, NA, 0, 0), a_aid____2 = c(0, NA, 0, 0),
      b_hard = c(0, 1, NA, NA), b_loud = c(1, 0, NA, NA)
    ))
  }
  fit <- suppressMessages(
    cluster_pam(read_quietly(raw, make_two_form_codebook(), visit = "Event Name"), 2)
  )
  expect_equal(suppressMessages(predict(fit, readr::read_csv(raw))), predict(fit))
})

test_that("a repeated label is placed by its form, or else refused", {
  one_form <- write_csv_file(c("Record ID,How hard?,Loud?,Complete?", "1,Hard,No,Complete"))
  expect_named(
    get_visible_columns(read_quietly(one_form, make_two_form_codebook())),
    c("record_id", "b_hard", "b_loud")
  )
  reordered <- write_csv_file(
    c("Record ID,Loud?,How hard?,Complete?,Aids (choice=Cards),How hard?", "1,No,Hard,,,2")
  )
  expect_equal(
    unlist(read_quietly(reordered, make_two_form_codebook())[c("a_hard", "b_hard")]),
    c(a_hard = 3, b_hard = 1)
  )
  alone <- write_csv_file(c("Record ID,How hard?", "1,Hard"))
  expect_failure_kind(
    read_cohort(alone, make_two_form_codebook()), "ambiguous_column", "a_hard and b_hard"
  )
})
