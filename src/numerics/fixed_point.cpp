#include "numerics/fixed_point.h"

namespace appell::numerics {

bool find_fixed_point(Vector x, const std::function<bool(Vector&)>& map) {
  // Of x: the miss that is sought, and one that will do where rounding allows no better.
  constexpr double sought = 1e-14, sufficient = 1e-10;
  constexpr int most_passes = 60;
  const auto view = [](Vector& v) { return Eigen::Map<Eigen::VectorXd>(v.data(), std::ssize(v)); };
  Matrix inverse = -Matrix::Identity(std::ssize(x), std::ssize(x));
  Eigen::VectorXd last_miss, step;
  for (int pass = 0; pass < most_passes; ++pass) {
    Vector image = x;
    if (!map(image)) return false;
    const Eigen::VectorXd miss = view(image) - view(x);
    const bool stalls = pass > 0 && miss.norm() > last_miss.norm() / 2;
    if (miss.norm() <= (stalls ? sufficient : sought) * view(image).norm()) return true;
    if (pass > 0) {
      const Eigen::VectorXd expected = inverse * (miss - last_miss);
      if (const double along = step.dot(expected); along != 0)
        inverse += (step - expected) / along * (step.transpose() * inverse);
    }
    step = -inverse * miss;
    last_miss = miss;
    view(x) += step;
  }
  return false;
}

}  // namespace appell::numerics
