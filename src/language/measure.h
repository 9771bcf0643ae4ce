// What is known of a value's dimension, and how that passes through arithmetic. A value with no measure fits anywhere.
#pragma once

#include <memory>
#include <vector>

#include "language/units.h"
#include "model/model.h"

namespace appell::language {

struct Measure {
  /// Two dimensions that differ are an error where their grades add up to more than 2. So a model in which no unit but
  /// `deg` is written has no such error, and may take a sine for a length.
  enum class Grade {
    implied,   ///< of a sine, a unit vector or π
    expected,  ///< of `deg`, of a joint's coordinate, and what a key asks for
    written,
  };

  std::optional<Dimension> dimension;
  Grade grade = Grade::implied;
  /// The powers of Hz, of a unit of angle, and of π that it came out of. They are dropped once it is more than a time.
  double cycles = 0, angles = 0, pis = 0;
  std::optional<model::Unit> written = std::nullopt;  ///< its unit as written, if that is not SI's
  std::string slip = {};  ///< the cure, if a word of its unit may have been meant as the model's name
};

using Measured = std::shared_ptr<const Measure>;

Measured measured(Measure measure);
Measured expecting(const Dimension& dimension);
const Measured& pure_number();
/// As 5 mm/rad is. Its power of an angle is kept.
bool is_length_per_angle(const Measure& measure);

// These throw errors that have no place yet.

/// Of a × b^power.
Measured product_of(const Measured& a, const Measured& b, double power = 1);
/// Of a sum, or of anything else whose parts must be alike. `verb` is as in "cannot add".
Measured common_to(const Measured& a, const Measured& b, const std::string& verb);
/// Of a call of one of the language's functions. An argument that was not evaluated has none.
Measured result_of(const std::string& function, const std::vector<Measured>& arguments);
/// Throws unless a value can stand for what is wanted. Cycles cannot stand for an angle, nor the reverse.
void require_fit(const Measured& value, const Measured& wanted, const std::string& what);
/// The same for a force on a coordinate, which may have no dimension.
void require_generalized_force(const Measured& value, const Measured& coordinate);

/// The same, written in this unit or in none.
Measured written_as(const Measured& measure, const std::optional<model::Unit>& unit);
/// Its SI unit, to show beside its numbers; empty if it has none, or that is not sure.
std::string unit_of(const Measured& measure);

}  // namespace appell::language
