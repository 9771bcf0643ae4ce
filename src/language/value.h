// What an expression of the language evaluates to, and the arithmetic of values.
#pragma once

#include <memory>
#include <variant>

#include "language/syntax.h"
#include "model/model.h"

namespace appell::language {

using algebra::Expr;
using algebra::Exprs;
using algebra::Mat3;
using algebra::Vec3;

struct Matrix {
  Mat3 entries;
  std::optional<model::Rotation> rotation;  ///< its factors, if it was built from rotations
  int attitude = -1;                        ///< if it is one

  static Matrix of(const model::Rotation& rotation) { return {model::matrix_of(rotation), rotation, -1}; }
  static Matrix of(const Mat3& entries) { return {entries, std::nullopt, -1}; }
  [[nodiscard]] model::Rotation factors() const {
    return rotation.value_or(model::Rotation{model::matrix_turn(entries)});
  }
};

/// Something declared that is no number.
struct Reference {
  enum class Kind { frame, constraint, system, continuum, load, string, servo, event, robot };

  Kind kind = Kind::frame;
  int index = 0;
};

struct Function;
using Value = std::variant<Expr, Vec3, Matrix, Reference, std::shared_ptr<const Function>>;
using Locals = std::vector<std::pair<std::string, Value>>;

struct Function {
  std::vector<std::string> parameters;
  Syntax body;
  Locals captured;
  int table = -1;                ///< if it is one of the graph's tables, which has no body
  long least_steps = 0;          ///< that a call takes to evaluate
  int callee = -1;               ///< if it stays by name; it then has a body only where it is defined
  std::vector<int> slopes = {};  ///< of such a one, the arguments by which it is differentiated
};

/// "a scalar", "a frame" and so on.
std::string describe(const Value& value);

// These throw errors that have no place yet.
Expr as_scalar(const Value& value, const std::string& what);
/// A plain 0 is a vector too.
Vec3 as_vector(const Value& value, const std::string& what);
Matrix as_matrix(const Value& value, const std::string& what);
int as_frame(const Value& value, const std::string& what);
long as_whole(const Value& value, const std::string& what);
/// The entries of a scalar or a vector.
Exprs as_components(const Value& value, const std::string& what);

/// One of + - * /.
Value combine(char sign, const Value& a, const Value& b);
/// Applies a function to each entry of a scalar, a vector or a matrix.
Value map_entries(const Value& value, const std::function<Expr(Expr)>& function, const std::string& what);
/// The same, on two values of one kind.
Value zip_entries(const Value& a, const Value& b, const std::function<Expr(Expr, Expr)>& function,
                  const std::string& verb);

}  // namespace appell::language
