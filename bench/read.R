# CPU time of read_expression() beside a bare fread(), with one thread each, on tables of several
# shapes. Run from the project's root: Rscript bench/read.R
source("bench/common.R")

measure_cpu_seconds <- function(read) {
  stats::median(replicate(5, sum(system.time(read())[c("user.self", "sys.self")])))
}

time_table <- function(feature_count, sample_count, kind) {
  value_count <- feature_count * sample_count
  values <- switch(kind,
    counts = stats::rnbinom(value_count, size = 0.3, mu = 200),
    decimals = round(stats::rnorm(value_count, 8), 4)
  )
  file <- tempfile(fileext = ".csv")
  on.exit(unlink(file))
  ids <- paste0("g", seq_len(feature_count))
  data.table::fwrite(data.frame(gene = ids, matrix(values, feature_count)), file, nThread = 1)
  reader <- measure_cpu_seconds(\() read_expression(file, nThread = 1))
  fread <- measure_cpu_seconds(\() data.table::fread(file, nThread = 1))
  data.frame(feature_count, sample_count, kind, reader, fread, ratio = round(reader / fread, 2))
}

set.seed(1)
print(do.call(rbind, Map(
  time_table, c(20000, 20000, 60000, 1000, 20000), c(1000, 1000, 100, 10000, 50),
  c("decimals", "counts", "counts", "decimals", "decimals")
)))
