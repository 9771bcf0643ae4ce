#pragma once

namespace appell::tape {

/// Sines, then cosines, of a multiple of four angles, within 3.5 ulp. Its file alone is compiled for AVX2.
void sines_avx2(const double* angles, double* results, int count);

}  // namespace appell::tape
