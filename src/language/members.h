// The members of frames, attitudes, vectors, constraints, robots, contacts and the system.
#pragma once

#include <tuple>

#include "language/value.h"

namespace appell::language {

/// The names of the members that every frame has.
const std::vector<std::string>& frame_member_names();

class Members {
 public:
  explicit Members(const model::Model& model) : model_(model) {}

  Value get(const Value& owner, const std::string& member);
  Value call(const Value& owner, const std::string& method, const std::vector<Value>& args);

  /// A robot or a contact, which has these members.
  Reference add_group(Reference::Kind kind, std::map<std::string, Value> members);

  Vec3 origin(int frame) { return waiting_vector(model::Role::origin, frame, "origin"); }
  Vec3 omega(int frame) { return waiting_vector(model::Role::omega, frame, "omega"); }
  Mat3 axes(int frame);
  /// The velocity of a frame's origin.
  Vec3 velocity(int frame);
  /// A body's centre of mass, or a bare frame's origin.
  Vec3 com(int frame);
  /// The waiting symbol for something that `mechanics` will work out. There is one for each role, index and part.
  Expr waiting(model::Role role, int index, int part, const std::string& name);

 private:
  Vec3 waiting_vector(model::Role role, int frame, const std::string& member, int first = 0);

  std::optional<Value> of_frame(int frame, const std::string& member);
  [[nodiscard]] Value of_group(const Reference& group, const std::string& name) const;
  std::optional<Value> of_system(const std::string& member);

  const model::Model& model_;
  std::map<std::tuple<model::Role, int, int>, Expr> waiting_;
  std::vector<std::map<std::string, Value>> groups_;
};

}  // namespace appell::language
