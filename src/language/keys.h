#pragma once

#include "language/scope.h"

namespace appell::language {

/// An element's `key = value` pairs.
class Keys {
 public:
  Keys(const Statement& statement, const std::vector<std::string>& known, Scope& scope, const model::Model& model);

  [[nodiscard]] bool has(const std::string& key) const { return values_.contains(key); }
  [[nodiscard]] const Syntax& syntax(const std::string& key) const;

  template <class Convert>
  auto get(const std::string& key, Convert convert) const {
    const std::optional<Dimension> dimension = dimension_of(key);
    return dimension ? scope_.evaluate(syntax(key), measuring(*dimension, convert), "'" + key + "'")
                     : scope_.evaluate(syntax(key), convert, "'" + key + "'");
  }
  /// The value, or 0, the world or the zero vector.
  template <class Convert>
  auto get_or_zero(const std::string& key, Convert convert) const {
    return has(key) ? get(key, convert) : decltype(get(key, convert)){};
  }
  /// 0 or 1, and 1 if it is left out.
  [[nodiscard]] bool flag(const std::string& key) const;
  /// A "string".
  [[nodiscard]] std::string text(const std::string& key) const;

 private:
  /// What the key of this statement expects, if that is always the same.
  [[nodiscard]] std::optional<Dimension> dimension_of(const std::string& key) const;
  const Statement& statement_;
  Scope& scope_;

  std::map<std::string, const Syntax*> values_;
};

}  // namespace appell::language
