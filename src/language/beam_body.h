// What a beam of modes and a rod of elements share: their keys, and their sections.
#pragma once

#include "flexible/beam.h"
#include "language/bodies.h"

namespace appell::language {

class BeamBody : public Body {
 public:
  BeamBody(const Statement& statement, const Keys& keys, Scope& scope, model::Model& model,
           std::set<std::string>& frozen);

  [[nodiscard]] Vec3 centre() const override { return {length_ / 2, 0, 0}; }
  /// A point beside the beam or beyond an end rides on the nearest section.
  Site matter_at(const Vec3& place, const Vec3& force, text::Span at) override;

 protected:
  /// Once the body is reduced: puts a section's frame where it belongs.
  virtual void place_section(Expr s, int member) = 0;
  /// The same: the displacement of the tip, in the root's axes.
  [[nodiscard]] virtual Vec3 deflection() const = 0;
  /// Whether a place along the beam changes with the time or the state.
  static bool moves(Expr s);

  Expr length_, density_, polar_;
  std::vector<flexible::Strain> strains_;  // in the order of their coordinates
  std::map<flexible::Strain, Expr> rigidities_;
  std::map<Expr, Reference> sections_;

 private:
  Reference section(Expr s, const std::string& member, text::Span at);
  std::optional<Value> own_member(const Syntax& use) override;
  [[nodiscard]] std::vector<std::string> own_names() const override { return {"tip", "section", "deflection"}; }
};

}  // namespace appell::language
