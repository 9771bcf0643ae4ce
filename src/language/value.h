// What an expression of the language evaluates to, and the arithmetic of values.
#pragma once

#include <limits>
#include <memory>
#include <variant>

#include "language/measure.h"
#include "language/syntax.h"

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
  enum class Kind { frame, constraint, system, continuum, load, string, servo, event, robot, contact, instance, none };

  Kind kind = Kind::frame;
  int index = 0;
  int instance = -1;  ///< whose names are its members too
};

struct Function;
struct Value : std::variant<Expr, Vec3, Matrix, Reference, std::shared_ptr<const Function>> {
  using variant::variant;

  Measured measure;

  [[nodiscard]] Value with(Measured other) const {
    Value copy = *this;
    copy.measure = std::move(other);
    return copy;
  }
};

using Locals = std::vector<std::pair<std::string, Value>>;

struct Instance;

/// What the names of a place in the text can mean.
struct Context {
  std::shared_ptr<const Instance> instance;  ///< null outside all components
  Locals locals;
  /// Of the names that the instance or the model declares, so many count. It is all of them while those are read.
  std::size_t horizon = std::numeric_limits<std::size_t>::max();
};

struct Function {
  std::vector<std::string> parameters;
  Syntax body;
  Context captured;
  int table = -1;                   ///< if it is one of the graph's tables, which has no body
  long least_steps = 0;             ///< that a call takes to evaluate
  int callee = -1;                  ///< if it stays by name; it then has a body only where it is defined
  std::vector<int> slopes = {};     ///< of such a one, the arguments by which it is differentiated
  Measured takes = {}, gives = {};  ///< of a table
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

/// One of the conversions above, for a value that must have this dimension.
template <class Convert>
auto measuring(const Dimension& dimension, Convert convert) {
  return [dimension, convert](const Value& value, const std::string& what) {
    if (value.measure) require_fit(value.measure, expecting(dimension), what);
    return convert(value, what);
  };
}

/// One of + - * /.
Value combine(char sign, const Value& a, const Value& b);
/// Applies a function to each entry of a scalar, a vector or a matrix.
Value map_entries(const Value& value, const std::function<Expr(Expr)>& function, const std::string& what);
/// The same, on two values of one kind and one dimension.
Value zip_entries(const Value& a, const Value& b, const std::function<Expr(Expr, Expr)>& function,
                  const std::string& verb);

}  // namespace appell::language
