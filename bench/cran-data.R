# Real data come from CRAN source packages, which are downloaded once and never installed.
# COHORT_CACHE overrides the cache directory.

download_package_data <- function(package, cache_directory) {
  repos <- getOption("repos")
  repos[repos == "@CRAN@"] <- "https://cloud.r-project.org"
  # Only the data are used, so the version of R that the package requires does not matter.
  available <- utils::available.packages(repos = repos, type = "source", filters = "duplicates")
  if (!package %in% rownames(available)) stop("CRAN does not list ", package, ".", call. = FALSE)
  tarball <- utils::download.packages(
    package, tempdir(), available, repos, type = "source", quiet = TRUE
  )[1, 2]
  utils::untar(tarball, exdir = cache_directory)
}

load_cran_data <- function(name, package) {
  cache_directory <- Sys.getenv("COHORT_CACHE", tools::R_user_dir("phenostrata-bench", "cache"))
  data_directory <- file.path(cache_directory, package, "data")
  if (!dir.exists(data_directory)) download_package_data(package, cache_directory)
  path <- list.files(data_directory, paste0("^", name, "[.](rda|RData)$"), full.names = TRUE)
  if (length(path) == 0) stop(package, " has no data set named ", name, ".", call. = FALSE)
  objects <- new.env()
  load(path, objects)
  objects[[name]]
}

load_installed_data <- function(name, package) {
  get(utils::data(list = name, package = package, envir = environment()))
}
