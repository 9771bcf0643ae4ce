#include "api/sweep_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>

#include "language/text.h"
#include "report/layout.h"

namespace appell {
namespace {

using algebra::isize;

std::vector<std::string> columns_of(mechanics::System& system) {
  std::vector<std::string> names = component_names(runtime::readings_of(system, false));
  names.insert(names.begin(), "t");
  return names;
}

}  // namespace

SweepColumns::SweepColumns(const Model::Data& data, const SweepPlan& plan, const SweepOptions& options,
                           const std::function<bool()>& proceed) {
  std::exception_ptr first_error;
  plan.each_setting([&](const std::vector<std::string>& settings) {
    try {
      const std::unique_ptr<Model::Data> variant = data.variant(settings, plan.parameters);
      variant->notify = [](const std::string&) {};
      const algebra::Graph::Use use(variant->graph);
      merge(columns_of(variant->numeric()));
    } catch (const Error&) {
      if (!first_error) first_error = std::current_exception();
    }
    return names.empty() || proceed();
  });
  if (names.empty()) std::rethrow_exception(first_error);
  readings_ = isize(names);
  add_measures("max", options.max);
  add_measures("min", options.min);
  add_measures("mean", options.mean);
  add_measures("rms", options.rms);
}

std::vector<std::string> SweepColumns::headings() const {
  std::vector<std::string> result = names;
  for (std::string& name : std::span(result).first(readings_)) {
    const auto heads = [&](const char* prefix) { return name.starts_with(prefix); };
    if (name == "status" || std::ranges::any_of(std::array{"set.", "max.", "min.", "mean.", "rms."}, heads))
      name = report::set_apart(name);
  }
  return result;
}

/// A new name goes after the one before it.
void SweepColumns::merge(const std::vector<std::string>& more) {
  if (names.empty()) names = more;
  if (names == more) return;
  auto next = names.begin();
  for (const std::string& name : more) {
    const auto found = std::find(names.begin(), names.end(), name);
    next = (found == names.end() ? names.insert(next, name) : found) + 1;
  }
}

void SweepColumns::add_measures(const std::string& kind, const std::vector<std::string>& wanted) {
  const std::vector<std::string> known(names.begin(), names.begin() + readings_);
  const auto add = [&](const std::string& name) {
    if (std::count(known.begin(), known.end(), name) == 0) return false;
    const std::string column = kind + "." + name;
    if (std::count(names.begin() + readings_, names.end(), column) == 0) names.push_back(column);
    return true;
  };
  for (const std::string& given : wanted) {
    const std::string name = language::normalized(std::string(language::trimmed(given)));
    if (add(name) || (add(name + ".x") && add(name + ".y") && add(name + ".z"))) continue;
    throw Error(fmt::format("--{} names '{}', which is no column", kind, name),
                text::suggestion(name, known, "declare it as an output, or name one of " + text::listed(known)));
  }
}

SweepColumns::Layout SweepColumns::layout(mechanics::System& system) const {
  std::map<std::string, int> places, own;
  for (int i = 0; i < readings_; ++i) places[names[i]] = i;
  Layout result;
  for (const std::string& name : columns_of(system)) {
    own[name] = isize(result.places);
    result.places.push_back(places.at(name));
  }
  for (int i = readings_; i < isize(names); ++i) {
    const std::string kind = names[i].substr(0, names[i].find('.'));
    const auto found = own.find(names[i].substr(kind.size() + 1));
    if (found == own.end()) continue;
    if (kind == "max" || kind == "min") {
      result.extremes.push_back({found->second, kind == "max"});
    } else {
      result.means.push_back({found->second, kind == "rms"});
    }
    result.places.push_back(i);
  }
  return result;
}

}  // namespace appell
