// A beam: a rod scaled by its length, density and stiffnesses, all of which stay expressions.
#pragma once

#include <optional>

#include "flexible/expansion.h"
#include "flexible/rod.h"

namespace appell::flexible {

/// s/length, if that is the same whatever the symbols are, as it is for L/2.
std::optional<double> fixed_share(Expr s, Expr length);

/// What stretches a beam, in its own axes.
struct Preload {
  Expr pull;  ///< the mean tension from the forces on its sections
  Expr fall;  ///< along it: gravity, less its root's acceleration
  Vec3 spin;
};

class Beam {
 public:
  /// `eta` holds a coordinate for each of the rod's: displacements, and for the twist angles.
  Beam(Rod rod, Expr length, std::map<Strain, Expr> rigidities, const Exprs& eta);

  /// `density` and `polar` are per length.
  [[nodiscard]] model::Flexible body(Expr density, Expr polar, const Preload& preload) const;
  /// Of each mode.
  [[nodiscard]] Exprs masses(Expr density, Expr polar) const;
  [[nodiscard]] Exprs stiffnesses() const;
  /// The displacement and the turn of the section at s, which may be any expression.
  [[nodiscard]] Placement deformation(Expr s) const;
  [[nodiscard]] Placement deformation_at(double share) const;
  /// To first order: the turns of sections all along the beam, and the mean stretch from each of them to the next.
  [[nodiscard]] std::pair<std::vector<Vec3>, Exprs> turns_and_stretches() const;

 private:
  [[nodiscard]] model::Flexible::Omitted omitted(Strain strain, Expr inertia, const Preload& preload) const;

  Rod rod_;
  Expr length_;
  std::map<Strain, Expr> rigidities_;
  Expansion expand_;
};

}  // namespace appell::flexible
