// A run as something to draw: what there is, and for each row, where it is.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace appell {

/// All that stays the same through a run. Each `frame` is an index of `frames`, and points are in that frame's axes.
struct Scene {
  using Point = std::array<double, 3>;
  using Tensor = std::array<double, 6>;  ///< symmetric: xx, yy, zz, xy, yz and zx

  /// Where one frame lies in another.
  struct Pose {
    Point origin{};
    std::array<Point, 3> R = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< by rows; its columns are the frame's axes

    /// From the frame's axes to the other's.
    [[nodiscard]] Point point(const Point& local) const;
    [[nodiscard]] Point vector(const Point& local) const;
    [[nodiscard]] Tensor tensor(const Tensor& local) const;
  };

  struct Frame {
    std::string name;
    int parent = 0;
    double mass = 0;  ///< of the particle or the rigid body that it is
    Point com{};
    Tensor inertia{};  ///< about that centre
    /// Whether its origin is a point of the mechanism. That of a joint, and of a body on one, is only the drawing's.
    bool has_origin = true;
  };

  struct Shape {
    /// With what `sizes` holds. A rod starts at the pose's origin, a mesh has its origin there, and the others their
    /// centre.
    enum class Kind {
      rod,       ///< the vector to its other end
      box,       ///< its edges
      sphere,    ///< its radius
      cylinder,  ///< its radius, and its length along z
      disk,      ///< its radius; its axis is z
      mesh,      ///< its scale along each axis
      ring,      ///< its radius; its axis is z
      wheel,     ///< a ring with spokes
    };

    int frame = 0;
    Kind kind = Kind::box;
    Pose pose;
    Point sizes{};
    std::string mesh, path;                       ///< a mesh's file as it was named, and where that is, if it was found
    std::optional<std::array<double, 4>> colour;  ///< red, green, blue and opacity, from 0 to 1
  };

  /// The axis of a beam, or a continuum, as a polyline.
  struct Curve {
    std::string name;
    int frame = 0;
    bool is_beam = false;
    std::vector<Point> rest;  ///< a beam when it is straight, and a continuum at the start
  };

  /// Its displacement and its stress are sums of fields, each times an amplitude.
  struct Solid {
    std::string name;
    int frame = 0;
    std::vector<Point> nodes;
    /// Tetrahedra of 4 or 10 nodes and bricks of 8 or 20, in the order of VTK and Abaqus.
    std::vector<std::vector<int>> cells;
    std::vector<std::array<int, 3>> skin;  ///< triangles that cover the boundary, anticlockwise from outside
    int fields = 0;
    double young = 0;
    /// By node, then component, then field. The stresses are for a Young's modulus of 1.
    std::shared_ptr<const std::vector<double>> displacements, stresses;

    [[nodiscard]] Point displacement(std::size_t node, std::span<const double> amplitudes) const;
    [[nodiscard]] Tensor stress(std::size_t node, std::span<const double> amplitudes) const;
  };

  /// What something slides along, rolls on or strikes. It is fixed in its frame.
  struct Guide {
    enum class Kind {
      line,    ///< through `origin`, along `axis`
      circle,  ///< about `origin`, across `axis`
      plane,   ///< through `origin`; `axis` points to its open side
      sphere,  ///< about `origin`
      lines,   ///< any other curve or surface, as polylines
    };

    int frame = 0;
    int rider = 0;  ///< the frame that it guides
    Kind kind = Kind::line;
    Point origin{}, axis{};
    double radius = 0;
    std::vector<std::vector<Point>> lines = {};
  };

  /// A point of a frame; or, if `moving` is 0 or more, that one of a snapshot's `vectors`.
  struct Place {
    int frame = 0;
    Point at{};
    int moving = -1;
  };

  /// A bar with no mass, whose length is constant by the model.
  struct Link {
    Place from, to;
  };

  struct Spring {
    Place from, to;
    bool elastic = true, damped = false;
  };

  /// The origin of a frame, about which something turns.
  struct Pivot {
    int frame = 0;
    bool fixed = false;  ///< in the world
  };

  /// A joint of the library, at the origin of a frame.
  struct Joint {
    enum class Kind { hinge, slider, cylindrical, screw, universal, ball, weld, link, bushing };

    std::string name;
    Kind kind = Kind::hinge;
    int frame = 0;
    Point axis{};   ///< in that frame's axes; 0 if it has none
    int other = 0;  ///< the frame on its other side, whose origin is the same point as drawn, or a link's other end
  };

  /// An output that is a force.
  struct Arrow {
    std::string name;
    Place at;
    int force = 0;  ///< which of a snapshot's `vectors`
  };

  std::vector<Frame> frames;  ///< the world first, and each after its parent
  std::vector<Shape> shapes;
  std::vector<Curve> curves;
  std::vector<Solid> solids;
  std::vector<Guide> guides;
  std::vector<Link> links;
  std::vector<Spring> springs;
  std::vector<Pivot> pivots;
  std::vector<Joint> joints;
  std::vector<Place> contacts;  ///< where something rolls
  std::vector<Arrow> arrows;
  int vectors = 0;  ///< how many a snapshot has
  Point gravity{};  ///< at the start
};

/// The scene at the time of one row. Each list follows that of the scene.
struct Snapshot {
  double t = 0;
  std::vector<Scene::Pose> poses;                 ///< of each frame, in the world
  std::vector<std::vector<Scene::Point>> curves;  ///< the points of each, in its frame's axes
  std::vector<std::vector<double>> amplitudes;    ///< of each solid's fields
  std::vector<Scene::Point> vectors = {};         ///< moving points and forces, in the world
};

/// `scene` is called before the rows' header, and `snapshot` before each row. Either may be left out.
struct SceneSink {
  std::function<void(const Scene& scene)> scene = nullptr;
  std::function<void(const Snapshot& snapshot)> snapshot = nullptr;
};

double von_mises(const Scene::Tensor& stress);

/// A file of VTK's unstructured grids, in world axes: one of the scene's solids or curves, as the snapshot has it.
std::string solid_to_vtu(const Scene& scene, const Snapshot& snapshot, std::size_t solid);
std::string curve_to_vtu(const Scene& scene, const Snapshot& snapshot, std::size_t curve);

struct VtuEntry {
  double t = 0;
  int part = 0;
  std::string name, file;  ///< the file as seen from the collection's folder
};

/// ParaView's collection of such files.
std::string to_pvd(const std::vector<VtuEntry>& entries);

}  // namespace appell
