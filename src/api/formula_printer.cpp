#include "api/formula_printer.h"

namespace appell {

using namespace algebra;

void FormulaPrinter::add(Expression& place, Expr value) {
  places_.push_back(&place);
  values_.push_back(value);
}

void FormulaPrinter::add(std::vector<Expression>& place, const Exprs& values) {
  place.resize(values.size());
  for (int i = 0; i < isize(values); ++i) add(place[i], values[i]);
}

void FormulaPrinter::add(Array& place, Array::Shape shape, const ExprMatrix& rows) {
  place.shape = shape;
  place.rows.resize(rows.size());
  for (int i = 0; i < isize(rows); ++i) add(place.rows[i], rows[i]);
}

void FormulaPrinter::add(Array& place, const Exprs& values) {
  add(place, values.size() == 1 ? Array::Shape::scalar : Array::Shape::vector, {values});
}

std::vector<Statement> FormulaPrinter::run() {
  const Readable readable = make_readable(values_);
  for (int i = 0; i < isize(places_); ++i) *places_[i] = printed(readable.formulas[i]);
  std::vector<Statement> definitions;
  definitions.reserve(readable.definitions.size());
  for (const auto& [name, formula] : readable.definitions)
    definitions.push_back({printed_name(name), {Array::Shape::scalar, {{printed(formula)}}}});
  return definitions;
}

Expression printed(const Formula& formula) { return {to_text(formula), to_latex(formula)}; }

Expression printed_name(const std::string& name) { return {name, name_to_latex(name)}; }

}  // namespace appell
