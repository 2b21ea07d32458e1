#include "runtime/bound_results.hpp"
#include "module/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/free_memory.hpp"
#include "support/nearest_name.hpp"

namespace kernelc {
namespace {

bool is_default_result(const Description& description, const ResultInfo& info,
                       std::span<const abi::Input> inputs) {
  if (info.kind != ResultInfo::Kind::drawn_param) return info.kind == ResultInfo::Kind::always;
  return inputs[description.find_input(info.name) - description.inputs.data()].data == nullptr;
}

void require_apart(std::span<const Output> outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (const Output& earlier : outputs.first(i)) {
      if (earlier.values.may_overlap(outputs[i].values))
        throw Error(fmt::format("the arrays for `{}` and `{}` overlap", earlier.name, outputs[i].name));
    }
  }
}

// Most blocks hold nothing but `ok`, which vector instructions see at once.
void count_statuses(std::span<const std::uint8_t> statuses, decltype(RunResult::status_counts)& counts) {
  static_assert(static_cast<int>(Status::ok) == 0);
  constexpr std::size_t block_size = 1024;
  counts = {};
  for (std::size_t first = 0; first < statuses.size(); first += block_size) {
    const std::span block = statuses.subspan(first, std::min(block_size, statuses.size() - first));
    std::uint8_t any = 0;
    for (const std::uint8_t status : block) any |= status;
    if (any == 0) {
      counts[0] += std::ssize(block);
    } else {
      for (const std::uint8_t status : block) ++counts.at(status);
    }
  }
}

std::int64_t count_stiff(std::span<const std::uint8_t> statuses, std::span<const std::uint8_t> looks_stiff) {
  std::int64_t count = 0;
  for (std::size_t row = 0; row < statuses.size(); ++row)
    count += Status{statuses[row]} == Status::max_steps && looks_stiff[row] != 0 ? 1 : 0;
  return count;
}

}  // namespace

template <class T>
std::span<const T> BoundResults::for_counting(std::size_t position) {
  allocate(position, only_counted_);
  const std::span values(static_cast<const T*>(table_[position]), samples_);
  if (!on_device_[position]) return values;
  mirrors_.push_back({std::as_bytes(values), Array(description_.results[position].type, {samples_})});
  return mirrors_.back().copy.template elements<T>();
}

BoundResults::BoundResults(const Description& description, const RunRequest& request,
                           const CallerDevice* device, std::span<const abi::Input> inputs,
                           const BoundRows& rows)
    : description_(description),
      device_(device),
      samples_(rows.samples()),
      rows_(rows),
      table_(description.results.size()),
      on_device_(table_.size()),
      is_placed_(table_.size()) {
  for (const Output& output : request.outputs) adopt(output);
  require_apart(request.outputs);
  std::vector<std::size_t> wanted;
  if (request.keep) {
    for (const std::string& name : *request.keep) wanted.push_back(position_of(name));
  } else if (request.outputs.empty()) {
    for (std::size_t i = 0; i < table_.size(); ++i) {
      if (is_default_result(description, description.results[i], inputs)) wanted.push_back(i);
    }
  }
  const std::size_t status = position_of("status");
  const bool is_fit = description.find_result(fit_names::converged) != nullptr;
  if (is_fit) wanted.push_back(position_of(fit_names::converged));
  wanted.push_back(status);
  std::set<std::size_t> needed(wanted.begin(), wanted.end());
  for (std::size_t i = 0; i < table_.size(); ++i) {
    if (description.results[i].kind == ResultInfo::Kind::scratch) needed.insert(i);
  }
  require_room_for(needed);
  allocate_scratch();
  for (const std::size_t position : wanted) allocate(position, kept_);

  statuses_ = for_counting<std::uint8_t>(status);
  if (is_fit) converged_ = for_counting<std::uint8_t>(position_of(fit_names::converged));
  const bool tally_counts_attempts = is_fit || (!description.has_side_steps && !description.may_turn_stiff);
  for (std::size_t i = 0; i < table_.size(); ++i) {
    const ResultInfo& info = description.results[i];
    if (!tally_counts_attempts && (info.name == "accepted" || info.name == "rejected"))
      attempts_.push_back(for_counting<std::int64_t>(i));
    if (request.counts_stiff_samples && info.kind == ResultInfo::Kind::looks_stiff)
      looks_stiff_ = for_counting<std::uint8_t>(i);
  }
}

BoundResults::BoundResults(const Description& description, const BoundResults& first, const BoundRows& rows)
    : description_(description),
      device_(first.device_),
      samples_(first.samples_),
      rows_(rows),
      table_(description.results.size()),
      on_device_(table_.size()) {
  follow(first);
  allocate_scratch();
}

void BoundResults::follow(const BoundResults& first) {
  for (std::size_t i = 0; i < table_.size(); ++i) {
    if (!description_.results[i].is_for_users()) continue;
    const std::size_t position = first.position_of(description_.results[i].name);
    place(i, first.table_[position], first.on_device_[position]);
  }
}

void BoundResults::place(std::size_t position, void* data, bool is_on_device) {
  table_[position] = data;
  on_device_[position] = is_on_device;
}

// A sample with no rows may read the first of all, so there is one more.
void BoundResults::allocate_scratch() {
  for (std::size_t i = 0; i < table_.size(); ++i) {
    const ResultInfo& info = description_.results[i];
    if (info.kind != ResultInfo::Kind::scratch) continue;
    scratch_.push_back({info.name, Array(info.type, {element_count(shape_at(i)) + info.shape.back()})});
    table_[i] = scratch_.back().values.bytes().data();
  }
}

void BoundResults::copy_scratch(const BoundResults& other) const {
  for (const auto& [name, values] : other.scratch_) {
    void* own = table_[description_.result_positions.at(name)];
    std::ranges::copy(values.bytes(), static_cast<std::byte*>(own));
  }
}

std::size_t BoundResults::position_of(std::string_view name) const {
  const std::vector<ResultInfo>& results = description_.results;
  const ResultInfo* found = description_.find_result(name);
  if (found != nullptr && found->is_for_users()) return found - results.data();
  std::vector<std::string> names;
  for (const ResultInfo& info : results) {
    if (info.is_for_users()) names.push_back(info.name);
  }
  throw Error(
      fmt::format("`{}` has no result `{}` to keep; {}", description_.name, name, suggestion(name, names)));
}

Shape BoundResults::shape_at(std::size_t position) const {
  return rows_.shape_of(description_.results[position]);
}

void BoundResults::adopt(const Output& output) {
  const std::size_t position = position_of(output.name);
  const DType type = description_.results[position].type;
  const View& room = output.values;
  const auto refuse = [&](const std::string& fault) {
    throw Error(fmt::format("the array for the result `{}` {}", output.name, fault));
  };
  if (is_placed_[position]) refuse("is given twice");
  if (room.type != as_element(type))
    refuse(fmt::format("holds {}, but must hold {}", name_of(room.type), name_of(as_element(type))));
  if (const Shape shape = shape_at(position); room.shape != shape)
    refuse(fmt::format("has shape {}, but must have {}", to_string(room.shape), to_string(shape)));
  if (room.size() > 0 &&
      (!room.is_dense() || std::bit_cast<std::uintptr_t>(room.data) % size_of(part_type(type)) != 0))
    refuse("must be contiguous, in C order, and aligned");
  table_[position] = const_cast<std::byte*>(room.data);
  on_device_[position] = room.on_device;
  is_placed_[position] = true;
}

void BoundResults::require_room_for(const std::set<std::size_t>& positions) const {
  double bytes = 0;
  for (const std::size_t position : positions)
    bytes += is_placed_[position] ? 0 : bytes_needed(description_.results[position].type, shape_at(position));
  if (samples_ == 1)
    return require_memory(bytes, "the results of one sample", "keep fewer results, or save fewer times");
  require_memory(bytes, "the results",
                 "keep fewer results, or run the samples in parts; `kernelc run --out DIR/` writes results "
                 "as they come");
}

void BoundResults::allocate(std::size_t position, std::vector<NamedArray>& owner) {
  if (is_placed_[position]) return;
  const ResultInfo& info = description_.results[position];
  owner.push_back({info.name, Array(info.type, shape_at(position))});
  table_[position] = owner.back().values.bytes().data();
  is_placed_[position] = true;
}

void BoundResults::fetch() {
  for (Mirror& mirror : mirrors_) device_->fetch(mirror.on_device, mirror.copy.bytes().data());
}

void BoundResults::count(RunResult& run) const {
  const std::span statuses = statuses_.first(run.samples);
  count_statuses(statuses, run.status_counts);
  run.stiff_samples = looks_stiff_.empty() ? 0 : count_stiff(statuses, looks_stiff_);
  // No sample that has failed has converged.
  if (!converged_.empty())
    run.unconverged = std::ranges::count(converged_.first(run.samples), 0) - run.failed_samples();
  if (!attempts_.empty()) run.steps = 0;
  for (const std::span<const std::int64_t> counts : attempts_)
    run.steps = std::reduce(counts.begin(), counts.begin() + run.samples, run.steps);
}

}  // namespace kernelc
