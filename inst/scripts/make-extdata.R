# Makes the example data from Bioconductor's ALL package.
# Usage: Rscript make-extdata.R [output folder]

folder <- c(commandArgs(trailingOnly = TRUE), "inst/extdata")[1]
suppressMessages(library(Biobase))
study <- get(utils::data("ALL", package = "ALL"))
b_cell <- study[, startsWith(as.character(study$BT), "B") & study$mol.biol %in% c("BCR/ABL", "NEG")]
t_cell <- study[, startsWith(as.character(study$BT), "T")]
probes <- sort(order(apply(exprs(b_cell), 1, stats::var), decreasing = TRUE)[1:2000])

write_cells <- function(arrays, name) {
  cells <- round(exprs(arrays)[probes, ], 2)
  table <- data.frame(probe = rownames(cells), cells, check.names = FALSE)
  data.table::fwrite(table, file.path(folder, name))
}
write_cells(b_cell, "all_bcr_expression.csv.gz")
write_cells(t_cell, "all_t_cell_expression.csv.gz")
data.table::fwrite(
  data.frame(sample = sampleNames(b_cell), subtype = b_cell$mol.biol),
  file.path(folder, "all_bcr_samples.csv")
)
