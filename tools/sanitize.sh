#!/usr/bin/env bash
# bash tools/sanitize.sh address|undefined|thread [test filter]
# Builds a copy of the package with g++'s sanitizers, and runs tests under them. `address` includes
# `undefined`, which is twice as quick alone. PHENOSTRATA_RANDOM_TABLES picks the random tables.
set -euo pipefail
cd "$(dirname "$0")/.."
case ${1:-} in
  address) sanitizers=address,undefined runtimes="libasan.so libubsan.so" ;;
  undefined) sanitizers=undefined runtimes=libubsan.so ;;
  thread) sanitizers=thread runtimes=libtsan.so ;;
  *) echo "Give address, undefined or thread." >&2 && exit 2 ;;
esac
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/package" "$scratch/library"
cp -r DESCRIPTION NAMESPACE R inst src "$scratch/package"
echo "CXX17FLAGS = -O1 -g1 -fsanitize=$sanitizers -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS" \
  >"$scratch/Makevars"
find "$scratch/package/src" \( -name '*.o' -o -name '*.so' \) -delete
R_MAKEVARS_USER=$scratch/Makevars MAKEFLAGS="-j$(nproc)" \
  R CMD INSTALL --no-test-load --no-docs -l "$scratch/library" "$scratch/package" >"$scratch/log" 2>&1 ||
  { tail -n 40 "$scratch/log" && exit 1; }

# R is not built with the sanitizers, so their libraries are loaded first. They must see libstdc++
# to follow an exception.
preload=$(for library in $runtimes libstdc++.so; do g++ -print-file-name="$library"; done | xargs)
# Drawing a report's text starts threads in libraries whose locks ThreadSanitizer can't see.
printf 'race:%s\n' libfontconfig libglib libpango >"$scratch/suppressions"
# TBB is not instrumented either, so ThreadSanitizer would report its synchronisation as races.
if [ "$1" = thread ]; then export RCPP_PARALLEL_BACKEND=tinythread; fi
R_LIBS=$scratch/library:${R_LIBS:-} \
  ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=halt_on_error=1:suppressions=$scratch/suppressions \
  R CMD setarch -R env LD_PRELOAD="$preload" "$(R RHOME)/bin/exec/R" --no-echo --no-save \
  --file=tools/test.R --args "${2:-random-tables}"
