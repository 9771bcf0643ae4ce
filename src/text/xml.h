// An XML file as people and exporters save it, with the place of each element for messages.
// Tags and the names of attributes are read in lower case.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "text/files.h"
#include "text/source.h"

namespace pugi {
class xml_document;
struct xml_node_struct;
struct xml_parse_result;
}  // namespace pugi

namespace appell::text {

class Xml {
 public:
  /// Serves as long as its file.
  class Element {
   public:
    Element(const Xml& file, pugi::xml_node_struct* node) : file_(&file), node_(node) {}

    [[nodiscard]] std::string tag() const;
    /// For messages: `link 'hand'`, or for an element within that, `the <mass> of link 'hand'`.
    [[nodiscard]] std::string title() const;
    [[nodiscard]] Span span() const;
    /// Those with this tag, or all.
    [[nodiscard]] std::vector<Element> children(const char* tag = nullptr) const;
    /// The first with this tag. A second that differs is an error.
    [[nodiscard]] std::optional<Element> child(const char* tag) const;
    [[nodiscard]] std::optional<std::string> find(const char* attribute) const;
    /// Their names.
    [[nodiscard]] std::vector<std::string> attributes() const;
    /// The text between its tags.
    [[nodiscard]] std::string content() const;
    /// An attribute that must be there, and not be empty.
    [[nodiscard]] std::string text(const char* attribute) const;
    /// An attribute that must hold so many finite numbers.
    [[nodiscard]] std::vector<double> numbers(const char* attribute, std::size_t count) const;
    /// The same, of any count in a range.
    [[nodiscard]] std::vector<double> numbers(const char* attribute, std::size_t least, std::size_t most) const;
    /// Refuses a child or an attribute that looks like a slip for a known one, and text that looks like a tag without
    /// its `<`. A slip for one of the `others`, on which no result depends, gets a warning.
    void check_spelling(const std::vector<std::string>& known, const std::vector<std::string>& others = {}) const;
    /// For an element that is all attributes: refuses numbers or elements inside, and any attribute but these that
    /// looks like a slip or holds a number other than 0.
    void check_only(const std::vector<std::string>& attributes) const;

    /// Points at the attribute, if one is named and there, and else at the element.
    [[nodiscard]] Error error(const std::string& cause, const std::string& cure, const char* attribute = nullptr) const;
    void warn(const std::string& text) const;

   private:
    const Xml* file_;
    pugi::xml_node_struct* node_;
  };

  /// Adds the text to the sources, and parses it. Its outermost element must have one of the tags `roots`.
  Xml(DataFile file, const std::vector<std::string>& roots, Sources& sources, Notify notify);
  Xml(const Xml&) = delete;
  Xml& operator=(const Xml&) = delete;
  ~Xml();

  [[nodiscard]] Element root() const;

 private:
  struct Place {
    std::size_t offset = 0;
    Span span;
  };

  pugi::xml_parse_result parse();
  [[nodiscard]] Place advanced(Place place, std::size_t offset) const;
  void place_elements();
  [[noreturn]] void malformed(const std::vector<std::string>& roots, const pugi::xml_parse_result& fault) const;

  const Sources& sources_;
  Notify notify_;
  std::string text_;
  std::string buffer_;  // a copy of the text, in which the document keeps its strings
  Place start_;
  std::unique_ptr<pugi::xml_document> document_;
  std::unordered_map<const pugi::xml_node_struct*, Place> places_;
};

}  // namespace appell::text
