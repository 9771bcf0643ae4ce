#include "numerics/stepper.h"

namespace appell::numerics {

void DenseOutput::join(const Vector& first, const Vector& end, const Vector& last, int more_rows) {
  F.resize(3 + more_rows, std::ssize(y));
  for (int i = 0; i < F.cols(); ++i) {
    const double change = F(0, i) = end[i] - y[i];
    F(1, i) = h * first[i] - change;
    F(2, i) = 2 * change - h * (first[i] + last[i]);
  }
}

void DenseOutput::at(double time, Vector& result) const {
  const double theta = (time - t) / h;
  result.resize(y.size());
  Eigen::Map<Eigen::RowVectorXd> sum(result.data(), F.cols());
  sum.setZero();
  for (Eigen::Index k = F.rows() - 1; k >= 0; --k) sum = (sum + F.row(k)) * (k % 2 == 0 ? theta : 1 - theta);
  sum += Eigen::Map<const Eigen::RowVectorXd>(y.data(), F.cols());
}

}  // namespace appell::numerics
