#include "import/sbml/names.hpp"

#include <fmt/format.h>

#include <cmath>

#include "dsl/words.hpp"

namespace kernelc::sbml {

Names::Names(const Model& model, const Quantities& quantities) {
  for (const Quantity& quantity : quantities.all()) taken_.insert(quantity.id);
  for (const auto* function : items_of<FunctionDefinition>(model.getListOfFunctionDefinitions())) {
    for (unsigned i = 0; i < function->getNumArguments(); ++i) {
      if (const char* parameter = function->getArgument(i)->getName()) taken_.insert(parameter);
    }
  }
  for (const Quantity& quantity : quantities.all()) {
    if (!dsl::is_standard_result(quantity.id)) continue;
    const std::string& name = changed_[quantity.id] = fresh(quantity.id);
    warnings_.push_back(
        fmt::format("the model's `{0}` is called `{1}`, since every run has a `{0}`", quantity.id, name));
  }
}

std::string Names::of(const Quantity& quantity) const {
  const auto changed = changed_.find(quantity.id);
  return changed != changed_.end() ? changed->second : quantity.id;
}

std::string Names::of_local(const std::string& reaction, const std::string& parameter) {
  const std::string usual = reaction + "_" + parameter;
  std::string name = fresh(usual);
  if (name != usual) {
    warnings_.push_back(
        fmt::format("the local parameter `{}` of `{}` is called `{}`, since there is another `{}`", parameter,
                    reaction, name, usual));
  }
  return name;
}

std::string Names::fresh(std::string wish) {
  while (!taken_.insert(wish).second) wish += '_';
  return wish;
}

Formula Names::constant(const std::string& name) {
  if (!taken_.contains(name)) return Formula::literal(name);
  if (!stand_ins_.contains(name)) stand_ins_[name] = fresh(name);
  return Formula::literal(stand_ins_.at(name));
}

Formula Names::number(double value) {
  if (std::isfinite(value)) return Formula::number(value);
  if (std::isnan(value)) return constant("nan");
  return value > 0 ? constant("inf") : -constant("inf");
}

}  // namespace kernelc::sbml
