# make demo [DATA=file.csv] [TRUTH=column] [ENCODING=UTF-8] [REPORT=subtypes.html]
# make test
export DATA TRUTH ENCODING REPORT

.PHONY: demo test install docs site lint bench

demo: install
	Rscript tools/demo.R

test: install
	Rscript tools/install.R tests
	Rscript tools/test.R

install:
	Rscript tools/install.R package

docs:
	Rscript tools/install.R docs
	Rscript -e 'roxygen2::roxygenise()'

site: install
	Rscript tools/install.R site
	Rscript -e 'pkgdown::build_site(install = FALSE)'

lint: install
	Rscript tools/install.R lint
	bash tools/lint.sh

bench: install
	Rscript tools/install.R bench
	Rscript bench/run.R $(ONLY)
