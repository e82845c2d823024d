# Cells that are far together in the same few samples are biology, such as a fusion, not damage.
# src/core/cells/signature.h has a subgroup's fields. Labels play no part in finding them.

# They are sought among at most so many samples, and described by at most so many members.
most_subgroup_search <- 1000
most_described_members <- 15
# A sample's subgroups are the bits of one number.
most_subgroups <- 30

searched_samples <- function(training) {
  if (!is.null(training$key)) spread_through(order(training$key), most_subgroup_search)
}

# `far` has the far cells of each of the searched samples.
find_subgroups <- function(training, far) {
  searched <- searched_samples(training)
  subgroups <- lapply(cpp_find_biclusters(far, n_genes(training$source), most_subgroups), \(found) {
    rows <- searched[spread_through(found$samples, most_described_members)]
    view <- source_view(keep_samples(training$source, rows))
    cpp_describe_subgroup(view, training$offsets[rows], training, found$cells)
  })
  Filter(function(subgroup) length(subgroup$signature$gene) > 1, subgroups)
}

# The subgroups that some of the samples belong to: their `samples`, and their `genes`, the most
# extreme first. `bits` is the samples' diagnostic.
report_subgroups <- function(subgroups, bits, samples, features) {
  found <- Map(subgroups, seq_along(subgroups), f = function(subgroup, place) {
    signature <- subgroup$signature
    list(
      samples = samples[which(bits %/% 2^(place - 1) %% 2 == 1)],
      genes = features[signature$gene[order(-abs(signature$mean))]]
    )
  })
  Filter(function(subgroup) length(subgroup$samples) > 0, found)
}
