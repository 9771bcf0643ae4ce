// Prints many expressions together, so that they share their definitions.
#pragma once

#include "algebra/readable.h"
#include "appell/results.h"

namespace appell {

class FormulaPrinter {
 public:
  /// The first added are the first to be expanded, while the budget lasts. The place must not move until `run`.
  void add(Expression& place, algebra::Expr value);
  void add(std::vector<Expression>& place, const algebra::Exprs& values);
  void add(Array& place, Array::Shape shape, const algebra::ExprMatrix& rows);
  /// A scalar, or a vector if there are several.
  void add(Array& place, const algebra::Exprs& values);

  /// Fills the places, and returns the definitions.
  std::vector<Statement> run();

 private:
  std::vector<Expression*> places_;
  algebra::Exprs values_;
};

Expression printed(const algebra::Formula& formula);
Expression printed_name(const std::string& name);

}  // namespace appell
