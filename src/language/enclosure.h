// The solid that a surface of triangles encloses.
#pragma once

#include <Eigen/Core>

#include "text/surface.h"

namespace appell::language {

struct Enclosure {
  double volume = 0;
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();  ///< the mean of r rᵀ over the volume, with r from the centre
};

/// Sums the signed tetrahedra between the triangles and one point. The triangles may all face outward or all inward.
/// Throws if they are not closed, do not face alike, or are seen to enclose a place twice. Its errors have no place,
/// and call the surface "it".
Enclosure enclosure_of(const std::vector<text::Triangle>& triangles);

/// What MuJoCo's `legacy` rule makes of them: every tetrahedron counts as positive, so hollows are filled and more.
Enclosure unsigned_enclosure_of(const std::vector<text::Triangle>& triangles);

}  // namespace appell::language
