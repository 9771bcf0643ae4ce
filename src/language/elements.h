// The statements that add frames, mass, loads, constraints and servos to a model.
#pragma once

#include "language/keys.h"

namespace appell::language {

/// A point of the world, and the frame that takes a force there.
struct Site {
  int frame = 0;
  Vec3 point;
};
/// Where this force truly acts that is said to act at this site.
using FindSite = std::function<Site(const Site&, const Vec3& force)>;

/// The frame that `parent`, `at` and `rotate` place.
model::Frame read_frame(const Keys& keys, const std::string& name, text::Span span);
void read_plain_frame(const Statement& statement, Scope& scope, model::Model& model);
void read_particle(const Statement& statement, Scope& scope, model::Model& model);
void read_body(const Statement& statement, Scope& scope, model::Model& model, const text::Notify& notify);
void read_continuum(const Statement& statement, Scope& scope, model::Model& model);
void read_force(const Statement& statement, Scope& scope, model::Model& model, const FindSite& find_site);
void read_impulse(const Statement& statement, Scope& scope, model::Model& model, const FindSite& find_site);
void read_torque(const Statement& statement, Scope& scope, model::Model& model);
void read_spring(const Statement& statement, Scope& scope, model::Model& model);
void read_constraint(const Statement& statement, Scope& scope, model::Model& model);
void read_servo(const Statement& statement, Scope& scope, model::Model& model);

}  // namespace appell::language
