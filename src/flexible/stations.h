// Functions along a rod of unit length that are polynomials between its breaks. Each is known by its values at Gauss's
// nodes of each piece, or by its coefficients of Legendre's polynomials there.
#pragma once

#include "algebra/expr.h"
#include "algebra/legendre.h"
#include "flexible/matrix.h"
#include "flexible/quadratic.h"

namespace appell::flexible {

/// A vector at each node, or for each coefficient; piece by piece.
using Field = std::vector<Quadratic3>;

class Stations {
 public:
  /// `ends` rise from 0 to 1. Each piece has `count` nodes, and so polynomials of a lower degree.
  Stations(std::vector<double> ends, int count);

  [[nodiscard]] int size() const { return static_cast<int>(x.size()); }
  [[nodiscard]] Field coefficients(const Field& values) const;
  /// The weight of each coefficient in the integral from 0 to a place.
  [[nodiscard]] std::vector<double> integrals(double place) const;
  [[nodiscard]] algebra::Exprs integrals(algebra::Expr place) const;
  /// Takes values at the nodes to their integrals from 0 to each place.
  [[nodiscard]] Matrix integration(const std::vector<double>& places) const;
  /// At the nodes, in columns: the first polynomials of each piece, scaled so that they are orthonormal.
  [[nodiscard]] Matrix polynomials(int terms) const;

  std::vector<double> breaks, x, weights;

 private:
  algebra::LegendreRule rule_;
  Matrix analysis_;  // from the values on a piece to its coefficients
};

}  // namespace appell::flexible
