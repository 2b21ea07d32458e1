#include "runtime/gradient/gradient.hpp"

#include <algorithm>
#include <array>

#include "runtime/gradient/caller_arrays.hpp"

namespace kernelc {
namespace {

std::optional<NamedArray> unless_given(std::string name, DType type, const Shape& shape, const Output* room) {
  if (room == nullptr) return NamedArray{std::move(name), Array(type, shape)};
  require_room(*room, "the gradient by `" + name + "`", type, shape);
  return std::nullopt;
}

}  // namespace

Gradient::Gradient(std::string name, const InputInfo& info, const Input* given, const Output* room)
    : own(unless_given(std::move(name), info.type, given != nullptr ? given->values.shape : info.shape,
                       room)),
      info_(info),
      values_(own ? View(own->values) : room->values),
      is_per_sample_(given != nullptr && info.kind != InputInfo::Kind::array && !info.has_rows() &&
                     kernelc::is_per_sample(*given, info)) {}

double* Gradient::as_sums(std::int64_t count) const {
  const bool is_alike = part_type(info_.type) == DType::f64 && !info_.has_rows() && !values_.on_device &&
                        values_.size() * parts_of(info_.type) == count && count * 8 >= abi::least_array_bytes;
  return is_alike ? reinterpret_cast<double*>(const_cast<std::byte*>(values_.data)) : nullptr;
}

template <class Real>
void Gradient::write(std::span<const double> sums, std::span<const abi::Count> starts,
                     std::span<Real> to) const {
  const auto narrowed = [](double sum) { return static_cast<Real>(sum); };
  const int parts = parts_of(info_.type);
  if (values_.shape.empty()) {
    // A scalar has filled the input.
    std::array<double, 2> totals{};
    for (std::size_t i = 0; i < sums.size(); ++i) totals.at(i % parts) += sums[i];
    std::transform(totals.begin(), totals.begin() + parts, to.begin(), narrowed);
  } else if (info_.has_rows() && values_.shape.size() > info_.shape.size()) {
    // Each sample's rows may be padded.
    const std::int64_t width = element_count({info_.shape.begin() + 1, info_.shape.end()}) * parts;
    std::ranges::fill(to, 0);
    for (std::int64_t sample = 0; sample < values_.shape[0]; ++sample) {
      std::transform(sums.begin() + starts[sample] * width, sums.begin() + starts[sample + 1] * width,
                     to.begin() + sample * values_.shape[1] * width, narrowed);
    }
  } else {
    std::ranges::transform(sums, to.begin(), narrowed);
  }
}

void Gradient::take(std::span<const double> sums, std::span<const abi::Count> starts,
                    const CallerDevice* device) {
  if (static_cast<const void*>(sums.data()) == values_.data) return;
  std::optional<Array> staged;
  if (values_.on_device) staged.emplace(info_.type, values_.shape);
  auto* to = staged ? staged->bytes().data() : const_cast<std::byte*>(values_.data);
  const std::size_t count = values_.size() * parts_of(info_.type);
  if (part_type(info_.type) == DType::f32) {
    write(sums, starts, std::span(reinterpret_cast<float*>(to), count));
  } else {
    write(sums, starts, std::span(reinterpret_cast<double*>(to), count));
  }
  if (staged) device->send(staged->bytes(), values_.data);
}

}  // namespace kernelc
