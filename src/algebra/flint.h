// The one header that names FLINT. Only rational.cpp and polynomial.cpp include it.
#pragma once

// clang-format off
#include <gmp.h>
#include <flint/flint.h>
#include <flint/fmpz.h>
#include <flint/fmpq.h>
#include <flint/fmpq_mpoly.h>
#include <flint/fmpq_mpoly_factor.h>
// clang-format on

#include "algebra/rational.h"

namespace appell::algebra {

static_assert(sizeof(Rational) == sizeof(fmpq), "a Rational is FLINT's two words");

inline fmpq* raw(Rational& x) { return reinterpret_cast<fmpq*>(&x); }
inline const fmpq* raw(const Rational& x) { return reinterpret_cast<const fmpq*>(&x); }

}  // namespace appell::algebra
