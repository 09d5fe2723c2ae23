# Each building block beside its fastest peer. Each part also runs alone.
run_suites(paste0("blocks-", c("clusters", "measures", "low-rank")))
