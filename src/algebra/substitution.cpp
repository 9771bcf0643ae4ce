#include "algebra/substitution.h"

#include "algebra/normal_form.h"
#include "algebra/taylor.h"
#include "appell/error.h"

namespace appell::algebra {

Substitution::Kind Substitution::kind_at(Expr e) {
  walk(
      e, [&](Expr part) { return kinds_.has(part); },
      [&](Expr part, const Node& node) {
        Kind kind = Kind::regular;
        const bool is_if = node.op == Op::if_less || node.op == Op::if_at_most;
        // Of a choice that the values decide, only the branch taken counts.
        const Expr taken = is_if ? make(node.op, {put_(node.args[0]), put_(node.args[1]), 2, 3}) : 0;
        for (int i = 0; i < node.arity; ++i) {
          if (!is_if || i < 2 || !taken.is_literal() || taken == Expr(i)) kind = std::max(kind, kinds_[node.args[i]]);
        }
        const Expr divisor = node.op == Op::div || node.op == Op::ratio ? node.args[1]
                             : node.op == Op::log                       ? node.args[0]
                             : node.op == Op::tan                       ? cos(node.args[0])
                                                                        : 1;
        const Expr value = put_(divisor),
                   radicand = value.op() == Op::sqrt || value.op() == Op::norm ? value.arg(0) : value;
        if (value != divisor && is_zero_(radicand))
          kind = std::max(kind, node.op == Op::ratio ? Kind::slope_of_norm : Kind::singular);
        kinds_.set(part, kind);
      });
  return kinds_[e];
}

/// It must be the same from every direction.
std::optional<Expr> Substitution::limit(Expr e) {
  Exprs symbols, point, direction;
  for (const auto& [symbol, value] : values_) {
    symbols.push_back(symbol);
    point.push_back(value);
    direction.push_back(Graph::current().symbol("direction", Tier::parameter));
  }
  const std::optional<Exprs> series = Taylor(symbols, point, direction).coefficients(e, 0);
  if (!series) return std::nullopt;
  const Expr value = cancelled(series->front());
  return depends_on(value, direction) ? std::nullopt : std::optional(value);
}

Expr Substitution::operator()(Expr e) {
  if (values_.empty() || kind_at(e) == Kind::regular) return put_(e);
  const Expr plain = cancelled(e);
  if (kind_at(plain) == Kind::regular) return put_(plain);
  for (const Expr form : {e, plain}) {
    if (const std::optional<Expr> value = limit(form)) return *value;
  }
  if (kind_at(e) == Kind::slope_of_norm) return put_(e);
  std::string names;
  for (const auto& [symbol, value] : values_) {
    Substitution alone(std::map<Expr, Expr>{{symbol, value}});
    if (alone.kind_at(plain) != Kind::regular)
      names.append(names.empty() ? " of " : " and ").append(symbol.symbol().text());
  }
  throw Error("a formula divides by zero at the given values" + names, "take a position a little way off");
}

}  // namespace appell::algebra
