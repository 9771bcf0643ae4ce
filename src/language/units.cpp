#include "language/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "text/encoding.h"

namespace appell::language {
namespace {

using algebra::Rational;
using Counts = UnitWord::Counts;

/// What rounding may leave of a power such as 1/3 + 2/3 − 1.
constexpr double power_rounding = 1e-9;

struct KnownUnit {
  std::string_view word, factor;
  Dimension dimension;
  bool takes_prefix = true;
  Counts counts = Counts::nothing;
};

// The inch, the pound and standard gravity are exact by definition (NIST Special Publication 811).
constexpr Dimension per_second = {0, 0, -1}, ohm = {1, 2, -3, -2};
constexpr auto known_units = std::to_array<KnownUnit>({
    {"m", "1", si::length},
    {"g", "0.001", si::mass},
    {"s", "1", si::time},
    {"A", "1", {0, 0, 0, 1}},
    {"K", "1", {0, 0, 0, 0, 1}},
    {"mol", "1", {0, 0, 0, 0, 0, 1}},
    {"cd", "1", {0, 0, 0, 0, 0, 0, 1}},
    {"rad", "1", si::one, true, Counts::angle},
    {"sr", "1", si::one},
    {"Hz", "1", per_second, true, Counts::cycles},
    {"N", "1", si::force},
    {"Pa", "1", si::pressure},
    {"J", "1", si::energy},
    {"W", "1", si::power},
    {"C", "1", {0, 0, 1, 1}},
    {"V", "1", {1, 2, -3, -1}},
    {"F", "1", {-1, -2, 4, 2}},
    {"ohm", "1", ohm},
    {"Ohm", "1", ohm},
    {"Ω", "1", ohm},
    {"S", "1", {-1, -2, 3, 2}},
    {"Wb", "1", {1, 2, -2, -1}},
    {"T", "1", {1, 0, -2, -1}},
    {"H", "1", {1, 2, -2, -2}},
    {"lm", "1", {0, 0, 0, 0, 0, 0, 1}},
    {"lx", "1", {0, -2, 0, 0, 0, 0, 1}},
    {"Bq", "1", per_second},
    {"Gy", "1", {0, 2, -2}},
    {"Sv", "1", {0, 2, -2}},
    {"kat", "1", {0, 0, -1, 0, 0, 1}},
    {"bar", "100000", si::pressure},
    {"min", "60", si::time, false},
    {"h", "3600", si::time, false},
    {"in", "0.0254", si::length, false},
    {"ft", "0.3048", si::length, false},
    {"lb", "0.45359237", si::mass, false},
    {"lbf", "4.4482216152605", si::force, false},
});

/// Each with its power of ten. The micro sign and the Greek mu are two characters.
constexpr auto unit_prefixes = std::to_array<std::pair<std::string_view, int>>(
    {{"", 0},   {"q", -30}, {"r", -27}, {"y", -24}, {"z", -21}, {"a", -18}, {"f", -15}, {"p", -12}, {"n", -9},
     {"u", -6}, {"µ", -6},  {"μ", -6},  {"m", -3},  {"c", -2},  {"d", -1},  {"da", 1},  {"h", 2},   {"k", 3},
     {"M", 6},  {"G", 9},   {"T", 12},  {"P", 15},  {"E", 18},  {"Z", 21},  {"Y", 24},  {"R", 27},  {"Q", 30}});

}  // namespace

Dimension times(const Dimension& a, const Dimension& b, double power) {
  Dimension result;
  std::ranges::transform(a, b, result.begin(), [power](double x, double y) { return x + power * y; });
  return result;
}

bool same(const Dimension& a, const Dimension& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < power_rounding; });
}

bool is_time_alone(const Dimension& dimension) { return same(dimension, {0, 0, dimension[2]}); }

std::string in_base_units(const Dimension& dimension) {
  constexpr std::array<const char*, 7> bases = {"kg", "m", "s", "A", "K", "mol", "cd"};
  std::string above, below;
  for (std::size_t i = 0; i < bases.size(); ++i) {
    const double power = std::abs(dimension[i]);
    if (power < power_rounding) continue;
    std::string& side = dimension[i] > 0 ? above : below;
    side.append(dimension[i] < 0 ? "/" : above.empty() ? "" : "*").append(bases[i]);
    if (std::abs(power - 1) > power_rounding) side += fmt::format("^{:g}", power);
  }
  return (above.empty() && !below.empty() ? "1" : above) + below;
}

std::string customary_unit(const Dimension& dimension) {
  static constexpr auto customary = std::to_array<std::pair<const char*, Dimension>>({{"N", si::force},
                                                                                      {"N*m", si::energy},
                                                                                      {"W", si::power},
                                                                                      {"Pa", si::pressure},
                                                                                      {"N/m", {1, 0, -2}},
                                                                                      {"N*s/m", {1, 0, -1}},
                                                                                      {"N*s", {1, 1, -1}},
                                                                                      {"N*m*s", {1, 2, -1}},
                                                                                      {"N*m^2", {1, 3, -2}},
                                                                                      {"V", {1, 2, -3, -1}},
                                                                                      {"ohm", ohm},
                                                                                      {"H", {1, 2, -2, -2}},
                                                                                      {"N*m/A", {1, 2, -2, -1}}});
  const auto found = std::ranges::find_if(customary, [&](const auto& each) { return same(each.second, dimension); });
  return found != customary.end() ? found->first : in_base_units(dimension);
}

std::optional<UnitWord> unit_word(std::string_view word) {
  if (word == "deg") return UnitWord{Rational(1, 180), si::one, Counts::angle, true};
  if (word == "rpm") return UnitWord{Rational(1, 30), per_second, Counts::angle, true};
  if (word == "SI") return UnitWord{};
  if (word == "psi")
    return UnitWord{Rational::from_decimal("4.4482216152605") / Rational::from_decimal("0.0254").pow(2), si::pressure};
  for (const auto& [prefix, power] : unit_prefixes) {
    if (!word.starts_with(prefix)) continue;
    const auto unit = std::ranges::find(known_units, word.substr(prefix.size()), &KnownUnit::word);
    if (unit == known_units.end() || (!prefix.empty() && !unit->takes_prefix)) continue;
    const Rational scale = power < 0 ? 1 / Rational(10).pow(-power) : Rational(10).pow(power);
    return UnitWord{Rational::from_decimal(std::string(unit->factor)) * scale, unit->dimension, unit->counts};
  }
  return std::nullopt;
}

std::optional<std::string> unit_meant_by(const std::string& word) {
  static const std::map<std::string, std::string> meant = {
      {"nm", "N*m"},   {"knm", "kN*m"},   {"nmm", "N*mm"},    {"ns", "N*s"},  {"nms", "N*m*s"}, {"kgm", "kg*m"},
      {"kg", "kg"},    {"kn", "kN"},      {"hz", "Hz"},       {"rpm", "rpm"}, {"sec", "s"},     {"hr", "h"},
      {"kmh", "km/h"}, {"degree", "deg"}, {"degrees", "deg"}, {"inch", "in"}, {"lbs", "lb"},    {"gpa", "GPa"},
      {"mpa", "MPa"},  {"kw", "kW"},      {"kph", "km/h"}};
  const auto found = meant.find(text::folded(word));
  return found == meant.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace appell::language
