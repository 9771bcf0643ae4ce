// The names of a model, and the evaluation of expressions among them.
#pragma once

#include <unordered_map>

#include "algebra/derivative.h"
#include "language/members.h"

namespace appell::language {

class Scope {
 public:
  explicit Scope(model::Model& model);

  Value evaluate(const Syntax& syntax);
  /// Evaluates and converts, as by `as_scalar`, with any error at the expression's place.
  template <class Convert>
  auto evaluate(const Syntax& syntax, Convert convert, const std::string& what) {
    return at(syntax.span, [&] { return convert(evaluate(syntax), what); });
  }

  /// The content of an expression that is a "string".
  std::string text(const Syntax& syntax, const std::string& what);
  /// The file that such a string names, from the folder of the file that holds the string. `request.path` is not read.
  text::DataFile file(const Syntax& syntax, FileRequest request);
  /// A name with its indices worked out: `q[3]`.
  std::string full_name(const Syntax& name);
  void declare(const std::string& name, Value value, text::Span span);
  /// `let f(x) = body`.
  void declare_function(const Syntax& head, const Syntax& body);
  /// `function V(r)`. `definition` is the same item or a setting, and may have no value.
  void declare_named_function(const Syntax& head, const Item& definition);
  [[nodiscard]] bool has(const std::string& name) const { return entries_.contains(name); }
  [[nodiscard]] std::vector<std::string> names() const;

  /// Runs `body` once for each integer of a range, with the name bound to it.
  void repeat(const Syntax& name, const Syntax& from, const Syntax& to, const std::function<void()>& body);
  /// Runs `body` with the name bound to a new variable of integration, and returns that.
  Expr bind(const Syntax& name, const std::function<void()>& body);

  template <class Action>
  auto at(text::Span span, Action action) -> decltype(action()) {
    return model_.sources.at(span, action);
  }

  Members& members() { return members_; }
  /// Asked first for each member: what a flexible body has besides those of a frame.
  std::function<std::optional<Value>(const Value& owner, const Syntax& use)> more_members;
  Expr rate(Expr e) { return rate_(e); }
  /// Evaluates an expression of a command, in which each `p_NAME` is a momentum.
  Value evaluate_with_momenta(const Syntax& syntax);

 private:
  struct Entry {
    Value value;
    text::Span span;
  };

  /// A scope within the present one. The names that are bound in it hide those outside, and end with it.
  class Nested {
   public:
    explicit Nested(Scope& scope) : locals_(scope.locals_), outer_(locals_.size()) {}
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { locals_.resize(outer_); }

    void bind(const std::string& name, const Value& value) const { locals_.emplace_back(name, value); }

   private:
    Locals& locals_;
    std::size_t outer_;
  };

  [[nodiscard]] const Value* find(const std::string& name) const;
  const Value* find_quietly(const Syntax& name);
  [[noreturn]] void unknown(const Syntax& name, const std::string& full, bool called) const;
  void check_names(const Syntax& syntax, std::vector<std::string> own);
  [[nodiscard]] long least_steps(const Syntax& syntax, const std::vector<std::string>& parameters);
  void pass(long count = 1);
  /// Throws if so many more steps of evaluation would pass the limit.
  void reserve_steps(long count) const;
  Function function_of(const Syntax& head, const std::optional<Syntax>& body);
  Value compute(const Syntax& syntax);
  Value list(const Syntax& syntax);
  Value power(const Syntax& syntax);

  // Calls, in calls.cpp.
  static std::vector<std::string> builtin_names();
  Value call(const Syntax& syntax);
  std::vector<Value> arguments_of(const Function& function, const Syntax& syntax);
  Value call_user(const Function& function, const std::vector<Value>& arguments, const std::string& name);
  Value call_named(const Function& function, const Syntax& syntax);
  /// `V'(r)`, `V.x(a, b)`, or the `V.x` of `V.x.y(a, b)`.
  Value slope_of(const Value& owner, const Syntax& syntax);
  /// What is differentiated by, or expanded in.
  Expr variable_of(const Syntax& call);
  Expr operation(const model::Operation& operation, const std::string& name);
  Value series(const Syntax& syntax);
  Value call_table(int which, const Syntax& syntax);
  Value call_scalar(algebra::Op op, const Syntax& syntax);
  Value call_spatial(const Syntax& syntax);
  Value choose(const Syntax& syntax);
  Value differentiate(const Syntax& syntax);
  /// Remembers where a result that may be no number came from; a constant that is none is an error at once.
  Expr watch(const std::string& function, text::Span span, Expr result);

  model::Model& model_;
  Members members_;
  algebra::Derivative rate_;
  std::unordered_map<std::string, Entry> entries_;
  Locals locals_;
  std::vector<std::string> strings_;
  Expr guard_ = 1;  // nonzero where the branch being evaluated is the one taken
  long passes_ = 0, steps_ = 0;
  int depth_ = 0, calls_ = 0;
  bool has_momenta_ = false;
};

}  // namespace appell::language
