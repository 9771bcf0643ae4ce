// The scale of each coordinate and each state, and the meaning of "this equation is met", from the model's formulas.
// Both follow the model's units and ignore its origin.
#pragma once

#include "algebra/sizes.h"
#include "numerics/rounding.h"
#include "runtime/workspace.h"

namespace appell::runtime {

/// The share of its scale by which a variable counts even where it is 0, since it has the rounding of the others.
constexpr double least_share = 1e-4;

/// An angle's extent is a radian. The coordinates that shift a frame share one length of the model, so that a distance
/// among them is the plain one. That length is the first that is found: in the constraints, in the arguments of the
/// loads' functions, in the bodies, or in how far the equations are from being met.
class Scales {
 public:
  /// At the workspace's present values. `equations` are what is to be solved, besides the constraints.
  Scales(mechanics::System& system, Workspace& workspace, const Exprs& equations = {});

  /// Of a position or a state; for a derivative of a position, that of the position. 0 if the model gives none, as a
  /// linear model at rest does not.
  [[nodiscard]] double extent(Expr symbol) const;
  /// The same, but never 0 for a coordinate or its derivatives: where the model gives no length, any will serve.
  [[nodiscard]] double unit(Expr symbol) const;
  /// What a held value may be off by, if it was typed as a rounded decimal; else 0.
  [[nodiscard]] double slack(Expr symbol) const;
  /// For messages: six digits, and more where the value is many extents from the origin.
  [[nodiscard]] std::string text(Expr symbol, double value) const;

 private:
  const model::Model& model_;
  std::map<Expr, double> extents_;
};

/// The greatest term of each entry.
SparseMatrix terms_of(const SparseRows& entries, int columns, algebra::Sizes& sizes);
/// Gives each unknown whose unit is 0 the least change that weighs in some row as the others there do; or else 1.
void complete_units(const SparseMatrix& terms, Vector& units);
/// Of each row, the greatest entry with the unknowns in their units.
Vector row_sizes(const SparseMatrix& terms, const Vector& units);
inline Vector row_sizes(const Matrix& terms, const Vector& units) { return row_sizes(SparseMatrix::of(terms), units); }

/// How many times a symbol is differentiated from a position: 1 for a rate or an angular velocity.
int derivative_order(Expr symbol);

/// What rounding and `slack` do not explain of an equation's value, over its greatest term or else over `floor`.
double relative_miss(algebra::Sizes& sizes, Expr equation, double floor, double slack = 0);

}  // namespace appell::runtime
