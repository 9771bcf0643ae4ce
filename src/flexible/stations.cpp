#include "flexible/stations.h"

#include <algorithm>
#include <cmath>

namespace appell::flexible {
namespace {

/// Adds the integrals of Legendre's polynomials over a share of a piece of this width.
template <class Scalar>
void add_integrals(std::vector<Scalar>& integrals, Scalar share, Scalar width, int count) {
  const std::vector<Scalar> P = algebra::legendre(share, count + 1);
  integrals.push_back(width * share);
  for (int j = 1; j < count; ++j) integrals.push_back(width * ((P[j + 1] - P[j - 1]) / (4 * j + 2)));
}

}  // namespace

Stations::Stations(std::vector<double> ends, int count)
    : breaks(std::move(ends)), rule_(algebra::LegendreRule::Kind::gauss, count), analysis_(count, count) {
  for (int i = 0; i < count; ++i) {
    const std::vector<double> P = algebra::legendre(rule_.x[i], count);
    for (int n = 0; n < count; ++n) analysis_(n, i) = (2 * n + 1) * rule_.weights[i] * P[n];
  }
  for (std::size_t piece = 0; piece + 1 < breaks.size(); ++piece) {
    const double width = breaks[piece + 1] - breaks[piece];
    for (int i = 0; i < count; ++i) {
      x.push_back(breaks[piece] + width * rule_.x[i]);
      weights.push_back(width * rule_.weights[i]);
    }
  }
}

Field Stations::coefficients(const Field& values) const {
  Field result(size());
  for (int node = 0; node < size(); ++node) {
    const int i = node % rule_.count;
    for (int n = 0; n < rule_.count; ++n) {
      for (int axis = 0; axis < 3; ++axis) result[node - i + n][axis].add(analysis_(n, i), values[node][axis]);
    }
  }
  return result;
}

std::vector<double> Stations::integrals(double place) const {
  std::vector<double> result;
  for (std::size_t piece = 0; piece + 1 < breaks.size(); ++piece) {
    const double width = breaks[piece + 1] - breaks[piece];
    add_integrals(result, std::clamp((place - breaks[piece]) / width, 0.0, 1.0), width, rule_.count);
  }
  return result;
}

algebra::Exprs Stations::integrals(algebra::Expr place) const {
  using namespace algebra;
  Exprs result;
  for (std::size_t piece = 0; piece + 1 < breaks.size(); ++piece) {
    const bool first = piece == 0, last = piece + 2 == breaks.size();
    const Expr from = first ? 0 : real(breaks[piece]), to = last ? 1 : real(breaks[piece + 1]);
    Expr share = (place - from) / (to - from);
    if (!last) share = make(Op::if_less, {place, to, share, 1});
    if (!first) share = make(Op::if_less, {place, from, 0, share});
    add_integrals(result, share, to - from, rule_.count);
  }
  return result;
}

Matrix Stations::integration(const std::vector<double>& places) const {
  Matrix result(std::ssize(places), size());
  for (int row = 0; row < result.rows(); ++row) {
    const std::vector<double> shares = integrals(places[row]);
    for (int first = 0; first < size(); first += rule_.count)
      result.block(row, first, 1, rule_.count) = Matrix::Map(&shares[first], 1, rule_.count) * analysis_;
  }
  return result;
}

Matrix Stations::polynomials(int terms) const {
  Matrix result = Matrix::Zero(size(), (std::ssize(breaks) - 1) * terms);
  for (int node = 0; node < size(); ++node) {
    const int piece = node / rule_.count;
    const std::vector<double> P = algebra::legendre(rule_.x[node % rule_.count], terms);
    for (int j = 0; j < terms; ++j)
      result(node, piece * terms + j) = P[j] * std::sqrt((2 * j + 1) / (breaks[piece + 1] - breaks[piece]));
  }
  return result;
}

}  // namespace appell::flexible
