// out[i] = sum over j of taps[j] * signal[i + j], for `count` outputs, a multiple of 64.
inline void correlate(const double* signal, const double* taps, Index tap_count, double* out,
                      Index count) {
  constexpr Index kWidth = 8;
  for (Index i = 0; i < count; i += kWidth * kLanes) {
    Vec total[kWidth] = {};
    for (Index j = 0; j < tap_count; ++j) {
#pragma GCC unroll 8
      for (Index w = 0; w < kWidth; ++w) total[w] += taps[j] * load(signal + i + j + w * kLanes);
    }
#pragma GCC unroll 8
    for (Index w = 0; w < kWidth; ++w) store(out + i + w * kLanes, total[w]);
  }
}

inline void gaussian(const double* squares, Index count, double rate, double* out) {
  for (Index i = 0; i < count; i += kLanes) {
    store(out + i, exp_negative(load(squares + i, count - i) * rate), count - i);
  }
}

inline void natural_logs(double* values, Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    store(values + i, 0.6931471805599453 * log2_positive(load(values + i)));
  }
}
