test_that("keywords combine as JSON Schema says", {
  expect_equal(filter_by_schema('{"enum": [null, 0, 1, 2, 8]}'), 0:2)
  expect_equal(filter_by_schema('{"enum": [0, 1, 2, 8], "data-type": "categorical"}'), c(0:2, 8))
  expect_equal(
    filter_by_schema('{"type": "integer", "minimum": 0, "maximum": 4, "not": {"const": 1}}'),
    c(0, 2:4)
  )
  expect_equal(
    filter_by_schema('{"allOf": [{"enum": [1, 2, 3, 4]}, {"maximum": 3}, {"not": {"enum": [1]}}]}'),
    2:3
  )
  expect_equal(
    filter_by_schema('{"oneOf": [{"minimum": 0, "maximum": 4}, {"minimum": 3, "maximum": 6}]}'),
    c(0:2, 5:6)
  )
  expect_equal(
    filter_by_schema('{"anyOf": [{"type": "integer", "maximum": 1}, {"const": 5}]}'), c(-1:1, 5)
  )
  probes <- c(0, 0.5, 1, 1.5)
  expect_equal(
    filter_by_schema('{"type": "number", "exclusiveMinimum": 0, "maximum": 1}', probes), c(0.5, 1)
  )
  expect_equal(
    filter_by_schema('{"minimum": 0, "maximum": 1, "exclusiveMaximum": true}', probes), c(0, 0.5)
  )
  expect_equal(filter_by_schema('{"type": "integer"}', probes), 0:1)
  expect_equal(filter_by_schema('{"type": "boolean"}', c("true", "no", "2")), c("true", "no"))
  expect_equal(
    filter_by_schema('{"enum": ["a|b", "1-2"]}', c("a|b", "a", "1-2", "1")), c("a|b", "1-2")
  )
  expect_warning(read_schema_codebook('"x": false'), "allows no value")
})

test_that("random combinations accept what a direct evaluation does", {
  withr::local_seed(1)
  probes <- seq(-1, 6.5, 0.5)
  draw <- function(depth) {
    ends <- sort(sample(0:5, 2))
    kind <- sample(c("enum", "range", if (depth > 0) c("anyOf", "allOf", "oneOf", "not")), 1)
    if (kind == "enum") return(list(schema = list(enum = ends), valid = probes %in% ends))
    if (kind == "range") {
      schema <- list(type = "number", minimum = ends[1], exclusiveMaximum = ends[2])
      return(list(schema = schema, valid = probes >= ends[1] & probes < ends[2]))
    }
    a <- draw(depth - 1)
    if (kind == "not") {
      return(list(schema = list(type = "number", not = a$schema), valid = !a$valid))
    }
    b <- draw(depth - 1)
    valid <- switch(kind, anyOf = `|`, allOf = `&`, oneOf = xor)(a$valid, b$valid)
    list(schema = setNames(list(list(a$schema, b$schema)), kind), valid = valid)
  }
  for (case in replicate(25, draw(3), simplify = FALSE)) {
    json <- jsonlite::toJSON(case$schema, auto_unbox = TRUE)
    expect_equal(filter_by_schema(json, probes), probes[case$valid], label = json)
  }
})

test_that("titles label codes, and repeated names take their instrument's", {
  scale <- '{"oneOf": [{"const": 0, "title": "No"}, {"const": 1, "title": "Yes"},
    {"const": 2, "title": "Refused"}]}'
  form <- function(name, item) sprintf('"%s": {"properties": {"%s": %s}}', name, item, scale)
  codebook <- read_schema_codebook(
    '"id": {"type": "string"}', '"iq": {"type": "number"}', form("a", "q"), form("b", "q")
  )
  expect_equal(codebook$item, c("id", "iq", "a_q", "b_q"))
  expect_equal(codebook$role, c("id", "covariate", "feature", "feature"))
  expect_equal(c(codebook$levels[3], codebook$missing[3]), c("0 = No | 1 = Yes", "2 = Refused"))
  expect_equal(read_schema_codebook(form("a", "q"), form("b", "r"))$item, c("q", "r"))
  names <- c("a.json", "b.json")
  files <- vapply(names, write_text_file, "", envir = environment(), lines = sprintf(
    '{"properties": {"id": {"type": "string"}, "q": %s}}', scale
  ))
  expect_equal(read_codebook(files)$item, c("id", "a_q", "b_q"))
})

test_that("references are followed within a file and to local files", {
  main <- write_text_file(name = "main.json", '{"$defs": {"a/b": {"enum": [0, 1]}}, "properties": {
    "mood": {"anyOf": [{"$ref": "mood%20form.json"}, {"type": "null"}]},
    "sleep": {"allOf": [{"properties": {"naps": {"$ref": "#/$defs/a~1b"}}}]}}}')
  writeLines(con = file.path(dirname(main), "mood form.json"), '{
    "definitions": {"s": {"enum": [1, 2, 3, 9], "description": "Sad?"}},
    "properties": {"sad": {"$ref": "#/definitions/s"}}}')
  codebook <- expect_no_warning(read_codebook(main))
  expect_equal(
    paste(codebook$instrument, codebook$item, codebook$levels),
    c("mood sad 1 | 2 | 3", "sleep naps 0 | 1")
  )
  expect_equal(codebook$label[1], "Sad?")
})

test_that("a schema that cannot be a codebook is refused at once", {
  expect_refusal <- function(item, ...) expect_failure_kind(read_schema_codebook(item), ...)
  expect_refusal(
    '"a": {"$ref": "#/properties/b"}, "b": {"$ref": "#/properties/a"}', "codebook", "circular"
  )
  expect_refusal('"a": {"$ref": "s.json"}', "codebook", "circular")
  expect_refusal('"a": {"$ref": "https://example.invalid/s.json"}', "codebook", "network")
  expect_refusal('"a": {"$ref": "other.json"}', "file", "other.json")
  expect_refusal('"a": {"$ref": "#/nowhere"}', "codebook", "points at nothing")
  expect_refusal('"a": {"type": "int"}', "codebook", "unknown type")
  expect_refusal('"a": {"minimum": "0"}', "codebook", "not a number")
  expect_refusal('"a": 3', "codebook", "where a schema should be")
  expect_refusal(character(), "codebook", "no items")
  link <- function(i) sprintf('{"$ref": "#/properties/a%d"}', i)
  expect_refusal(c(sprintf('"a%d": %s', 1:99, link(2:100)), '"a100": {}'), "too_large", "64 levels")
  doubling <- sprintf('"a%d": {"properties": {"l": %s, "r": %s}}', 1:25, link(2:26), link(2:26))
  expect_refusal(c(doubling, '"a26": {}'), "too_large", "expands past")
})

test_that("a keyword that is not applied is named, and rejects nothing", {
  expect_warning(
    codebook <- read_schema_codebook(
      '"x": {"type": "integer", "maximum": 5, "not": {"multipleOf": 2}}', '"y": {"pattern": "^a"}',
      '"form": {"properties": {"z": {}}, "required": ["z"], "if": {}, "then": {}}'
    ),
    "if \\(form\\); multipleOf \\(x\\); pattern \\(y\\); required \\(form\\)"
  )
  expect_equal(filter_accepted(codebook, 3:6), 3:5)
})
