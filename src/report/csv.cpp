#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <string_view>

#include "appell/report.h"
#include "report/layout.h"

namespace appell {

std::string csv_text(const std::string& text) {
  const bool formula = !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos;
  std::string cell = formula ? "'" : "";
  for (const char c : text) {
    cell += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    if (c == '"') cell += c;
  }
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

std::string csv_header(const std::vector<std::string>& names) {
  std::vector<std::string> cells = names;
  for (std::string& cell : cells) cell = csv_text(cell);
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::string csv_row(std::span<const double> row) { return fmt::format("{}\n", fmt::join(row, ",")); }

std::string csv_row(std::span<const double> row, const std::string& status) {
  fmt::memory_buffer line;
  for (const double value : row) {
    if (!std::isnan(value)) fmt::format_to(fmt::appender(line), FMT_COMPILE("{}"), value);
    line.push_back(',');
  }
  return fmt::to_string(line) + csv_text(status) + '\n';
}

std::string to_csv(const std::vector<Change>& changes) {
  std::string text = csv_header({"t", "name", "change"});
  for (const auto& [t, name, what] : changes) text += fmt::format("{},{},{}\n", t, csv_text(name), what);
  return text;
}

std::string to_csv(const EquilibriumCurve& curve) {
  std::vector<std::string> names = curve.names;
  names.emplace_back("system.stability");
  std::string text = csv_header(names);
  std::vector<double> row(curve.columns.size());
  for (std::size_t k = 0; k < curve.stability.size(); ++k) {
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = curve.columns[i][k];
    text += csv_row(row, report::word_for(curve.stability[k]));
  }
  return text;
}

}  // namespace appell
