// One step of a Welsch M-estimate of the shift, with each gene at its own scale.
inline double offset_step(const double* gaps, const Input& reference, double offset) {
  Vec total{};
  Vec moment{};
  for (Index g = 0; g < reference.rows; g += kLanes) {
    const Index left = reference.rows - g;
    const Vec residual = load(gaps + g, left) - offset;
    const Vec z = residual * load(&reference(g, kReferencePrecision), left);
    const Vec weight = exp_negative(z * z * -0.25) * load(&reference(g, kReferenceShare), left);
    total += weight;
    moment += weight > 0 ? weight * residual : Vec{};
  }
  return sum(total) > 0 ? offset + sum(moment) / sum(total) : offset;
}
