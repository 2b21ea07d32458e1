#include "runtime/fitting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/spline_filter.hpp"
#include "support/error.hpp"

namespace kernelc {

Fitting::Fitting(const Description& description, Binding& binding, int threads, TaskRunner run_task)
    : description_(description), binding_(binding), run_task_(std::move(run_task)) {
  for (std::size_t position = 0; position < description.inputs.size(); ++position) {
    if (description.inputs[position].kind == InputInfo::Kind::table) fit_table(position);
    if (description.inputs[position].kind == InputInfo::Kind::spline) fit_spline(position, threads);
  }
  do_shared_work();
}

void Fitting::do_shared_work() const {
  if (binding_.inputs.host_can_share_work()) run_or_refuse(abi::shared_work);
}

void Fitting::run_or_refuse(int task) const {
  abi::Count& refusal = binding_.launch().shared->refusal;
  refusal = 0;
  run_task_(task);
  if (refusal != 0) throw Error(description_.refusals.at(refusal - 1));
}

Shape Fitting::ask_extents(std::size_t position) const {
  run_task_(static_cast<int>(position));
  Shape extents;
  // A slice that ends before it starts is empty.
  for (const abi::Count extent :
       std::span(binding_.launch().shared->extents).first(description_.inputs[position].shape.size()))
    extents.push_back(std::max<abi::Count>(extent, 0));
  return extents;
}

void Fitting::fit_table(std::size_t position) {
  binding_.inputs.bind_fitted(
      position, fitted_.emplace_back(description_.inputs[position].type, ask_extents(position)));
  run_or_refuse(static_cast<int>(position));
}

void Fitting::fit_spline(std::size_t position, int threads) {
  const InputInfo& spline = description_.inputs[position];
  const InputInfo& source = description_.inputs.at(spline.source);
  const abi::Input& values = binding_.launch().inputs[spline.source];
  const Shape shape = ask_extents(position);
  if (element_count(shape) == 0) {
    throw Error(fmt::format("a spline needs at least one cell along each axis, but {} has shape {}",
                            source.is_fitted() ? "its box" : fmt::format("`{}`", source.name),
                            to_string(shape)));
  }
  if (source.type != spline.type || element_count(shape) != values.size)
    throw std::logic_error("a spline does not match its source");
  binding_.inputs.bind_fitted(position, fitted_.emplace_back(spline_coefficients(
                                            values.data, source.type, shape, spline.order, threads)));
}

}  // namespace kernelc
