#include "report/page_scene.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "appell/error.h"
#include "report/triangles.h"
#include "text/source.h"

namespace appell::report {
namespace {

using Json = nlohmann::json;
using Motions = std::vector<std::vector<Snapshot>>;

constexpr std::size_t most_triangles = 600'000, most_mesh_file_bytes = 64 << 20, most_field_numbers = 3'000'000;
constexpr std::size_t most_stress_samples = 200'000;

/// x, y, z and then the scalar part: the greatest row of 4 q qᵀ, made a unit.
std::array<double, 4> quaternion(const std::array<Scene::Point, 3>& R) {
  std::array<double, 4> best = {R[2][1] - R[1][2], R[0][2] - R[2][0], R[1][0] - R[0][1],
                                1 + R[0][0] + R[1][1] + R[2][2]};
  double square = best[3];
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    if (1 + R[i][i] - R[j][j] - R[k][k] <= square) continue;
    square = best[i] = 1 + R[i][i] - R[j][j] - R[k][k];
    best[j] = R[i][j] + R[j][i];
    best[k] = R[i][k] + R[k][i];
    best[3] = R[k][j] - R[j][k];
  }
  for (double& part : best) part /= 2 * std::sqrt(square);
  return best;
}

/// The fields at some nodes as 16-bit shares of a scale for each field.
struct Packed {
  Packed(const std::vector<double>& values, std::size_t components, std::size_t count, const std::vector<int>& nodes)
      : scales(count) {
    for (const int node : nodes)
      rows.insert(rows.end(), &values[node * components * count],
                  &values[node * components * count] + components * count);
    for (std::size_t i = 0; i < rows.size(); ++i)
      scales[i % count] = std::max(scales[i % count], std::abs(rows[i]) / 32767);
  }

  [[nodiscard]] std::string shares(const std::vector<int>& fields) const {
    std::vector<std::int16_t> result;
    for (std::size_t row = 0; row < rows.size(); row += scales.size()) {
      for (const int field : fields)
        result.push_back(
            static_cast<std::int16_t>(scales[field] > 0 ? std::lround(rows[row + field] / scales[field]) : 0));
    }
    return base64(result);
  }

  std::vector<double> rows, scales;
};

/// The greatest stress at these nodes in a motion. It searches some snapshots evenly, then those of the greatest
/// loads, and then the neighbours of the best.
double peak_stress(const Scene::Solid& solid, std::size_t index, const std::vector<int>& nodes,
                   const std::vector<double>& scales, const std::vector<Snapshot>& motion) {
  double peak = 0;
  std::size_t best = 0;
  const auto search = [&](std::size_t k) {
    for (const int node : nodes) {
      const double stress = von_mises(solid.stress(node, motion[k].amplitudes[index]));
      if (stress > peak) std::tie(peak, best) = std::pair(stress, k);
    }
  };
  const std::size_t stride = 1 + motion.size() * nodes.size() / most_stress_samples;
  for (std::size_t k = 0; k < motion.size(); k += stride) search(k);
  if (stride == 1) return peak;
  const auto load = [&](const Snapshot& snapshot) {
    double sum = 0;
    for (int field = 0; field < solid.fields; ++field)
      sum += std::abs(snapshot.amplitudes[index][field]) * scales[field];
    return sum;
  };
  search(std::ranges::max_element(motion, {}, load) - motion.begin());
  for (std::size_t step = stride / 2; step > 0; step /= 2) {
    const std::size_t middle = best;
    if (middle >= step) search(middle - step);
    if (middle + step < motion.size()) search(middle + step);
  }
  return peak;
}

Json solid_json(const Scene& scene, std::size_t index, const Motions& motions, std::vector<std::string>& left_out) {
  const Scene::Solid& solid = scene.solids[index];
  std::map<int, int> places;
  std::vector<int> nodes, triangles;
  std::vector<float> points;
  for (const std::array<int, 3>& triangle : solid.skin) {
    for (const int node : triangle) {
      const auto [place, fresh] = places.try_emplace(node, static_cast<int>(nodes.size()));
      triangles.push_back(place->second);
      if (!fresh) continue;
      nodes.push_back(node);
      points.insert(points.end(), solid.nodes[node].begin(), solid.nodes[node].end());
    }
  }
  const Packed moves(*solid.displacements, 3, solid.fields, nodes), loads(*solid.stresses, 6, solid.fields, nodes);

  // The fields that add most to the stress come first, and those that add nothing to the eye stay out.
  std::vector<double> weights(solid.fields);
  for (const std::vector<Snapshot>& motion : motions) {
    for (const Snapshot& snapshot : motion) {
      for (int field = 0; field < solid.fields; ++field)
        weights[field] = std::max(weights[field], std::abs(snapshot.amplitudes[index][field]) * loads.scales[field]);
    }
  }
  const double peak = motions.empty() ? 0 : peak_stress(solid, index, nodes, loads.scales, motions[0]);
  std::vector<int> fields(solid.fields);
  std::iota(fields.begin(), fields.end(), 0);
  std::stable_sort(fields.begin(), fields.end(), [&](int a, int b) { return weights[a] > weights[b]; });
  while (fields.size() > 1 && weights[fields.back()] <= 1e-4 * weights[fields[0]]) fields.pop_back();
  if (const std::size_t most = std::max<std::size_t>(1, most_field_numbers / (9 * nodes.size() * scene.solids.size()));
      fields.size() > most) {
    fields.resize(most);
    left_out.push_back("note: '" + solid.name + "' is drawn with only its " + std::to_string(most) +
                       " strongest fields; -o NAME.pvd has them all");
  }
  std::vector<double> move_scales, load_scales;
  for (const int field : fields) {
    move_scales.push_back(moves.scales[field]);
    load_scales.push_back(solid.young * loads.scales[field]);
  }
  return {{"frame", solid.frame},
          {"nodes", base64(points)},
          {"triangles", triangles},
          {"fields", fields},
          {"amplitudes", solid.fields},
          {"displacements", moves.shares(fields)},
          {"displacementScales", move_scales},
          {"stresses", loads.shares(fields)},
          {"stressScales", load_scales},
          {"peak", peak}};
}

/// The triangles of the meshes that shapes name, each mesh once. Nothing else of a file reaches the page.
class PageMeshes {
 public:
  explicit PageMeshes(const text::Files& files) : files_(files) {}

  /// The mesh's place in the list, if it can be drawn.
  std::optional<int> add(const Scene::Shape& shape) {
    const auto [entry, fresh] = places_.try_emplace(shape.path.empty() ? shape.mesh : shape.path);
    if (!fresh) return entry->second;
    try {
      list_.push_back(base64(corners_of(shape)));
      entry->second = static_cast<int>(list_.size()) - 1;
    } catch (const Error& error) {
      faults_[error.cause()].push_back("'" + shape.mesh.substr(shape.mesh.find_last_of("/\\") + 1) + "'");
    }
    return entry->second;
  }

  [[nodiscard]] const std::vector<std::string>& list() const { return list_; }

  void tell(std::vector<std::string>& left_out) const {
    for (const auto& [cause, names] : faults_)
      left_out.push_back(fmt::format("note: a mesh is not drawn, since {}: {}", cause, text::listed(names)));
  }

 private:
  /// Its errors name no folder.
  std::vector<float> corners_of(const Scene::Shape& shape) {
    std::optional<text::DataFile> file;
    try {
      if (!shape.path.empty()) file = files_.find({shape.path, "a mesh", most_mesh_file_bytes});
    } catch (const Error&) {
      throw Error(fmt::format("it cannot be read, or is larger than {} MB", most_mesh_file_bytes >> 20), "");
    }
    if (!file) throw Error("it is not in the model's folder or in its ROS package", "");
    std::vector<float> corners = read_triangles(shape.mesh, file->bytes);
    const std::size_t triangles = corners.size() / 9;
    if (triangles_ + triangles > most_triangles)
      throw Error(fmt::format("a page holds only {} triangles", most_triangles), "");
    triangles_ += triangles;
    return corners;
  }

  const text::Files& files_;
  std::map<std::string, std::optional<int>> places_;
  std::vector<std::string> list_;
  std::map<std::string, std::vector<std::string>> faults_;  // the meshes that have each
  std::size_t triangles_ = 0;
};

Json shape_json(const Scene::Shape& shape, PageMeshes& meshes) {
  constexpr std::array<const char*, 8> kinds = {"rod", "box", "sphere", "cylinder", "disk", "mesh", "ring", "wheel"};
  Json json = {{"frame", shape.frame},
               {"kind", kinds.at(static_cast<int>(shape.kind))},
               {"origin", shape.pose.origin},
               {"R", shape.pose.R},
               {"sizes", shape.sizes}};
  if (shape.colour) json["colour"] = *shape.colour;
  if (shape.kind != Scene::Shape::Kind::mesh) return json;
  if (const std::optional<int> place = meshes.add(shape)) json["mesh"] = *place;
  return json;
}

Json place_json(const Scene::Place& place) {
  return {{"frame", place.frame}, {"at", place.at}, {"moving", place.moving}};
}

/// What holds the bodies, and the forces on them.
void add_fittings(const Scene& scene, Json& json) {
  constexpr std::array<const char*, 5> kinds = {"line", "circle", "plane", "sphere", "lines"};
  constexpr std::array<const char*, 9> joints = {"hinge", "slider", "cylindrical", "screw",  "universal",
                                                 "ball",  "weld",   "link",        "bushing"};
  for (const char* list : {"guides", "links", "springs", "pivots", "joints", "contacts", "arrows"})
    json[list] = Json::array();
  for (const Scene::Joint& joint : scene.joints)
    json["joints"].push_back({{"name", joint.name},
                              {"kind", joints.at(static_cast<int>(joint.kind))},
                              {"frame", joint.frame},
                              {"axis", joint.axis},
                              {"other", joint.other}});
  for (const Scene::Guide& guide : scene.guides)
    json["guides"].push_back({{"frame", guide.frame},
                              {"rider", guide.rider},
                              {"kind", kinds.at(static_cast<int>(guide.kind))},
                              {"origin", guide.origin},
                              {"axis", guide.axis},
                              {"radius", guide.radius},
                              {"lines", guide.lines}});
  for (const Scene::Link& link : scene.links)
    json["links"].push_back({{"from", place_json(link.from)}, {"to", place_json(link.to)}});
  for (const Scene::Spring& spring : scene.springs)
    json["springs"].push_back({{"from", place_json(spring.from)},
                               {"to", place_json(spring.to)},
                               {"elastic", spring.elastic},
                               {"damped", spring.damped}});
  for (const Scene::Pivot& pivot : scene.pivots)
    json["pivots"].push_back({{"frame", pivot.frame}, {"fixed", pivot.fixed}});
  for (const Scene::Place& contact : scene.contacts) json["contacts"].push_back(place_json(contact));
  for (const Scene::Arrow& arrow : scene.arrows)
    json["arrows"].push_back({{"name", arrow.name}, {"at", place_json(arrow.at)}, {"force", arrow.force}});
}

}  // namespace

std::string base64(std::span<const std::byte> bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    unsigned word = 0;
    for (std::size_t i = at; i < at + 3; ++i)
      word = word << 8 | (i < bytes.size() ? std::to_integer<unsigned>(bytes[i]) : 0);
    for (std::size_t i = 0; i < 4; ++i) text += at + i <= bytes.size() ? digits[word >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

Json scene_json(const Scene& scene, const Motions& motions, const text::Files& files,
                std::vector<std::string>& left_out) {
  Json json = {{"gravity", scene.gravity}, {"vectors", scene.vectors}};
  add_fittings(scene, json);
  for (const char* list : {"frames", "shapes", "curves", "solids"}) json[list] = Json::array();
  for (const Scene::Frame& frame : scene.frames)
    json["frames"].push_back({{"name", frame.name},
                              {"parent", frame.parent},
                              {"mass", frame.mass},
                              {"com", frame.com},
                              {"inertia", frame.inertia},
                              {"hasOrigin", frame.has_origin}});
  PageMeshes meshes(files);
  for (const Scene::Shape& shape : scene.shapes) json["shapes"].push_back(shape_json(shape, meshes));
  json["meshes"] = meshes.list();
  meshes.tell(left_out);
  for (const Scene::Curve& curve : scene.curves)
    json["curves"].push_back(
        {{"frame", curve.frame}, {"points", curve.rest.size()}, {"length", curve.is_beam ? curve.rest.back()[0] : 0}});
  for (std::size_t i = 0; i < scene.solids.size(); ++i)
    json["solids"].push_back(solid_json(scene, i, motions, left_out));
  return json;
}

Json motion_json(const std::vector<Snapshot>& snapshots) {
  std::vector<double> times;
  std::vector<float> numbers;
  const auto add = [&numbers](const auto& values) { numbers.insert(numbers.end(), values.begin(), values.end()); };
  for (const Snapshot& snapshot : snapshots) {
    times.push_back(snapshot.t);
    for (const Scene::Pose& pose : snapshot.poses) {
      add(pose.origin);
      add(quaternion(pose.R));
    }
    for (const std::vector<Scene::Point>& curve : snapshot.curves) std::for_each(curve.begin(), curve.end(), add);
    std::for_each(snapshot.amplitudes.begin(), snapshot.amplitudes.end(), add);
    std::for_each(snapshot.vectors.begin(), snapshot.vectors.end(), add);
  }
  return {{"times", base64(times)}, {"snapshots", base64(numbers)}};
}

}  // namespace appell::report
