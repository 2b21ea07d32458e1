#include "cli/inputs/grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/sample_axis.hpp"
#include "cli/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::cli {
namespace {

/// A shape that is neither this nor shared is left as it is, for the runtime to refuse.
bool is_per_sample(const GivenInput& input) {
  if (input.info->kind == InputInfo::Kind::array) return false;
  const Shape& shape = input.values.shape();
  return !shape.empty() && without_sample_axis(shape) == input.info->shape;
}

/// The runtime checks that counts agree too, but after tiling it would quote numbers the user never gave.
std::int64_t samples_per_point(const Batch& batch) {
  std::optional<std::int64_t> samples = batch.samples;
  std::string decided_by = "-n asks for";
  for (const GivenInput& input : batch.given) {
    if (!is_per_sample(input)) continue;
    const std::int64_t count = input.values.shape().front();
    const std::string source = fmt::format("`{}` from {} has", input.info->name, input.origin);
    if (!samples) {
      samples = count;
      decided_by = source;
    } else if (count != *samples) {
      throw Error(fmt::format("{} {}, but {} {}", source, count_of(count, "sample"), decided_by,
                              with_separators(*samples)));
    }
  }
  return samples.value_or(1);
}

std::int64_t multiply_counts(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw Error("--sweep: the grid has too many samples to count");
  return product;
}

/// Fills an array of the given shape with each element of `pattern` `repeats` times, over and over.
Array cycle(const Array& pattern, std::size_t repeats, Shape shape) {
  Array filled(pattern.type(), std::move(shape));
  pattern.visit([&]<class T>(std::span<const T> elements) {
    const std::span<T> all = filled.elements<T>();
    for (auto next = all.begin(); next != all.end();) {
      for (const T element : elements) next = std::fill_n(next, repeats, element);
    }
  });
  return filled;
}

}  // namespace

void spread_over_grid(Batch& batch, std::span<const Sweep> sweeps, const Description& model) {
  std::int64_t samples = samples_per_point(batch);
  for (const Sweep& sweep : sweeps) samples = multiply_counts(samples, sweep.count);
  batch.samples = samples;

  for (GivenInput& input : batch.given) {
    if (is_per_sample(input))
      input.values = cycle(input.values, 1, with_sample_axis(samples, input.info->shape));
  }
  std::int64_t samples_per_value = samples;
  for (const Sweep& sweep : sweeps) {
    const InputInfo* input = model.find_input(sweep.name);
    samples_per_value /= sweep.count;
    Array values = cycle(sweep_points(sweep, input->type),
                         multiply_counts(samples_per_value, element_count(input->shape)),
                         with_sample_axis(samples, input->shape));
    batch.swept.push_back({input, std::move(values), "--sweep " + sweep.name});
  }
}

}  // namespace kernelc::cli
