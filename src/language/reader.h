// From text to a model.
#pragma once

#include "language/scope.h"

namespace appell::language {

class Reader {
 public:
  /// Reads the bytes of a `.mech` file into the current graph. `settings` are the texts of `--set`.
  Reader(std::string_view bytes, const std::string& file_name, const std::vector<std::string>& settings,
         model::Notify notify);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() = default;

  [[nodiscard]] const model::Model& model() const { return model_; }
  /// Any further expression among the model's names.
  std::pair<Value, model::Span> evaluate(const std::string& text);

 private:
  struct Setting {
    std::string name;
    Item item;
    bool used = false;
  };

  void read(const std::vector<Statement>& statements);
  void read(const Statement& statement);
  void read_item(const std::string& word, const Item& item);
  void read_number(const std::string& word, const std::string& name, const Item& item);
  void read_coordinate(const std::string& word, const std::string& name, const Item& item);
  void read_ode(const Item& item);
  void read_start(const Item& item);
  void apply_start_settings();
  [[nodiscard]] const Syntax& value_of(const Item& item) const;

  model::Model model_;
  Scope scope_;
  model::Notify notify_;
  std::vector<Setting> settings_;
};

}  // namespace appell::language
