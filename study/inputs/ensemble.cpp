#include "study/inputs/ensemble.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "study/sample_axis.hpp"

namespace kernelc::study {
namespace {

void fill_stored(const StoredArray& stored, std::int64_t first, std::span<std::byte> rows) {
  const std::int64_t count = stored.shape[0];
  const std::int64_t stride = stored.row_bytes();
  const std::int64_t start = first % count;
  const std::span turn = rows.first(std::min(std::ssize(rows), count * stride));
  const std::size_t to_end = std::min(std::ssize(turn), (count - start) * stride);
  stored.read_rows(start, turn.first(to_end));
  stored.read_rows(0, turn.subspan(to_end));
  for (std::size_t done = turn.size(); done < rows.size(); done *= 2)
    std::memcpy(&rows[done], rows.data(), std::min(done, rows.size() - done));
}

void fill_swept(const VaryingInput::Swept& swept, const InputInfo& input, std::int64_t first,
                std::span<std::byte> rows) {
  const std::int64_t width = element_count(input.shape);
  const std::int64_t last = first + std::ssize(rows) / bytes_of(input.type, input.shape) - 1;
  const std::int64_t needed = std::min(swept.sweep.count, last / swept.repeats - first / swept.repeats + 1);
  sweep_points(swept.sweep, input.type, swept.point_of(first), needed)
      .visit([&]<class T>(std::span<const T> points) {
        T* next = reinterpret_cast<T*>(rows.data());
        std::int64_t point = 0;
        for (std::int64_t row = first, run = swept.repeats - first % swept.repeats; row <= last;
             row += std::exchange(run, swept.repeats)) {
          next = std::fill_n(next, std::min(run, last + 1 - row) * width, points[point]);
          if (++point == needed) point = 0;
        }
      });
}

}  // namespace

void fill_from(const StoredArray& stored, std::int64_t repeat, std::int64_t first,
               std::span<std::byte> rows) {
  if (rows.empty()) return;
  if (repeat == 1) return fill_stored(stored, first, rows);
  const std::int64_t stride = stored.row_bytes();
  const std::int64_t count = std::ssize(rows) / stride;
  std::vector<std::byte> distinct(((first + count - 1) / repeat - first / repeat + 1) * stride);
  fill_stored(stored, first / repeat, distinct);
  for (std::int64_t row = 0; row < count; ++row)
    std::memcpy(&rows[row * stride], &distinct[((first + row) / repeat - first / repeat) * stride], stride);
}

void Ensemble::close_small_files() {
  constexpr std::int64_t most_bytes = 32 << 20;
  for (VaryingInput& input : varying) {
    if (auto* stored = std::get_if<StoredArray>(&input.source)) stored->bytes.move_to_memory(most_bytes);
  }
  for (Label& label : labels) label.rows.bytes.move_to_memory(most_bytes);
  for (RaggedColumn& column : ragged) column.stored.bytes.move_to_memory(most_bytes);
}

std::shared_ptr<const Lengths> Ensemble::lengths_for(const Shape& shape, const Description& model) const {
  const auto found =
      model.is_ragged(shape) ? lengths.find(model.sizes[size_named_by(shape[0])]) : lengths.end();
  return found != lengths.end() ? found->second : nullptr;
}

std::vector<Input> Ensemble::inputs_of_rows(std::int64_t first, std::int64_t count,
                                            std::vector<Array>& owner) const {
  std::vector<Input> inputs;
  for (const VaryingInput& input : varying)
    inputs.push_back({input.info->name, owner.emplace_back(input.rows(first, count)), input.origin});
  for (const RaggedColumn& input : ragged) {
    if (input.info != nullptr)
      inputs.push_back({input.info->name, owner.emplace_back(input.entries(first, count)), input.origin});
  }
  return inputs;
}

// Samples that follow each other in the store are read together.
void RaggedColumn::fill(std::int64_t first, std::int64_t count, std::span<std::byte> entries) const {
  const Lengths& lengths = *column.lengths;
  for (std::int64_t row = first; row < first + count;) {
    const std::int64_t begin = lengths.stored_start(row);
    std::int64_t end = begin;
    while (row < first + count && lengths.stored_start(row) == end) end += lengths.of(row++);
    const std::int64_t bytes = (end - begin) * stored.row_bytes();
    stored.read_rows(begin, entries.first(bytes));
    entries = entries.subspan(bytes);
  }
}

Array RaggedColumn::entries(std::int64_t first, std::int64_t count) const {
  Array values(column.type, with_sample_axis(column.units(first, count), column.unit_shape()));
  fill(first, count, values.bytes());
  return values;
}

const Array* Ensemble::times() const {
  const auto found =
      std::ranges::find(shared, times_input, [](const SharedInput& input) { return input.info->name; });
  return found != shared.end() ? &found->values : nullptr;
}

Shape VaryingInput::shape() const {
  return swept() != nullptr ? info->shape : without_sample_axis(std::get<StoredArray>(source).shape);
}

std::int64_t VaryingInput::row_bytes() const { return bytes_of(info->type, shape()); }

void VaryingInput::fill(std::int64_t first, std::span<std::byte> rows) const {
  if (rows.empty()) return;
  if (swept() != nullptr) return fill_swept(*swept(), *info, first, rows);
  fill_from(std::get<StoredArray>(source), repeat, first, rows);
}

Array VaryingInput::rows(std::int64_t first, std::int64_t count) const {
  Array values(info->type, with_sample_axis(count, shape()));
  fill(first, values.bytes());
  return values;
}

}  // namespace kernelc::study
