// A robot's links and joints as frames, bodies, coordinates, inputs and loads of a model.
#pragma once

#include "language/robot_file.h"
#include "language/scope.h"

namespace appell::language {

/// Declares a name as the statement `word` would, with no value but what `--set` gives it. Returns what it stands for.
using Declare = std::function<Value(const std::string& word, const std::string& name, text::Span span)>;

/// How a robot joins a model.
struct Mounting {
  std::string name, prefix;
  text::Span span;
  bool free = false;
  model::Frame base;  ///< of the root link, unless that is free
  bool has_limits = true, has_friction = true;
  std::optional<int> ground = std::nullopt;  ///< the frame of a plane
  Expr ground_friction = {};
};

void add_robot(const RobotFile& robot, const Mounting& mounting, const Declare& declare, Scope& scope,
               model::Model& model, const text::Notify& notify);

/// `import robot(file = …, base = …, prefix = …)`, with a frame's keys.
void read_import(const Statement& statement, const Declare& declare, Scope& scope, model::Model& model,
                 const text::Notify& notify);

}  // namespace appell::language
