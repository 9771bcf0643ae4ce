#include "language/keys.h"

#include <fmt/core.h>

#include <algorithm>

namespace appell::language {

Keys::Keys(const Statement& statement, const std::vector<std::string>& known, Scope& scope, const model::Model& model)
    : statement_(statement), scope_(scope) {
  for (const Item& item : statement.items) {
    const std::string key = scope.full_name(item.target);
    if (std::find(known.begin(), known.end(), key) == known.end()) {
      const char* article = statement.word.find_first_of("aeiou") == 0 ? "an" : "a";
      throw model.sources.error(item.target.span, fmt::format("{} {} has no key '{}'", article, statement.word, key),
                                text::suggestion(key, known, "its keys are " + text::listed(known)));
    }
    if (!item.value || !values_.emplace(key, &*item.value).second) {
      throw model.sources.error(item.target.span, fmt::format("the key '{}' is given twice", key), "remove one");
    }
  }
}

const Syntax& Keys::syntax(const std::string& key) const {
  if (has(key)) return *values_.at(key);
  throw Error(fmt::format("this {} has no '{}'", statement_.word, key), fmt::format("add {} = …", key));
}

std::string Keys::text(const std::string& key) const { return scope_.text(syntax(key), "'" + key + "'"); }

}  // namespace appell::language
