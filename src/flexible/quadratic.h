// Polynomials of second degree in a body's modal coordinates, with numbers for coefficients.
#pragma once

#include <array>
#include <vector>

namespace appell::flexible {

/// constant + linear·η + ½ η·hessian η. Either list may be empty, for zeros.
struct Quadratic {
  double constant = 0;
  std::vector<double> linear = {};
  std::vector<double> hessian = {};  ///< symmetric, by rows

  /// Adds weight × other.
  void add(double weight, const Quadratic& other);
  /// Adds weight × a × b, less its terms above the second degree.
  void add(double weight, const Quadratic& a, const Quadratic& b);
  /// ∂/∂η_k.
  [[nodiscard]] Quadratic slope(int k) const;
  /// Makes 0 the coefficients that are no greater than these, as rounding is where symmetry has a zero.
  void drop(double least_linear, double least_hessian);
};

using Quadratic3 = std::array<Quadratic, 3>;

/// Adds weight × a × b, the vector product.
void add_cross(Quadratic3& sum, double weight, const Quadratic3& a, const Quadratic3& b);

/// The whole body's kinetic energy about its root, to second degree: ½ ω·Jω + ω·Σ H_k η_k' + ½ Σ m_k η_k'².
struct Inertia {
  std::array<Quadratic3, 3> J;
  std::vector<Quadratic3> H;  ///< for each mode; of first degree
  std::vector<double> masses;
};

/// What a basis leaves out, as `model::Flexible::Omitted` has it.
struct Truncation {
  std::vector<double> compliance, inertia;
};

}  // namespace appell::flexible
