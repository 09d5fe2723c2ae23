# Feature selection. Each part also runs alone, as in `Rscript bench/run.R selection-kernel`.
run_suites(paste0("selection-", c("kernel", "sweep", "accuracy", "scale")))
