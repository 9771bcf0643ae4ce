// Prints many expressions together, so that they share their definitions.
#pragma once

#include "algebra/assumptions.h"
#include "algebra/identities.h"
#include "algebra/readable.h"
#include "algebra/substitution.h"
#include "api/data.h"
#include "mechanics/worked_steps.h"

namespace appell {

/// Each formula is simplified by the model's assumptions, and gets the values of `--at`. The model's graph must be
/// current.
class FormulaPrinter {
 public:
  explicit FormulaPrinter(Model::Data& data, const std::string& at = "");
  FormulaPrinter(const FormulaPrinter&) = delete;
  FormulaPrinter& operator=(const FormulaPrinter&) = delete;
  ~FormulaPrinter();

  algebra::Assumptions assumptions;
  [[nodiscard]] const std::map<algebra::Expr, algebra::Expr>& values_at() const { return at_; }
  /// As it will be printed.
  algebra::Expr finished(algebra::Expr e);
  /// Of several lists that say the same, the one that prints shortest, entry by entry.
  algebra::Exprs shortest(const algebra::ExprMatrix& forms);
  /// For formulas in which the state is symbols: notes that an initial value of `--set` does nothing.
  void note_idle_settings() const;
  /// For formulas that hold the initial values.
  void print_starts_as_written();
  /// The first added are the first to be expanded, while the budget lasts. The place must not move until `run`.
  void add(Expression& place, algebra::Expr value);
  void add(std::vector<Expression>& place, const algebra::Exprs& values);
  void add(Array& place, Array::Shape shape, const algebra::ExprMatrix& rows);
  /// A scalar, or a vector if there are several.
  void add(Array& place, const algebra::Exprs& values);

  void add(std::vector<Statement>& place, const std::vector<std::pair<std::string, algebra::Exprs>>& values);
  void add(std::vector<Statement>& place, const std::vector<std::pair<algebra::Expr, algebra::Expr>>& pairs);
  void add(std::vector<Step>& place, const mechanics::WorkedSteps& worked);
  /// Fills the places, and returns the definitions.
  std::vector<Statement> run();

 private:
  std::vector<algebra::NamedPart> named_parts();

  Model::Data& data_;
  const bool had_decimals_;
  const std::map<algebra::Expr, algebra::Expr> at_;
  algebra::Substitution put_;
  std::map<algebra::Expr, algebra::Expr> efforts_;  // what the inputs that the model does not declare stand for
  algebra::Rewriter plain_angles_ = algebra::with_plain_angles();
  std::vector<Expression*> places_;
  algebra::Exprs values_;
};

Expression printed(const algebra::Formula& formula);
Expression printed_name(const std::string& name);

}  // namespace appell
