# Rscript tools/install.R package|tests|docs|site|lint|bench
# Installs the R packages that are missing for that purpose. `package` installs phenostrata too.

read_dependencies <- function(fields) {
  text <- stats::na.omit(as.vector(read.dcf("DESCRIPTION", fields)))
  entries <- trimws(unlist(strsplit(text, ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>=|[) ]", "", entries), "0.0")
  stats::setNames(versions, sub("[ (].*", "", entries))
}

allow_any_version <- function(...) stats::setNames(rep("0.0", length(c(...))), c(...))

find_missing_packages <- function(requested) {
  is_installed <- mapply(function(name, version) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= version
  }, names(requested), requested)
  unique(names(requested)[!is_installed])
}

has_cmake <- function() nzchar(Sys.which("cmake"))

can_use_apt <- function() Sys.info()[["effective_user"]] == "root" && nzchar(Sys.which("apt-get"))

install_debian_packages <- function(debs) {
  arguments <- c("install", "-y", "-qq", "--no-install-recommends", debs)
  system2("apt-get", arguments, env = "DEBIAN_FRONTEND=noninteractive")
}

# Debian's builds install in seconds, but they need root and Debian's own R.
install_from_debian <- function(packages) {
  if (!can_use_apt() || R.home() != "/usr/lib/R") return()
  system2("apt-get", c("update", "-qq"))
  known <- system2("apt-cache", c("pkgnames", "r-"), stdout = TRUE)
  debs <- intersect(outer(c("r-cran-", "r-bioc-"), tolower(packages), paste0), known)
  install_debian_packages(debs)
}

# RcppParallel 6 builds its copy of TBB with cmake. A binary package needs none.
ensure_cmake_for_rcppparallel <- function(missing_packages) {
  if (!"RcppParallel" %in% missing_packages || .Platform$pkgType != "source") return()
  if (!has_cmake() && can_use_apt()) {
    system2("apt-get", c("update", "-qq"))
    install_debian_packages("cmake")
  }
  if (has_cmake()) return()
  stop(
    "Building RcppParallel needs cmake. Install cmake, or a built RcppParallel such as Debian's ",
    "r-cran-rcppparallel or conda-forge's r-rcppparallel, and try again.",
    call. = FALSE
  )
}

use_writable_library <- function() {
  if (file.access(.libPaths()[1], 2) == 0) return()
  user_library <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1])
  dir.create(user_library, recursive = TRUE, showWarnings = FALSE)
  .libPaths(c(user_library, .libPaths()))
}

purpose <- commandArgs(trailingOnly = TRUE)
requested <- switch(purpose,
  package = c(read_dependencies(c("Imports", "LinkingTo")), allow_any_version("MASS")),
  tests = read_dependencies("Suggests"),
  docs = allow_any_version("roxygen2", "pkgbuild"),
  site = c(read_dependencies("Suggests"), allow_any_version("pkgdown")),
  lint = allow_any_version("lintr"),
  # missForest's errors depend on ranger's version, and docs/benchmarks.md has those of 0.18.
  bench = c(ranger = "0.18.0", allow_any_version(
    "boot", "callr", "cluster", "ClusterR", "ConsensusClusterPlus", "diceR", "fastcluster", "gower",
    "impute", "irlba", "klaR", "mclust", "mice", "missForest", "psych", "readr", "recipes",
    "softImpute", "survival", "VarSelLCM"
  ))
)
cores <- max(1, min(8, parallel::detectCores()), na.rm = TRUE)
Sys.setenv(MAKEFLAGS = paste0("-j", cores))
use_writable_library()
if (identical(unname(getOption("repos")["CRAN"]), "@CRAN@")) utils::chooseCRANmirror(ind = 1)

missing_packages <- find_missing_packages(requested)
if (length(missing_packages) > 0) invisible(install_from_debian(missing_packages))
missing_packages <- find_missing_packages(requested)
invisible(ensure_cmake_for_rcppparallel(missing_packages))
# testthat needs fs, which needs either the system's libuv or cmake to build its own.
if (has_cmake()) Sys.setenv(USE_BUNDLED_LIBUV = 1)
if (length(missing_packages) > 0) utils::install.packages(missing_packages, Ncpus = cores)
# Tests and benchmarks leave out a peer that will not install, as some need cmake, and say so.
required <- switch(purpose, bench = NULL, tests = c("testthat", "withr"), names(requested))
missing_packages <- find_missing_packages(requested)
if (length(missing_packages) > 0) message("Could not install ", toString(missing_packages), ".")
if (any(missing_packages %in% required)) {
  stop("See the messages above.", if (!has_cmake()) " Installing cmake may help.", call. = FALSE)
}

if (purpose == "package") {
  arguments <- c("CMD", "INSTALL", "-l", shQuote(.libPaths()[1]), ".")
  log <- tempfile()
  message("Installing phenostrata. The first build takes a minute or two.")
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    stop(paste(c("The build failed:", utils::tail(readLines(log), 40)), collapse = "\n"))
  }
}
