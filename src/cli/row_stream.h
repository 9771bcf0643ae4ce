#pragma once

#include <utility>

#include "cli/output.h"
#include "cli/progress.h"

namespace appell::cli {

/// Lines of CSV on their way to the output: they go in blocks, and at each tick of the progress.
class RowStream {
 public:
  explicit RowStream(Output& output) : output_(output) {}
  RowStream(const RowStream&) = delete;
  RowStream& operator=(const RowStream&) = delete;
  ~RowStream() = default;

  void add(const std::string& line) {
    pending_ += line;
    if (pending_.size() > block_bytes) flush();
  }

  void flush() {
    progress.clear();
    if (!pending_.empty()) output_.append(std::exchange(pending_, {}));
  }

  Progress progress{[this] { flush(); }};

 private:
  static constexpr std::size_t block_bytes = 1 << 16;

  Output& output_;
  std::string pending_;
};

}  // namespace appell::cli
