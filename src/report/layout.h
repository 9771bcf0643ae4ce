// What the text and LaTeX reports share: the parts of a derivation in order, and the breaking of long lines.
#pragma once

#include "appell/results.h"

namespace appell::report {

/// What a name of the model becomes where Appell has a key or a column of that name.
inline std::string set_apart(const std::string& name) { return "model." + name; }

/// With steps, the worked solution; else the method's quantities. Then the equations, and what completes them.
std::vector<Step> sections(const Derivation& derivation);

std::vector<Step> sections(const EquilibriumFormulas& formulas);
std::vector<Step> sections(const LinearFormulas& formulas);

std::vector<Step> sections(const EvaluationFormulas& formulas);
std::vector<Step> sections(const Lyapunov& study);

/// A line that names a linear model's states, and one each for any inputs and outputs.
std::string variables(const std::vector<std::string>& states, const std::vector<std::string>& inputs,
                      const std::vector<std::string>& outputs);
/// "stable", "neutral" and so on.
std::string word_for(Stability stability);
std::string word_for(Lyapunov::Verdict verdict);
std::vector<std::string> words_for(const std::vector<Stability>& verdicts);
/// A sentence, with the reason.
std::string verdict_of(const Lyapunov& study);

/// Rows of an `align` environment.
std::vector<std::string> latex_lines(const std::vector<Statement>& statements);

/// The length of UTF-8 text.
std::size_t characters(const std::string& text);

/// Cuts an expression before the signs of its outermost sum, into pieces of about `width`. A piece that is still too
/// long is cut within brackets too; and within a function's argument only if there is no other place.
std::vector<std::string> break_sum(const std::string& expression, std::size_t width);

}  // namespace appell::report
