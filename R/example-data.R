#' Example data: leukaemia with and without the BCR/ABL fusion
#'
#' The 79 B-cell acute lymphoblastic leukaemias of Chiaretti and others (2004) that have the
#' BCR/ABL fusion or no known abnormality (NEG), and the 33 T-cell leukaemias of the same study.
#' Values are log2 RMA intensities of the 2,000 probes that vary most among the 79, chosen without
#' the labels. They come from the Bioconductor package ALL by Xiaochun Li (Artistic-2.0);
#' `system.file("scripts", "make-extdata.R", package = "sturdybayes")` makes the files.
#'
#' @return A list of `x`, 79 samples by 2,000 probes; `y`, their classes; and `t_cell`, 33 samples
#'   of a disease that a model of `x` has never seen.
#' @references Chiaretti S, Li X, Gentleman R, Vitale A, Vignetti M, Mandelli F, Ritz J, Foa R
#'   (2004). Gene expression profile of adult T-cell acute lymphocytic leukemia identifies distinct
#'   subsets of patients with different response to therapy and survival. Blood 103(7).
#' @examples
#' leukaemia <- example_leukaemia()
#' table(leukaemia$y)
#' @export
example_leukaemia <- function() {
  path <- function(name) system.file("extdata", name, package = "sturdybayes", mustWork = TRUE)
  list(
    x = read_expression(path("all_bcr_expression.csv.gz")),
    y = unname(read_labels(path("all_bcr_samples.csv"), "subtype")),
    t_cell = read_expression(path("all_t_cell_expression.csv.gz"))
  )
}
