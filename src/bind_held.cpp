#include "bind.h"
#include "core/cells/subgroups.h"

using namespace sturdy;

HeldCells& sturdy::as_held_cells(SEXP held) { return *Rcpp::XPtr<HeldCells>(held).checked_get(); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_new_cells(int genes, int samples) {
  return Rcpp::XPtr<HeldCells>(new HeldCells(genes, samples));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_dense_cells(SEXP view, SEXP runner) {
  const SparseView cells = as_sparse_view(view);
  const Index rows = Rf_xlength(field(view, cells.lines_are_genes ? "samples" : "genes"));
  const Rcpp::XPtr<HeldCells> dense(new HeldCells(rows, length(cells.lines)));
  make_dense(cells, Runner(runner), dense->value);
  return dense;
}

// [[Rcpp::export(rng = false)]]
void cpp_free_cells(SEXP held) { Rcpp::XPtr<HeldCells>(held).release(); }

// Cleans arrays, and puts some of their `genes` in the given `samples` of `held`. Returns their
// diagnostics, and the far cells of those that are `searched`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_clean_into(SEXP view, SEXP offsets, SEXP stages, SEXP held, SEXP genes, SEXP samples,
                          const std::vector<int>& searched, SEXP runner) {
  const CellView cells = as_view(view);
  const CellModel model = as_cell_model(stages, cells.genes());
  HeldCells& to = as_held_cells(held);
  const Indices rows = as_rows(genes, cells.genes());
  const Indices columns = as_rows(samples, to.value.cols);
  if (to.value.rows != length(rows) || length(columns) != cells.samples() ||
      searched.size() != columns.size()) {
    Rcpp::stop("The cells do not fit.");
  }
  const Matrix diagnostics(kDiagnostics, cells.samples());
  std::vector<FarCells> far(columns.size());
  for_each_arrays(cells, as_column(offsets, cells.samples()), model, Runner(runner), diagnostics,
                  [&](const Arrays& block, Index first) {
                    finish_cells(model, block);
                    for (Index i = 0; i < block.z.cols; ++i) {
                      const Arrays own = block.part(i, 1);
                      to.store(columns[first + i], own, rows);
                      if (searched[first + i] != 0)
                        far[first + i] = far_cells(own.z.data, own.z.rows);
                    }
                  });
  return named_list({{"diagnostics", wrap_diagnostics(diagnostics)}, {"far", far}});
}

// Copies some `genes` of each array in `from` to the given `samples` of `to`.
// [[Rcpp::export(rng = false)]]
void cpp_copy_cells(SEXP from, SEXP genes, SEXP to, SEXP samples, SEXP runner) {
  const HeldCells& source = as_held_cells(from);
  HeldCells& target = as_held_cells(to);
  const Indices rows = as_rows(genes, source.value.rows);
  const Indices columns = as_rows(samples, target.value.cols);
  if (length(rows) != target.value.rows || length(columns) != source.value.cols) {
    Rcpp::stop("The cells do not fit.");
  }
  const Runner executor(runner);
  const Matrix room(source.value.rows, 2 * executor.threads());
  executor.run(length(columns), real(length(columns) * room.rows), [&](Index i, Index worker) {
    target.store(columns[i], source.expand(i, room.columns(2 * worker, 2)), rows);
  });
}

// How many cells that cleaning had moved get their whole weight back from the markers.
// [[Rcpp::export(rng = false)]]
double cpp_count_restored(SEXP held, SEXP markers) {
  const HeldCells& cells = as_held_cells(held);
  const GeneMarkers own(as_markers(markers, cells.value.rows), cells.value.rows);
  double count = 0;
  for (Index i = 0; i < cells.value.cols; ++i) {
    for (MovedCell cell : cells.moved[i]) {
      double value = cells.value(cell.gene, i);
      own.restore(cell.gene, cell.z, value, cell.weight);
      if (cell.weight == 1 && std::abs(value - cells.value(cell.gene, i)) > 1e-9) ++count;
    }
  }
  return count;
}
