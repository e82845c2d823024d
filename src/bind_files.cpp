#include <zlib.h>

#include <fstream>
#include <memory>

#include "bind.h"

using namespace sturdy;

// Whether the whole stream was there. R's own connections end quietly where a file was cut short.
// [[Rcpp::export(rng = false)]]
bool cpp_gunzip(const std::string& from, const std::string& to) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> in(gzopen(from.c_str(), "rb"), gzclose);
  std::ofstream out(to, std::ios::binary);
  std::vector<char> buffer(Index{1} << 20);
  int count = 0;
  int status = Z_OK;
  do {
    count = gzread(in.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    // The next read would clear it.
    gzerror(in.get(), &status);
    out.write(buffer.data(), std::max(count, 0));
    Rcpp::checkUserInterrupt();
  } while (count > 0 && status == Z_OK);
  if (!out.flush()) Rcpp::stop("Could not write to the temporary folder.");
  return count == 0 && status == Z_OK;
}

// The view's cells as they are, genes by samples.
// [[Rcpp::export(rng = false)]]
SEXP cpp_gather_cells(SEXP view, SEXP runner) {
  constexpr Index kBand = 256;
  const CellView cells = as_view(view);
  const Result out(cells.genes(), cells.samples());
  Runner(runner).run(blocks_of(out.cols, kBand), cells.cells(), [&](Index band, Index) {
    const Index first = band * kBand;
    cells.read(0, first, out.columns(first, std::min(kBand, out.cols - first)));
  });
  return out;
}
