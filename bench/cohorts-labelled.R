# Real tables with known classes. Each loader returns `data` and `truth`.

split_truth <- function(table, truth, drop = NULL, max_rows = 1000) {
  table <- as.data.frame(table)
  table <- table[!is.na(table[[truth]]), ]
  set.seed(1)
  table <- table[sort(utils::head(sample(nrow(table)), max_rows)), ]
  list(data = table[setdiff(names(table), c(truth, drop))], truth = factor(table[[truth]]))
}

load_cran_cohort <- function(name, package, ...) split_truth(load_cran_data(name, package), ...)

# Expression arrays are reduced to the `gene_count` genes with the highest variance, as is usual.
select_variable_genes <- function(x, truth, gene_count = 300) {
  x <- unname(x[, order(-apply(x, 2, stats::var))[seq_len(gene_count)]])
  data <- stats::setNames(as.data.frame(x), paste0("g", seq_len(gene_count)))
  list(data = data, truth = factor(truth))
}

# From the UCI Machine Learning Repository, by Ilter and Guvenir.
load_dermatology <- function() {
  table <- as.data.frame(load_cran_data("dermatology", "ICGE"))
  table$family.hist <- factor(table$family.hist, 0:1, c("no", "yes"))
  table$disease <- c(
    "psoriasis", "seborrheic_dermatitis", "lichen_planus", "pityriasis_rosea",
    "chronic_dermatitis", "pityriasis_rubra_pilaris"
  )[table$disease]
  split_truth(table, "disease")
}

# From the same repository, by Barreto, da Rocha Neto and da Mota.
load_vertebral <- function() {
  cohort <- load_cran_cohort("spine", "fdm2id", "Classif3", "Classif2")
  names(cohort$data) <- c(
    "pelvic_incidence", "pelvic_tilt", "lumbar_lordosis_angle", "sacral_slope", "pelvic_radius",
    "degree_spondylolisthesis"
  )
  cohort
}

# The default protocol was tuned on these, on `tuning_cohorts`, and on the UCI arrhythmia data,
# which are not on CRAN.
development_cohorts <- list(
  dermatology = load_dermatology,
  wdbc = \() split_truth(load_installed_data("wdbc", "mclust"), "Diagnosis", "ID"),
  thyroid = \() split_truth(load_installed_data("thyroid", "mclust"), "Diagnosis"),
  diabetes = \() split_truth(load_installed_data("diabetes", "mclust"), "class"),
  biopsy = \() split_truth(MASS::biopsy, "class", "ID"),
  vertebral = load_vertebral,
  heart = \() split_truth(transform(load_cran_data("heart", "kmed"), class = class > 0), "class"),
  athletes = \() load_cran_cohort("ais", "sn", "sex", "sport"),
  body = \() load_cran_cohort("body", "gclus", "Gender"),
  hemophilia = \() load_cran_cohort("hemophilia", "rrcov", "gr"),
  leukemia = \() with(load_cran_data("leukemia", "plsgenomics"), select_variable_genes(X, Y)),
  tissue = \() {
    with(load_cran_data("tissue_gene_expression", "dslabs"), select_variable_genes(x, y))
  },
  mouse_lipids = \() {
    with(load_cran_data("nutrimouse", "whitening"), split_truth(cbind(lipid, diet), "diet"))
  },
  crabs = \() {
    crabs <- transform(MASS::crabs, class = interaction(sp, sex))
    split_truth(crabs, "class", c("sp", "sex", "index"))
  },
  penguins = \() {
    penguins <- load_cran_data("penguins", "modeldata")
    split_truth(penguins[!is.na(penguins$body_mass_g), ], "species", c("island", "sex"))
  },
  seeds = \() load_cran_cohort("seeds", "datasetsICR", "variety"),
  wine = \() load_cran_cohort("wine", "pgmm", "Type"),
  oils = \() load_cran_cohort("oils", "modeldata", "class"),
  election = \() {
    voters <- load_cran_data("election", "poLCA")
    voters <- voters[voters$VOTE3 %in% 1:2, ][1:800, ]
    list(data = as.data.frame(lapply(voters[1:12], as.integer)), truth = factor(voters$VOTE3))
  }
)

tuning_cohorts <- list(
  iris = \() split_truth(datasets::iris, "Species"),
  zoo = \() load_cran_cohort("Zoo", "mlbench", "type"),
  ionosphere = \() load_cran_cohort("Ionosphere", "mlbench", "Class"),
  vehicle = \() load_cran_cohort("Vehicle", "mlbench", "Class"),
  pima = \() split_truth(rbind(MASS::Pima.tr, MASS::Pima.te), "type"),
  olitos = \() load_cran_cohort("olitos", "rrcov", "grp"),
  students = \() split_truth(MASS::survey, "Sex"),
  cells = \() load_cran_cohort("cells", "modeldata", "class", "case", max_rows = 600),
  pottery = \() load_cran_cohort("pottery", "rrcov", "origin"),
  olive_areas = \() load_cran_cohort("olive", "pgmm", "Area", "Region"),
  soybean = \() load_cran_cohort("Soybean", "mlbench", "Class"),
  mouse_genes = \() {
    with(load_cran_data("nutrimouse", "whitening"), split_truth(cbind(gene, genotype), "genotype"))
  }
)

# These were listed before the protocol was designed. Tune nothing on them.
held_out_cohorts <- list(
  banknote = \() split_truth(load_installed_data("banknote", "mclust"), "Status"),
  coffee = \() load_cran_cohort("coffee", "pgmm", "Variety", "Country"),
  fish = \() load_cran_cohort("fish", "rrcov", "Species"),
  salmon = \() load_cran_cohort("salmon", "rrcov", "Origin"),
  wolves = \() load_cran_cohort("wolves", "rrcov", "class", c("location", "sex")),
  fruit = \() load_cran_cohort("fruit", "rrcov", "cultivar", max_rows = 500),
  colon = \() with(load_cran_data("Colon", "plsgenomics"), select_variable_genes(X, Y)),
  childhood_tumours = \() with(load_cran_data("SRBCT", "plsgenomics"), select_variable_genes(X, Y)),
  house_votes = \() load_cran_cohort("HouseVotes84", "mlbench", "Class"),
  glass = \() load_cran_cohort("Glass", "mlbench", "Type"),
  satellite = \() load_cran_cohort("Satellite", "mlbench", "classes", max_rows = 600),
  splice_junctions = \() load_cran_cohort("DNA", "mlbench", "Class", max_rows = 600),
  cats = \() split_truth(MASS::cats, "Sex"),
  scat = \() {
    load_cran_cohort("scat", "modeldata", "Species", c("Month", "Year", "Site", "Location"))
  },
  alzheimer = \() load_cran_cohort("ad_data", "modeldata", "Class"),
  customers = \() load_cran_cohort("customers", "datasetsICR", "Channel", "Region"),
  crickets = \() load_cran_cohort("crickets", "modeldata", "species"),
  urine = \() split_truth(boot::urine, "r")
)

load_cohorts <- function(loaders) lapply(loaders, function(load) load())
