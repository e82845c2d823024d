# Cells are cleaned without their labels, so a small class's own genes look damaged. Markers give
# such cells back; src/core/cells/markers.h has their fields. A gene may have one on each side.

# The markers of the genes in `from` that are also in `to`, by their places there.
move_markers <- function(markers, from, to) {
  place <- match(from[markers$gene], to)
  if (!is.null(markers)) lapply(replace(markers, "gene", list(place)), `[`, !is.na(place))
}

# Markers for genes whose cells were not held, which no rule uses: where a class lies well to one
# side of the range, its own range counts too. Otherwise outliers() would report a whole class.
class_markers <- function(range, estimates, genes) {
  join_blocks(lapply(c(-1, 1), function(side) {
    standard <- function(values) values[genes, , drop = FALSE] * range[genes, "precision"]
    centre <- side * standard(estimates$centre - range[, "centre"])
    outermost <- cbind(seq_along(genes), max.col(replace(centre, is.na(centre), -Inf), "first"))
    scale <- standard(estimates$scale)[outermost]
    markers <- list(
      gene = genes, side = rep(side, length(genes)), limit = side * (centre[outermost] + 3 * scale),
      fade = 1 / (1.5 * scale), share = ramp(centre[outermost], c(1, 2))
    )
    lapply(markers, `[`, which(markers$share > 0))
  }))
}

# The share of a training set's cells that stay outlying once its markers are restored.
outlying_share <- function(set) {
  restored <- cpp_count_restored(set$cells$held, set$markers)
  (set$cells$counts[["outlying"]] - restored) / set$cells$counts[["present"]]
}
