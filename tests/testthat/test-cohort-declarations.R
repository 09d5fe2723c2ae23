read_redcap <- function(fields, lines, ..., edit = identity) {
  read_quietly(write_csv_file(lines), edit(read_codebook(write_redcap_dictionary(fields))), ...)
}

test_that("REDCap's validation type gives each field its own decimal mark", {
  fields <- c("a,f,text,A,,number_3dp_comma_decimal,,,,", "b,f,text,B,,number,,,,")
  for (times in c(1, 80)) {
    rows <- paste0(seq_len(2 * times), c(',"1,125",70.125', ',"2,5",1.250'))
    cohort <- read_redcap(fields, c("record_id,a,b", rows))
    expect_identical(cohort$a, rep(c(1.125, 2.5), times))
    expect_identical(cohort$b, rep(c(70.125, 1.25), times))
  }
  codebook <- read_codebook(write_redcap_dictionary(fields))
  for (extension in c(".csv", ".json")) {
    path <- write_codebook(codebook, withr::local_tempfile(fileext = extension))
    expect_equal(read_codebook(path)$decimal_mark, c(NA, "comma", "point"))
  }
})

test_that("one instrument's first field is not taken for the record id", {
  for (first in c("naps,sleep,text,Naps,integer,9", "rater,sleep,text,Rater,,")) {
    dictionary <- write_csv_file(c(
      paste0(
        "field_name,form_name,field_type,field_label,text_validation_type_or_show_slider_number,",
        "text_validation_max"
      ), first, "tired,sleep,yesno,Tired,,"
    ))
    path <- write_csv_file(c("record_id,naps,rater,tired", "1,2,JK,0", "2,2,JK,1"))
    expect_equal(read_quietly(path, dictionary)$record_id, c("1", "2"))
  }
})

test_that("codes that differ only as text stay apart", {
  fields <- c(
    'dx,f,dropdown,Dx,"410.1, Alpha | 410.10, Beta | 520, Gamma",,,,,',
    "why,f,yesno,Why,,,,,[dx] = '410.10',"
  )
  lines <- c("record_id,dx,why", paste0(1:150, c(",410.1,", ",410.10,", ",520,")))
  score_skipped <- function(codebook) replace(codebook, "recode", list(c(NA, NA, "skipped = 0")))
  cohort <- read_redcap(fields, lines, edit = score_skipped)
  expect_equal(as.character(cohort$dx[1:3]), c("Alpha", "Beta", "Gamma"))
  expect_equal(cohort$why[1:3], c(0, NA, 0))
  codes <- c("410.1", "410.10", "520")
  expect_equal(read_redcap(fields, lines, labels = FALSE)$dx[1:3], codes)
  expect_equal(read_quietly(write_csv_file(lines))$dx[1:3], codes)
  expect_equal(filter_by_schema('{"enum": ["01", "1"]}', c("01", "1", "001")), c("01", "1"))
})

test_that("a condition on the event holds in an export of event labels", {
  labels <- c("Baseline", "Month 6 (Arm 2: Drug)", "12-Week Follow-up Visit", "visit_1_arm_1", NA)
  expect_equal(make_event_name(labels), c(
    "baseline_arm_1", "month_6_arm_2", "12week_followup_vi_arm_1", "visit_1_arm_1", NA
  ))
  cohort <- read_redcap(
    "pain,f,yesno,Pain,,,,,[event-name] = 'baseline_arm_1',",
    c("Record ID,Event Name,Pain,Complete?", "1,Baseline,,Complete", "1,Month 6,,Complete"),
    visit = redcap_event_name, edit = \(x) replace(x, "recode", list(c(NA, "skipped = 0")))
  )
  expect_equal(cohort$pain, c(NA, 0))
})

test_that("checkbox labels, missing data codes and numeric labels follow the export's kind", {
  fields <- c(
    's,f,checkbox,Symptom,"1, Cough | 2, Fever",,,,,',
    'falls,f,radio,Falls,"1, 0 | 2, 1 | 3, 2",,,,,', "job,f,text,Job,,,,,,"
  )
  expected <- list(
    record_id = c("1", "2", "3", "4"), s___1 = c(1, 0, NA, NA), s___2 = c(0, 1, NA, NA),
    falls = c(2, 3, NA, NA), job = c("baker", NA, NA, NA)
  )
  codes <- c("1,1,0,0,2,baker,2", "2,0,1,0,3,UNK,2", "3,0,0,1,NI,,2", "4,0,0,0,,,0")
  labels <- c(
    "1,Cough,,,1,baker,Complete", "2,,Fever,,2,UNK,Complete", "3,,,Unknown,Unknown,,Complete",
    "4,,,,,,Incomplete"
  )
  for (rows in list(codes, labels)) {
    cohort <- read_redcap(fields, c("record_id,s___1,s___2,s___unk,falls,job,f_complete", rows))
    expect_equal(get_visible_columns(cohort), expected)
    expect_equal(nrow(cohort_problems(cohort)), 0)
  }
  expect_equal(read_redcap(fields, c("Record ID,Falls,Complete?", "1,1,2", "2,2,2"))$falls, c(1, 2))
})

test_that("a schema's booleans, dates and embedded ids are applied", {
  expect_equal(
    filter_by_schema('{"enum": [true, false]}', c("true", "false", "maybe")), c("true", "false")
  )
  expect_equal(filter_by_schema('{"const": true}', c("true", "false")), "true")
  dates <- read_schema_codebook('"x": {"type": "string", "format": "date"}')
  expect_equal(as_cohort_quietly(data.frame(x = "21-03-04"), dates)$x, as.Date("2021-03-04"))
  expect_warning(filter_by_schema('{"type": "number", "not": {"type": "integer"}}'), "type")
  bundle <- '{"$id": "https://example.org/a/root.json", "$defs": {"top": {"const": 9}, "scale": {
    "$id": "../b/scale.json", "$defs": {"top": {"$anchor": "top", "enum": [1, 2]}},
    "anyOf": [{"const": 0}, {"$ref": "#/$defs/top"}]}}, "properties": {"x": {"$ref": "%s"}}}'
  references <- list(
    "../b/scale.json" = 0:2, "https://example.org/b/scale.json" = 0:2, "/b/scale.json#top" = 1:2,
    "#/$defs/scale" = 0:2
  )
  for (reference in names(references)) {
    codebook <- read_codebook(write_text_file(sprintf(bundle, reference), "bundle.json"))
    expect_equal(filter_accepted(codebook, 0:9), references[[reference]])
  }
})

test_that("a dictionary's limits and codes are read as the numbers in a cohort are", {
  limits <- function(...) read_codebook(write_redcap_dictionary(...))[-1, c("lower", "upper")]
  fields <- c(
    'a,f,text,A,,number,\u22122.5,"100,000",,', 'b,f,text,B,,number_comma_decimal,0,"1,125",,'
  )
  expect_equal(
    limits(fields), tibble::tibble(lower = c(-2.5, 0), upper = c(1e5, 1.125)), ignore_attr = TRUE
  )
  expect_failure_kind(limits('a,f,text,A,,integer,0,"100,000",,'), "ambiguous_number", "100,000")
  expect_equal(read_nda_codebook('x,Float,,,"0::2,5",,')$upper, 2.5)
  expect_warning(read_nda_codebook("x,Float,,,0::3kg,,"), "the limit 3kg")
  codebook <- data.frame(item = "x", type = "Continuous.", upper = "1 200,5", missing = "\u22121")
  expect_equal(filter_accepted(codebook, c(-1, 1200, 1201)), 1200)
})

test_that("a sentinel in a field without limits gets a warning", {
  lines <- c("record_id,falls", paste0(1:30, ",", c(-999, rep_len(0:14, 29))))
  expect_warning(read_redcap("falls,f,text,Falls,,integer,,,,", lines), "-999 in falls")
  expect_no_warning(read_redcap("falls,f,text,Falls,,integer,-999,,,", lines))
})
