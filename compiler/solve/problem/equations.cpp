#include "compiler/solve/problem/equations.hpp"

namespace kernelc::solve {

namespace {

void put_residuals_in_place(const dsl::Model& model, const std::vector<lower::Place>& slopes,
                            lower::Evaluator& evaluator) {
  lower::Tensors& tensors = evaluator.tensors;
  const lower::Tensor residuals = tensors.freeze(evaluator.residuals->place);
  std::int64_t taken = 0;
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const std::vector<bool>& is_algebraic = model.states[i].is_algebraic;
    for (auto end = is_algebraic.begin(); end != is_algebraic.end();) {
      const auto first = std::find(end, is_algebraic.end(), true);
      end = std::find(first, is_algebraic.end(), false);
      if (first == end) break;
      tensors.assign(slice(slopes[i], first - is_algebraic.begin(), {end - first}),
                     tensors.elements(slice(residuals, taken, {end - first})));
      taken += end - first;
    }
  }
}

}  // namespace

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
  if (!model.constraints.empty()) {
    evaluator.residuals = {evaluator.tensors.allocate(slopes[0].type, {std::ssize(model.constraints)}),
                           evaluator.flow.add_slot(evaluator.flow.build.integer(0))};
  }
  publish();
  for (const dsl::Stmt& statement : model.equations) {
    evaluator.execute({&statement, 1});
    publish();
  }
  if (evaluator.residuals) put_residuals_in_place(model, slopes, evaluator);
}

}  // namespace kernelc::solve
