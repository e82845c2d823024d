# Classification tasks from data that CRAN and Bioconductor packages ship, on a log scale.

# The 2,000 most variable genes, chosen without the labels, and the classes of 5 or more samples.
new_task <- function(x, y) {
  keep <- y %in% names(which(table(y) >= 5))
  x <- as.matrix(x)[keep, ]
  x <- x[, utils::head(order(-apply(x, 2, stats::var)), 2000)]
  dimnames(x) <- list(NULL, paste0("g", seq_len(ncol(x))))
  list(x = x, y = factor(make.names(y[keep])))
}

accuracy_sets <- function() {
  from_list <- function(name, package) {
    do.call(new_task, unname(package_data(name, package)[c("x", "y")]))
  }
  from_eset <- function(study, labels) new_task(t(Biobase::exprs(study)), labels)
  all <- package_data("ALL", "ALL")
  bladder <- package_data("bladderdata", "bladderbatch", "bladderEset")
  muscle <- function(name) package_data(name, "HSMMSingleCell")
  two <- function(name, package, object) {
    do.call(new_task, unname(package_data(name, package, object)))
  }
  golub <- package_data("golub", "multtest", c("golub", "golub.cl"))
  cell_lines <- package_data("NCI60", "ISLR")
  list(
    `BCR/ABL` = do.call(new_task, all_leukaemia()[1:2]),
    `ALL stage` = from_eset(all, ifelse(all$BT %in% paste0("B", 1:4), as.character(all$BT), NA)),
    Colon = two("colon", "rda", c("colon.x", "colon.y")),
    Brain = two("brain", "rda", c("brain.x", "brain.y")),
    Golub = new_task(t(golub$golub), golub$golub.cl),
    Lymphoma = from_list("lymphoma", "spls"),
    Prostate = from_list("prostate", "spls"),
    NCI60 = new_task(cell_lines$data, cell_lines$labs),
    Bladder = from_eset(bladder, bladder$outcome),
    `ALL fusion` = from_eset(all, all$mol.biol),
    `ALL resistance` = from_eset(all, all$mdr),
    `ALL karyotype` = from_eset(all, all$cyto.normal),
    `ALL sex` = from_eset(all, all$sex),
    Tissues = from_list("tissue_gene_expression", "dslabs"),
    Myoblasts = new_task(t(log2(muscle("HSMM_expr_matrix") + 1)), muscle("HSMM_sample_sheet")$Hours)
  )
}
