#include <cmath>

#include "bind.h"

using namespace sturdy;

// Positions of the columns that are not bare numbers. R needs to look only at these.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_unusual_columns(SEXP columns) {
  std::vector<int> unusual;
  for (int j = 0; j < Rf_length(columns); ++j) {
    SEXP column = VECTOR_ELT(columns, j);
    const int type = TYPEOF(column);
    const bool number = type == REALSXP || type == INTSXP || type == LGLSXP;
    if (!number || Rf_isObject(column) || Rf_isArray(column)) unusual.push_back(j + 1);
  }
  return unusual;
}

// Positions of the genes that hold exactly these values.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_genes_equal_to(SEXP view, SEXP values) {
  const CellView cells = as_view(view);
  const double* wanted = as_column(values, cells.samples());
  std::vector<int> equal;
  if (cells.samples() == 0) return equal;
  const Matrix first(cells.genes(), 1);
  cells.read(0, 0, first);
  Doubles gene(cells.samples());
  for (int g = 0; g < cells.genes(); ++g) {
    if (first(g, 0) != wanted[0]) continue;
    cells.read(g, 0, {gene.data(), 1, cells.samples(), 1});
    if (std::equal(gene.begin(), gene.end(), wanted)) equal.push_back(g + 1);
  }
  return equal;
}

// Genes by samples, on the scale of the model.
// [[Rcpp::export(rng = false)]]
SEXP cpp_read_cells(SEXP view, SEXP transform, SEXP offsets) {
  const CellView cells = as_view(view);
  const Transform to_scale = as_transform(transform, cells.genes());
  const double* shift = as_column(offsets, cells.samples());
  const Result out(cells.genes(), cells.samples());
  cells.read(0, 0, out);
  for (Index i = 0; i < out.cols; ++i) {
    to_scale.apply(out.col(i), out.rows, shift != nullptr ? shift[i] : 0);
  }
  return out;
}
