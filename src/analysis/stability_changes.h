// Where, along a parameter, the last growing mode goes or the first comes.
#pragma once

#include <functional>

#include "appell/results.h"
#include "numerics/spectrum.h"

namespace appell::analysis {

/// `spectra` are those of `family` at the listed `values`. Between those it looks on a grid of its own, and more
/// closely wherever an eigenvalue nears the imaginary axis, or two near each other beside it. If the parameter `counts`
/// something, the family may throw between the values; a change is then put halfway.
std::vector<RootLocus::Change> find_changes(const std::function<numerics::Spectrum(double)>& family,
                                            const std::vector<double>& values,
                                            const std::vector<numerics::Spectrum>& spectra, bool counts);

}  // namespace appell::analysis
