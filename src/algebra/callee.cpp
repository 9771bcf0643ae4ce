#include "algebra/callee.h"

#include <algorithm>

#include "algebra/derivative.h"
#include "numerics/scatter.h"

namespace appell::algebra {
namespace {

/// A positive sum of waves, with no relation among its derivatives of low order.
Expr stand_in(const Exprs& variables, int seed) {
  constexpr int waves = 3;
  int draws = 0;
  const auto draw = [&] { return real(numerics::scatter(seed, ++draws) + 0.5); };
  Expr sum = waves + 1;
  for (int k = 0; k < waves; ++k) {
    Expr phase = draw();
    for (const Expr variable : variables) phase += draw() * variable;
    sum += sin(phase);
  }
  return sum;
}

}  // namespace

int declare_callee(std::string name, const Exprs& variables, std::optional<Expr> definition) {
  Graph& graph = Graph::current();
  const Expr arbitrary = stand_in(variables, isize(graph.callees()));
  return graph.add_callee({std::move(name), variables, std::vector<int>(variables.size()), definition.has_value(),
                           definition.value_or(arbitrary), arbitrary});
}

Expr call_of(int callee, const Exprs& arguments) {
  Expr list = arguments.back();
  for (int i = isize(arguments) - 2; i >= 0; --i) list = make(Op::pair, {arguments[i], list});
  return make(Op::call, {list, callee});
}

const Callee& callee_of(Expr call) { return Graph::current().callees()[static_cast<int>(call.arg(1).literal())]; }

Exprs call_arguments(Expr call) {
  Exprs arguments;
  Expr list = call.arg(0);
  for (; list.op() == Op::pair; list = list.arg(1)) arguments.push_back(list.arg(0));
  arguments.push_back(list);
  return arguments;
}

Expr call_slope(Expr call, int i) {
  Graph& graph = Graph::current();
  Callee slope = callee_of(call);
  ++slope.orders[i];
  const auto known = std::ranges::find_if(graph.callees(), [&](const Callee& other) {
    return other.variables == slope.variables && other.orders == slope.orders;
  });
  if (known != graph.callees().end())
    return make(Op::call, {call.arg(0), static_cast<int>(known - graph.callees().begin())});
  Derivative by(slope.variables[i]);
  slope.definition = by(slope.definition);
  slope.stand_in = by(slope.stand_in);
  return make(Op::call, {call.arg(0), graph.add_callee(std::move(slope))});
}

Expr written_out(Expr call) {
  const Callee& callee = callee_of(call);
  return replacing(callee.variables, call_arguments(call))(callee.definition);
}

Expr showing(Expr variable, Expr e) {
  if (!variable.reads(tiers(Tier::parameter)) || Graph::current().callees().empty()) return e;
  return Rewriter([&](Expr part) {
    if (part.op() != Op::call || !callee_of(part).is_defined) return part;
    const Expr whole = showing(variable, written_out(part));
    return depends_on(showing(variable, callee_of(part).definition), variable) ? whole : part;
  })(e);
}

std::string callee_text(const Callee& callee) {
  if (callee.variables.size() == 1) return callee.name + std::string(callee.orders[0], '\'');
  std::string text = callee.name;
  for (int i = 0; i < isize(callee.variables); ++i) {
    for (int k = 0; k < callee.orders[i]; ++k) text.append(".").append(callee.variables[i].symbol().name);
  }
  return text;
}

}  // namespace appell::algebra
