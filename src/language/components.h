// Components, their instances, the library of them, and included files.
#pragma once

#include "language/scope.h"

namespace appell::language {

/// The text of the library.
std::string_view library_text();

class Components {
 public:
  using Read = std::function<void(const std::vector<Statement>&)>;

  Components(const Grammar& grammar, Read read, Scope& scope, model::Model& model);

  /// Counts the model's own file as included, so that a cycle back to it is found.
  void start_in(const std::string& path);
  void read_definition(const Statement& statement);
  void read_include(const Statement& statement);
  /// False, if the statement is one of the language's own and no component of the model hides it.
  bool read_instance(const Statement& statement);
  /// `require condition, "cause", "cure"`.
  void read_requirement(const Statement& statement);

 private:
  /// Null, if the library has none of that name.
  std::shared_ptr<const Component> from_library(const std::string& word);
  [[noreturn]] void refuse_unknown(const std::string& word) const;
  /// The values that an instance gives, by the names of the arguments.
  std::map<std::string, const Syntax*> given_to(const Component& component, const Statement& statement);
  /// The definition with the places that its messages are to have.
  Statement placed(const Component& component, const Statement& statement, const std::string& path,
                   const std::map<std::string, const Syntax*>& given);
  std::string name_for(const Statement& statement);
  void check_depth() const;

  const Grammar& grammar_;
  Read read_;
  Scope& scope_;
  Names& names_;
  model::Model& model_;
  std::optional<Context> library_;
  std::vector<std::string> open_files_, open_components_;  // the outermost first
  std::map<std::string, int> unnamed_;                     // how many instances have each made-up name
};

}  // namespace appell::language
