# Rscript tools/make-example.R
# Writes inst/extdata: an invented study of 150 children, as three sites would send it. Every item
# and every child is simulated. There are three subtypes, and a few entry errors on purpose.
set.seed(2024)
output_directory <- "inst/extdata"
dir.create(file.path(output_directory, "sites"), recursive = TRUE, showWarnings = FALSE)

# The dictionary, as REDCap gives it.
frequency <- c("Never", "Sometimes", "Often", "Always")
item_labels <- c(
  sleep_settles = "Takes long to settle at night", sleep_wakes = "Wakes before dawn",
  sleep_dreams = "Is upset by dreams", sleep_naps = "Dozes off over lunch",
  sleep_light = "Needs the lamp left on", sleep_rested = "Gets up rested",
  talk_speaks = "Speaks in phrases", talk_points = "Leads by the hand instead of asking",
  talk_name = "Carries on when called by name", talk_turns = "Misses a turn in a rhyme",
  talk_topic = "Returns to one topic", talk_story = "Loses the thread of a story",
  move_stairs = "Holds the rail with both hands", move_spoon = "Spills from a spoon",
  move_buttons = "Gives up on buttons", move_ball = "Drops a large ball",
  move_trips = "Trips on level ground", move_crayon = "Presses a crayon until it breaks"
)
items <- names(item_labels)
forms <- sub("_.*", "", items)
needs_speech <- c("talk_topic", "talk_story")
diagnoses <- c("Sleep disorder", "Language disorder", "Coordination disorder")
choices <- function(codes, labels) paste(codes, labels, sep = ", ", collapse = " | ")
scale <- choices(c(0:3, 9, 999), c(frequency, "Don't know", "Missing"))

field <- function(name, form, type, label, choices = "", validation = "", min = "", max = "",
                  logic = "", annotation = "") {
  data.frame(
    `Variable / Field Name` = name, `Form Name` = form, `Field Type` = type, `Field Label` = label,
    `Choices, Calculations, OR Slider Labels` = choices,
    `Text Validation Type OR Show Slider Number` = validation, `Text Validation Min` = min,
    `Text Validation Max` = max, `Branching Logic (Show field only if...)` = logic,
    `Field Annotation` = annotation, check.names = FALSE
  )
}
is_gate <- items == "talk_speaks"
readr::write_csv(file = file.path(output_directory, "dictionary.csv"), rbind(
  field("child_id", "intake", "text", "Child's number", annotation = "@ALIASES='kind_nr'"),
  field("site", "intake", "dropdown", "Site", choices(1:3, c("Hill", "Lake", "Mill"))),
  field("age", "intake", "text", "Age in years", validation = "number", min = "2", max = "12"),
  field("sex", "intake", "radio", "Sex", choices(1:2, c("Female", "Male"))),
  field("diagnosis", "intake", "dropdown", "Diagnosis", choices(1:3, diagnoses)),
  field(
    items, forms, ifelse(is_gate, "yesno", "radio"), item_labels, ifelse(is_gate, "", scale),
    logic = ifelse(items %in% needs_speech, "[talk_speaks] = '1'", "")
  )
))

# The children. Each subtype scores high on one instrument, and the diagnosis mostly agrees.
n <- 150
subtype <- sample(3, n, replace = TRUE, prob = c(0.4, 0.35, 0.25))
study <- data.frame(
  child_id = sprintf("%04d", sort(sample(999, n))), site = rep(1:3, each = n / 3),
  age = round(runif(n, 3, 11), 1), sex = sample(2, n, replace = TRUE),
  diagnosis = ifelse(runif(n) < 0.85, subtype, sample(3, n, replace = TRUE))
)
for (j in seq_along(items)) {
  latent <- 3.5 * (subtype == match(forms[j], unique(forms))) + rlogis(n, scale = 0.7)
  study[[items[j]]] <- findInterval(latent, c(0.5, 2, 3.5))
}
study$sleep_rested <- 3 - study$sleep_rested
study$talk_speaks <- as.integer(runif(n) < ifelse(subtype == 2, 0.85, 0.95))
for (item in items[!is_gate]) {
  missing_rows <- which(runif(n) < 0.05)
  study[[item]][missing_rows] <- sample(c(NA, 9, 999), length(missing_rows), replace = TRUE)
}
study[study$talk_speaks == 0, needs_speech] <- NA
get_site_path <- function(name) file.path(output_directory, "sites", name)

# Hill sends one REDCap export of codes.
hill <- study[study$site == 1, ]
hill$sleep_wakes[7] <- 33
hill$move_complete <- 2
readr::write_csv(hill, get_site_path("hill-redcap.csv"), na = "")

# Lake types labels into a spreadsheet with a title, and saves it with semicolons and decimal
# commas. It also saw one of Hill's children, who gave another answer there.
lake <- rbind(study[study$site == 2, ], study[3, ])
lake$move_ball[nrow(lake)] <- (lake$move_ball[nrow(lake)] + 1) %% 4
lake$age[4] <- 75
labels <- c(stats::setNames(frequency, 0:3), "9" = "Don't know", "999" = "Missing")
lake[items[!is_gate]] <- lapply(lake[items[!is_gate]], function(x) unname(labels[as.character(x)]))
lake$move_spoon[11] <- "Often?"
lake$diagnosis <- diagnoses[lake$diagnosis]
names(lake) <- c("Kind_Nr", toupper(names(lake)[-1]))
readr::write_lines(
  c("Lake clinic: all forms", "", trimws(readr::format_csv2(lake, na = ""))),
  get_site_path("lake-typed.csv")
)

# Mill sends its intake as a table, and its instruments as JSON Lines. A fifth skipped `move`.
mill <- study[study$site == 3, ]
readr::write_tsv(mill[1:5], get_site_path("mill-intake.tsv"))
records <- vapply(seq_len(nrow(mill)), function(i) {
  responses <- stats::setNames(as.list(mill[i, items]), sub(".*_", "", items))
  instruments <- split(responses, forms)[if (i %% 5 == 0) c("sleep", "talk") else unique(forms)]
  jsonlite::toJSON(c(child_id = mill$child_id[i], instruments), auto_unbox = TRUE, na = "null")
}, "")
readr::write_lines(records, get_site_path("mill-forms.jsonl"))
