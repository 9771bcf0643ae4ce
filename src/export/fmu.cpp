#include "export/fmu.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <pugixml.hpp>
#include <sstream>

#include "export/package.h"
#include "export/targets.h"
#include "export/writer.h"

namespace appell::embedded {
std::string_view fmu_types();
std::string_view fmu_unit();
std::string_view fmu_step();
std::string_view fmu_interface();
}  // namespace appell::embedded

namespace appell::exporting {
namespace {

using Attributes = std::vector<std::pair<const char*, std::string>>;

/// modelDescription.xml. A variable's index is one more than its reference, in the order of fmu_interface.c.in.
class Description {
 public:
  Description(const Plan& plan, const std::string& name, const std::string& guid) : plan_(plan) {
    pugi::xml_node declaration = document_.append_child(pugi::node_declaration);
    declaration.append_attribute("version") = "1.0";
    declaration.append_attribute("encoding") = "UTF-8";
    document_.append_child(pugi::node_comment).set_value(" A Functional Mock-up Unit of a model, written by Appell. ");
    open("fmiModelDescription",
         {{"fmiVersion", "2.0"},
          {"modelName", name},
          {"guid", guid},
          {"generationTool", "Appell"},
          {"variableNamingConvention", "flat"},
          {"numberOfEventIndicators", std::to_string(isize(plan.events) + isize(plan.points) + plan.switches)}});
    add_interface("ModelExchange", name, {});
    add_interface("CoSimulation", name, {{"canHandleVariableCommunicationStepSize", "true"}});
    units_ = current_.append_child("UnitDefinitions");
    open("LogCategories", {});
    for (const char* category : {"logEvents", "logStatusDiscard", "logStatusError"})
      leaf("Category", {{"name", category}});
    close();
    leaf("DefaultExperiment", {{"startTime", "0"}, {"tolerance", "1e-8"}});
    add_variables();
    if (units_.first_child().empty()) current_.remove_child(units_);
    add_structure();
    close();
  }

  [[nodiscard]] std::string text() const {
    std::ostringstream text;
    document_.save(text, "  ");
    return text.str();
  }

 private:
  void open(const char* element, const Attributes& attributes) {
    current_ = current_.append_child(element);
    for (const auto& [key, value] : attributes) current_.append_attribute(key) = value.c_str();
  }

  void close() { current_ = current_.parent(); }

  void leaf(const char* element, const Attributes& attributes) {
    open(element, attributes);
    close();
  }

  void add_interface(const char* element, const std::string& name, Attributes attributes) {
    attributes.emplace_back("modelIdentifier", name);
    for (const char* key : {"canNotUseMemoryManagementFunctions", "canGetAndSetFMUstate", "canSerializeFMUstate",
                            "providesDirectionalDerivative"})
      attributes.emplace_back(key, "true");
    open(element, attributes);
    open("SourceFiles", {});
    leaf("File", {{"name", name + ".c"}});
    close();
    close();
  }

  /// The child of this name, which is added if there is none.
  static pugi::xml_node named_child(pugi::xml_node parent, const char* element, const std::string& name) {
    pugi::xml_node child = parent.find_child_by_attribute(element, "name", name.c_str());
    if (child.empty()) (child = parent.append_child(element)).append_attribute("name") = name.c_str();
    return child;
  }

  /// With the unit of a name of the model, and the one that it is written in, each of which gets its definition.
  Attributes with_units(const std::string& name, Attributes attributes) {
    if (!plan_.units.contains(name)) return attributes;
    const model::Unit& unit = plan_.units.at(name);
    const pugi::xml_node definition = named_child(units_, "Unit", unit.text);
    attributes.emplace_back("unit", unit.text);
    if (!plan_.written_units.contains(name)) return attributes;
    const model::Unit& written = plan_.written_units.at(name);
    pugi::xml_node display = named_child(definition, "DisplayUnit", written.text);
    if (display.attribute("factor").empty())
      display.append_attribute("factor") = literal(unit.factor / written.factor).c_str();
    attributes.emplace_back("displayUnit", written.text);
    return attributes;
  }

  void add_variables() {
    int reference = 0;
    const auto add = [&](const std::string& name, const std::string& causality, const Attributes& real) {
      open("ScalarVariable", {{"name", name},
                              {"valueReference", std::to_string(reference++)},
                              {"causality", causality},
                              {"variability", causality == "parameter" ? "fixed" : "continuous"}});
      leaf("Real", with_units(name, real));
      close();
    };
    open("ModelVariables", {});
    add("t", "independent", {});
    for (const std::string& name : plan_.states)
      add(name, "output",
          plan_.constraint_levels.empty() && plan_.points.empty() && plan_.stage("actions").empty()
              ? Attributes()
              : Attributes{{"reinit", "true"}});
    for (int i = 0; i < isize(plan_.states); ++i)
      add("der(" + plan_.states[i] + ")", "local",
          with_units(plan_.states[i] + "'", {{"derivative", std::to_string(i + 2)}}));
    for (const std::string& name : plan_.outputs) add(name, "output", {});
    const Exprs& starts = plan_.stage("inputs");
    for (int i = 0; i < isize(plan_.inputs); ++i)
      add(plan_.inputs[i], "input", {{"start", literal(algebra::constant_value(starts[i]))}});
    for (int i = 0; i < isize(plan_.parameters); ++i)
      add(plan_.parameters[i], "parameter", {{"start", literal(plan_.defaults[i])}});
    close();
  }

  /// A state depends on no input, which spares an importer an algebraic loop. The rest may depend on everything.
  void add_structure() {
    const int rates = 2 + isize(plan_.states), outputs = rates + isize(plan_.states),
              end = outputs + isize(plan_.outputs);
    const auto list = [&](int first, int last) {
      for (int i = first; i < last; ++i) leaf("Unknown", {{"index", std::to_string(i)}});
    };
    open("ModelStructure", {});
    open("Outputs", {});
    for (int i = 2; i < rates; ++i)
      leaf("Unknown", {{"index", std::to_string(i)}, {"dependencies", std::to_string(i)}});
    list(outputs, end);
    close();
    open("Derivatives", {});
    list(rates, outputs);
    close();
    open("InitialUnknowns", {});
    list(2, end);
    close();
    close();
  }

  const Plan& plan_;
  pugi::xml_document document_;
  pugi::xml_node current_ = document_.root(), units_;
};

}  // namespace

std::string to_fmu(const Plan& plan, const std::string& name, const text::Notify& notify) {
  if (plan.states.empty())
    throw Error("the model has no state, so an FMU would have nothing to integrate", "declare a coordinate");
  const CCode code = to_c(plan, name);
  const std::string guid = fmt::format("{:016x}", XXH64(code.source.data(), code.source.size(), 0));
  std::string clock_knots;
  for (const std::vector<double>& knots : plan.clock_knots)
    clock_knots += fmt::format("(const double[]){{{},\n    {:.17e}}}, ", knots.size(), fmt::join(knots, ",\n    "));
  const std::string source =
      filled(fmt::format("{}{}{}", embedded::fmu_unit(), embedded::fmu_step(), embedded::fmu_interface()),
             {{"name", name},
              {"guid", guid},
              {"header", code.header},
              {"source", code.source},
              {"clock_knots", clock_knots},
              {"clock_count", std::to_string(plan.clock_knots.size())},
              {"branches_in_time", plan.branches_in_time ? "1" : "0"},
              {"switch_count", std::to_string(plan.switches)},
              {"line_count", std::to_string(plan.lines)},
              {"table_count", std::to_string(plan.tables)}});
  Files files = {{"modelDescription.xml", Description(plan, name, guid).text()}, {"sources/" + name + ".c", source}};
  if (const std::optional<std::string> library =
          compiled({{"unit.c", source}, {"fmi2Functions.h", std::string(embedded::fmu_types())}})) {
    files.emplace_back(binary_path(name), *library);
  } else {
    notify(
        "warning: no C compiler was found, so the FMU holds its source and no binary: install gcc or clang, or name "
        "one in CC");
  }
  return zipped(files);
}

}  // namespace appell::exporting
