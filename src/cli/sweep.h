#pragma once

#include "cli/arguments.h"
#include "cli/output.h"

namespace appell::cli {

/// Makes the runs elsewhere, and behaves as `Model::sweep` does.
using ClusterSweep = std::function<SweepSummary(const Arguments&, const SweepOptions&, const SweepSink&)>;

/// `sweep`, in any format: streams CSV, shows progress on a terminal, and keeps the rows so far on Ctrl-C or a failure.
/// Returns the exit status.
int run_sweep(Model& model, const Arguments& arguments, Output& output, const ClusterSweep& on_cluster);

}  // namespace appell::cli
