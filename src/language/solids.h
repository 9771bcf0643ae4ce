// The `solid` statement, and the loads on a solid's surface.
#pragma once

#include <set>

#include "flexible/solid.h"
#include "language/bodies.h"

namespace appell::language {

/// The reduction depends on the faces in use, so it waits for the end of the model. Until then, what it will give
/// stands in the model's expressions as deferred symbols.
class Solid : public Body {
 public:
  Solid(const Statement& statement, const Keys& keys, Scope& scope, model::Model& model, text::Notify notify,
        std::set<std::string>& frozen);

  static std::vector<std::string> keys();
  /// A `traction` or a `pressure`.
  void add_load(const Statement& statement, const Keys& keys);
  [[nodiscard]] Vec3 centre() const override;
  [[nodiscard]] bool is_rigid_part(int member) const override;
  Site matter_at(const Vec3& place, const Vec3& force, text::Span at) override;

 private:
  void reduce(const Loaded& loaded) override;
  std::optional<Value> own_member(const Syntax& use) override;
  [[nodiscard]] std::vector<std::string> own_names() const override;

  double number(Expr e, text::Span at, const std::string& what);
  void read_material(const Keys& keys);
  flexible::Point frozen_point(const Vec3& vector, text::Span at, const std::string& what);
  flexible::Point frozen_point(const Syntax& given, const std::string& what);
  /// The key of the set that a "name", a plane(…) or a box(…) chooses.
  std::string set_of(const Syntax& given);
  std::string surface(const Syntax& named);
  Reference face(const Syntax& named);
  /// The 3 displacements or the 6 stresses at a point.
  Exprs recovered(const Syntax& use, int count);
  Expr max_stress();
  Exprs amplitudes();
  void add_surface_loads(const flexible::Expansion& expand);
  void add_limits(const flexible::Expansion& expand);

  text::Notify notify_;
  Expr density_, young_;
  flexible::Mesh mesh_;
  flexible::SolidTask task_;
  std::vector<Reference> faces_;
  std::vector<Vec3> tractions_, forces_;
  Exprs pressures_;
  std::optional<flexible::ReducedSolid> reduced_;
};

}  // namespace appell::language
