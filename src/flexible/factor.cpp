#include "flexible/factor.h"

#include <Eigen/SparseCholesky>

namespace appell::flexible {
namespace {

constexpr int least_supernodal = 3000;  // unknowns; below that, loading CHOLMOD takes longer than it saves

class Simplicial : public Factor {
 public:
  explicit Simplicial(const Triangle& K)
      : factor_(Columns(Eigen::Map<const Columns>(K.size, K.size, K.starts.back(), K.starts.data(), K.rows.data(),
                                                  K.values.data()))) {
    if (factor_.info() != Eigen::Success || !(factor_.vectorD().array() > 0).all()) refuse_stiffness();
  }

  Matrix solve(const Matrix& loads) override {
    Matrix fields(loads.rows(), loads.cols());
    for (int k = 0; k < loads.cols(); ++k)
      fields.col(k) = Eigen::VectorXd(factor_.solve(Eigen::VectorXd(loads.col(k))));
    return fields;
  }

 private:
  using Columns = Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t>;

  Eigen::SimplicialLDLT<Columns> factor_;
};

}  // namespace

Triangle::Triangle(const Sparse& K) : size(K.rows()) {
  const NodeAdjacency& adjacency = *K.adjacency;
  rows.reserve(K.values.size() / 2 + size);
  values.reserve(rows.capacity());
  for (int column = 0; column < size; ++column) {
    const int a = column / 3, i = column % 3;
    for (std::size_t e = adjacency.entry(a, a); e < adjacency.starts[a + 1]; ++e) {
      for (int j = adjacency.neighbours[e] == a ? i : 0; j < 3; ++j) {
        rows.push_back(3 * adjacency.neighbours[e] + j);
        values.push_back(K.values[3 * (3 * e + i) + j]);
      }
    }
    starts.push_back(std::ssize(rows));
  }
}

std::unique_ptr<Factor> simplicial_factor(const Triangle& K) { return std::make_unique<Simplicial>(K); }

std::unique_ptr<Factor> factorize(const Sparse& K) {
  Triangle triangle(K);
  std::unique_ptr<Factor> factor = K.rows() >= least_supernodal ? supernodal_factor(triangle) : nullptr;
  return factor ? std::move(factor) : simplicial_factor(triangle);
}

}  // namespace appell::flexible
