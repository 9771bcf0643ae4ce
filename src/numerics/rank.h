#pragma once

namespace appell::numerics {

/// The one rank policy, for assembly, dynamics and derivation: rows are scaled to their natural size, and one that adds
/// less than this is dependent. It lies above the root of rounding, which is as near as assembly finds a double root.
constexpr double rank_tolerance = 2e-7;

}  // namespace appell::numerics
