#pragma once

#include "core/cells/cell_model.h"

namespace sturdy {

// A model cut to its imputer's predictors. A first round cleans these, for a second on all genes.
class Pilot {
 public:
  explicit Pilot(const CellModel& whole);
  const CellModel& model() const { return model_; }

  // Room for so many arrays, and their predictors in it; or `block` itself if all genes are such.
  Matrix new_room(Index arrays) const;
  Arrays take(const Arrays& block, Output room) const;
  // Gives the cleaned values back to `block`.
  void give(const Arrays& cleaned, const Arrays& block) const;

 private:
  Input narrow(Input table);

  Indices genes_;
  bool whole_;
  std::vector<Matrix> tables_;
  CellModel model_;
};

}  // namespace sturdy
