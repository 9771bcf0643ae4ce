#include "api/feedback.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/data.h"

namespace appell {
namespace {

using namespace algebra;

void check_gain_fits(const Feedback& feedback) {
  const auto& [inputs, states, gain, point] = feedback;
  if (inputs.empty()) {
    throw Error("the model has no input that a gain could act on",
                "declare one with 'input', and let a load read it; a servo's input is taken");
  }
  const auto fits = [&](const std::vector<double>& row) { return row.size() == feedback.states.size(); };
  if (gain.size() != inputs.size() || !std::ranges::all_of(gain, fits)) {
    throw Error(fmt::format("the gain is not {} by {}", inputs.size(), states.size()),
                fmt::format("give it a row for each input ({}), and a column for each state ({})", text::listed(inputs),
                            text::listed(states)));
  }
  if (!std::ranges::all_of(gain, numerics::all_finite))
    throw Error("the gain has an entry that is no finite number", "check its design");
}

/// The turn from the attitude at the point, about its own axes: the axis times the sine of the angle. Unlike the Euler
/// parameters themselves, it is the same for q and −q.
Vec3 turn_from(const Evaluation& point, const model::Attitude& attitude) {
  const auto& q = attitude.q;
  const auto there = [&](int i) { return real(point[q[i].symbol().text()]); };
  const Vec3 v{q[1], q[2], q[3]}, v0{there(1), there(2), there(3)};
  const Expr scalar_part = there(0) * q[0] + dot(v0, v);
  return (2 * scalar_part) * (there(0) * v - q[0] * v0 - cross(v0, v));
}

/// x − x₀ for each name that can be a state of the linear model.
Expr departure_of(const model::Model& model, const std::string& name, const Evaluation& point) {
  Exprs plain = model.positions;
  append(plain, model.velocities);
  for (const model::Variable& state : model.states) plain.push_back(state.symbol);
  for (const Expr symbol : plain) {
    if (symbol.symbol().text() == name) return symbol - real(point[name]);
  }
  for (const model::Variable& speed : model.speeds) {
    if (speed.symbol.symbol().text() == name) return speed.value.value() - real(point[name]);
  }
  for (const model::Attitude& attitude : model.attitudes) {
    const std::string& part = attitude.q[0].symbol().name;
    for (int i = 0; i < 3; ++i) {
      if (name == fmt::format("{}.turn{}", part.substr(0, part.rfind('.')), i + 1))
        return turn_from(point, attitude)[i];
    }
  }
  throw Error(fmt::format("the gain acts on {}, which is no coordinate, rate, speed or state of the model", name),
              "give that state a gain of 0, or design the gain for this model");
}

}  // namespace

void add_feedback(model::Model& model, const Feedback& feedback) {
  check_gain_fits(feedback);
  Graph::current().has_decimals = true;
  for (int i = 0; i < isize(feedback.inputs); ++i) {
    const auto input = std::ranges::find(model.inputs, feedback.inputs[i],
                                         [](const model::Variable& each) { return each.symbol.symbol().name; });
    if (input == model.inputs.end())
      throw Error(fmt::format("the gain is for '{}', which is no input", feedback.inputs[i]),
                  "design it for this model");
    Expr law = input->value.value_or(0);
    for (int j = 0; j < isize(feedback.states); ++j) {
      const double gain = feedback.gain[i][j];
      if (gain != 0) law -= real(gain) * departure_of(model, feedback.states[j], feedback.point);
    }
    input->value = law;
  }
}

Model Model::feedback(const Numbers& gain, const LinearizeOptions& options) {
  const Linearization linear = linearize(options);
  LoadOptions closed = data_->options;
  closed.feedback.push_back({linear.inputs, linear.states, gain, linear.point});
  return parse(data_->text, data_->name, closed);
}

}  // namespace appell
