#pragma once

#include <functional>
#include <vector>

namespace appell::algebra {

/// Whether a feature of the integrand may hide between the nodes of the panel with this middle and half width.
using IsCoarse = std::function<bool(double middle, double half_width)>;

/// ∫ f from a to b, to about 1e-12 of ∫|f|, by adaptive Gauss–Lobatto rules. NaN if it does not converge.
/// `cuts` are points, in any order, where f is known to bend or jump.
double quadrature(const std::function<double(double)>& f, double a, double b, std::vector<double> cuts = {},
                  const IsCoarse& is_coarse = nullptr);

/// While it lives, this thread's quadratures ask `proceed` often, and give NaN at once if it says no.
class QuadratureWatch {
 public:
  explicit QuadratureWatch(std::function<bool()> proceed);
  QuadratureWatch(const QuadratureWatch&) = delete;
  QuadratureWatch& operator=(const QuadratureWatch&) = delete;
  ~QuadratureWatch();

 private:
  std::function<bool()> proceed_;
  const std::function<bool()>* previous_;
};

}  // namespace appell::algebra
