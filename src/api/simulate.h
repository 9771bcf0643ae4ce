// A run, for `simulate` and for its page.
#pragma once

#include "api/data.h"
#include "simulation/checked_run.h"

namespace appell {

// The options of these are as `with_end` gives them.

/// When the rows fall, in a time that counts from 0 upward.
simulation::Schedule schedule_of(const SimulateOptions& options);
/// The number of the event whose rows alone are asked for, if there is one.
std::optional<int> section_of(const model::Model& model, const SimulateOptions& options);
/// Whether the start is among the rows that are asked for.
inline bool reports_start(const SimulateOptions& options) { return options.times.empty() || options.times[0] == 0; }

/// It checks the options, and that the start can be reported. The run goes the way that `until` asks.
simulation::Simulator simulator_for(Model::Data& data, const SimulateOptions& options);
/// Of the columns, with `t` first.
std::vector<std::string> column_names(const simulation::Simulator& simulator);

/// The taker's times count from 0 upward. With `follows_steps` there are rows enough to draw every swing.
RunSummary run_simulator(Model::Data& data, simulation::Simulator& simulator, const SimulateOptions& options,
                         const simulation::RowTaker& taker, bool follows_steps = false);

}  // namespace appell
