#pragma once

#include "algebra/formula.h"

namespace appell::algebra {

/// Expansion takes each inexact number, such as a modal integral, for a symbol. This adds up the terms that then differ
/// only by numbers, and rounds the coefficients to the 11 digits that such numbers have.
Formula with_numbers_merged(const Formula& formula);

}  // namespace appell::algebra
