#include "study/plot/series.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "study/text/element_name.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

std::vector<std::int64_t> indices_below(std::int64_t count) {
  std::vector<std::int64_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::vector<std::int64_t> indices_in_slice(const Subscript& slice, std::int64_t extent) {
  const auto bounded = [&](std::int64_t end) {
    return std::clamp<std::int64_t>(end < 0 ? end + extent : end, 0, extent);
  };
  std::vector<std::int64_t> indices;
  for (std::int64_t i = bounded(slice.start.value_or(0)); i < bounded(slice.stop.value_or(extent));
       i += std::min(slice.step, extent))
    indices.push_back(i);
  return indices;
}

}  // namespace

Series Series::of_column(std::span<const Column> columns, std::size_t column) {
  const Column& whole = columns[column];
  return {.name = whole.name,
          .column = column,
          .shape = whole.shape,
          .positions = indices_below(element_count(whole.shape)),
          .is_complex = kernelc::is_complex(whole.type),
          .has_entries = !whole.size.empty()};
}

Series Series::of_numbers(std::string name, std::vector<double> numbers) {
  const std::int64_t count = std::ssize(numbers);
  return {.name = std::move(name),
          .numbers = std::move(numbers),
          .shape = {count},
          .positions = indices_below(count)};
}

Series Series::of_indices(std::string name, std::int64_t count) {
  const std::vector<std::int64_t> indices = indices_below(count);
  return of_numbers(std::move(name), {indices.begin(), indices.end()});
}

std::string Series::title() const {
  return is_complex && part == Part::whole ? "abs(" + name + ')' : name + std::string(suffix_of(part));
}

Series Series::taken_along(std::size_t axis, std::span<const std::int64_t> indices) const {
  const auto at_axis = shape.begin() + static_cast<std::ptrdiff_t>(axis);
  const std::int64_t outer = element_count({shape.begin(), at_axis});
  const std::int64_t inner = element_count({at_axis + 1, shape.end()});
  std::vector<std::int64_t> kept;
  for (std::int64_t i = 0; i < outer; ++i) {
    for (const std::int64_t index : indices)
      std::copy_n(positions.begin() + (i * shape[axis] + index) * inner, inner, std::back_inserter(kept));
  }
  Series taken = *this;
  taken.shape[axis] = std::ssize(indices);
  taken.positions = std::move(kept);
  if (axis == 0 && times) {
    taken.times->values.clear();
    for (const std::int64_t index : indices) taken.times->values.push_back(times->values[index]);
  }
  return taken;
}

Series Series::subscripted(std::span<const Subscript> subscripts) const {
  const auto refuse = [&](const std::string& fault) {
    return Error(
        fmt::format("{} has the shape {} in each sample, so {}", cite(name), to_string(shape), fault));
  };
  if (subscripts.size() > shape.size()) throw refuse("there are too many indices");
  Series chosen = *this;
  for (std::size_t axis = subscripts.size(); axis-- > 0;) {
    const std::optional<std::int64_t> index = subscripts[axis].index;
    if (!index) {
      chosen = chosen.taken_along(axis, indices_in_slice(subscripts[axis], shape[axis]));
      continue;
    }
    if (*index < -shape[axis] || *index >= shape[axis])
      throw refuse(fmt::format("the index {} is out of range", *index));
    chosen = chosen.taken_along(axis, std::array{*index < 0 ? *index + shape[axis] : *index});
    chosen.shape.erase(chosen.shape.begin() + static_cast<std::ptrdiff_t>(axis));
    if (axis > 0) continue;
    chosen.times.reset();
    chosen.is_record = chosen.has_entries = false;
  }
  return chosen;
}

Series Series::element(std::int64_t position) const {
  return {.name = element_name(name, shape, position),
          .column = column,
          .numbers = numbers,
          .positions = {positions[position]},
          .is_complex = is_complex,
          .part = part};
}

Series Series::line_along(std::size_t axis, std::int64_t line) const {
  if (shape.size() == 1) return *this;
  std::vector<Subscript> subscripts(shape.size());
  std::vector<std::string> texts(shape.size(), ":");
  for (std::size_t other = shape.size(); other-- > 0;) {
    if (other == axis) continue;
    subscripts[other].index = line % shape[other];
    texts[other] = std::to_string(line % shape[other]);
    line /= shape[other];
  }
  Series chosen = subscripted(subscripts);
  chosen.name = fmt::format("{}[{}]", name, fmt::join(texts, ","));
  return chosen;
}

void Series::read(const Batch& batch, std::int64_t row, std::vector<double>& values) const {
  if (!column) {
    for (const std::int64_t position : positions) values.push_back(numbers[position]);
    return;
  }
  const Array& array = *batch.arrays[*column];
  array.visit([&]<class T>(std::span<const T> elements) {
    const std::int64_t stride = element_count(without_sample_axis(array.shape()));
    elements =
        elements.first(batch.start(*column, row + 1) * stride).subspan(batch.start(*column, row) * stride);
    for (const std::int64_t position : positions) {
      if (position >= std::ssize(elements)) {
        values.push_back(std::numeric_limits<double>::quiet_NaN());
      } else if constexpr (std::is_arithmetic_v<T>) {
        values.push_back(static_cast<double>(elements[position]));
      } else {
        const std::complex<double> z = elements[position];
        values.push_back(part == Part::whole ? std::abs(z) : part == Part::re ? z.real() : z.imag());
      }
    }
  });
}

std::vector<std::int64_t> in_order_of_time(const Times& times) {
  std::vector<std::int64_t> order = indices_below(std::ssize(times.values));
  std::erase_if(order, [&](std::int64_t i) { return !std::isfinite(times.values[i]); });
  std::ranges::sort(order, {}, [&](std::int64_t i) { return std::pair(times.values[i], i); });
  return order;
}

}  // namespace kernelc::study
