#include "core/optim/hho.h"

#include <cmath>

namespace sturdy {
namespace {

// The printed moves multiply positions by random numbers and step the same way along every axis,
// so they drift to the origin and its diagonal. Here each move is made in the unit box, with a
// random hawk as its origin and each axis mirrored at random, and a hawk keeps the better place.
class Hunt {
 public:
  Hunt(const Objective& objective, const Doubles& lower, const Doubles& upper, Index hawks,
       Random random)
      : objective_(objective),
        lower_(lower),
        upper_(upper),
        random_(random),
        hawks_(length(lower), hawks),
        fitness_(hawks, kInfinity),
        mean_(lower.size()),
        trial_(lower.size()),
        point_(lower.size()) {
    // A Latin hypercube, so that even a small flock covers every axis.
    for (Index axis = 0; axis < axes(); ++axis) {
      for (Index hawk = 0; hawk < hawks; ++hawk) {
        hawks_(axis, hawk) = (real(hawk) + random_.uniform()) / real(hawks);
        std::swap(hawks_(axis, hawk), hawks_(axis, random_.below(hawk + 1)));
      }
    }
    for (Index hawk = 0; hawk < hawks; ++hawk) {
      std::copy_n(hawks_.col(hawk), axes(), trial_.begin());
      attempt(hawk);
    }
  }

  // `stamina` is 1 - t / T of eq. 32.
  void iterate(double stamina) {
    for (Index axis = 0; axis < axes(); ++axis) {
      mean_[axis] = 0;
      for (Index hawk = 0; hawk < hawks_.cols; ++hawk) mean_[axis] += hawks_(axis, hawk);
      mean_[axis] /= real(hawks_.cols);
    }
    for (Index hawk = 0; hawk < hawks_.cols; ++hawk) {
      const double energy = 2 * (2 * random_.uniform() - 1) * stamina;
      if (std::abs(energy) >= 1) {
        explore(hawk);
      } else if (random_.uniform() >= 0.5) {
        besiege(hawk, energy);
      } else {
        dive(hawk, energy);
      }
    }
  }

  double flock_radius() const {
    double radius = 0;
    for (Index hawk = 0; hawk < hawks_.cols; ++hawk) {
      for (Index axis = 0; axis < axes(); ++axis) {
        radius = std::max(radius, std::abs(hawks_(axis, hawk) - hawks_(axis, prey_)));
      }
    }
    return radius;
  }

  double best_value() const { return fitness_[prey_]; }
  Index evaluations() const { return evaluations_; }
  const Doubles& best_point() { return unscaled(hawks_.col(prey_)); }

 private:
  Index axes() const { return hawks_.rows; }
  const double* any_hawk() { return hawks_.col(random_.below(hawks_.cols)); }
  double mirrored(double step) { return random_.uniform() < 0.5 ? step : -step; }

  const Doubles& unscaled(const double* place) {
    for (Index axis = 0; axis < axes(); ++axis) {
      const double at = lower_[axis] + place[axis] * (upper_[axis] - lower_[axis]);
      point_[axis] = std::min(at, upper_[axis]);
    }
    return point_;
  }

  bool attempt(Index hawk) {
    for (double& at : trial_) at = std::clamp(at, 0.0, 1.0);
    const double value = objective_(unscaled(trial_.data()));
    ++evaluations_;
    if (!(value < fitness_[hawk])) return false;
    fitness_[hawk] = value;
    std::copy(trial_.begin(), trial_.end(), hawks_.col(hawk));
    if (value < fitness_[prey_]) prey_ = hawk;
    return true;
  }

  // Eq. 33: perch by another hawk, or anywhere around the flock.
  void explore(Index hawk) {
    const double* origin = any_hawk();
    const double* other = any_hawk();
    const bool by_another = random_.uniform() >= 0.5;
    const double reach = random_.uniform();
    const double pull = 2 * random_.uniform();
    for (Index axis = 0; axis < axes(); ++axis) {
      const double gap = other[axis] - origin[axis] - pull * (hawks_(axis, hawk) - origin[axis]);
      trial_[axis] = by_another ? other[axis] - mirrored(reach * gap)
                                : origin[axis] + hawks_(axis, prey_) - mean_[axis] -
                                      reach * (random_.uniform() - 0.5);
    }
    attempt(hawk);
  }

  // Eqs. 35-37: the soft besiege while the prey has energy, then the hard one.
  void besiege(Index hawk, double energy) {
    const bool soft = std::abs(energy) >= 0.5;
    const double* origin = any_hawk();
    const double jump = soft ? 2 * random_.uniform() : 1;
    for (Index axis = 0; axis < axes(); ++axis) {
      const double prey = hawks_(axis, prey_) - origin[axis];
      const double self = hawks_(axis, hawk) - origin[axis];
      trial_[axis] =
          origin[axis] + (soft ? prey - self : prey) - mirrored(energy * (jump * prey - self));
    }
    attempt(hawk);
  }

  // Eqs. 38-42: the same two with rapid dives, and a Levy flight when the dive gains nothing.
  void dive(Index hawk, double energy) {
    const double* from = std::abs(energy) >= 0.5 ? hawks_.col(hawk) : mean_.data();
    const double* origin = any_hawk();
    const double jump = 2 * random_.uniform();
    for (Index axis = 0; axis < axes(); ++axis) {
      const double gap = jump * (hawks_(axis, prey_) - origin[axis]) - (from[axis] - origin[axis]);
      trial_[axis] = hawks_(axis, prey_) - mirrored(energy * gap);
    }
    if (attempt(hawk)) return;
    if (random_.uniform() < 0.5) {
      for (double& at : trial_) at += 0.01 * random_.uniform() * random_.levy();
    } else {
      // A flight along every axis at once is too rarely a gain to leave a local minimum.
      trial_[random_.below(axes())] += 0.1 * random_.levy();
    }
    attempt(hawk);
  }

  const Objective& objective_;
  const Doubles& lower_;
  const Doubles& upper_;
  Random random_;
  Matrix hawks_;
  Doubles fitness_;
  Doubles mean_;
  Doubles trial_;
  Doubles point_;
  Index prey_ = 0;
  Index evaluations_ = 0;
};

}  // namespace

HhoResult hho(const Objective& objective, const Doubles& lower, const Doubles& upper,
              const HhoOptions& options, Random random) {
  Hunt hunt(objective, lower, upper, options.hawks, random);
  Doubles trace;
  trace.reserve(options.iterations);
  for (Index t = 0; t < options.iterations; ++t) {
    hunt.iterate(1 - real(t) / real(options.iterations));
    trace.push_back(hunt.best_value());
    if (hunt.flock_radius() < options.tolerance) break;
  }
  return {hunt.best_point(), hunt.best_value(), hunt.evaluations(), trace};
}

}  // namespace sturdy
