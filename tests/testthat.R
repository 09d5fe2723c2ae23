library(testthat)
library(phenostrata)

test_check("phenostrata")
