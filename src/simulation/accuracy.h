// What a run promises where no tolerance is given, and how that is checked: against a run at a looser one.
#pragma once

namespace appell::simulation {

/// Every row is right to this share of its column's range.
constexpr double promised_error = 1e-4;
/// The tolerance of the run that checks, over that of the run that is kept.
constexpr double check_ratio = 100;
/// The kept run is taken to be this many times nearer to the truth. As a rule it is nearer by the whole ratio.
constexpr double check_gain = 10;
constexpr double tightest_tolerance = 1e-14;
/// What the start, the events and the switches of a run with fixed steps are judged with.
constexpr double fixed_step_tolerance = 1e-8;

}  // namespace appell::simulation
