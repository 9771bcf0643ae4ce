// Results as text for people, as JSON for programs, and as LaTeX. Each ends in a line end.
#pragma once

#include <span>

#include "appell/results.h"

namespace appell {

std::string to_text(const Derivation& derivation);
std::string to_text(const Shown& shown);
std::string to_text(const Evaluation& evaluation);
std::string to_text(const Check& check);
std::string to_text(const Stats& stats);
std::string to_text(const Equilibrium& equilibrium);
std::string to_text(const EquilibriumFormulas& formulas);
std::string to_text(const Linearization& linear);
std::string to_text(const LinearFormulas& formulas);
std::string to_text(const RootLocus& locus);
std::string to_text(const EvaluationFormulas& formulas);
std::string to_text(const Lyapunov& study);

std::string to_json(const Derivation& derivation);
std::string to_json(const Shown& shown);
std::string to_json(const Evaluation& evaluation);
std::string to_json(const Trajectory& trajectory);
std::string to_json(const SweepTable& table);
std::string to_json(const Check& check);
std::string to_json(const Stats& stats);
std::string to_json(const Equilibrium& equilibrium);
std::string to_json(const EquilibriumCurve& curve);
std::string to_json(const EquilibriumFormulas& formulas);
std::string to_json(const Linearization& linear);
std::string to_json(const LinearFormulas& formulas);
std::string to_json(const RootLocus& locus);
std::string to_json(const EvaluationFormulas& formulas);
std::string to_json(const Lyapunov& study);

/// For the body of a document that loads amsmath.
std::string to_latex(const Derivation& derivation);
std::string to_latex(const Shown& shown);
std::string to_latex(const EquilibriumFormulas& formulas);
std::string to_latex(const LinearFormulas& formulas);
std::string to_latex(const EvaluationFormulas& formulas);
std::string to_latex(const Lyapunov& study);

/// With its header. The last column is `system.stability`.
std::string to_csv(const EquilibriumCurve& curve);

/// With its header.
std::string to_csv(const std::vector<Change>& changes);

/// One line of CSV. Numbers read back to the same bits.
std::string csv_header(const std::vector<std::string>& names);
std::string csv_row(std::span<const double> row);
/// A sweep's row. NaN is an empty cell.
std::string csv_row(std::span<const double> row, const std::string& status);

/// One cell, which a spreadsheet takes for no formula.
std::string csv_text(const std::string& text);

}  // namespace appell
