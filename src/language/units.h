// The words that are units, and the dimensions that they have.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "algebra/rational.h"

namespace appell::language {

/// The powers of kg, m, s, A, K, mol and cd.
using Dimension = std::array<double, 7>;

namespace si {
constexpr Dimension one = {}, mass = {1}, length = {0, 1}, time = {0, 0, 1}, velocity = {0, 1, -1},
                    acceleration = {0, 1, -2}, force = {1, 1, -2}, energy = {1, 2, -2}, power = {1, 2, -3},
                    pressure = {1, -1, -2}, density = {1, -3}, inertia = {1, 2};
}  // namespace si

/// a × b^power.
Dimension times(const Dimension& a, const Dimension& b, double power = 1);
bool same(const Dimension& a, const Dimension& b);
/// Whether it is a power of time alone, as an angle, a rate of turn and a frequency are.
bool is_time_alone(const Dimension& dimension);
/// Its SI unit in the base units: `kg*m/s^2`. Empty for a pure number.
std::string in_base_units(const Dimension& dimension);
/// The same as it is usually written: `N`.
std::string customary_unit(const Dimension& dimension);

/// One word of a unit. Its size in SI is `factor`, and times π if it `has_pi`.
struct UnitWord {
  enum class Counts { nothing, angle, cycles };

  algebra::Rational factor = 1;
  std::optional<Dimension> dimension;  ///< none for `SI`, which fits any
  Counts counts = Counts::nothing;
  bool has_pi = false;
};

std::optional<UnitWord> unit_word(std::string_view word);
/// The unit that a word which is none was probably meant for, as `N*m` for `Nm`; else nothing.
std::optional<std::string> unit_meant_by(const std::string& word);

}  // namespace appell::language
