#include "runtime/gradient/cotangent.hpp"

#include <fmt/format.h>

#include <bit>

#include "module/gradient.hpp"
#include "runtime/conversion.hpp"
#include "support/error.hpp"

namespace kernelc {
namespace {

std::size_t position_for(const Input& given, const Description& description) {
  const ResultInfo* info = description.find_result(gradient_names::cotangent(given.name));
  if (info == nullptr) {
    throw Error(fmt::format(
        "this module has no gradient of `{}`; it has those of its default results that are not from a `diff`",
        given.name));
  }
  return info - description.results.data();
}

}  // namespace

Cotangent::Cotangent(const Input& given, const Description& description, const Binding& binding)
    : position_(position_for(given, description)),
      data_(given.values.data),
      is_on_device_(given.values.on_device),
      column_(RowLayout::column_of(description.results[position_], description, binding.launch())) {
  const ResultInfo& info = description.results[position_];
  const View& values = given.values;
  const Shape shape = binding.rows.shape_of(info);
  if (values.shape != shape && !values.shape.empty()) {
    throw Error(
        fmt::format("the cotangent for `{}` has shape {}, but must be a scalar or have that result's, {}",
                    given.name, to_string(values.shape), to_string(shape)));
  }
  const bool is_aligned = std::bit_cast<std::uintptr_t>(values.data) % size_of(part_type(info.type)) == 0;
  if (values.size() == 0 ||
      (values.shape == shape && values.type == as_element(info.type) && values.is_dense() && is_aligned))
    return;
  if (is_on_device_) {
    throw Error(fmt::format(
        "on the GPU, the cotangent for `{}` must be contiguous, in C order, and hold {} in shape {}",
        given.name, name_of(as_element(info.type)), to_string(shape)));
  }
  convert({given.name, values, "cotangents"}, converted_.emplace(info.type, shape));
  data_ = converted_->bytes().data();
}

void Cotangent::place(std::int64_t row, Binding& binding) const {
  binding.results.place(position_, const_cast<std::byte*>(data_) + column_.offset(row), is_on_device_);
}

}  // namespace kernelc
