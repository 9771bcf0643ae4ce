#include "language/value.h"

#include <fmt/core.h>

#include "algebra/traverse.h"

namespace appell::language {
namespace {

using namespace algebra;

[[noreturn]] void wrong_kind(const Value& value, const std::string& what, const std::string& wanted, std::string cure) {
  if (const auto* thing = std::get_if<Reference>(&value); thing != nullptr && wanted != "a frame") {
    if (thing->kind == Reference::Kind::frame) cure = "take a member of the frame, such as .origin or .R";
    if (thing->instance >= 0) cure = "take one of its members, such as a hinge's .angle";
    if (thing->kind == Reference::Kind::constraint) cure = "take its .multiplier";
  }
  throw Error(fmt::format("{} must be {}, and this is {}", what, wanted, describe(value)), cure);
}

bool is_plain_zero(const Value& value) {
  return std::holds_alternative<Expr>(value) && std::get<Expr>(value).is_zero();
}

Value multiply(const Value& a, const Value& b) {
  if (const auto* k = std::get_if<Expr>(&a))
    return map_entries(
        b, [k](Expr e) { return *k * e; }, "a factor");
  if (std::holds_alternative<Expr>(b)) return multiply(b, a);
  if (const auto* left = std::get_if<Matrix>(&a)) {
    if (const auto* v = std::get_if<Vec3>(&b)) return left->entries * *v;
    if (const auto* right = std::get_if<Matrix>(&b)) {
      // Each product multiplies its turns anew, so a very long one goes on as a plain matrix.
      if (left->rotation && right->rotation && left->rotation->size() + right->rotation->size() <= 200)
        return Matrix::of(model::compose(*left->rotation, *right->rotation));
      return Matrix::of(left->entries * right->entries);
    }
  }
  throw Error(fmt::format("cannot multiply {} by {}", describe(a), describe(b)),
              "for two vectors write dot(a, b) or cross(a, b); a matrix goes on the left");
}

Value zip_alike(const Value& a, const Value& b, const std::function<Expr(Expr, Expr)>& function,
                const std::string& verb) {
  if (is_plain_zero(a))
    return map_entries(
        b, [&](Expr e) { return function(0, e); }, "this");
  if (is_plain_zero(b))
    return map_entries(
        a, [&](Expr e) { return function(e, 0); }, "this");
  Exprs right;
  map_entries(
      b, [&](Expr e) { return right.emplace_back(e); }, "this");
  if (a.index() != b.index()) {
    throw Error(fmt::format("cannot {} {} and {}", verb, describe(a), describe(b)),
                "make them alike: take a component such as .x, or write a vector as [x, y, z]");
  }
  std::size_t next = 0;
  return map_entries(
      a, [&](Expr e) { return function(e, right[next++]); }, "this");
}

/// A bare number leaves the other factor in the unit that it is written in.
Measured measure_of_product(const Value& a, const Value& b, int power) {
  const auto is_bare = [](const Value& value) {
    return !value.measure && std::holds_alternative<Expr>(value) && std::get<Expr>(value).is_literal();
  };
  const Measured product = product_of(a.measure, b.measure, power);
  if (a.measure && is_bare(b)) return written_as(product, a.measure->written);
  return b.measure && power > 0 && is_bare(a) ? written_as(product, b.measure->written) : product;
}

}  // namespace

std::string describe(const Value& value) {
  constexpr std::array<const char*, 5> kinds = {"a scalar", "a vector", "a matrix", "", "a function"};
  constexpr std::array<const char*, 12> things = {"a frame", "a constraint", "the system",  "a continuum",
                                                  "a load",  "a string",     "a servo",     "an event",
                                                  "a robot", "a contact",    "an instance", "left out"};
  const auto* thing = std::get_if<Reference>(&value);
  return thing != nullptr ? things.at(static_cast<int>(thing->kind)) : kinds.at(value.index());
}

Expr as_scalar(const Value& value, const std::string& what) {
  if (const auto* scalar = std::get_if<Expr>(&value)) return *scalar;
  wrong_kind(value, what, "a scalar", "a vector has the components .x, .y and .z, and a length, norm(v)");
}

Vec3 as_vector(const Value& value, const std::string& what) {
  if (const auto* vector = std::get_if<Vec3>(&value)) return *vector;
  if (is_plain_zero(value)) return {};
  wrong_kind(value, what, "a vector", "write it as [x, y] or [x, y, z]");
}

Matrix as_matrix(const Value& value, const std::string& what) {
  if (const auto* matrix = std::get_if<Matrix>(&value)) return *matrix;
  wrong_kind(value, what, "a matrix", "write a rotation such as rotz(angle), or a list of three rows");
}

int as_frame(const Value& value, const std::string& what) {
  const auto* thing = std::get_if<Reference>(&value);
  if (thing != nullptr && thing->kind == Reference::Kind::frame) return thing->index;
  if (thing != nullptr && thing->kind == Reference::Kind::robot)
    wrong_kind(value, what, "a frame", "name one of its links, as in robot.hand");
  wrong_kind(value, what, "a frame", "name a frame, a particle, a body or the world");
}

long as_whole(const Value& value, const std::string& what) {
  const Expr e = as_scalar(value, what);
  if (const std::optional<long> whole = as_integer(e)) return *whole;
  if (e.op() == Op::number && e.number().is_integer()) {
    throw Error(fmt::format("{} is past the limit of 18 digits", what), "use a smaller number");
  }
  throw Error(fmt::format("{} must be a constant whole number", what),
              "a number that sizes the model is a 'const', not a 'param'");
}

Exprs as_components(const Value& value, const std::string& what) {
  if (const auto* scalar = std::get_if<Expr>(&value)) return {*scalar};
  if (const auto* vector = std::get_if<Vec3>(&value)) return {vector->begin(), vector->end()};
  wrong_kind(value, what, "a scalar or a vector", "take a matrix column by column: R*[1, 0, 0]");
}

Value map_entries(const Value& value, const std::function<Expr(Expr)>& function, const std::string& what) {
  if (const auto* scalar = std::get_if<Expr>(&value)) return function(*scalar);
  if (const auto* vector = std::get_if<Vec3>(&value)) return each(function, *vector);
  if (const auto* matrix = std::get_if<Matrix>(&value)) return Matrix::of(each(function, matrix->entries));
  wrong_kind(value, what, "a scalar, a vector or a matrix", "");
}

Value zip_entries(const Value& a, const Value& b, const std::function<Expr(Expr, Expr)>& function,
                  const std::string& verb) {
  Value result = zip_alike(a, b, function, verb);
  result.measure = common_to(a.measure, b.measure, verb);
  return result;
}

Value combine(char sign, const Value& a, const Value& b) {
  if (sign == '+') return zip_entries(a, b, std::plus<>(), "add");
  if (sign == '-') return zip_entries(a, b, std::minus<>(), "subtract");
  if (sign == '*') return multiply(a, b).with(measure_of_product(a, b, 1));
  const Expr divisor = as_scalar(b, "a divisor");
  if (divisor.is_zero()) throw Error("this divides by zero", "change the divisor");
  return map_entries(
             a, [divisor](Expr e) { return e / divisor; }, "what is divided")
      .with(measure_of_product(a, b, -1));
}

}  // namespace appell::language
