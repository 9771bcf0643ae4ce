// Names that take one number after another.
#pragma once

#include "appell/appell.h"

namespace appell {

/// Throws if the range has no value, or has one that is no number.
void validate(const Range& range);
/// The same, for a command whose whole result is in memory.
void validate_curve(const Range& range);

/// The name as results spell it.
std::string varied_name(const std::string& given);
/// The setting that gives a name this value, to the bit.
std::string setting_of(const std::string& name, double value);
/// A column's heading, such as `l (mm)`, as its name and its unit, which may be empty.
std::pair<std::string, std::string> name_and_unit(const std::string& heading);
/// Brings a column of a file into SI. It is for `t`, or for a name that `--set` takes.
void convert_column(Model::Data& data, const std::string& name, const std::string& unit, const std::string& path,
                    std::vector<double>& numbers);
/// The error, with the value at which it came.
Error error_at(const std::string& name, double value, const Error& error);

}  // namespace appell
