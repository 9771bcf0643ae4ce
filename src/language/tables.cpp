#include "language/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "algebra/table.h"
#include "language/keys.h"
#include "text/csv.h"

namespace appell::language {
namespace {

using algebra::Rational;
using algebra::Table;

template <class Choice>
std::optional<Choice> chosen(const Keys& keys, const std::string& key, const std::map<std::string, Choice>& choices,
                             Scope& scope) {
  if (!keys.has(key)) return std::nullopt;
  const Syntax& given = keys.syntax(key);
  const std::string word = given.kind == Syntax::Kind::string ? given.text : scope.spelled(given);
  return scope.at(given.span, [&] {
    if (choices.contains(word)) return choices.at(word);
    std::vector<std::string> known;
    known.reserve(choices.size());
    for (const auto& [name, choice] : choices) known.push_back(name);
    throw Error(fmt::format("a table's '{}' cannot be '{}'", key, word), "the choices are " + text::listed(known));
  });
}

/// Where x lies far from 0, as a clock's stamps do, counts it from its first row, exactly. Returns that origin.
Rational move_origin(text::Columns& columns) {
  constexpr double far = 1000;  // widths of the table
  std::vector<double>& x = columns.numbers[0];
  if (x.empty() || std::abs(x.front()) <= far * std::abs(x.back() - x.front())) return 0;
  std::string_view rest = columns.first_digits;
  Rational origin;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::string_view digits = rest.substr(0, rest.find(' '));
    rest.remove_prefix(digits.size() + 1);
    const Rational exact =
        Rational::from_decimal(digits.empty() ? fmt::format("{}", std::abs(x[i])) : std::string(digits)) *
        (x[i] < 0 ? -1 : 1);
    if (i == 0) origin = exact;
    x[i] = (exact - origin).to_double();
  }
  return origin;
}

/// A row that is written twice counts once.
void drop_repeats(text::Columns& columns) {
  std::vector<double>&x = columns.numbers[0], &y = columns.numbers[1];
  std::size_t kept = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (kept > 0 && x[i] == x[kept - 1] && y[i] == y[kept - 1]) continue;
    std::tie(x[kept], y[kept], columns.lines[kept]) = std::tuple(x[i], y[i], columns.lines[i]);
    ++kept;
  }
  x.resize(kept);
  y.resize(kept);
  columns.lines.resize(kept);
}

/// Rows that turn back are not sorted, since they are more often a loop or a slip than a function.
void make_rising(text::Columns& columns, double origin, const std::string& path) {
  const std::vector<double>& x = columns.numbers[0];
  if (x.size() < 2) {
    throw Error(fmt::format("'{}' has {} row of numbers, and a table needs two", path, x.empty() ? "no" : "one"),
                "add rows below the header");
  }
  const bool rising = x[0] < x[1];
  for (std::size_t i = 1; i < x.size(); ++i) {
    if (rising ? x[i - 1] < x[i] : x[i - 1] > x[i]) continue;
    const std::string where = fmt::format("line {} of '{}'", columns.lines[i], path);
    if (const auto twin = std::find(x.begin(), x.end(), x[i]) - x.begin(); static_cast<std::size_t>(twin) < i) {
      throw Error(
          fmt::format("{} repeats {} = {} of line {}", where, columns.names[0], origin + x[i], columns.lines[twin]),
          "remove one of the rows; for a step, set them a little apart and use interpolate = linear");
    }
    throw Error(
        fmt::format("{} turns back from {} = {} to {}", where, columns.names[0], origin + x[i - 1], origin + x[i]),
        fmt::format("sort the rows by {}, rising or falling", columns.names[0]));
  }
  if (rising) return;
  for (std::vector<double>& column : columns.numbers) std::reverse(column.begin(), column.end());
  std::reverse(columns.lines.begin(), columns.lines.end());
}

void check_finite(const Table& table, const text::Columns& columns, const std::string& path) {
  for (std::size_t p = 1; p < table.knots.size(); ++p) {
    const auto& piece = table.pieces[p];
    if (std::isfinite(piece[1] + piece[2] + piece[3] + (table.knots[p] - table.knots[p - 1]))) continue;
    throw Error(fmt::format("the curve through line {} of '{}' overflows", columns.lines[p], path),
                "choose units in which the numbers are nearer to 1");
  }
}

void note_open_ends(const std::shared_ptr<const Table>& table, const std::string& x, text::Span span,
                    model::Model& model) {
  for (const bool last : {false, true}) {
    const double leeway = table->leeway(last), knot = last ? table->knots.back() : table->knots.front();
    if (!std::isfinite(leeway)) continue;
    const double outward = last ? 1 : -1;
    model.open_ends.push_back(
        {span, table, knot + outward * leeway, -outward / (table->knots.back() - table->knots.front()),
         fmt::format("{} {} = {}, outside its rows", last ? "above" : "below", x, table->origin.to_double() + knot)});
  }
}

/// A sum, as its exact number, its other terms that do not move, and those that do.
struct Terms {
  Expr exact, fixed, moving;
};

/// Factors that do not move are multiplied out.
Terms terms_of(Expr root) {
  using namespace algebra;
  const auto is_fixed = [](Expr e) { return !e.reads(all_tiers & ~tiers(Tier::parameter, Tier::branch)); };
  Memo<Terms> terms;
  walk(
      root, [&](Expr e) { return terms.has(e); },
      [&](Expr e, const Node& node) {
        const auto [a, b, x, y] = node.args;
        const auto times = [&](Expr sum, Expr factor) {
          const Terms& t = terms[sum];
          return factor.op() == Op::number ? Terms{factor * t.exact, factor * t.fixed, factor * t.moving}
                                           : Terms{0, factor * (t.exact + t.fixed), factor * t.moving};
        };
        Terms result = node.op == Op::number ? Terms{e, 0, 0} : is_fixed(e) ? Terms{0, e, 0} : Terms{0, 0, e};
        if (node.op == Op::add || node.op == Op::sub) {
          const Terms left = terms[a], right = times(b, node.op == Op::add ? 1 : -1);
          result = {left.exact + right.exact, left.fixed + right.fixed, left.moving + right.moving};
        }
        if (node.op == Op::neg) result = times(a, -1);
        if (node.op == Op::mul && (is_fixed(a) || is_fixed(b))) result = is_fixed(a) ? times(b, a) : times(a, b);
        if (node.op == Op::div && is_fixed(b)) result = times(a, 1 / b);
        terms.set(e, result);
      });
  return terms[root];
}

}  // namespace

void read_table(const Statement& statement, Scope& scope, model::Model& model, const text::Notify& notify) {
  using enum Table::Kind;
  const Keys keys(statement, {"file", "x", "y", "interpolate", "outside"}, scope, model);
  const std::string name = scope.full_name(statement.name.value());
  const std::vector<std::string> names = {keys.text("x"), keys.text("y")};
  const auto kind = chosen<Table::Kind>(
      keys, "interpolate", {{"linear", linear}, {"spline", spline}, {"cubic", spline}, {"pchip", pchip}}, scope);
  const auto extends = chosen<bool>(keys, "outside", {{"hold", false}, {"extend", true}}, scope);
  const text::Span span = keys.syntax("file").span;
  const auto table = scope.at(span, [&] {
    text::DataFile file = scope.file(keys.syntax("file"), {"", "a table"});
    const std::string path = file.path;
    text::Columns columns = text::read_columns(
        std::move(file), names, [&](const std::string& text) { notify(model.sources.warning(span, text)); });
    const Rational origin = move_origin(columns);
    drop_repeats(columns);
    make_rising(columns, origin.to_double(), path);
    Table result = Table::through(name, kind.value_or(spline), std::move(columns.numbers[0]), columns.numbers[1]);
    if (!kind && result.overshoots()) result = Table::through(name, pchip, std::move(result.knots), columns.numbers[1]);
    check_finite(result, columns, path);
    result.origin = origin;
    if (extends.value_or(false)) result.extend();
    return std::make_shared<const Table>(std::move(result));
  });
  if (!extends) note_open_ends(table, names[0], statement.span, model);
  Function function;
  function.table = algebra::Graph::current().add_table(table);
  scope.declare(name, std::make_shared<const Function>(std::move(function)), statement.name.value().span);
}

Expr from_origin(const Table& table, Expr x) {
  if (table.origin.sign() == 0) return x;
  const Terms terms = terms_of(x);
  return terms.fixed + (terms.exact - algebra::number(table.origin)) + terms.moving;
}

}  // namespace appell::language
