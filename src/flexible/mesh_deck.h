// The text of an Abaqus or CalculiX input file, as cards: a line with a *KEYWORD, and the data lines under it.
#pragma once

#include <deque>

#include "flexible/mesh_listing.h"

namespace appell::flexible {

struct DeckLine {
  std::string_view text;
  int file = 0;
  long number = 0;

  /// What stands between its commas, without blanks or quotes at the ends. Empty fields at the end are left out.
  [[nodiscard]] std::vector<std::string_view> fields() const;
};

struct Card {
  DeckLine head;
  std::string keyword;                            ///< in capitals, without blanks and spelled out, as are parameters
  std::map<std::string, std::string> parameters;  ///< their values as written
  std::vector<DeckLine> data;

  [[nodiscard]] bool has(const std::string& parameter) const { return parameters.contains(parameter); }
  [[nodiscard]] std::string value(const std::string& parameter) const {
    return has(parameter) ? parameters.at(parameter) : "";
  }
};

/// Comments are gone, and included files stand in their places.
class Deck {
 public:
  Deck(const std::string& path, std::string text, text::Files included);

  [[nodiscard]] const std::vector<Card>& cards() const { return cards_; }
  [[nodiscard]] std::vector<std::string> paths() const { return {paths_.begin(), paths_.end()}; }
  [[nodiscard]] Spot spot(const DeckLine& line) const { return {paths_[line.file], line.number}; }
  /// Three numbers of a line, from a field on. Those left out are 0.
  [[nodiscard]] Point point(const DeckLine& line, std::size_t first) const;
  /// Refuses a keyword that looks like a slip for one of the mesh's, and an unknown parameter of one of those.
  void check_spelling(const Card& card) const;
  /// Whether its file ends in this line, with no line end.
  [[nodiscard]] bool is_unfinished(const DeckLine& line) const;

 private:
  void read(const std::string& path, std::string text, int depth);
  void include(const Card& card, int depth);

  text::Files included_;
  std::deque<std::string> paths_, texts_;
  std::vector<Card> cards_;
};

std::string capitals(std::string_view text);
/// Abaqus lets a word be cut short, as long as it stays distinct: GEN is GENERATE.
std::string spelled_out(const std::string& word, const std::vector<std::string>& known);

}  // namespace appell::flexible
