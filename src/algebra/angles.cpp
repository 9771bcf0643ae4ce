#include "algebra/angles.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "algebra/traverse.h"

namespace appell::algebra {
namespace {

constexpr int max_multiple = 8;
constexpr int max_angle_terms = 64;

using Monomial = std::map<Expr, int>;
using Sum = std::map<Monomial, Rational>;

void add(Sum& sum, const Monomial& monomial, const Rational& coefficient) {
  Rational& total = sum[monomial];
  total = total + coefficient;
  if (total == 0) sum.erase(monomial);
}

Sum multiply(const Sum& a, const Sum& b) {
  Sum product;
  for (const auto& [left, j] : a) {
    for (const auto& [right, k] : b) {
      Monomial monomial = left;
      for (const auto& [factor, n] : right) {
        monomial[factor] += n;
        if (monomial[factor] == 0) monomial.erase(factor);
      }
      add(product, monomial, j * k);
    }
  }
  return product;
}

/// Multiplies out one node, given its arguments; nothing where it is best left whole.
std::optional<Sum> multiply_out(Expr e, const Memo<Sum>& known) {
  const Node node = e.node();
  const Expr a = node.args[0], b = node.args[1];
  switch (node.op) {
    case Op::number: return e.is_zero() ? Sum{} : Sum{{Monomial{}, e.number()}};
    case Op::neg: return multiply({{Monomial{}, -1}}, known[a]);
    case Op::add:
    case Op::sub: {
      Sum sum = known[a];
      for (const auto& [monomial, k] : known[b]) add(sum, monomial, node.op == Op::add ? k : -k);
      return sum;
    }
    case Op::mul: return multiply(known[a], known[b]);
    case Op::div: {
      if (known[b].size() != 1) return multiply(known[a], {{Monomial{{b, -1}}, 1}});
      Monomial inverse = known[b].begin()->first;
      for (auto& [factor, n] : inverse) n = -n;
      return multiply(known[a], {{inverse, 1 / known[b].begin()->second}});
    }
    default: return std::nullopt;
  }
}

/// An angle as a combination of products.
std::map<Expr, Rational> linear_form(Expr angle, Memo<Sum>& known) {
  walk(
      angle, [&](Expr e) { return known.has(e); },
      [&](Expr e, const Node&) {
        const std::optional<Sum> sum = multiply_out(e, known);
        known.set(e, sum && isize(*sum) <= max_angle_terms ? *sum : Sum{{Monomial{{e, 1}}, 1}});
      });
  std::map<Expr, Rational> form;
  for (const auto& [monomial, coefficient] : known[angle]) {
    Expr above = 1, below = 1;
    for (const auto& [factor, n] : monomial)
      (n > 0 ? above : below) = (n > 0 ? above : below) * pow(factor, std::abs(n));
    form[above / below] = coefficient;
  }
  return form;
}

/// Constants come last in a sum, and the rest in order of declaration.
bool printed_before(Expr a, Expr b) {
  const auto key = [](Expr e) {
    return std::tuple(!e.reads(all_tiers & ~tiers(Tier::parameter)), !e.reads(all_tiers), e.id());
  };
  return key(a) < key(b);
}

}  // namespace

AngleBasis::AngleBasis(const Exprs& angles, Of kind) {
  // Take out the quarter turns, and find the unit of each product: half angles make it 1/2.
  Memo<Sum> known;
  std::map<Expr, std::map<Expr, Rational>> forms;
  std::map<Expr, Rational> unit, greatest;
  std::set<std::pair<Expr, Rational>> multiples;
  for (const Expr angle : angles) {
    auto& form = forms[angle] = linear_form(angle, known);
    if (const auto turn = form.find(pi()); turn != form.end() && (turn->second * 2).is_integer()) {
      const Rational turns = turn->second / 2;
      splits_[angle].quarters = static_cast<int>(((turns - turns.floor()) * 4).to_long().value_or(0));
      form.erase(turn);
    }
    for (const auto& [product, k] : form) {
      unit[product] = gcd(unit[product], k);
      multiples.emplace(product, k.abs());
      greatest[product] = std::max(greatest[product], k.abs());
    }
  }
  // Multiples with no small common unit count as unrelated, and so do constants such as 15° and 20°.
  const auto atom_of = [&](Expr product, const Rational& k) {
    const bool related = !(unit[product] * max_multiple < greatest[product]) &&
                         (product.reads(all_tiers) || multiples.contains({product, unit[product]}));
    return std::pair(product, related ? unit[product] : k.abs());
  };
  std::set<std::pair<Expr, Rational>> atoms;
  for (const auto& [angle, form] : forms) {
    for (const auto& [product, k] : form) atoms.insert(atom_of(product, k));
  }
  atoms_.assign(atoms.begin(), atoms.end());
  std::stable_sort(atoms_.begin(), atoms_.end(),
                   [](const auto& a, const auto& b) { return printed_before(a.first, b.first); });

  std::map<Expr, Vector> vectors;
  std::vector<Vector> occurring, units;
  for (const auto& [angle, form] : forms) {
    Vector& vector = vectors[angle] = Vector(atoms_.size());
    for (const auto& [product, k] : form) {
      const auto atom = std::find(atoms_.begin(), atoms_.end(), atom_of(product, k));
      vector[atom - atoms_.begin()] = k / atom->second;
    }
    // A difference of angles is no better a variable than its parts.
    if (std::all_of(vector.begin(), vector.end(), [](const Rational& k) { return k == 0 || k == 1; })) {
      occurring.push_back(vector);
    }
  }
  std::stable_sort(occurring.begin(), occurring.end(), [](const Vector& a, const Vector& b) {
    return std::count(a.begin(), a.end(), 0) < std::count(b.begin(), b.end(), 0);
  });
  for (int i = 0; i < isize(atoms_); ++i) units.emplace_back(atoms_.size())[i] = 1;
  append(occurring, units);
  if (kind == Of::parts || !try_basis(vectors, occurring)) try_basis(vectors, units);
}

bool AngleBasis::has_sums() const {
  return std::ranges::any_of(basis_, [](const Vector& angle) { return std::count(angle.begin(), angle.end(), 1) > 1; });
}

bool AngleBasis::try_basis(const std::map<Expr, Vector>& angles, const std::vector<Vector>& candidates) {
  // Row reduction that remembers each row as a combination of the basis.
  struct Row {
    Vector left, combination;
    long pivot;
  };
  std::vector<Row> rows;
  const int n = isize(atoms_);
  const auto reduce = [&](const Vector& vector) {
    Row row{vector, Vector(n), 0};
    for (const Row& other : rows) {
      if (row.left[other.pivot] == 0) continue;
      const Rational k = row.left[other.pivot] / other.left[other.pivot];
      for (int i = 0; i < n; ++i) {
        row.left[i] = row.left[i] - k * other.left[i];
        row.combination[i] = row.combination[i] - k * other.combination[i];
      }
    }
    row.pivot =
        std::find_if(row.left.begin(), row.left.end(), [](const Rational& k) { return k != 0; }) - row.left.begin();
    return row;
  };
  basis_.clear();
  for (const Vector& candidate : candidates) {
    Row row = reduce(candidate);
    if (row.pivot == n) continue;
    row.combination[basis_.size()] = 1;
    basis_.push_back(candidate);
    rows.push_back(std::move(row));
  }
  for (const auto& [angle, vector] : angles) {
    Frequency& frequency = splits_[angle].frequency = {};
    for (const Rational& k : reduce(vector).combination) {
      const std::optional<long> multiple = (-k).to_long();
      if (!multiple || std::abs(*multiple) > max_multiple) return false;
      frequency.push_back(static_cast<int>(*multiple));
    }
  }
  return true;
}

std::vector<std::pair<Expr, Rational>> AngleBasis::expand(const Frequency& frequency) const {
  std::vector<std::pair<Expr, Rational>> terms;
  for (int atom = 0; atom < isize(atoms_); ++atom) {
    Rational k;
    for (int i = 0; i < size(); ++i) {
      if (frequency[i] != 0) k = k + basis_[i][atom] * frequency[i];
    }
    if (terms.empty() || terms.back().first != atoms_[atom].first) terms.emplace_back(atoms_[atom].first, 0);
    terms.back().second = terms.back().second + k * atoms_[atom].second;
  }
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  return terms;
}

}  // namespace appell::algebra
