#pragma once

#include <Rcpp/Lighter>

#include "core/cells/held_cells.h"
#include "core/classify/rule.h"
#include "core/numeric/stored_cells.h"

// Maps R's memory for the core. Shapes are checked here, so that a damaged model cannot crash R.
namespace sturdy {

constexpr Index kAny = -1;

// A double matrix, or a vector as one column.
Input as_input(SEXP x, Index rows = kAny, Index cols = kAny);
// Only for matrices that the package made itself.
Output as_output(SEXP x, Index rows, Index cols);
// Null for NULL.
const double* as_column(SEXP x, Index rows);
Doubles as_doubles(SEXP x);
// From R's positions, which start at 1; NA becomes -1.
Indices as_indices(SEXP x, Index limit);
// The same, for positions of which none may be NA.
Indices as_rows(SEXP x, Index limit);
Classes as_classes(SEXP factor, Index samples);
SEXP field(SEXP list, const char* name);

CellView as_view(SEXP view);
// For a view of a dgCMatrix that has no gene or sample twice.
SparseView as_sparse_view(SEXP view);
Transform as_transform(SEXP transform, Index genes);
Markers as_markers(SEXP markers, Index genes);
Signature as_signature(SEXP signature, Index genes);
Subgroup as_subgroup(SEXP subgroup, Index genes);
// From a list of the `normaliser` and the `cell_model`.
CellModel as_cell_model(SEXP stages, Index genes);
Cells as_cells(SEXP cells);
DensityTables as_tables(SEXP tables, Index genes, Index classes);
DensityOptions as_density_options(SEXP options);

// A new R matrix that the core can write to.
class Result : public Output {
 public:
  Result(Index row_count, Index col_count);
  // Names the columns.
  Result(Index row_count, const std::vector<std::string>& names);
  operator SEXP() const { return matrix_; }

 private:
  Rcpp::NumericMatrix matrix_;
};

// Held cells live outside R's heap, since its collector can cost more than the fit. R frees them
// with cpp_free_cells(). A dense copy of sparse cells is held too, in its data's orientation.
HeldCells& as_held_cells(SEXP held);

struct Field {
  const char* name;
  Rcpp::RObject value;

  template <typename T>
  Field(const char* field_name, const T& field_value)
      : name(field_name), value(Rcpp::wrap(field_value)) {}
};

// To R's positions.
Rcpp::IntegerVector wrap_indices(const Indices& indices);
Rcpp::List named_list(std::initializer_list<Field> fields);
// A vector for each diagnostic, with an entry for each array.
Rcpp::List wrap_diagnostics(Input diagnostics);

// Runs loops on RcppParallel's threads, and returns to R often to allow interrupts and progress.
class Runner : public Executor {
 public:
  explicit Runner(SEXP runner);
  Index threads() const override { return threads_; }
  void run(Index items, double cells, const Body& body) const override;

 private:
  Index threads_;
  SEXP tick_;
};

}  // namespace sturdy
