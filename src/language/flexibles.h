// The flexible bodies of a model that is being read.
#pragma once

#include <set>

#include "language/bodies.h"

namespace appell::language {

class Flexibles {
 public:
  /// `frozen` gets the parameters that go into a reduction as numbers.
  Flexibles(Scope& scope, model::Model& model, const text::Notify& notify, std::set<std::string>& frozen);

  /// A `beam`, a `solid`, a `traction` or a `pressure`.
  void read(const Statement& statement);
  /// A force on a flexible body acts on the matter at its point, and not on the body's frame.
  Site find_site(const Site& site, const Vec3& force, text::Span at);
  void finish();

 private:
  Body* body_of(const Value& value);

  Scope& scope_;
  model::Model& model_;
  const text::Notify& notify_;
  std::set<std::string>& frozen_;
  std::map<int, std::unique_ptr<Body>> bodies_;  // by frame
};

}  // namespace appell::language
