#include "api/mode_motions.h"

#include <cmath>
#include <numbers>

#include "analysis/slow_modes.h"
#include "api/holding.h"
#include "api/operating_point.h"
#include "api/scene_recorder.h"

namespace appell {
namespace {

using algebra::isize;

constexpr int most_modes = 12, phases = 24;
/// A mode is tried at this share of the natural change of its states, and shown at this share of the scene's size.
constexpr double probe_share = 1e-5, shown_share = 0.1;
/// Below this share of the scene's size for a natural change of its states, a mode moves nothing that is drawn.
constexpr double least_gain = 1e-9;
constexpr double projection_tolerance = 1e-9;
/// A mode that does not swing is shown over so many of its time constants.
constexpr double time_constants = 4;

/// The share of its greatest amplitude that a mode has, when this share of its showing has gone.
std::complex<double> course(std::complex<double> eigenvalue, double gone) {
  if (eigenvalue.imag() != 0) return std::polar(1.0, 2 * std::numbers::pi * gone);
  return std::exp(-time_constants * (eigenvalue.real() > 0 ? 1 - gone : gone));
}

double distance(const Scene::Point& a, const Scene::Point& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

double size_of(const Scene& scene, const Snapshot& rest) {
  double size = 0;
  const Scene::Point first = rest.poses.back().origin;
  const auto take = [&](int frame, const Scene::Point& local) {
    size = std::max(size, distance(rest.poses[frame].point(local), first));
  };
  for (int frame = 0; frame < isize(scene.frames); ++frame) take(frame, scene.frames[frame].com);
  for (const Scene::Curve& curve : scene.curves) take(curve.frame, curve.rest.back());
  for (const Scene::Solid& solid : scene.solids) {
    for (const Scene::Point& node : solid.nodes) take(solid.frame, node);
  }
  return size > 0 ? size : 1;
}

/// The greatest shift as a share of the size, or a third of the greatest turn.
double change(const Scene& scene, const Snapshot& a, const Snapshot& b, double size) {
  double shift = 0, turn = 0;
  for (std::size_t i = 0; i < a.poses.size(); ++i) {
    shift = std::max(shift, distance(a.poses[i].origin, b.poses[i].origin));
    for (int row = 0; row < 3; ++row) turn = std::max(turn, distance(a.poses[i].R[row], b.poses[i].R[row]));
  }
  for (std::size_t i = 0; i < a.curves.size(); ++i) {
    for (std::size_t k = 0; k < a.curves[i].size(); ++k)
      shift = std::max(shift, distance(a.curves[i][k], b.curves[i][k]));
  }
  for (std::size_t i = 0; i < scene.solids.size(); ++i) {
    const Scene::Solid& solid = scene.solids[i];
    for (std::size_t node = 0; node < solid.nodes.size(); ++node)
      shift = std::max(shift,
                       distance(solid.displacement(node, a.amplitudes[i]), solid.displacement(node, b.amplitudes[i])));
  }
  return std::max(shift / size, turn / 3);
}

}  // namespace

std::pair<Scene, std::vector<std::vector<Snapshot>>> mode_motions(Model::Data& data, const LinearizeOptions& options,
                                                                  const std::vector<Mode>& modes) {
  const Held held = Held::as_found(data, options.equilibrium);
  OperatingPoint point(
      held->numeric(), options, [](const std::string&) {}, {}, false);
  runtime::CompiledModel& compiled = *point.compiled;
  const bool in_whole_state = options.slowest > 0 && analysis::suits_slow_modes(compiled) &&
                              (modes.empty() || modes[0].shape.size() == compiled.start.size());
  const analysis::LinearModel linear = in_whole_state ? analysis::LinearModel() : point.linearize();
  const numerics::Vector units = in_whole_state ? analysis::state_units(compiled) : linear.units;
  SceneRecorder recorder(compiled);
  const Snapshot rest = recorder(0, compiled.start);
  const double size = size_of(recorder.scene(), rest);
  const auto moved = [&](const Mode& mode, std::complex<double> amplitude) {
    numerics::Vector y = compiled.start;
    for (int i = 0; i < isize(compiled.residual.levels[0].variables); ++i) {
      if (in_whole_state) y[i] += (amplitude * mode.shape[i]).real();
      for (int k = 0; k < isize(linear.units); ++k)
        y[i] += linear.directions(i, k) * (amplitude * mode.shape[k]).real();
    }
    compiled.projection.project(0, y, projection_tolerance);
    return recorder(0, y);
  };

  std::vector<std::vector<Snapshot>> motions;
  try {
    for (int m = 0; m < isize(modes) && m < most_modes; ++m) {
      double natural = INFINITY;
      for (int k = 0; k < isize(units); ++k) natural = std::min(natural, units[k] / std::abs(modes[m].shape[k]));
      const double probe = probe_share * natural;
      const double gain = std::max(change(recorder.scene(), rest, moved(modes[m], probe), size),
                                   change(recorder.scene(), rest, moved(modes[m], {0, probe}), size)) /
                          probe;
      const double amplitude = gain * natural > least_gain ? shown_share / gain : 0;
      std::vector<Snapshot> cycle;
      for (int k = 0; k <= phases; ++k) {
        cycle.push_back(moved(modes[m], amplitude * course(modes[m].eigenvalue, 1.0 * k / phases)));
        cycle.back().t = 2.0 * k / phases;
      }
      motions.push_back(std::move(cycle));
    }
  } catch (const Error& error) {
    data.notify("note: not every mode is shown in motion, since " + error.cause());
  }
  return {recorder.scene(), motions};
}

}  // namespace appell
