#include "language/mjcf_document.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "language/text.h"

namespace appell::language::mjcf {
namespace {

constexpr int max_nesting = 500;
constexpr std::size_t max_includes = 1000, max_numbers = 10;

std::vector<std::string> words_in(std::string_view list) {
  std::istringstream stream{std::string(list)};
  return {std::istream_iterator<std::string>(stream), {}};
}

bool is_listed(const std::string& word, std::string_view list) {
  return fmt::format(" {} ", list).find(fmt::format(" {} ", word)) != std::string::npos;
}

std::string plain_path(const std::string& path) { return std::filesystem::path(path).lexically_normal().string(); }

}  // namespace

std::string title_of(const Element& element) {
  const std::string name = element.find("name").value_or("");
  return name.empty() ? fmt::format("this <{}>", element.tag()) : fmt::format("<{}> '{}'", element.tag(), name);
}

Error unread(const Element& element, const std::string& what, const std::string& cure, const char* attribute) {
  return element.error(what + " is not read, and the motion would be wrong without it", cure, attribute);
}

void check_attributes(const Element& element, std::string_view known) {
  for (const std::string& name : element.attributes()) {
    if (is_listed(name, known) || name.starts_with("xml") || name.starts_with("xsi:")) continue;
    throw element.error(
        fmt::format("the '{}' of {} is not known, and might change the motion", name, title_of(element)),
        text::suggestion(name, words_in(known), "remove it"), name.c_str());
  }
}

void check_children(const Node& node, std::string_view known) {
  for (const Node& child : node.children) {
    if (is_listed(child.element.tag(), known)) continue;
    throw child.element.error(
        fmt::format("{} is not read inside a <{}>, and might change the motion", title_of(child.element),
                    node.element.tag()),
        text::suggestion(child.element.tag(), words_in(known), "remove it, and write what it does in the model"));
  }
}

const Element* Attributes::holder(const char* attribute) const {
  const auto found = std::find_if(layers_.rbegin(), layers_.rend(),
                                  [&](const Element& layer) { return !layer.find(attribute).value_or("").empty(); });
  return found == layers_.rend() ? nullptr : &*found;
}

std::string Attributes::text(const char* attribute) const {
  const Element* layer = holder(attribute);
  return layer == nullptr ? "" : layer->text(attribute);
}

std::string Attributes::choice(const char* attribute, const std::vector<std::string>& choices) const {
  std::string given = has(attribute) ? folded(text(attribute)) : choices[0];
  if (std::ranges::count(choices, given) > 0) return given;
  throw error(attribute, fmt::format("the '{}' of {} cannot be '{}'", attribute, title_of(own()), text(attribute)),
              text::suggestion(given, choices, "its values are " + text::listed(choices)));
}

bool Attributes::flag(const char* attribute, bool otherwise) const {
  return has(attribute) ? choice(attribute, {"false", "true"}) == "true" : otherwise;
}

double Attributes::number(const char* attribute, double otherwise) const { return numbers(attribute, {otherwise})[0]; }

std::vector<double> Attributes::numbers(const char* attribute, std::vector<double> otherwise) const {
  const Element* layer = holder(attribute);
  return layer == nullptr ? std::move(otherwise) : layer->numbers(attribute, otherwise.size());
}

std::vector<double> Attributes::leading(const char* attribute, std::vector<double> otherwise) const {
  for (const Element& layer : layers_) {
    if (layer.find(attribute).value_or("").empty()) continue;
    std::ranges::copy(layer.numbers(attribute, 0, otherwise.size()), otherwise.begin());
  }
  return otherwise;
}

bool Attributes::is_nonzero(const char* attribute) const {
  return std::ranges::any_of(leading(attribute, std::vector<double>(max_numbers)), [](double x) { return x != 0; });
}

void Attributes::refuse(const char* attribute, const std::string& cure) const {
  if (is_nonzero(attribute))
    throw unread(*holder(attribute), fmt::format("the '{}' of {}", attribute, title_of(own())), cure, attribute);
}

Error Attributes::error(const char* attribute, const std::string& cause, const std::string& cure) const {
  const Element* layer = holder(attribute);
  return (layer == nullptr ? own() : *layer).error(cause, cure, attribute);
}

Document::Document(const Element& root, model::Model& model, const text::Notify& notify)
    : paths_{plain_path(model.sources.name(root.span().source))}, root_(expanded(root, 0, model, notify)) {
  for (const Node* section : sections("default")) {
    if (section->element.find("class").value_or("main") != "main") {
      throw section->element.error("the outermost <default> is the class 'main'", "put this one inside a <default>",
                                   "class");
    }
    add_class(*section, "main");
  }
}

Node Document::expanded(const Element& element, int depth, model::Model& model, const text::Notify& notify) {
  if (depth > max_nesting || paths_.size() > max_includes) {
    throw element.error(
        fmt::format("this is past the limit of {} nested elements, or of {} included files", max_nesting, max_includes),
        "make the model smaller");
  }
  element.check_spelling({});
  Node node{element, {}};
  for (const Element& child : element.children()) {
    if (child.tag() != "include") {
      node.children.push_back(expanded(child, depth + 1, model, notify));
      continue;
    }
    text::DataFile file = model.sources.at(child.span(), [&] {
      return model.files.read({child.text("file"), "an MJCF file", max_urdf_bytes},
                              {paths_[0], model.sources.name(child.span().source)});
    });
    if (std::ranges::count(paths_, plain_path(file.path)) > 0)
      throw child.error(fmt::format("'{}' is included already", file.path), "include each file once");
    paths_.push_back(plain_path(file.path));
    const text::Xml& xml =
        included_.emplace_back(std::move(file), words_in("mujoco mujocoinclude"), model.sources, notify);
    std::ranges::move(expanded(xml.root(), depth + 1, model, notify).children, std::back_inserter(node.children));
  }
  return node;
}

void Document::add_class(const Node& node, const std::string& name) {
  constexpr std::string_view actuators =
      "general motor position velocity intvelocity damper cylinder muscle adhesion dcmotor pid";
  check_attributes(node.element, "class");
  check_children(node,
                 fmt::format("default mesh material joint geom site camera light pair equality tendon {}", actuators));
  for (const Node& child : node.children) {
    const std::string tag = child.element.tag();
    if (tag != "default") classes_[name][is_listed(tag, actuators) ? "actuator" : tag].push_back(child.element);
  }
  for (const Node& child : node.children) {
    if (child.element.tag() != "default") continue;
    const std::string inner = child.element.text("class");
    if (!classes_.emplace(inner, classes_[name]).second)
      throw child.element.error(fmt::format("there is a class '{}' already", inner), "rename one", "class");
    add_class(child, inner);
  }
}

std::vector<const Node*> Document::sections(const std::string& tag) const {
  std::vector<const Node*> found;
  for (const Node& section : root_.children) {
    if (section.element.tag() == tag) found.push_back(&section);
  }
  return found;
}

Attributes Document::settings(const std::string& tag, const std::string& inner) const {
  std::vector<Element> layers;
  for (const Node* section : sections(tag)) {
    if (inner.empty()) layers.push_back(section->element);
    for (const Node& child : section->children) {
      if (child.element.tag() == inner) layers.push_back(child.element);
    }
  }
  return Attributes(std::move(layers));
}

std::string Document::class_named(const Element& element, const char* attribute, const std::string& otherwise) const {
  std::string name = element.find(attribute).value_or("");
  if (name.empty()) return otherwise;
  if (classes_.contains(name)) return name;
  std::vector<std::string> names;
  names.reserve(classes_.size());
  for (const auto& [known, layers] : classes_) names.push_back(known);
  throw element.error(fmt::format("there is no class '{}'", name),
                      text::suggestion(name, names, "add it as <default class=\"…\">"), attribute);
}

Attributes Document::with_defaults(const Element& element, const std::string& kind,
                                   const std::string& inherited) const {
  const Class& defaults = classes_.at(class_named(element, "class", inherited));
  std::vector<Element> layers = defaults.contains(kind) ? defaults.at(kind) : std::vector<Element>();
  layers.push_back(element);
  return Attributes(std::move(layers));
}

std::string Document::child_class(const Element& element, const std::string& inherited) const {
  return class_named(element, "childclass", inherited);
}

}  // namespace appell::language::mjcf
