#include "api/page_basis.h"

#include <cmath>
#include <filesystem>

#include "api/data.h"
#include "appell/report.h"
#include "language/text.h"

namespace appell {
namespace {

using namespace algebra;

constexpr int most_velocities = 12, most_eliminated_rows = 4;
constexpr std::size_t short_latex = 20'000, most_latex = 400'000;

std::vector<std::pair<std::string, double>> parameters_of(Model::Data& data) {
  std::vector<std::pair<std::string, double>> values;
  const Values known = [&](Expr symbol) {
    return model::role_of(symbol) == model::Role::parameter ? values.at(symbol.symbol().tag.index).second : NAN;
  };
  for (const model::Variable& each : data.reader->model().parameters)
    values.emplace_back(each.symbol.symbol().name, each.value ? Evaluator(known)(*each.value) : NAN);
  return values;
}

/// Unless the equations are asked for, long ones are given by one method alone, and those of a large model not at all.
void add_derivations(Model& model, const std::optional<DeriveOptions>& asked, report::PageData& page) {
  if (!asked && isize(model.data().reader->model().velocities) > most_velocities) return;
  std::size_t length = 0;
  const auto add = [&](DeriveOptions options) {
    options.steps = false;
    auto& [result, steps] = page.derivations.emplace_back(model.derive(options), std::nullopt);
    const std::size_t own = to_latex(result).size();
    options.steps = true;
    if (own < short_latex || asked) steps = model.derive(options);
    length += own + (steps ? to_latex(*steps).size() : 0);
    return own < short_latex || asked;
  };
  bool goes_on = asked ? add(*asked) : true;
  // What deriving would note is no part of the command that the user gave.
  const text::Notify notify = std::exchange(model.data().notify, [](const std::string&) {});
  std::vector<std::string> names = methods();
  // These write the dependent velocities out, which takes seconds once a mechanism has several loops.
  if (!asked && isize(model.data().numeric().rows) > most_eliminated_rows)
    std::erase_if(names,
                  [](const std::string& name) { return name == "dalembert" || name == "kane" || name == "appell"; });
  if (!asked) names.insert(names.begin(), "");
  for (const std::string& method : names) {
    if (!goes_on || length > most_latex) break;
    if (!page.derivations.empty() && method == page.derivations[0].first.method) continue;
    try {
      goes_on = add({method, asked ? asked->independent : std::vector<std::string>(), false, asked && asked->solve});
    } catch (const Error& error) {
      page.notes.push_back("note: the page lacks a derivation: " + error.cause());
      goes_on = !method.empty();
    }
  }
  model.data().notify = notify;
  if (!asked && length > 2 * most_latex) page.derivations.resize(page.derivations.size() - 1);
}

}  // namespace

report::PageData page_basis(Model& model, const std::string& summary, const std::optional<DeriveOptions>& asked) {
  Model::Data& data = model.data();
  const Graph::Use use(data.graph);
  report::PageData page;
  page.title = std::filesystem::path(data.name).filename().string();
  page.paths = model.data_files();
  page.paths.push_back(data.name);
  page.summary = summary;
  for (const std::string& setting : data.options.set)
    page.summary += (&setting == data.options.set.data() ? ", with " : ", ") + setting;
  page.version = version();
  for (const std::string& line : language::decode_lines(data.text)) {
    page.source += page.source.size() < 500'000 ? line + "\n" : page.source.ends_with("…") ? "" : "…";
  }
  page.files = data.reader->model().files;
  page.parameters = parameters_of(data);
  add_derivations(model, asked, page);
  page.notes.insert(page.notes.begin(), data.notes.begin(), data.notes.end());
  return page;
}

}  // namespace appell
