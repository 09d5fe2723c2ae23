# Counts from Shen et al. (2007).

# Table 3: six labels for each of 358 subjects.
shen_labels <- function() {
  kmeans <- c(1, 2, 3, 3, 3, 1, 2, 2, 1, 2, 2, 3, 3, 1, 2, 2, 2, 3, 3)
  em <- c(3, 2, 2, 1, 1, 2, 2, 2, 1, 1, 2, 2, 1, 1, 1, 3, 3, 3, 1)
  prototypes <- data.frame(
    kmeans_f = kmeans, kmeans_s = kmeans,
    tree_f = c(1, 1, 1, 1, 1, 1, 3, 1, 1, 1, 2, 1, 2, 1, 1, 1, 1, 1, 2),
    tree_s = c(1, 2, 2, 2, 1, 1, 5, 1, 1, 2, 4, 1, 3, 2, 1, 1, 2, 1, 4),
    em_f = em, em_s = em
  )
  prototypes[rep(1:19, c(123, 90, 52, 32, 12, 9, 8, 6, 5, 5, 4, 3, 3, 1, 1, 1, 1, 1, 1)), ]
}

# Table 4: clusters against clinical diagnoses.
shen_diagnoses <- function() {
  counts <- c(76, 19, 14, 16, 0, 21, 2, 4, 2, 9, 2, 3, 10, 17, 7, 6, 0, 0, 1, 1)
  cells <- expand.grid(cluster = 1:4, diagnosis = c("Autism", "Asperger", "PDD-NOS", "PDD", "ADHD"))
  cells[rep(seq_along(counts), counts), ]
}
