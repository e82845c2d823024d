#include <cstring>
#include <tuple>

#include "bind.h"

namespace sturdy {
namespace {

void require(bool condition) {
  if (!condition) Rcpp::stop("The model or the data are damaged: a part has the wrong shape.");
}

Line line_of(SEXP x, Index start, Index cells) {
  require(Rf_xlength(x) >= start + cells);
  if (TYPEOF(x) == REALSXP) return {REAL_RO(x) + start, nullptr};
  require(TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP);
  return {nullptr, (TYPEOF(x) == INTSXP ? INTEGER_RO(x) : LOGICAL_RO(x)) + start};
}

// The first cell of a matrix, and its size. The columns of a list are apart, and checked one by
// one.
std::tuple<Line, Index, Index> table_of(SEXP data) {
  if (TYPEOF(data) == VECSXP) return {{}, std::numeric_limits<int>::max(), Rf_xlength(data)};
  if (TYPEOF(data) != EXTPTRSXP) return {line_of(data, 0, 0), Rf_nrows(data), Rf_ncols(data)};
  const Input held = as_held_cells(data).value;
  return {{held.data, nullptr}, held.rows, held.cols};
}

Imputer as_imputer(SEXP imputer, Index genes) {
  if (Rf_isNull(imputer)) return {};
  const Input rates = as_input(field(imputer, "mild_rates"), 2, 1);
  return {as_rows(field(imputer, "predictors"), genes),
          as_input(field(imputer, "loadings"), genes),
          as_input(field(imputer, "leverage"), genes, 1).data,
          as_input(field(imputer, "range"), genes, kRangeColumns),
          {rates(0, 0), rates(1, 0)}};
}

std::optional<AlignmentReference> as_alignment_reference(SEXP reference) {
  if (Rf_isNull(reference)) return {};
  const auto get_number = [&](const char* name) {
    return Rcpp::as<double>(field(reference, name));
  };
  return AlignmentReference{get_number("median_log_scale"),
                            get_number("log_scale_tolerance"),
                            get_number("median_log_z_score_sd"),
                            get_number("max_log_z_score_sd"),
                            get_number("max_log_misfit"),
                            get_number("median_correlation"),
                            get_number("flatness"),
                            get_number("full_shift"),
                            get_number("min_blend_weight"),
                            get_number("clear_log_scale"),
                            get_number("raw_span"),
                            get_number("raw_value"),
                            get_number("raw_fraction"),
                            Rcpp::as<bool>(field(reference, "is_log_scale")),
                            Rcpp::as<bool>(field(reference, "is_log_ratio"))};
}

template <typename T>
std::vector<T> each_of(SEXP list, Index genes, T (*convert)(SEXP, Index)) {
  require(Rf_isNull(list) || TYPEOF(list) == VECSXP);
  std::vector<T> out;
  for (Index i = 0; i < Rf_xlength(list); ++i) out.push_back(convert(VECTOR_ELT(list, i), genes));
  return out;
}

}  // namespace

Input as_input(SEXP x, Index rows, Index cols) {
  require(TYPEOF(x) == REALSXP);
  const Input input{REAL_RO(x), Rf_nrows(x), Rf_ncols(x), Rf_nrows(x)};
  require((rows == kAny || rows == input.rows) && (cols == kAny || cols == input.cols));
  return input;
}

Output as_output(SEXP x, Index rows, Index cols) {
  const Input shape = as_input(x, rows, cols);
  return {REAL(x), shape.rows, shape.cols, shape.stride};
}

const double* as_column(SEXP x, Index rows) {
  return Rf_isNull(x) ? nullptr : as_input(x, rows, 1).data;
}

Doubles as_doubles(SEXP x) { return Rf_isNull(x) ? Doubles() : Rcpp::as<Doubles>(x); }

Indices as_indices(SEXP x, Index limit) {
  require(TYPEOF(x) == INTSXP);
  const int* positions = INTEGER_RO(x);
  Indices indices(Rf_xlength(x));
  for (Index i = 0; i < length(indices); ++i) {
    require(positions[i] == NA_INTEGER || (positions[i] >= 1 && positions[i] <= limit));
    indices[i] = positions[i] == NA_INTEGER ? -1 : positions[i] - 1;
  }
  return indices;
}

Indices as_rows(SEXP x, Index limit) {
  Indices rows = as_indices(x, limit);
  require(std::count(rows.begin(), rows.end(), -1) == 0);
  return rows;
}

Classes as_classes(SEXP factor, Index samples) {
  const Index count = Rf_nlevels(factor);
  require(Rf_xlength(factor) == samples && count > 0);
  return {as_indices(factor, count), count};
}

SEXP field(SEXP list, const char* name) {
  require(TYPEOF(list) == VECSXP);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (Index i = 0; i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

CellView as_view(SEXP view) {
  SEXP data = field(view, "data");
  const bool by_gene = Rcpp::as<bool>(field(view, "genes_in_columns"));
  const bool is_list = TYPEOF(data) == VECSXP;
  const auto [whole, rows, cols] = table_of(data);
  const Indices columns = as_indices(field(view, by_gene ? "genes" : "samples"), cols);
  CellView out{std::vector<Line>(columns.size()),
               as_indices(field(view, by_gene ? "samples" : "genes"), rows), by_gene};
  Index reach = 0;
  for (const Index position : out.positions) reach = std::max(reach, position + 1);
  for (Index j = 0; j < length(columns); ++j) {
    if (columns[j] < 0) continue;
    if (is_list) {
      out.lines[j] = line_of(VECTOR_ELT(data, columns[j]), 0, reach);
    } else if (whole.doubles != nullptr) {
      out.lines[j].doubles = whole.doubles + columns[j] * rows;
    } else {
      out.lines[j].integers = whole.integers + columns[j] * rows;
    }
  }
  return out;
}

SparseView as_sparse_view(SEXP view) {
  const Rcpp::S4 data = field(view, "data");
  const Rcpp::IntegerVector size = data.slot("Dim");
  const Rcpp::IntegerVector starts = data.slot("p");
  const Rcpp::IntegerVector rows = data.slot("i");
  const bool by_gene = Rcpp::as<bool>(field(view, "genes_in_columns"));
  SparseView out{starts.begin(),
                 rows.begin(),
                 as_column(data.slot("x"), rows.size()),
                 as_rows(field(view, by_gene ? "genes" : "samples"), size[1]),
                 Indices(size[0], -1),
                 by_gene};
  const Indices chosen = as_indices(field(view, by_gene ? "samples" : "genes"), size[0]);
  for (Index r = 0; r < length(chosen); ++r) out.row_places.at(chosen[r]) = r;
  return out;
}

Transform as_transform(SEXP transform, Index genes) {
  return {Rcpp::as<bool>(field(transform, "log")),
          Rcpp::as<double>(field(transform, "pseudocount")),
          as_column(field(transform, "logged"), genes),
          as_column(field(transform, "shifted"), genes),
          Rcpp::as<double>(field(transform, "share")),
          Rcpp::as<bool>(field(transform, "optional")),
          Rcpp::as<bool>(field(transform, "negate"))};
}

Markers as_markers(SEXP markers, Index genes) {
  if (Rf_isNull(markers)) return {};
  const Indices gene = as_rows(field(markers, "gene"), genes);
  const auto column = [&](const char* name) {
    return as_input(field(markers, name), length(gene), 1).data;
  };
  const std::array columns{column("side"), column("limit"), column("fade"), column("share")};
  Markers out;
  for (Index m = 0; m < length(gene); ++m) {
    out.push_back({gene[m], columns[0][m], columns[1][m], columns[2][m], columns[3][m]});
  }
  return out;
}

Signature as_signature(SEXP signature, Index genes) {
  const Indices gene = as_rows(field(signature, "gene"), genes);
  const auto column = [&](const char* name) {
    return as_input(field(signature, name), length(gene), 1).data;
  };
  const std::array columns{column("mean"), column("gap"), column("weight")};
  Signature out;
  for (Index r = 0; r < length(gene); ++r) {
    out.push_back({gene[r], columns[0][r], columns[1][r], columns[2][r]});
  }
  return out;
}

Subgroup as_subgroup(SEXP subgroup, Index genes) {
  Subgroup out{as_signature(field(subgroup, "signature"), genes),
               as_rows(field(subgroup, "genes"), genes), as_doubles(field(subgroup, "limits"))};
  require(out.genes.size() == out.limits.size());
  return out;
}

CellModel as_cell_model(SEXP stages, Index genes) {
  SEXP normaliser = field(stages, "normaliser");
  SEXP reference = field(normaliser, "reference");
  SEXP model = field(stages, "cell_model");
  return {as_transform(normaliser, genes),
          Rf_isNull(reference) ? Input() : as_input(reference, genes, kReferenceColumns),
          as_input(field(model, "range"), genes, kRangeColumns),
          as_imputer(field(model, "imputer"), genes),
          as_input(field(model, "misfit_weight"), genes, 1).data,
          as_column(field(model, "signal"), genes),
          as_markers(field(model, "markers"), genes),
          as_column(field(model, "censored"), genes),
          each_of(field(model, "signatures"), genes, as_signature),
          each_of(field(model, "subgroups"), genes, as_subgroup),
          as_alignment_reference(field(model, "alignment"))};
}

Cells as_cells(SEXP cells) {
  const Input value = as_input(field(cells, "value"));
  return {value, as_input(field(cells, "weight"), value.rows, value.cols)};
}

DensityTables as_tables(SEXP tables, Index genes, Index classes) {
  const Input values = as_input(field(tables, "values"), kAny, genes);
  require(values.rows >= 2 * classes);
  return {as_input(field(tables, "lattice"), kLatticeRows, genes), values};
}

DensityOptions as_density_options(SEXP options) {
  const auto choice = [&](const char* name) { return Rcpp::as<int>(field(options, name)) - 1; };
  return {Rcpp::as<bool>(field(options, "adaptive")), static_cast<Loss>(choice("loss")),
          static_cast<Criterion>(choice("criterion")), Rcpp::as<double>(field(options, "adjust"))};
}

Result::Result(Index row_count, Index col_count)
    : matrix_(Rcpp::unwindProtect([&] {
        return Rf_allocMatrix(REALSXP, static_cast<int>(row_count), static_cast<int>(col_count));
      })) {
  data = matrix_.begin();
  rows = stride = row_count;
  cols = col_count;
  prefer_large_pages(data, rows * cols * sizeof(double));
}

Result::Result(Index row_count, const std::vector<std::string>& names)
    : Result(row_count, length(names)) {
  Rcpp::colnames(matrix_) = Rcpp::wrap(names);
}

Rcpp::IntegerVector wrap_indices(const Indices& indices) {
  return Rcpp::IntegerVector(indices.begin(), indices.end()) + 1;
}

Rcpp::List named_list(std::initializer_list<Field> fields) {
  Rcpp::List out;
  for (const Field& entry : fields) out.push_back(entry.value, entry.name);
  return out;
}

Rcpp::List wrap_diagnostics(Input diagnostics) {
  const auto row = [&](Diagnostic which) {
    Doubles values(diagnostics.cols);
    for (Index i = 0; i < diagnostics.cols; ++i) values[i] = diagnostics(which, i);
    return values;
  };
  return named_list({{"offset", row(kOffset)},
                     {"present", row(kPresent)},
                     {"outlying", row(kOutlying)},
                     {"far", row(kFar)},
                     {"misfit", row(kMisfit)},
                     {"variance_ratio", row(kVarianceRatio)},
                     {"profile_correlation", row(kProfileCorrelation)},
                     {"log_z_score_sd", row(kLogZScoreSd)},
                     {"is_transform_switched", row(kIsTransformSwitched)},
                     {"alignment_scale", row(kAlignmentScale)},
                     {"blend_weight", row(kBlendWeight)},
                     {"missing_share", row(kMissingShare)},
                     {"negative_share", row(kNegativeShare)},
                     {"total", row(kTotal)},
                     {"shortfall", row(kShortfall)},
                     {"subgroups", row(kSubgroups)},
                     {"signal_left", row(kSignalLeft)}});
}

}  // namespace sturdy
