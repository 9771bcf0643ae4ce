#include "report/page.h"

#include "appell/error.h"
#include "appell/report.h"
#include "report/folders.h"
#include "report/layout.h"
#include "report/page_scene.h"

namespace appell::embedded {
std::string_view page();
}

namespace appell::report {
namespace {

using Json = nlohmann::json;

Json working(const Derivation& derivation) {
  Json json = {{"latex", to_latex(derivation)}, {"sections", Json::array()}};
  for (const Step& step : sections(derivation))
    json["sections"].push_back({{"title", step.title}, {"lines", latex_lines(step.lines)}});
  return json;
}

Json table_json(const PageTable& table) {
  Json json = {{"names", table.names}, {"columns", Json::array()}, {"rows", table.rows}};
  for (const std::vector<double>& column : table.columns) json["columns"].push_back(base64(column));
  if (!table.status.empty()) json["status"] = table.status;
  return json;
}

}  // namespace

std::string to_html(const PageData& data) {
  constexpr std::string_view mark = "<!--@DATA@-->";
  const std::string_view page = embedded::page();
  const std::size_t at = page.find(mark);
  if (at == std::string_view::npos)
    throw Error("this build of Appell has no page", "build it again with Node.js and npm, and APPELL_PAGE on");

  std::vector<std::string> notes = data.notes, absolute = data.paths;
  // The model's own text keeps the paths that start from its folder.
  std::erase_if(absolute, [](const std::string& path) { return !path.starts_with('/'); });
  Json json = {{"title", data.title},         {"summary", without_folders(data.summary, data.paths)},
               {"version", data.version},     {"source", without_folders(data.source, absolute)},
               {"parameters", Json::array()}, {"derivations", Json::array()}};
  for (const auto& [name, value] : data.parameters) json["parameters"].push_back(Json::array({name, value}));
  for (const auto& [result, steps] : data.derivations) {
    json["derivations"].push_back({{"title", result.title}, {"result", working(result)}});
    if (steps) json["derivations"].back()["steps"] = working(*steps);
  }
  if (data.scene) json["scene"] = scene_json(*data.scene, data.motions, data.files, notes);
  for (const std::vector<Snapshot>& motion : data.motions) json["motions"].push_back(motion_json(motion));
  if (data.run) json["run"] = table_json(*data.run);
  if (data.sweep) json["sweep"] = table_json(*data.sweep);
  if (data.linear) json["linear"] = Json::parse(to_json(*data.linear));
  if (data.locus) json["locus"] = Json::parse(to_json(*data.locus));
  for (std::string& note : notes) note = without_folders(note, data.paths);
  json["notes"] = notes;

  // With no `<` in it, nothing that a user wrote can end the element.
  std::string html(page.substr(0, at));
  html += R"(<script type="application/json" id="data">)";
  for (const char c : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      html += "\\u003c";
    } else {
      html += c;
    }
  }
  return html.append("</script>").append(page.substr(at + mark.size()));
}

}  // namespace appell::report
