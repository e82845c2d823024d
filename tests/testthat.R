library(testthat)
library(sturdybayes)

test_check("sturdybayes")
