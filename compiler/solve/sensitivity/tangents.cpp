#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {

Term drift(const Workspace& work, Term value) {
  if (!has_derivatives(work)) return value.like(0);
  return select(is_finite(value), value - work.held(value), 0);
}

Tensor drifted(Workspace& work, const Tensor& y, const Tensor& slope, Term time) {
  return has_derivatives(work) ? work.advanced(y, slope, time) : y;
}

Term largest_with_derivatives(Workspace& work, const std::vector<Tensor>& vectors, const VectorNorm& norm) {
  Term largest = norm(vectors, std::nullopt);
  for (std::int64_t direction = 0; direction < std::ssize(work.lowering.varied); ++direction) {
    std::vector<Tensor> derivatives;
    for (const Tensor& vector : vectors) {
      derivatives.push_back(work.tensors.generate(vector.type, vector.shape, [&](Value i) {
        return work.build.access(Op::derivative, vector.type, direction, work.element(vector, i));
      }));
    }
    largest = largest.with(Op::max, norm(derivatives, direction));
  }
  return work.held(largest);
}

}  // namespace kernelc::solve
