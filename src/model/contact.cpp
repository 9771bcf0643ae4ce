#include "model/contact.h"

#include <fmt/core.h>

namespace appell::model {

using namespace algebra;

Expr Contact::pressure(Expr gap, Expr rate) const {
  const Expr depth = exponent.is_one() ? -gap : if_less(gap, 0, pow(-gap, exponent), 0);
  return stiffness * depth * (1 - damping * rate);
}

std::string describe(const Contact& contact) {
  constexpr std::array<const char*, 6> words = {"contact", "contact", "friction", "event", "stop", "constraint"};
  const char* word = words.at(static_cast<int>(contact.kind));
  if (contact.name.empty()) return fmt::format("the {} on line {}", word, contact.span.line);
  return fmt::format("{} '{}'", word, contact.name);
}

}  // namespace appell::model
