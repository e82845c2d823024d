# Installs the package's hard dependencies, and any packages named as arguments, that are missing
# or too old. They go into the first library.
fields <- read.dcf("DESCRIPTION", c("Imports", "LinkingTo"))
entries <- c(trimws(unlist(strsplit(fields, ","))), commandArgs(trailingOnly = TRUE))
names <- sub("[ (].*", "", entries)
least <- ifelse(grepl(">=", entries), gsub(".*>= *|\\)", "", entries), "0.0")

lacking <- function() {
  present <- function(name, version) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= version
  }
  unique(names[!mapply(present, names, least)])
}

repos <- getOption("repos")
repos[repos == "@CRAN@"] <- "https://cloud.r-project.org"
wanted <- lacking()
has_cmake <- nzchar(Sys.which("cmake"))
# testthat needs fs, which can build its own libuv where the system has none.
if (has_cmake) Sys.setenv(USE_BUNDLED_LIBUV = "1")
if ("RcppParallel" %in% wanted && Sys.info()[["sysname"]] == "Linux" && !has_cmake) {
  # From version 6 it cannot be built without CMake.
  archive <- paste0(repos[[1]], "/src/contrib/Archive/RcppParallel/RcppParallel_5.1.10.tar.gz")
  try(utils::install.packages(archive, repos = NULL))
  wanted <- lacking()
}
if (length(wanted) > 0) {
  utils::install.packages(wanted, repos = repos, Ncpus = 2)
}
if (length(lacking()) > 0) {
  stop("Could not install ", toString(lacking()), ". The output above says why.", call. = FALSE)
}
