# Times one of the package's functions beside the fastest of its peers.

is_peer_installed <- function(package) {
  is_installed <- suppressMessages(requireNamespace(package, quietly = TRUE))
  if (!is_installed) message("Skipping a peer that is not installed: ", package)
  is_installed
}

# `peers` is a list of functions, named as package::function. `get_peer_cost` takes a peer's result
# and `get_cost` that of `run`. Returns one table row, or NULL if no peer is installed.
compare_with_peers <- function(name, input, run, peers, get_peer_cost = NULL,
                               get_cost = function(fit) glance(fit)$cost) {
  packages <- ifelse(grepl("::", names(peers)), sub("::.*", "", names(peers)), "base")
  peers <- peers[vapply(packages, is_peer_installed, NA)]
  if (length(peers) == 0) return(NULL)
  measurement <- measure_run(run)
  peer_measurements <- lapply(peers, function(run_peer) {
    result <- measure_run(run_peer)
    if (inherits(result$value, "external_measurement")) result$value else result
  })
  fastest_index <- which.min(vapply(peer_measurements, `[[`, 1, "seconds"))
  peer <- peer_measurements[[fastest_index]]
  cost_ratio <- NA
  if (!is.null(get_peer_cost)) cost_ratio <- get_cost(measurement$value) / get_peer_cost(peer$value)
  row <- new_table(
    Function = name, Input = input,
    "phenostrata (ms)" = format_significant(1000 * measurement$seconds),
    "Fastest peer" = names(peers)[fastest_index],
    "Peer (ms)" = format_significant(1000 * peer$seconds),
    "Speed-up" = format_significant(peer$seconds / measurement$seconds, 2),
    "Cost ratio" = format_decimal(cost_ratio, 4),
    "MB: phenostrata / peer" = sprintf(
      "%.0f / %s", measurement$megabytes, format_decimal(peer$megabytes, 0)
    )
  )
  message(paste(row, collapse = "  "))
  row
}

# A peer in another process reports its own time, which excludes the transfer of the data.
new_external_measurement <- function(value, seconds) {
  structure(list(value = value, seconds = seconds, megabytes = NA), class = "external_measurement")
}
