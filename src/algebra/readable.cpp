#include "algebra/readable.h"

#include <fmt/core.h>

#include <algorithm>

#include "algebra/identities.h"
#include "algebra/inexact.h"
#include "algebra/typeset.h"
#include "appell/error.h"

namespace appell::algebra {
namespace {

constexpr long budget = 6'000'000;  // about half a second
constexpr long allowance = 5'000;   // more for each expression, so that the long never starve the short
constexpr int max_size = 2500;      // of an expanded formula
constexpr int max_verbatim = 400;   // of one left as it stands, with no definitions
constexpr int max_definition = 60, max_integrand = 1'000'000;
/// Where there are definitions anyway, a longer formula uses them too.
constexpr int max_beside_definitions = 150;
/// Up to this many definitions, each is simplified.
constexpr int most_simplified_definitions = 600;
/// Formulas between these sizes are grouped, within a budget of its own.
constexpr int least_grouped = 5, most_grouped = 400;
constexpr long grouping_budget = 3'000'000;
/// With more angles, a basis of their parts makes the polynomials too long.
constexpr int most_angles_in_parts = 5;
/// The model's own names are tried where the formulas are longer than this together, and kept if they halve that.
constexpr int least_size_for_names = 400;
/// A part with fewer nodes gets no name.
constexpr std::size_t least_named_nodes = 6;

/// Formulas of nodes as they stand. `finish` may replace each by a name, or by nothing if it is too long.
class Transcriber {
 public:
  explicit Transcriber(std::function<Formula(Expr, Formula)> finish) : finish_(std::move(finish)) {}

  Formula operator()(Expr root) {
    walk(
        root, [&](Expr e) { return known_.has(e); },
        [&](Expr e, const Node& node) {
          std::vector<Formula> args(node.arity);
          for (int i = 0; i < node.arity; ++i) args[i] = known_[node.args[i]];
          const bool whole = std::find(args.begin(), args.end(), nullptr) == args.end();
          known_.set(e, whole ? finish_(e, transcribe(e, args)) : nullptr);
        });
    return known_[root];
  }

 private:
  std::function<Formula(Expr, Formula)> finish_;
  Memo<Formula> known_;
};

std::string free_stem(const Exprs& expressions) {
  const Exprs nodes = nodes_of(expressions);
  for (std::string stem = "z";; stem += "z") {
    if (std::none_of(nodes.begin(), nodes.end(),
                     [&](Expr e) { return e.op() == Op::symbol && e.symbol().name.starts_with(stem + "["); })) {
      return stem;
    }
  }
}

struct Expansions {
  std::vector<Formula> formulas;  ///< null for what is too long
  bool may_cancel_in_parts = false;
};

bool is_inexact(const Exprs& expressions) {
  return std::ranges::any_of(nodes_of(expressions), [](Expr e) { return e.op() == Op::real; });
}

Expansions expand(const Exprs& expressions, AngleBasis::Of angles = AngleBasis::Of::sums, bool groups = true) {
  Expansions result{std::vector<Formula>(expressions.size())};
  std::optional<Expansion> expansion;
  try {
    expansion.emplace(expressions, budget, angles);
  } catch (const TooLong&) {
    return result;
  }
  result.may_cancel_in_parts = expansion->angles().has_sums() && expansion->angles().size() <= most_angles_in_parts;
  std::map<Expr, Formula> done;
  const auto attempt = [&](Typesetter& typeset, Expr e) {
    try {
      done[e] = typeset((*expansion)(e));
    } catch (const TooLong&) {
      done.try_emplace(e, nullptr);
    }
  };
  Typesetter quick(*expansion, false), thorough(*expansion, true);
  Exprs distinct;
  for (const Expr e : expressions) {
    if (done.contains(e)) continue;
    expansion->grant(allowance);
    attempt(quick, distinct.emplace_back(e));
  }
  expansion->set_budget(grouping_budget);
  const bool inexact = is_inexact(expressions);
  for (const Expr e : distinct) {
    if (groups && done[e] && done[e]->size >= least_grouped && done[e]->size <= most_grouped) attempt(thorough, e);
    if (inexact && done[e] && !e.is_literal()) done[e] = with_numbers_merged(done[e]);
  }
  for (int i = 0; i < isize(expressions); ++i) {
    if (const Formula& formula = done[expressions[i]]; formula && formula->size <= max_size)
      result.formulas[i] = formula;
  }
  return result;
}

Exprs prepared(const Exprs& expressions) { return without_idle_positions(each(with_plain_angles(), expressions)); }

std::vector<Formula> shortest_forms(const Exprs& expressions) {
  Expansions best = expand(expressions);
  const auto take_shorter = [&](const Expansions& rivals) {
    for (int i = 0; i < isize(expressions); ++i) {
      const Formula& rival = rivals.formulas[i];
      if (rival && (!best.formulas[i] || rival->size < best.formulas[i]->size)) best.formulas[i] = rival;
    }
  };
  if (best.may_cancel_in_parts && divides_by_waves(expressions))
    take_shorter(expand(expressions, AngleBasis::Of::parts));
  if (const Exprs others = each(without_set_squares(), expressions); others != expressions)
    take_shorter(expand(others));
  Transcriber verbatim([](Expr, const Formula& formula) { return formula->size > max_verbatim ? nullptr : formula; });
  for (int i = 0; i < isize(expressions); ++i) {
    Formula& formula = best.formulas[i];
    if (Formula written = verbatim(expressions[i])) {
      if (is_inexact({expressions[i]}) && !expressions[i].is_literal()) written = with_numbers_merged(written);
      formula = formula ? prefer(formula, written) : written;
    }
  }
  return best.formulas;
}

/// The parts that are used twice or are long, each in the names of those before it; and then the expressions in those.
struct Cut {
  std::vector<std::string> names;
  Exprs parts, rests;
  std::vector<int> counts;  ///< of the parts that each of the rests, with those before it, reads
};

Cut cut_into_parts(const Exprs& expressions, const std::string& stem) {
  Memo<int> uses;
  for (const Expr e : nodes_of(expressions)) {
    const Node node = e.node();
    for (int i = 0; i < node.arity; ++i) uses.set(node.args[i], uses.has(node.args[i]) ? 2 : 1);
  }
  Cut cut;
  Memo<Expr> in_names;
  Transcriber measure([&](Expr e, const Formula& formula) {
    Node node = e.node();
    for (int i = 0; i < node.arity; ++i) node.args[i] = in_names[node.args[i]];
    in_names.set(e, node.arity == 0 ? e : make(node.op, node.args));
    const bool worth = uses.has(e) && e.op() != Op::pair && formula->size > (uses[e] > 1 ? 3 : max_definition);
    if (!worth || (e.reads(tiers(Tier::bound)) && !symbols_of(e, tiers(Tier::bound)).empty())) {
      if (formula->size > max_integrand)
        throw Error("an integrand is past the limit of 1,000,000 symbols in print", "simulate the model instead");
      return formula;
    }
    cut.parts.push_back(in_names[e]);
    cut.names.push_back(fmt::format("{}[{}]", stem, cut.parts.size()));
    in_names.set(e, Graph::current().symbol(cut.names.back(), top_tier(e)));
    return name_formula(cut.names.back());
  });
  for (const Expr e : expressions) {
    measure(e);
    cut.rests.push_back(in_names[e]);
    cut.counts.push_back(isize(cut.parts));
  }
  return cut;
}

/// Names the parts of the expressions that lack a formula. The first expressions are themselves the definitions of
/// `names`.
Readable with_definitions(const Exprs& expressions, std::vector<Formula> formulas,
                          const std::vector<std::string>& names) {
  const bool any_lacks = std::ranges::count(formulas, nullptr) > 0;
  Exprs left;
  for (int i = 0; any_lacks && i < isize(expressions); ++i) {
    if (formulas[i] && formulas[i]->size > max_beside_definitions) formulas[i] = nullptr;
    if (!formulas[i]) left.push_back(expressions[i]);
  }
  const Cut cut = any_lacks ? cut_into_parts(with_equal_parts_merged(left), free_stem(expressions)) : Cut();
  Transcriber verbatim([](Expr, const Formula& formula) { return formula; });
  const bool inexact = is_inexact(left);
  const auto formula_of = [&](Expr e) {
    const Formula written = inexact ? with_numbers_merged(verbatim(e)) : verbatim(e);
    const bool is_tried = isize(cut.parts) <= most_simplified_definitions && written->size <= max_beside_definitions;
    const Formula expanded = is_tried ? expand({e}, AngleBasis::Of::sums, false).formulas[0] : nullptr;
    return expanded && expanded->size < written->size ? expanded : written;
  };

  Readable readable;
  int parts_given = 0;
  auto rest = cut.rests.begin();
  for (int i = 0; i < isize(expressions); ++i) {
    if (!formulas[i]) {
      for (const int count = cut.counts[rest - cut.rests.begin()]; parts_given < count; ++parts_given)
        readable.definitions.emplace_back(cut.names[parts_given], formula_of(cut.parts[parts_given]));
      formulas[i] = formula_of(*rest++);
    }
    if (i < isize(names)) {
      readable.definitions.emplace_back(names[i], formulas[i]);
    } else {
      readable.formulas.push_back(formulas[i]);
    }
  }
  return readable;
}

long total_size(const Readable& readable) {
  long size = 0;
  for (const Formula& formula : readable.formulas) size += formula->size;
  for (const auto& [name, formula] : readable.definitions) size += 1 + formula->size;
  return size;
}

/// With a symbol in the place of each of the parts that occurs. Nothing if none does. A name hides what its part would
/// cancel, so an expression keeps its `plain` formula where the names do not shorten it.
std::optional<Readable> with_names(const Exprs& expressions, const std::vector<Formula>& plain_forms,
                                   const std::vector<NamedPart>& parts) {
  const Exprs nodes = nodes_of(expressions);
  Rewriter plain = with_plain_angles();
  std::map<Expr, Expr> symbols;
  for (const NamedPart& part : parts) {
    const Expr value = plain(part.value), node = value.op() == Op::neg ? value.arg(0) : value;
    if (symbols.contains(node) || !std::ranges::binary_search(nodes, node) ||
        nodes_of({&node, 1}).size() < least_named_nodes)
      continue;
    symbols[node] = (node == value ? 1 : -1) * Graph::current().symbol(part.name, top_tier(node));
  }
  if (symbols.empty()) return std::nullopt;
  Rewriter put(symbols);
  Exprs short_ones = each(put, expressions);
  std::vector<Formula> short_forms = shortest_forms(short_ones);
  for (int i = 0; i < isize(expressions); ++i) {
    if (!plain_forms[i] || (short_forms[i] && short_forms[i]->size < plain_forms[i]->size)) continue;
    short_forms[i] = plain_forms[i];
    short_ones[i] = expressions[i];
  }

  // From the last to the first, since each definition may read those before it.
  Exprs all, used = symbols_of(short_ones);
  std::vector<std::string> names;
  for (auto entry = symbols.rbegin(); entry != symbols.rend(); ++entry) {
    const bool is_opposite = entry->second.op() == Op::neg;
    const Expr symbol = is_opposite ? -entry->second : entry->second;
    if (!contains(used, symbol)) continue;
    Node node = entry->first.node();
    for (int i = 0; i < node.arity; ++i) node.args[i] = put(node.args[i]);
    append(used, symbols_of(all.emplace_back((is_opposite ? -1 : 1) * make(node.op, node.args))));
    names.push_back(symbol.symbol().name);
  }
  std::ranges::reverse(all);
  std::ranges::reverse(names);
  std::vector<Formula> forms = shortest_forms(all);
  append(all, short_ones);
  append(forms, short_forms);
  return with_definitions(all, forms, names);
}

}  // namespace

std::vector<Formula> closed_forms(const Exprs& expressions) { return shortest_forms(prepared(expressions)); }

Readable make_readable(const Exprs& expressions, const std::function<std::vector<NamedPart>()>& parts) {
  const Exprs ready = prepared(expressions);
  const std::vector<Formula> forms = shortest_forms(ready);
  Readable plain = with_definitions(ready, forms, {});
  if (!parts || total_size(plain) < least_size_for_names) return plain;
  std::vector<NamedPart> named = parts();
  if (!plain.definitions.empty()) {
    const std::optional<Readable> other = with_names(ready, forms, named);
    return other && total_size(*other) < 2 * total_size(plain) ? *other : plain;
  }
  std::erase_if(named, [](const NamedPart& part) { return !part.is_users; });
  const std::optional<Readable> other = with_names(ready, forms, named);
  return other && 2 * total_size(*other) < total_size(plain) ? *other : plain;
}

}  // namespace appell::algebra
