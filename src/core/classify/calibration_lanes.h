// Each array's log loss at one slope, an array to a lane. `labels` holds their classes as numbers.
inline void log_losses(const Input& scores, const double* labels, double slope,
                       const CalibrationOptions& options, double* out) {
  constexpr double kLog2 = 0.6931471805599453;
  const double share = 1 / real(scores.cols);
  const double* log_prior = options.log_prior.data();
  for (Index i = 0; i < scores.rows; i += kLanes) {
    const Index left = scores.rows - i;
    const Vec label = load(labels + i, left);
    Vec top = splat(-kInfinity);
    for (Index k = 0; k < scores.cols; ++k) {
      top = max(slope * load(&scores(i, k), left) + log_prior[k], top);
    }
    Vec total{};
    Vec mean{};
    Vec given{};
    for (Index k = 0; k < scores.cols; ++k) {
      const Vec logit = slope * load(&scores(i, k), left) + log_prior[k] - top;
      const Vec odds = exp_negative(logit);
      total += odds;
      mean += share * logit;
      given = label == real(k) ? odds : given;
    }
    const Vec likelihood = (1 - options.noise) * given / total + options.noise * share;
    const Vec loss = (options.smoothing - 1) * kLog2 * log2_positive(likelihood) -
                     options.smoothing * (mean - kLog2 * log2_positive(total));
    store(out + i, loss, left);
  }
}
