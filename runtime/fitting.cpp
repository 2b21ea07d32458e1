#include "runtime/fitting.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "runtime/spline_filter.hpp"
#include "support/error.hpp"

namespace kernelc {

Fitting::Fitting(const Description& description, Binding& binding, const RunRequest& request,
                 TaskRunner run_task)
    : description_(description),
      binding_(binding),
      run_task_(std::move(run_task)),
      threads_(request.threads) {
  fit();
  follows_arrays_ = !fitted_.empty() && !request.fixed_tables;
  if (follows_arrays_) choose_what_to_watch();
  do_shared_work();
}

void Fitting::fit() {
  binding_.inputs.unbind_fitted(description_);
  fitted_.clear();
  for (std::size_t position = 0; position < description_.inputs.size(); ++position) {
    if (description_.inputs[position].kind == InputInfo::Kind::table) fit_table(position);
    if (description_.inputs[position].kind == InputInfo::Kind::spline) fit_spline(position);
  }
}

// A module says which array a spline is of, but not which ones a table reads.
void Fitting::choose_what_to_watch() {
  constexpr std::size_t bytes_hashed_while_one_is_fitted = 16;
  const std::vector<InputInfo>& inputs = description_.inputs;
  std::size_t watched_bytes = 0;
  for (int position = 0; position < std::ssize(inputs); ++position) {
    const auto may_read_it = [&](const InputInfo& fit) {
      return fit.kind == InputInfo::Kind::table ||
             (fit.kind == InputInfo::Kind::spline && fit.source == position);
    };
    if (inputs[position].kind != InputInfo::Kind::array || std::ranges::none_of(inputs, may_read_it))
      continue;
    const abi::Input& array = binding_.launch().inputs[position];
    watched_.emplace_back(static_cast<const std::byte*>(array.data),
                          array.size * size_of(part_type(inputs[position].type)));
    watched_bytes += watched_.back().size();
  }
  std::size_t fitted_bytes = 0;
  for (const Array& values : fitted_) fitted_bytes += values.bytes().size();
  follows_arrays_ = !watched_.empty();
  if (watched_bytes > (64 << 10) + bytes_hashed_while_one_is_fitted * fitted_bytes) watched_.clear();
  if (!watched_.empty()) fitted_to_ = hash_watched();
}

std::uint64_t Fitting::hash_watched() const {
  std::uint64_t hash = 0;
  for (const std::span<const std::byte> bytes : watched_)
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
  return hash;
}

void Fitting::follow_arrays() {
  if (!follows_arrays_) return;
  const std::uint64_t hash = hash_watched();
  if (fitted_to_ == hash) return;
  fitted_to_.reset();
  fit();
  if (!watched_.empty()) fitted_to_ = hash;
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

void Fitting::fit_spline(std::size_t position) {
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
  if (spline.is_unread)
    return binding_.inputs.bind(position,
                                {.size = element_count(shape_of_coefficients(shape, spline.order))});
  binding_.inputs.bind_fitted(position, fitted_.emplace_back(spline_coefficients(
                                            values.data, source.type, shape, spline.order, threads_)));
}

}  // namespace kernelc
