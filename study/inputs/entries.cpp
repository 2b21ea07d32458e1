#include "study/inputs/entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "support/error.hpp"

namespace kernelc::study {
namespace {

/// The lengths of one size, as they are given.
struct GivenLengths {
  [[nodiscard]] std::int64_t samples() const { return std::ssize(starts) - 1; }
  [[nodiscard]] std::int64_t of(std::int64_t sample) const { return starts[sample + 1] - starts[sample]; }

  const GivenInput& input;
  std::vector<std::int64_t> starts = {0};
  std::int64_t longest = 0;
};

GivenLengths read_lengths(const GivenInput& input) {
  constexpr std::int64_t most_entries = std::int64_t{1} << 48;
  GivenLengths lengths{input};
  std::get<StoredArray>(input.values).for_each_row([&](std::int64_t sample, std::span<const std::byte> cell) {
    std::int64_t length = 0;
    std::memcpy(&length, cell.data(), sizeof length);
    if (length < 0 || length >= most_entries - lengths.starts.back()) {
      throw Error(fmt::format("{}: `{}` counts each sample's rows, but element {} is {}", input.origin,
                              input.info->name, sample, length));
    }
    lengths.starts.push_back(lengths.starts.back() + length);
    lengths.longest = std::max(lengths.longest, length);
  });
  return lengths;
}

/// From those of all samples end to end, from padded ones, from those that all share, or from one number.
StoredArray entries_end_to_end(GivenInput& param, const GivenLengths& lengths) {
  const InputInfo& info = *param.info;
  StoredArray entries{info.type, with_sample_axis(lengths.starts.back(), without_sample_axis(info.shape))};
  if (const auto* scalar = std::get_if<Array>(&param.values)) {
    for (std::int64_t i = 0; i < element_count(entries.shape); ++i) entries.bytes.append(scalar->bytes());
    return entries;
  }
  auto& given = std::get<StoredArray>(param.values);
  if (given.shape == entries.shape) return std::move(given);
  const auto with_longest = [&](std::int64_t longest) {
    return with_sample_axis(longest, without_sample_axis(info.shape));
  };
  if (given.shape == with_longest(lengths.longest) &&
      lengths.samples() * lengths.longest == lengths.starts.back()) {
    const Array shared = given.load();
    for (std::int64_t sample = 0; sample < lengths.samples(); ++sample) entries.bytes.append(shared.bytes());
    return entries;
  }
  if (given.shape.size() > 1 && given.shape[1] >= lengths.longest &&
      given.shape == with_sample_axis(lengths.samples(), with_longest(given.shape[1]))) {
    given.for_each_row([&](std::int64_t sample, std::span<const std::byte> padded) {
      entries.bytes.append(padded.first(lengths.of(sample) * entries.row_bytes()));
    });
    return entries;
  }
  throw Error(
      fmt::format("{}: `{}` has shape {}, but the lengths in `{}` of {} add up to {}, and the longest is {}",
                  param.origin, info.name, to_string(given.shape), lengths.input.info->name,
                  lengths.input.origin, lengths.starts.back(), lengths.longest));
}

void take_size(const GivenLengths& given_lengths, Table& given, Ensemble& ensemble) {
  const InputInfo& size = *given_lengths.input.info;
  const auto lengths = ensemble.lengths[size.name] =
      std::make_shared<Lengths>(given_lengths.starts, ensemble.repeat);
  const auto column_of = [&](Column entry) {
    entry.shape = with_sample_axis(lengths->longest(), entry.shape);
    entry.size = size.name;
    entry.lengths = lengths;
    return entry;
  };
  for (GivenInput& param : given.inputs) {
    const InputInfo& info = *param.info;
    if (!info.has_rows() || info.shape[0] != named_extent(size.source)) continue;
    ensemble.ragged.push_back({column_of({info.name, info.type, without_sample_axis(info.shape)}),
                               entries_end_to_end(param, given_lengths), param.origin, &info});
  }
  for (Label& label : given.labels) {
    if (label.column.size != size.name) continue;
    if (label.rows.shape[0] != given_lengths.starts.back())
      throw Error(fmt::format("--keep {}: its table has other lengths than {}", label.column.name,
                              given_lengths.input.origin));
    ensemble.ragged.push_back({column_of(label.column), std::move(label.rows)});
  }
}

}  // namespace

void take_entries(Table& given, const Description& model, Ensemble& ensemble) {
  for (const GivenInput& input : given.inputs) {
    if (input.info->kind != InputInfo::Kind::length) continue;
    if (!std::holds_alternative<StoredArray>(input.values))
      throw Error(
          fmt::format("{}: `{}` takes a list, with each sample's length", input.origin, input.info->name));
    take_size(read_lengths(input), given, ensemble);
  }
  std::erase_if(given.labels, [](const Label& label) { return !label.column.size.empty(); });
  std::erase_if(given.inputs, [&](const GivenInput& input) {
    return ensemble.lengths_for(input.info->shape, model) != nullptr;
  });
  for (GivenInput& input : given.inputs) {
    const auto* rows = std::get_if<StoredArray>(&input.values);
    if (rows != nullptr && input.info->has_rows() && rows->shape.size() != input.info->shape.size() + 1)
      input.values = rows->load();
  }
}

}  // namespace kernelc::study
