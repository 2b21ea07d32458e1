#include "compiler/solve/problem/equations.hpp"

namespace kernelc::solve {

void lower_equations(const dsl::Model& model, const std::vector<lower::Place>& slopes,
                     lower::Evaluator& evaluator, lower::Environment& moment) {
  std::vector<std::size_t> read;
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    evaluator.bind(*model.states[i].derivative, slopes[i]);
    if (model.states[i].slope != nullptr) read.push_back(i);
  }
  const auto publish = [&] {
    // A statement reads only elements that earlier ones have given, and each is given once.
    for (const std::size_t i : read)
      moment.values[model.states[i].slope] = evaluator.tensors.freeze(slopes[i]);
  };
  publish();
  for (const dsl::Stmt& statement : model.equations) {
    evaluator.execute({&statement, 1});
    publish();
  }
}

}  // namespace kernelc::solve
