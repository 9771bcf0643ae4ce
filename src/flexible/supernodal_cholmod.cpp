// CHOLMOD is loaded when a large mesh first needs it. Linked, it and its BLAS would delay the start of every run.
#include <cholmod.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "appell/error.h"
#include "flexible/factor.h"

namespace appell::flexible {
namespace {

void* library() {
  static void* const handle =
      dlopen(fmt::format("{}.{}", APPELL_CHOLMOD_LIBRARY, CHOLMOD_MAIN_VERSION).c_str(), RTLD_NOW | RTLD_LOCAL);
  return handle;
}

#define LOADED(function) reinterpret_cast<decltype(&(function))>(dlsym(library(), #function))

class Supernodal : public Factor {
 public:
  Supernodal() {
    LOADED(cholmod_l_start)(&common_);
    common_.print = 0;
    common_.supernodal = CHOLMOD_SUPERNODAL;
    common_.nmethods = 2;  // it takes the better, or the one that it has
    common_.method[0].ordering = CHOLMOD_METIS;
    common_.method[1].ordering = CHOLMOD_AMD;
  }
  Supernodal(const Supernodal&) = delete;
  Supernodal& operator=(const Supernodal&) = delete;
  ~Supernodal() override {
    LOADED(cholmod_l_free_factor)(&factor_, &common_);
    LOADED(cholmod_l_finish)(&common_);
  }

  void factorize(Triangle& K) {
    cholmod_sparse A{};
    A.nrow = A.ncol = K.size;
    A.nzmax = K.values.size();
    A.p = K.starts.data();
    A.i = K.rows.data();
    A.x = K.values.data();
    A.stype = -1;
    A.itype = CHOLMOD_LONG;
    A.xtype = CHOLMOD_REAL;
    A.dtype = CHOLMOD_DOUBLE;
    A.sorted = A.packed = 1;
    factor_ = LOADED(cholmod_l_analyze)(&A, &common_);
    require(factor_ != nullptr);
    LOADED(cholmod_l_factorize)(&A, factor_, &common_);
    require(common_.status >= CHOLMOD_OK);
    if (factor_->minor < factor_->n) refuse_stiffness();
  }

  Matrix solve(const Matrix& loads) override {
    if (loads.cols() == 0) return loads;
    Eigen::MatrixXd fields = loads;  // by columns
    cholmod_dense B{};
    B.nrow = B.d = loads.rows();
    B.ncol = loads.cols();
    B.nzmax = fields.size();
    B.x = fields.data();
    B.xtype = CHOLMOD_REAL;
    B.dtype = CHOLMOD_DOUBLE;
    cholmod_dense* X = LOADED(cholmod_l_solve)(CHOLMOD_A, factor_, &B, &common_);
    require(X != nullptr);
    std::copy_n(static_cast<const double*>(X->x), fields.size(), fields.data());
    LOADED(cholmod_l_free_dense)(&X, &common_);
    return fields;
  }

 private:
  void require(bool done) const {
    if (done) return;
    throw Error(
        fmt::format("the mesh is too large to factorize in this memory (CHOLMOD's status is {})", common_.status),
        "give a coarser mesh", Error::Kind::computation);
  }

  cholmod_common common_{};
  cholmod_factor* factor_ = nullptr;
};

}  // namespace

std::unique_ptr<Factor> supernodal_factor(Triangle& K) {
  if (library() == nullptr) return nullptr;
  auto factor = std::make_unique<Supernodal>();
  factor->factorize(K);
  return factor;
}

}  // namespace appell::flexible
