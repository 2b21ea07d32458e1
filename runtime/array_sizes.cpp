#include "runtime/array_sizes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/error.hpp"

namespace kernelc {
namespace {

bool is_named(std::int64_t extent) { return extent < 0; }

}  // namespace

Shape ArraySizes::bind(const Input& input, const InputInfo& info) {
  Shape shape = input.values.shape;
  if (shape.empty()) {
    if (std::ranges::none_of(info.shape, is_named)) return info.shape;
    refuse_scalar(input, info);
  }
  // A file of one column is read as a table.
  if (info.shape.size() == 1 && shape.size() == 2 && shape[1] == 1) shape.pop_back();
  const auto suits = [](std::int64_t declared, std::int64_t given) {
    return is_named(declared) || declared == given;
  };
  if (!std::ranges::equal(info.shape, shape, suits)) throw Error(mismatch(input, info));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (is_named(info.shape[axis])) bind_size(size_named_by(info.shape[axis]), shape[axis], input, info);
  }
  return shape;
}

void ArraySizes::refuse_scalar(const Input& input, const InputInfo& info) const {
  throw Omission(mismatch(input, info) + ", so its size must come from the data",
                 fmt::format("--set {}=@file.npy", info.name));
}

void ArraySizes::require_rows(const Input& input, const InputInfo& info) const {
  const Shape& shape = input.values.shape;
  const bool has_rank = shape.size() == info.shape.size() || shape.size() == info.shape.size() + 1;
  if (!shape.empty() && !(has_rank && std::equal(info.shape.rbegin(), info.shape.rend() - 1, shape.rbegin())))
    throw Error(mismatch(input, info));
}

abi::Count ArraySizes::require_bound(std::size_t size, const Input& input, const InputInfo& info) const {
  if (bound_by_[size] == nullptr) refuse_scalar(input, info);
  return values_[size];
}

void ArraySizes::bind_size(std::size_t size, std::int64_t extent, const Input& input, const InputInfo& info) {
  const Input* earlier = bound_by_.at(size);
  if (earlier == nullptr) {
    bound_by_[size] = &input;
    values_[size] = extent;
  }
  if (values_[size] == extent) return;
  if (earlier == &input) throw Error(mismatch(input, info));
  throw Error(input.complaint(
      fmt::format("`{}` has shape {}, which makes `{}` {}, but {} has shape {}, which makes it {}",
                  input.name, to_string(input.values.shape), names_[size], extent, earlier->mention(),
                  to_string(earlier->values.shape), values_[size])));
}

std::string ArraySizes::mismatch(const Input& input, const InputInfo& info) const {
  std::vector<std::string> extents;
  for (const std::int64_t extent : info.shape)
    extents.push_back(is_named(extent) ? names_.at(size_named_by(extent)) : std::to_string(extent));
  const Shape& shape = input.values.shape;
  return input.complaint(fmt::format("`{}` {}, but is declared as `{} {}[{}]`", input.name,
                                     shape.empty() ? "is given one number" : "has shape " + to_string(shape),
                                     info.has_rows() ? "param" : "array", info.name,
                                     fmt::join(extents, ", ")));
}

Shape bound_shape(const ResultInfo& result, const abi::Shared& shared) {
  Shape shape = result.shape;
  for (std::int64_t& extent : shape) {
    if (is_named(extent)) extent = shared.sizes[size_named_by(extent)];
  }
  return shape;
}

}  // namespace kernelc
