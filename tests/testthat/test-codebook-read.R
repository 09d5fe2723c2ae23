test_that("missing codes are told from answers", {
  missing <- function(range, notes = "") {
    read_nda_codebook(sprintf("x,Integer,,,%s,%s,", range, notes))$missing
  }
  expect_equal(missing("0::3; 8; 9; 999"), "8 | 9 | 999")
  expect_equal(missing(" -9 ; 1 :: 3;7::8;"), "-9 | 7 | 8")
  expect_warning(expect_equal(missing("0::100;777;555"), "777"), "555 as an answer")
  for (range in c("0::10", "0; 2", "-2::2", "7;8;9")) expect_equal(missing(range), NA_character_)
  expect_equal(
    missing("0::2;9", "0=None; 2 = DON’T KNOW / No sé; 9=Not seen"), "2 = DON’T KNOW / No sé"
  )
  expect_equal(missing("0::2", "99=Refused [a] = '1'"), "99 = Refused")
})

test_that("an NDA dictionary gives ranges, labels, aliases and conditions", {
  codebook <- read_nda_codebook(
    "subjectkey,GUID,,,NDAR*,,", "interview_date,Date,,,,,",
    'sex,String,,,M;F;NR,"M = Male; NR = Not reported","gender, s"',
    "x,Float,sex == 'M',Dose,0::1; 5::6.5; 20+,,",
    'y,Integer,,,1::3,"Scores: 1=Low, or none; 3=High",'
  )
  expect_equal(codebook$instrument[1], "mood01")
  expect_equal(codebook$type, c("text", "date", "nominal", "continuous", "ordinal"))
  expect_equal(codebook$levels[c(3, 5)], c("M = Male | F", "1 = Low, or none | 2 | 3 = High"))
  expect_equal(c(codebook$aliases[3], codebook$applies[4]), c("gender | s", "sex == 'M'"))
  expect_equal(filter_accepted(codebook[4, ], c(0.5, 1, 3, 6.5, 7, 99)), c(0.5, 1, 6.5, 99))
})

test_that("every REDCap field type is read, from CSV or the API's JSON", {
  path <- write_redcap_dictionary(
    'a,f,radio,A,"0, No, never | 1, Once | 2, More | 9, N/A",,,,,',
    'b,f,dropdown,B,"r, Red | g, Green",,,,,',
    'c,f,checkbox,C,"1, One | B, Two",,,,[a] > 0,@ALIASES=z',
    "d,f,yesno,D,,,,,,\"@HIDDEN @ALIASES='d1, d2'\"",
    "e,f,truefalse,E,,,,,,", "g,f,slider,G,Low | High,,,,,", "h,f,calc,H,[a] + 1,,,,,",
    "i,f,descriptive,I,,,,,,", "j,f,notes,J,,,,,,", "k,f,file,K,,signature,,,,",
    "l,f,sql,L,SELECT 1,,,,,",
    "m,f,text,M,,integer,1,5,,", 'n,f,text,N,,number_1dp_comma_decimal,"0,5",,,',
    "o,f,text,O,,date_dmy,,,,"
  )
  codebook <- read_codebook(path)
  expect_equal(paste(codebook$item, codebook$type, codebook$role), c(
    "record_id text id", "a ordinal feature", "b nominal feature", "c___1 binary feature",
    "c___b binary feature", "d binary feature", "e binary feature", "g continuous feature",
    "h continuous covariate", "j text covariate", "k text covariate", "l text covariate",
    "m ordinal feature", "n continuous feature", "o date covariate"
  ))
  expect_equal(codebook$levels[2], "0 = No, never | 1 = Once | 2 = More")
  expect_equal(c(codebook$upper[8], codebook$lower[14]), c(100, 0.5))
  expect_equal(c(codebook$aliases[5:6], codebook$applies[5]), c("z___b", "d1 | d2", "[a] > 0"))
  table <- read.csv(path, colClasses = "character")
  expect_identical(read_codebook(write_text_file(jsonlite::toJSON(table), "api.json")), codebook)
  expect_identical(read_codebook(table), codebook)
  expect_failure_kind(
    read_codebook(write_redcap_dictionary("a,f,wheel,A,,,,,,")), "codebook", "wheel"
  )
})

test_that("types and roles are inferred from names, wordings and answers", {
  covariates <- c(
    "age", "child_sex", "dx", "primaryDiagnosis", "race___1", "phq_total", "site", "q9", "q10"
  )
  features <- c("bdi_sex", "sex_drive", "language", "arm_pain", "pain_score", "q11")
  labels <- c(rep(NA, 7), "Total score", "Age (years)", rep(NA, 5), "Interest in sex")
  codebook <- as_codebook(
    data.frame(item = c(covariates, features), levels = "0::3", label = labels)
  )
  expect_equal(codebook$item[codebook$role == "covariate"], covariates)
  type <- function(...) {
    as_codebook(data.frame(item = letters[seq_along(c(...))], levels = c(...)))$type
  }
  expect_equal(
    type("1 = Bus | 2 = Car | 3 = Bike", "1 = Mild | 2 = Bad | 3 = Severe"), c("nominal", "ordinal")
  )
  expect_equal(type(rep("1 = Nie | 2 = Oft | 3 = Immer", 2)), c("ordinal", "ordinal"))
  expect_equal(type("0 = Never | 1 = Often | 77 = Other"), "nominal")
})

test_that("our own table can be typed loosely", {
  codebook <- read_codebook(write_csv_file(c(
    "My study;;;;", "Variable;Values;Min;Max;Reverse", "a;0-3;;;yes", "b;0,1,2,9;;;", "c;;0;3;",
    "total;;0,5;80;", "d;0=No, 1=Yes, 9=Unknown;;;"
  )))
  expect_equal(codebook$type, c("ordinal", "ordinal", "ordinal", "continuous", "binary"))
  expect_equal(codebook$missing, c(NA, "9", NA, NA, "9 = Unknown"))
  expect_equal(codebook$reverse, c(TRUE, logical(4)))
  expect_equal(codebook$lower[4], 0.5)
})

test_that("several dictionaries share an item only if they agree on it", {
  first <- write_csv_file(c("item,levels,aliases", "sex,M|F,s", "a,0::3,"))
  both <- read_codebook(c(first, write_csv_file(c("item,levels,aliases", "SEX,M|F,g", "b,0::2,"))))
  expect_equal(both$item, c("sex", "a", "b"))
  expect_equal(both$aliases[1], "s | g")
  expect_failure_kind(
    read_codebook(c(first, write_csv_file(c("item,levels", "a,1::4")))), "codebook", '"a"'
  )
})

test_that("a faulty codebook gets an error that names the item", {
  expect_refusal <- function(pattern, ...) {
    expect_failure_kind(
      as_codebook(data.frame(item = "{x}", ...)), "codebook", paste0("\\{x\\}.*", pattern)
    )
  }
  expect_refusal("likert", type = "likert")
  expect_refusal("few", lower = "few")
  expect_refusal("above", lower = 3, upper = 1)
  expect_refusal("twice", levels = "1 | 1")
  expect_refusal("recode", levels = "0::3", recode = "3 = two")
  expect_refusal("recode", levels = "0::3", recode = "3")
  expect_refusal("reverse", lower = 0, reverse = TRUE)
  expect_failure_kind(as_codebook(data.frame(item = c("a", "a"))), "duplicate_names")
  expect_failure_kind(as_codebook(data.frame(item = "a", levels = "0::99999999")), "too_large")
  expect_failure_kind(read_codebook(write_csv_file(c("a,b", "x,y"))), "codebook", "not a codebook")
})

test_that("printing shows what was inferred", {
  printed <- paste(capture.output(print(read_example_codebook())), collapse = "\n")
  expect_match(
    printed, "Covariates: site, age, sex and diagnosis.\nMissing \\(N/A\\) codes: 9 and 999"
  )
  expect_match(printed, "talk_story +talk +ordinal +feature +0 to 3 +9, 999 +applies")
  expect_output(print(read_example_codebook()[1:2]), "A tibble")
})

test_that("a draft describes a data frame, less its stray values", {
  data <- cbind(id = 1:80, simulate_mixed_table(), simulate_questionnaire(80, 4), seen = Sys.Date())
  data$q01[1:5] <- 999
  data$q02[3] <- 33
  data$q03 <- pmin(data$q03, 1)
  codebook <- draft_codebook(data)
  expect_equal(codebook$type, c(
    "text", "continuous", "continuous", "ordinal", "ordinal", "nominal", "nominal", "binary",
    rep("ordinal", 4), "date"
  ))
  expect_equal(codebook$levels[9:12], rep("0 | 1 | 2 | 3", 4))
  cohort <- as_cohort_quietly(data, codebook)
  expect_equal(cohort_problems(cohort)$value, "33")
  expect_equal(cohort$q01, replace(data$q01, 1:5, NA))
  expect_equal(cohort$stage, data$stage)
})
