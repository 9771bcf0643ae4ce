// The elements of an MJCF file, with the files that it includes and the defaults of its classes.
#pragma once

#include <list>
#include <map>

#include "model/model.h"
#include "text/xml.h"

namespace appell::language::mjcf {

using Element = text::Xml::Element;

/// An element, with the content of each <include> in that one's place.
struct Node {
  Element element;
  std::vector<Node> children;
};

/// `<geom> 'hand'`, or `this <geom>`.
std::string title_of(const Element& element);
/// The error for what is not read, though it would change the motion. `what` is the element's title, or more.
Error unread(const Element& element, const std::string& what, const std::string& cure, const char* attribute = nullptr);
/// Refuses an attribute or a child that is none of these, which blanks part.
void check_attributes(const Element& element, std::string_view known);
void check_children(const Node& node, std::string_view known);

/// The attributes of several elements, of which the last that has one counts: some defaults, and then an element.
class Attributes {
 public:
  explicit Attributes(std::vector<Element> layers) : layers_(std::move(layers)) {}

  [[nodiscard]] const std::vector<Element>& layers() const { return layers_; }
  /// The last layer, which must exist.
  [[nodiscard]] const Element& own() const { return layers_.back(); }
  [[nodiscard]] bool has(const char* attribute) const { return holder(attribute) != nullptr; }
  /// Empty, if there is none.
  [[nodiscard]] std::string text(const char* attribute) const;
  /// One of the choices, of which the first is the default.
  [[nodiscard]] std::string choice(const char* attribute, const std::vector<std::string>& choices) const;
  [[nodiscard]] bool flag(const char* attribute, bool otherwise) const;
  [[nodiscard]] double number(const char* attribute, double otherwise) const;
  /// As many as `otherwise` has.
  [[nodiscard]] std::vector<double> numbers(const char* attribute, std::vector<double> otherwise) const;
  /// The same, where each layer may give only the first few.
  [[nodiscard]] std::vector<double> leading(const char* attribute, std::vector<double> otherwise) const;
  /// Whether any of its numbers is not 0.
  [[nodiscard]] bool is_nonzero(const char* attribute) const;
  /// Refuses the attribute unless it is 0.
  void refuse(const char* attribute, const std::string& cure) const;
  /// Points at the layer that gives the attribute.
  [[nodiscard]] Error error(const char* attribute, const std::string& cause, const std::string& cure) const;

 private:
  [[nodiscard]] const Element* holder(const char* attribute) const;

  std::vector<Element> layers_;
};

class Document {
 public:
  Document(const Element& root, model::Model& model, const text::Notify& notify);

  [[nodiscard]] const Node& root() const { return root_; }
  /// The children of the root that have this tag.
  [[nodiscard]] std::vector<const Node*> sections(const std::string& tag) const;
  /// The attributes of those, or of their children with the tag `inner`.
  [[nodiscard]] Attributes settings(const std::string& tag, const std::string& inner = "") const;
  /// The element over the defaults for its `kind`: those of its class, or if it names none, of the one inherited.
  [[nodiscard]] Attributes with_defaults(const Element& element, const std::string& kind,
                                         const std::string& inherited = "main") const;
  /// The class that a body or a frame hands down.
  [[nodiscard]] std::string child_class(const Element& element, const std::string& inherited) const;

 private:
  using Class = std::map<std::string, std::vector<Element>>;  // the layers of each kind of element

  Node expanded(const Element& element, int depth, model::Model& model, const text::Notify& notify);
  void add_class(const Node& node, const std::string& name);
  [[nodiscard]] std::string class_named(const Element& element, const char* attribute,
                                        const std::string& otherwise) const;

  std::list<text::Xml> included_;
  std::vector<std::string> paths_;  // of the file, and of those
  Node root_;
  std::map<std::string, Class> classes_ = {{"main", {}}};
};

}  // namespace appell::language::mjcf
