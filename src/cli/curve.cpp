#include "cli/curve.h"

#include <fmt/core.h>

#include "appell/page.h"
#include "cli/pages.h"
#include "cli/progress.h"

namespace appell::cli {

int run_curve(Model& model, const Arguments& arguments, Output& output) {
  const Range& range = arguments.vary[0];
  EquilibriumCurve curve;
  std::optional<Error> failure;
  Progress progress;
  try {
    model.equilibrium_curve(range, arguments.goal, curve, [&](std::int64_t done) {
      return progress(static_cast<double>(done) / static_cast<double>(range.count));
    });
  } catch (const Error& error) {
    failure = error;
  }
  progress.clear();
  const std::int64_t count = std::ssize(curve.stability);
  if (failure && count == 0) throw Error(*failure);

  if (count > 0) {
    output.stage(arguments.format == "html"   ? equilibrium_page(model, curve, failure)
                 : arguments.format == "json" ? to_json(curve)
                                              : to_csv(curve));
  }
  std::optional<std::string> beside;
  if (count == range.count) {
    output.commit();
  } else {
    beside = keep_unfinished(output, count > 0);
  }
  if (arguments.open && count > 0) open_in_browser(beside.value_or(arguments.output));
  if (count == range.count) return 0;
  const std::string rows = fmt::format("the {} rows", count);
  if (!failure) return tell_stopped("", rows, beside);
  tell_failed(rows, beside);
  throw Error(*failure);
}

}  // namespace appell::cli
