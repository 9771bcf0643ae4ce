#pragma once

#include <functional>

namespace appell::algebra {

/// ∫ f from a to b, to about 1e-12 of ∫|f|, by adaptive Gauss–Lobatto rules. NaN if it does not converge.
double quadrature(const std::function<double(double)>& f, double a, double b);

}  // namespace appell::algebra
