// What `--set` and `--vary` give, and the units in which the model writes what they may set.
#pragma once

#include "language/scope.h"

namespace appell::language {

class Settings {
 public:
  struct Setting {
    std::string name;  ///< empty, if it can only be an initial value; a function's ends in ()
    Item item;
    bool used = false;
  };

  Settings(Scope& scope, model::Model& model) : scope_(scope), model_(model) {}

  /// The text of `--set`.
  void add(const std::string& text);
  /// Sets the name to a new parameter that has no value.
  void add_varied(const std::string& name);
  [[nodiscard]] const std::vector<Setting>& all() const { return settings_; }
  /// The last setting of this name, which counts as used; or null.
  const Item* take(const std::string& name);

  /// Notes how the model writes the value of a name.
  void note(const std::string& name, const Measured& measure);
  /// The same for a value that a setting replaces. It need not make sense.
  Measured note_replaced(const std::string& name, const Syntax& value);
  /// Evaluates, among the model's own names, what an option gives to a name. Throws if it does not fit that name's
  /// unit, or `wanted`.
  Value given(const std::string& name, const Syntax& value, const Measured& wanted = nullptr);
  /// Throws if this number needs a unit to be given to that name.
  void refuse_bare(const std::string& name, double number) const;

 private:
  void add(Item item);
  std::string name_of(const Syntax& target);

  Scope& scope_;
  model::Model& model_;
  std::vector<Setting> settings_;
  std::map<std::string, Measured> stated_;
};

/// Notes the SI unit of a name's numbers, where that is known.
void label(model::Model& model, const std::string& name, const Measured& measure);

}  // namespace appell::language
