# A class's signature is the genes in which it stands apart from every other class; see
# src/core/cells/signature.h. A sample of a class that training never saw lacks all of them.

signature_genes <- 50

# A signature for each class of a training set, over the places of its held genes.
class_signatures <- function(set) {
  classes <- nlevels(set$y)
  best <- seq_len(min(length(set$genes), 250 * classes))
  means <- set$summary[best, seq_len(classes), drop = FALSE]
  means[is.na(means)] <- 0
  scale <- set$summary[best, 2 * classes + 2]
  all <- join_blocks(lapply(c(-1, 1), function(side) {
    outermost <- cbind(best, max.col(side * means, "first"))
    gap <- side * means[outermost] - row_max(replace(side * means, outermost, -Inf))
    # Other kinds of sample often lack a gene that a class lacks, but seldom have one that it has.
    size <- gap / scale * if (side > 0) 1 else 0.3
    list(
      gene = set$genes[best], mean = means[outermost], gap = side * gap, weight = size^2,
      class = outermost[, 2]
    )
  }))
  ranked <- order(-all$weight)[seq_len(sum(all$weight > 0, na.rm = TRUE))]
  lapply(unname(split(ranked, factor(all$class[ranked], seq_len(classes)))), function(own) {
    lapply(all[1:4], `[`, utils::head(own, signature_genes))
  })
}

# How much each training sample lacks of its class's signature, as found without it.
held_out_shortfalls <- function(sets, y) {
  unlist(lapply(sets, function(set) {
    Map(class_signatures(set), split(set$held_out, y[set$held_out]), f = function(signature, rows) {
      cpp_shortfalls(set$cells$held, signature, rows)
    })
  }))
}

move_signatures <- function(signatures, from, to) {
  lapply(signatures, function(own) replace(own, "gene", list(match(from[own$gene], to))))
}
