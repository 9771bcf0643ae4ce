#include "tape/sines_avx2.h"

#include <immintrin.h>
#include <sleef.h>

namespace appell::tape {

void sines_avx2(const double* angles, double* results, int count) {
  for (int i = 0; i < count; i += 4) {
    const auto pair = Sleef_sincosd4_u35avx2(_mm256_loadu_pd(angles + i));
    _mm256_storeu_pd(results + i, pair.x);
    _mm256_storeu_pd(results + count + i, pair.y);
  }
}

}  // namespace appell::tape
