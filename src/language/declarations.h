// What the readers of declarations share with the rest of the reader.
#pragma once

#include "model/model.h"

namespace appell::language {

void check_size(const model::Model& model);
/// Initial values and the values of parameters may read parameters, and nothing that moves.
void require_fixed(algebra::Expr value, const std::string& what);

/// While it lives, values are read that are in no formula. Their decimals do not decide how fractions are printed.
class KeptDecimals {
 public:
  KeptDecimals() = default;
  KeptDecimals(const KeptDecimals&) = delete;
  KeptDecimals& operator=(const KeptDecimals&) = delete;
  ~KeptDecimals() { algebra::Graph::current().has_decimals = before_; }

 private:
  bool before_ = algebra::Graph::current().has_decimals;
};

}  // namespace appell::language
