# Reruns the experiments of both papers, and prints their tables.
# Usage: Rscript bench/papers/run.R [part ...] [folder with the GSE6631 files]
# Parts: simulation1 simulation2 simulation3 head_neck optimisers densities classifiers
# A rival whose package is not installed is left out, with a message.
source("bench/common.R")
source("bench/papers/rivals.R")
source("bench/papers/beta-nbc.R")
source("bench/papers/orkde.R")

run_parts(list(
  simulation1 = simulation1,
  simulation2 = simulation2,
  simulation3 = simulation3,
  head_neck = head_neck,
  optimisers = optimisers,
  densities = densities,
  classifiers = classifiers
))
