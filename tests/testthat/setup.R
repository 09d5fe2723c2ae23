# Without a time zone, loading lubridate asks the system for one, which warns in a container.
withr::local_envvar(TZ = "UTC", .local_envir = teardown_env())
