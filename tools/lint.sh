#!/usr/bin/env bash
# bash tools/lint.sh [lintr|format|warnings|clang|tidy]...   With no argument, runs them all.
set -euo pipefail
cd "$(dirname "$0")/.."

sources=$(find src -name '*.cpp' ! -name RcppExports.cpp | sort)
# Other projects' headers come in as system headers, so that only our code is judged.
flags="-std=c++17 -Isrc/core -DEIGEN_NO_DEBUG -DEIGEN_DONT_VECTORIZE $(Rscript -e '
  linked <- sapply(c("Rcpp", "RcppEigen", "RcppParallel"), \(p) system.file("include", package = p))
  cat(paste("-isystem", c(R.home("include"), linked)))')"

[ $# -gt 0 ] || set -- lintr format warnings clang tidy
for check in "$@"; do
  case $check in
    lintr)
      # Tests call testthat and their helper files.
      Rscript -e 'library(phenostrata); library(testthat); invisible(source_test_helpers(env = globalenv()))
        lints <- lintr::lint_dir(); print(lints); quit(status = as.integer(length(lints) > 0))' ;;
    format)
      clang-format --dry-run -Werror $sources $(find src -name '*.h') ;;
    warnings | clang)
      compiler=$([ $check = clang ] && echo clang++ || echo g++)
      echo "$sources" | xargs -P "$(nproc)" -I{} $compiler $flags -O2 -Wall -Wextra -Werror -c {} -o /dev/null ;;
    tidy)
      echo "$sources" | xargs -P "$(nproc)" -I{} clang-tidy --quiet {} -- $flags -Wall -Wextra 2>&1 |
        { grep -v ' generated\.$' || true; } ;;
    *)
      echo "Unknown check: $check" >&2
      exit 2 ;;
  esac
done
