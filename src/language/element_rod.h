// A rod that bends without bound, as Hencky's chain: rigid pieces, with springs at the middle of each element.
//
// An element has a coordinate for each stiffness: its whole turn about an axis, or its stretch. Turns do not commute,
// so a chain that took them in one order would gain a twist that falls only as 1/n. Every second element takes its
// steps in reverse. A pair is then symmetric, and the error falls as 1/n² (Strang 1968).
#pragma once

#include "language/beam_body.h"

namespace appell::language {

class ElementRod : public BeamBody {
 public:
  ElementRod(const Statement& statement, const Keys& keys, Scope& scope, model::Model& model,
             std::set<std::string>& frozen);

 private:
  /// A place in the root's frame, or in that of a piece.
  struct Station {
    Vec3 at;
    model::Rotation rotate;
  };

  /// What an element does at its middle.
  struct Bend {
    Expr stretch_before, stretch_after;
    model::Rotation rotate;
  };

  void reduce(const Loaded& loaded) override;
  void place_section(Expr s, int member) override;
  [[nodiscard]] Vec3 deflection() const override;

  /// 0 where the rod is rigid. Elements count from 0.
  [[nodiscard]] Expr strain(flexible::Strain kind, int element) const;
  [[nodiscard]] Bend bend(int element, Expr share) const;
  /// The section at this share of an element, from the element's start.
  [[nodiscard]] Station within(int element, Expr share) const;
  /// The first and the last are half as long as the others.
  [[nodiscard]] Expr piece_length(int piece) const { return piece == 0 || piece == count_ ? step_ / 2 : step_; }
  /// From a piece's origin to the start of the element that it reaches into.
  [[nodiscard]] Vec3 to_node(int piece) const { return {piece == 0 ? 0 : step_ / 2, 0, 0}; }
  /// The element in which this share of the length lies, and the share of that element.
  [[nodiscard]] std::pair<int, Expr> element_at(double share) const;
  [[nodiscard]] Vec3 axis_at(double share) const;
  void add_pieces();
  void place_pieces();
  void add_mass_properties(model::Flexible& body) const;
  void add_springs(model::Flexible& body);
  void add_limits();

  int count_;
  Expr step_;
  int first_body_ = 0;
  std::vector<int> pieces_;  // their frames. Each but the first has its origin at the middle of an element
  std::vector<std::pair<Vec3, Mat3>> poses_;  // of those, in the root's frame
  std::set<int> loaded_sections_;
};

}  // namespace appell::language
