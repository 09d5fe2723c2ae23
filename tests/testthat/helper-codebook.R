# Files and codebooks for the readers' tests.

get_example_path <- function(...) {
  system.file("extdata", ..., package = "phenostrata", mustWork = TRUE)
}
list_example_sites <- function() list.files(get_example_path("sites"), full.names = TRUE)
read_example_codebook <- function() read_codebook(get_example_path("dictionary.csv"))

write_text_file <- function(lines, name, envir = parent.frame()) {
  path <- file.path(withr::local_tempdir(.local_envir = envir), name)
  writeBin(charToRaw(enc2utf8(paste(lines, collapse = "\n"))), path)
  path
}

read_quietly <- function(...) suppressMessages(read_cohort(...))
as_cohort_quietly <- function(...) suppressMessages(as_cohort(...))

# A cohort's columns as a plain list, without those that start with a dot.
get_visible_columns <- function(cohort) unclass(cohort)[drop_hidden_names(names(cohort))]

make_mood_codebook <- function(...) {
  as_codebook(data.frame(
    item = c("id", "sad", "tense", "weight"), instrument = c(NA, "mood", "mood", "body"),
    levels = c(NA, rep("0 = Never | 1 = Sometimes | 2 = Often | 3 = Always", 2), NA),
    missing = c(NA, "8 = Not applicable | 9", "9", "-1"), lower = c(NA, NA, NA, 2),
    upper = c(NA, NA, NA, 2000), ...
  ))
}

write_redcap_dictionary <- function(..., envir = parent.frame()) {
  write_text_file(name = "dictionary.csv", envir = envir, c(
    paste0(
      "field_name,form_name,field_type,field_label,select_choices_or_calculations,",
      "text_validation_type_or_show_slider_number,text_validation_min,text_validation_max,",
      "branching_logic,field_annotation"
    ),
    "record_id,intake,text,Record ID,,,,,,", ...
  ))
}

read_schema_codebook <- function(...) {
  read_codebook(
    write_text_file(c('{"properties": {', paste(c(...), collapse = ",\n"), "}}"), "s.json")
  )
}

# The values among `tried` that a codebook's item `x` accepts as answers.
filter_accepted <- function(codebook, probes) {
  force(codebook)
  cohort <- suppressWarnings(as_cohort_quietly(data.frame(x = probes), codebook, labels = FALSE))
  probes[!is.na(cohort$x)]
}

read_nda_codebook <- function(...) {
  header <- "ElementName,DataType,Condition,ElementDescription,ValueRange,Notes,Aliases"
  read_codebook(write_text_file(c(header, ...), "mood01_definitions.csv"))
}

make_two_form_codebook <- function() {
  read_codebook(write_redcap_dictionary(
    'a_hard,a,radio,How hard?,"1, 0 | 2, 1 | 3, 2",,,,,',
    'a_aid,a,checkbox,Aids,"1, Cards | -2, Songs",,,,,',
    'b_hard,b,radio,<b>How hard?</b>,"0, Easy | 1, Hard",,,,,', "b_loud,b,yesno,Loud?,,,,,,"
  ))
}

filter_by_schema <- function(schema, probes = -1:11) {
  filter_accepted(read_schema_codebook(paste('"x":', schema)), probes)
}
