// What the readers of beams and of solids share.
#pragma once

#include "flexible/expansion.h"
#include "language/elements.h"
#include "language/sites.h"

namespace appell::language {

/// A flexible body while its model is read: it makes its members as they are asked for.
class Body {
 public:
  /// Declares the body's frame. Adds to `frozen` the parameters whose values go into its shapes as numbers.
  Body(const Statement& statement, const Keys& keys, Scope& scope, model::Model& model, std::set<std::string>& frozen);
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;
  virtual ~Body() = default;

  /// One of its own members, named or called by `use`; nothing for those of any frame.
  std::optional<Value> member(const Syntax& use);
  /// The centre of mass of the undeformed body, in its axes.
  [[nodiscard]] virtual Vec3 centre() const = 0;
  /// Whether this frame is a member that is rigid all over, as a solid's face is.
  [[nodiscard]] virtual bool is_rigid_part(int /*member*/) const { return false; }
  /// Where a force acts that is put on the matter at this place of the undeformed body.
  virtual Site matter_at(const Vec3& place, const Vec3& force, text::Span at) = 0;
  /// Once the whole model is read.
  void finish(const Loaded& loaded);

  const std::string name;
  const text::Span span;
  const int frame;
  const int index;  ///< among the model's flexible bodies

 protected:
  /// Chooses the shapes, calls `add_body`, and places the members.
  virtual void reduce(const Loaded& loaded) = 0;
  virtual std::optional<Value> own_member(const Syntax& use) = 0;
  [[nodiscard]] virtual std::vector<std::string> own_names() const = 0;

  /// A key's value, which must be above 0, or with `or_zero` may be 0.
  Expr positive(const Keys& keys, const std::string& key, bool or_zero = false);
  /// The key `modes` or `elements`.
  int count(const Keys& keys, const std::string& key, int usual, int least, int most);
  [[nodiscard]] bool is_reduced() const { return is_reduced_; }
  /// Declares coordinates until there are this many.
  void add_coordinates(int count);
  /// The one argument of a member that is called.
  const Syntax& argument(const Syntax& use, const std::string& example) const;

  /// The value of an expression in parameters, which are frozen; nothing if it reads anything that has no value.
  std::optional<double> frozen_value(Expr e);

  /// Symbols for values that can be had once the body is reduced.
  Exprs deferred(const std::string& member, int count, const std::function<Exprs()>& values);
  Vec3 deferred_vector(const std::string& member, const std::function<Vec3()>& value);
  /// Whether a load does work on one of those symbols.
  [[nodiscard]] bool has_loaded_member(const Loaded& loaded) const;

  /// Gravity less the acceleration of the root, in the body's axes.
  Vec3 apparent_gravity();

  /// A member frame at its undeformed place, until `place` puts it where it belongs.
  Reference add_frame(const std::string& member, const Vec3& undeformed, text::Span at);
  void place(int member, const flexible::Placement& placement);
  /// With the strain energy and the damping of modes of these masses and stiffnesses.
  void add_body(model::Flexible body, const Exprs& masses, const Exprs& stiffnesses);
  /// Makes a computation fail where one of these values is past the bound.
  void add_limit(const Exprs& values, double bound, std::string cause, std::string cure);
  /// The same, where one of these squares of a turn or of a strain is past the theory. The cure is for a turn.
  void limit_deformation(const Exprs& turns, const Exprs& strains, const std::string& cure);

  Scope& scope_;
  model::Model& model_;
  Exprs eta_;
  Expr damping_;

 private:
  /// About the centre of mass, as it is deformed.
  Matrix inertia();

  std::set<std::string>& frozen_;
  bool is_reduced_ = false;
  std::map<int, std::function<Exprs()>> waiting_;  // by their first places in `Model::deferred`
  std::vector<int> deferred_;                      // all those places
};

}  // namespace appell::language
