#include "flexible/reduction.h"

#include <algorithm>
#include <span>

#include "flexible/shape.h"
#include "flexible/surface.h"

namespace appell::flexible {
namespace {

// The patterns are those of `ReducedSolid::fields`, and then a unit force and a unit moment on each face.
constexpr int inertial_patterns = 12;
constexpr int gradient_pattern(int i, int j) { return 3 + 3 * i + j; }

// Beside a coefficient's natural size: the rounding of an integral over the mesh, and that of one that reads a mode.
constexpr double integral_rounding = 1e-13, mode_rounding = 1e-10;

/// Drops what rounding leaves of symmetry's zeros, and spares the equations those terms. `unit` is the group's natural
/// size, and `extent` the body's.
void drop_negligible(std::span<Quadratic> group, double unit, double extent) {
  double linear = unit / extent, hessian = linear / extent;
  for (const Quadratic& entry : group) {
    for (const double value : entry.linear) linear = std::max(linear, std::abs(value));
    for (const double value : entry.hessian) hessian = std::max(hessian, std::abs(value));
  }
  for (Quadratic& entry : group) {
    if (std::abs(entry.constant) < integral_rounding * unit) entry.constant = 0;
    entry.drop(mode_rounding * linear, mode_rounding * hessian);
  }
}

double extent_of(const Mesh& mesh) {
  double extent = 0;
  for (const Point& node : mesh.nodes) extent = std::max(extent, length(difference(node, mesh.nodes[0])));
  return extent;
}

class Reduction {
 public:
  Reduction(const Mesh& mesh, const SolidTask& task, const Progress& progress)
      : mesh_(mesh), task_(task), assembly_(mesh, task.poisson), extent_(extent_of(mesh)) {
    for (const std::string& face : task.faces) centroids_.push_back(Surface(mesh, face).centroid);
    add_body_loads();
    add_surface_loads();
    add_point_loads();
    basis_ = craig_bampton(mesh, task, assembly_, centroids_, loads_, progress);
    n_ = basis_.modes.cols();
    progress("integrating its inertia and stresses");
    find_works();
    add_inertia();
    add_surfaces();
    add_fields();
    add_truncation();
    add_turns();
  }

  ReducedSolid solid;

 private:
  /// The elements interpolate 1 and X exactly, so the mass matrix integrates them.
  void add_body_loads() {
    Matrix fields = Matrix::Zero(assembly_.mass().rows(), inertial_patterns);
    for (int row = 0; row < fields.rows(); ++row) {
      fields(row, row % 3) = 1;
      for (int j = 0; j < 3; ++j) fields(row, gradient_pattern(row % 3, j)) = mesh_.nodes[row / 3][j];
    }
    loads_ = product(assembly_.mass(), fields);
    for (int row = 0; row < loads_.rows(); row += 3) solid.volume += loads_(row, 0);
  }

  /// A traction's pattern is of 1 per area.
  void add_surface_loads() {
    Matrix loads = Matrix::Zero(loads_.rows(), static_cast<int>(3 * task_.tractions.size() + task_.pressures.size()));
    int pattern = 0;
    for (const std::string& set : task_.tractions) {
      const Surface surface(mesh_, set);
      solid.tractions.push_back({surface.area, {}});
      for (int i = 0; i < 3; ++i, ++pattern) {
        for (const auto& [node, share] : surface.shares) loads(3 * node + i, pattern) = share.area;
      }
    }
    for (const std::string& set : task_.pressures) {
      for (const auto& [node, share] : pressed_.emplace_back(mesh_, set).shares) {
        for (int i = 0; i < 3; ++i) loads(3 * node + i, pattern) = -share.outward[i];
      }
      ++pattern;
    }
    loads_ = beside(loads_, loads);
  }

  void add_point_loads() {
    Matrix loads = Matrix::Zero(loads_.rows(), 3 * std::ssize(task_.points));
    for (int k = 0; k < std::ssize(task_.points); ++k) {
      const auto weights = locate(mesh_, task_.points[k]).value();
      for (const auto& [node, weight] : weights) {
        for (int i = 0; i < 3; ++i) loads(3 * node + i, 3 * k + i) = weight;
      }
    }
    loads_ = beside(loads_, loads);
  }

  void find_works() {
    const Matrix forces = beside(basis_.modes.transpose() * loads_, basis_.face_motions.transpose());
    Matrix amplitudes = Matrix::Zero(n_, forces.cols());
    for (int k = 0; k < n_; ++k) amplitudes.row(k) = forces.row(k) / basis_.stiffnesses[k];
    Matrix responses = basis_.modes * amplitudes;
    responses.leftCols(loads_.cols()) += basis_.residuals;

    const std::vector<Matrix> stiffening = assembly_.stiffening(responses, basis_.modes);
    works_.resize(forces.cols());
    for (int p = 0; p < forces.cols(); ++p) {
      works_[p].linear = entries_of(forces.col(p));
      works_[p].add(-1, {0, {}, entries_of(stiffening[p])});
    }
    for (int row = 0; row < loads_.rows(); ++row) {
      for (int p = 0; p < loads_.cols(); ++p) works_[p].constant += loads_(row, p) * mesh_.nodes[row / 3][row % 3];
    }
    if (centroids_.empty()) return;
    const Matrix elastic = product(assembly_.stiffness(), responses);
    for (int face = 0; face < std::ssize(centroids_); ++face) add_ties(face, elastic);
  }

  /// With the force R = f − K u on a node, ½ R·θ × (θ × ρ) = ½ R_i ρ_j (θ_i θ_j − δ_ij θ·θ).
  void add_ties(int face, const Matrix& elastic) {
    std::array<Quadratic, 3> turn;
    for (int i = 0; i < 3; ++i) turn[i].linear = works_[loads_.cols() + 6 * face + 3 + i].linear;
    const std::vector<int>& nodes = mesh_.sets.at(task_.faces[face]).nodes;
    for (int p = 0; p < elastic.cols(); ++p) {
      std::array<Point, 3> moments{};
      for (const int node : nodes) {
        for (int i = 0; i < 3; ++i) {
          const double force = (p < loads_.cols() ? loads_(3 * node + i, p) : 0) - elastic(3 * node + i, p);
          add_to(moments[i], force, difference(mesh_.nodes[node], centroids_[face]));
        }
      }
      const double trace = moments[0][0] + moments[1][1] + moments[2][2];
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) works_[p].add((moments[i][j] - (i == j ? trace : 0)) / 2, turn[i], turn[j]);
      }
    }
  }

  /// ∫ Φ_i,k Φ_j,l, in row i n + k and column j n + l.
  [[nodiscard]] Matrix mode_products() const {
    const Matrix momenta = product(assembly_.mass(), basis_.modes);
    const auto by_node = [&](const Matrix& fields) { return Matrix::Map(fields.data(), fields.rows() / 3, 3 * n_); };
    return by_node(basis_.modes).transpose() * by_node(momenta);
  }

  /// ∫ r_i r_j
  [[nodiscard]] Quadratic second_moment(int i, int j, const Matrix& products) const {
    Quadratic moment = works_[gradient_pattern(i, j)];
    moment.add(1, works_[gradient_pattern(j, i)]);
    moment.constant /= 2;
    for (int k = 0; k < n_; ++k) {
      for (int l = 0; l < n_; ++l)
        moment.hessian[k * n_ + l] += products(i * n_ + k, j * n_ + l) + products(i * n_ + l, j * n_ + k);
    }
    return moment;
  }

  /// ∫ r_i ∂r_j/∂η_k, to first degree.
  [[nodiscard]] Quadratic moment_of_rate(int i, int j, int k, const Matrix& products) const {
    Quadratic moment = works_[gradient_pattern(j, i)].slope(k);
    for (int l = 0; l < n_; ++l) moment.linear[l] += products(i * n_ + l, j * n_ + k);
    return moment;
  }

  void add_inertia() {
    const Matrix products = mode_products();
    Inertia& inertia = solid.inertia;
    inertia.masses = basis_.masses;
    inertia.H.resize(n_);
    solid.stiffnesses = basis_.stiffnesses;
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3, l = (i + 2) % 3;
      solid.com[i].add(1 / solid.volume, works_[i]);
      for (int axis = 0; axis < 3; ++axis) solid.moments[axis][i] = works_[gradient_pattern(i, axis)];
      for (const int other : {j, l}) inertia.J[i][i].add(1, second_moment(other, other, products));
      inertia.J[std::min(i, j)][std::max(i, j)].add(-1, second_moment(i, j, products));
      for (int k = 0; k < n_; ++k) {
        inertia.H[k][i].add(1, moment_of_rate(j, l, k, products));
        inertia.H[k][i].add(-1, moment_of_rate(l, j, k, products));
      }
    }
    drop_negligible(solid.com, extent_, extent_);
    for (Quadratic3& row : solid.moments) drop_negligible(row, solid.volume * extent_ * extent_, extent_);
    for (Quadratic3& row : inertia.J) drop_negligible(row, solid.volume * extent_ * extent_, extent_);
    for (Quadratic3& H : inertia.H) {
      for (Quadratic& entry : H)
        entry.constant = std::abs(entry.constant) < mode_rounding * solid.volume * extent_ ? 0 : entry.constant;
      drop_negligible(H, solid.volume * extent_, extent_);
    }
  }

  [[nodiscard]] ReducedSolid::Pressure pressure(const Surface& surface, const Quadratic& work) const {
    ReducedSolid::Pressure result{{}, {}, work};
    for (const auto& [node, share] : surface.shares) {
      add_to(result.force, -1, share.outward);
      Quadratic3 r, outward;
      for (int i = 0; i < 3; ++i) {
        r[i] = {mesh_.nodes[node][i],
                {basis_.modes.row(3 * node + i).data(), basis_.modes.row(3 * node + i).data() + n_}};
        outward[i].constant = share.outward[i];
      }
      add_cross(result.moment, -1, r, outward);
    }
    for (double& force : result.force) force = std::abs(force) < integral_rounding * surface.area ? 0 : force;
    drop_negligible(result.moment, surface.area * extent_, extent_);
    drop_negligible({&result.work, 1}, surface.area * extent_, extent_);
    return result;
  }

  void add_surfaces() {
    auto work = works_.begin() + inertial_patterns;
    for (auto& [area, centre] : solid.tractions) {
      for (Quadratic& entry : centre) entry.add(1 / area, *work++);
      drop_negligible(centre, extent_, extent_);
    }
    for (const Surface& surface : pressed_) solid.pressures.push_back(pressure(surface, *work++));
    solid.points.resize(task_.points.size());
    for (Quadratic3& point : solid.points) {
      for (Quadratic& entry : point) entry = *work++;
      drop_negligible(point, extent_, extent_);
    }
    for (const Point& centroid : centroids_) {
      auto& [position, turn] = solid.faces.emplace_back();
      for (int i = 0; i < 3; ++i) (position[i] = *work++).constant = centroid[i];
      for (Quadratic& entry : turn) entry = *work++;
      drop_negligible(position, extent_, extent_);
      drop_negligible(turn, 1, extent_);
    }
  }

  void add_fields() {
    const Matrix all = beside(basis_.modes, basis_.residuals), stresses = assembly_.nodal_stresses(all);
    solid.fields = std::make_shared<model::Fields>(model::Fields{
        mesh_.nodes, mesh_.cells, skin_of(mesh_), static_cast<int>(all.cols()), entries_of(all), entries_of(stresses)});
  }

  void add_truncation() {
    Matrix rigid = basis_.residuals.leftCols(6);
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3, l = (i + 2) % 3;
      rigid.col(3 + i) = basis_.residuals.col(gradient_pattern(l, j)) - basis_.residuals.col(gradient_pattern(j, l));
    }
    const Matrix responses = beside(rigid, basis_.own_residuals);
    solid.truncation = {entries_of(responses.transpose() * product(assembly_.stiffness(), responses)),
                        entries_of(responses.transpose() * product(assembly_.mass(), responses))};
  }

  /// Half the curl, at the middle of each cell.
  void add_turns() {
    solid.turns.resize(n_);
    const Shape shape(mesh_.cells[0].kind, middle_of(mesh_.cells[0].kind));
    for (const Cell& cell : mesh_.cells) {
      const Mapping map(mesh_.nodes, cell, shape);
      std::vector<Point> curls(n_);
      for (std::size_t a = 0; a < cell.nodes.size(); ++a) {
        const Point gradient = map.gradient(shape.slopes[a]);
        const auto u = basis_.modes.middleRows(3 * cell.nodes[a], 3);
        for (int k = 0; k < n_; ++k) add_to(curls[k], 1, vector_product(gradient, {u(0, k), u(1, k), u(2, k)}));
      }
      for (int k = 0; k < n_; ++k) solid.turns[k] = std::max(solid.turns[k], length(curls[k]) / 2);
    }
  }

  const Mesh& mesh_;
  const SolidTask& task_;
  Assembly assembly_;
  double extent_;
  std::vector<Point> centroids_;
  std::vector<Surface> pressed_;
  Matrix loads_;  // of the patterns that act on nodes
  Basis basis_;
  int n_ = 0;
  std::vector<Quadratic> works_;  // f·r of each pattern
};

}  // namespace

ReducedSolid compute_reduction(const Mesh& mesh, const SolidTask& task, const Progress& progress) {
  progress("assembling its elements");
  return std::move(Reduction(mesh, task, progress).solid);
}

}  // namespace appell::flexible
