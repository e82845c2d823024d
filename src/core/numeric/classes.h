#pragma once

#include "core/numeric/matrix.h"

namespace sturdy {

// Each sample's class, from 0. A negative label leaves the sample out.
struct Classes {
  Indices label;
  Index count = 0;

  Indices labelled() const {
    Indices rows;
    for (Index i = 0; i < length(label); ++i) {
      if (label[i] >= 0) rows.push_back(i);
    }
    return rows;
  }

  std::vector<Indices> members() const {
    std::vector<Indices> rows(count);
    for (Index i = 0; i < length(label); ++i) {
      if (label[i] >= 0) rows[label[i]].push_back(i);
    }
    return rows;
  }
};

}  // namespace sturdy
