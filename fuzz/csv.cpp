// A CSV file: as a sweep's list of runs, and as a table.
#include "text/csv.h"

#include <cmath>

#include "target.h"

void appell::fuzz::read(const std::string& bytes) {
  const auto is_wanted = [](const std::string& name) { return name.size() == 1; };
  const text::Columns columns = bytes.size() % 2 == 0
                                    ? text::read_columns({"fuzzed.csv", bytes}, {"distance", "height"}, ignore)
                                    : text::read_all_columns({"fuzzed.csv", bytes}, is_wanted, ignore);
  require(columns.numbers.size() == columns.names.size());
  for (const std::vector<double>& column : columns.numbers) {
    require(column.size() == columns.lines.size());
    for (const double number : column) require(std::isfinite(number));
  }
}
