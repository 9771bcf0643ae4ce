#include "language/measure.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace appell::language {
namespace {

using Grade = Measure::Grade;

bool is_cycles(const Measure& m) { return m.cycles > 0 && m.angles <= 0 && m.pis <= 0; }
bool is_angular(const Measure& m) { return m.angles > 0 && m.angles + m.pis > 0; }

bool differ(const Measure& a, const Measure& b) {
  return a.dimension && b.dimension && !same(*a.dimension, *b.dimension);
}
bool clash(const Measure& a, const Measure& b) {
  return differ(a, b) && static_cast<int>(a.grade) + static_cast<int>(b.grade) > static_cast<int>(Grade::written);
}

/// "in N (kg*m/s^2)".
std::string in_words(const Measure& m) {
  const Dimension dimension = m.dimension.value_or(si::one);
  const std::string base = in_base_units(dimension), usual = customary_unit(dimension);
  if (base.empty()) return m.angles > 0 ? "an angle, in rad" : "a pure number";
  return usual == base ? "in " + base : fmt::format("in {} ({})", usual, base);
}

std::string cure_of_clash(const Measure& a, const Measure& b) {
  return !a.slip.empty() ? a.slip : !b.slip.empty() ? b.slip : "check the units, or look for a missing factor";
}

const Measured& an_angle() {
  static const Measured angle = measured({si::one, Grade::expected, 0, 1});
  return angle;
}

}  // namespace

bool is_length_per_angle(const Measure& measure) {
  return measure.dimension && same(*measure.dimension, si::length) && measure.angles < 0 &&
         measure.angles + measure.pis < 0;
}

Measured measured(Measure measure) {
  if (measure.dimension && !is_time_alone(*measure.dimension) && !is_length_per_angle(measure))
    measure.cycles = measure.angles = measure.pis = 0;
  return std::make_shared<const Measure>(std::move(measure));
}

Measured expecting(const Dimension& dimension) { return measured({dimension, Grade::expected}); }

const Measured& pure_number() {
  static const Measured pure = measured({si::one});
  return pure;
}

Measured product_of(const Measured& a, const Measured& b, double power) {
  if (!a && !b) return nullptr;
  const Measure none, &x = a ? *a : none, &y = b ? *b : none;
  Measure result{std::nullopt, std::max(x.grade, y.grade), x.cycles + power * y.cycles, x.angles + power * y.angles,
                 x.pis + power * y.pis};
  if (x.dimension && y.dimension) result.dimension = times(*x.dimension, *y.dimension, power);
  result.slip = x.slip.empty() ? y.slip : x.slip;
  const bool is_blank = !result.dimension && result.cycles == 0 && result.angles == 0 && result.pis == 0;
  return is_blank ? nullptr : measured(std::move(result));
}

Measured common_to(const Measured& a, const Measured& b, const std::string& verb) {
  if (!a || !b) {  // what is only implied of one part says nothing of the whole
    const Measured& only = a ? a : b;
    return only && only->grade == Grade::implied ? product_of(only, nullptr) : only;
  }
  if (clash(*a, *b)) {
    throw Error(fmt::format("cannot {} what is {} and what is {}", verb, in_words(*a), in_words(*b)),
                cure_of_clash(*a, *b));
  }
  if ((is_cycles(*a) && is_angular(*b)) || (is_cycles(*b) && is_angular(*a))) {
    throw Error(fmt::format("cannot {} what counts radians and what comes out of Hz, which counts cycles", verb),
                "a cycle is 2*pi radians: put 2*pi* before the frequency");
  }
  const bool takes_second = !a->dimension || (b->dimension && b->grade > a->grade);
  Measure result = takes_second ? *b : *a;
  if (differ(*a, *b) && a->grade == b->grade) result.dimension.reset();
  if (const Measure& other = takes_second ? *a : *b; is_cycles(other))
    std::tie(result.cycles, result.angles, result.pis) = std::tie(other.cycles, other.angles, other.pis);
  result.written = a->written ? a->written : b->written;
  return measured(std::move(result));
}

Measured result_of(const std::string& function, const std::vector<Measured>& arguments) {
  static const std::set<std::string> of_angles = {"sin", "cos", "tan", "rotx", "roty", "rotz", "rot"},
                                     of_numbers = {"asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "log"},
                                     of_likes = {"abs", "min", "max", "mod", "norm", "transpose", "atan2"};
  if (of_angles.contains(function) || of_numbers.contains(function)) {
    const bool is_angle = of_angles.contains(function);
    if (arguments.back())
      require_fit(arguments.back(), is_angle ? an_angle() : expecting(si::one), "the argument of " + function);
    return pure_number();
  }
  if (of_likes.contains(function)) {
    Measured all = arguments[0];
    for (std::size_t i = 1; i < arguments.size(); ++i) all = common_to(all, arguments[i], "compare");
    return function == "atan2" ? pure_number() : written_as(all, std::nullopt);
  }
  if (function == "sign" || function == "unit") return pure_number();
  if (function == "sqrt") return product_of(pure_number(), arguments[0], 0.5);
  if (function == "floor") return product_of(arguments[0], nullptr);
  if (function == "series") return arguments[0];
  if (function == "dot" || function == "cross") return product_of(arguments[0], arguments[1]);
  if (function == "diff") return product_of(arguments[0], arguments[1], -1);
  if (function != "integral") return nullptr;
  return product_of(arguments[3], common_to(arguments[1], arguments[2], "integrate between"));
}

void require_fit(const Measured& value, const Measured& wanted, const std::string& what) {
  if (!value || !wanted) return;
  if (clash(*value, *wanted)) {
    throw Error(fmt::format("{} must be {}, and this is {}", what, in_words(*wanted), in_words(*value)),
                cure_of_clash(*value, *wanted));
  }
  if (is_angular(*wanted) && is_cycles(*value)) {
    throw Error(fmt::format("{} counts radians, and this comes out of Hz, which counts cycles", what),
                "a cycle is 2*pi radians: put 2*pi* before the frequency");
  }
  if (is_cycles(*wanted) && is_angular(*value)) {
    throw Error(fmt::format("{} counts cycles, in Hz, and this is a rate of turn, in rad/s", what),
                "a cycle is 2*pi radians: divide the rate by (2*pi)");
  }
}

void require_generalized_force(const Measured& value, const Measured& coordinate) {
  if (!value || !value->dimension) return;
  Dimension of_coordinate = si::length;
  if (coordinate && coordinate->dimension && coordinate->grade != Grade::implied) {
    of_coordinate = *coordinate->dimension;
  } else {  // it may be a length, an angle, a volume or a charge, but holds no mass
    const Dimension implied = times(si::energy, *value->dimension, -1);
    if (implied[0] == 0 && (implied[2] == 0 || implied[3] != 0)) return;
    if (implied[3] != 0 || implied[4] != 0) return;
  }
  require_fit(value, expecting(times(si::energy, of_coordinate, -1)), "a force on this coordinate");
}

Measured written_as(const Measured& measure, const std::optional<model::Unit>& unit) {
  if (!unit && (!measure || !measure->written)) return measure;
  Measure result = measure ? *measure : Measure{};
  result.written = unit;
  return measured(std::move(result));
}

std::string unit_of(const Measured& measure) {
  if (!measure || !measure->dimension || measure->grade == Grade::implied) return "";
  std::string unit = customary_unit(*measure->dimension);
  if (unit == "1/s" && is_cycles(*measure)) return "Hz";
  if (measure->angles != 1 || measure->pis != 0 || !(unit.empty() || unit.starts_with("1/"))) return unit;
  return "rad" + unit.substr(unit.empty() ? 0 : 1);
}

}  // namespace appell::language
