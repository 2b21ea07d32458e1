#include "runtime/gradient/gradient_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "module/gradient.hpp"
#include "runtime/cpu/run_history.hpp"
#include "runtime/gradient/caller_arrays.hpp"
#include "runtime/spline_filter.hpp"

namespace kernelc {

GradientRun::GradientRun(const Model& program, const RunRequest& request, std::span<const Input> cotangents,
                         const CallerDevice* device)
    : description_(program.description()),
      device_(device),
      threads_(request.threads),
      windows_(program.prepare(for_windows(request))),
      binding_(windows_.binding()),
      statuses_(DType::u8, {binding_.rows.samples()}) {
  for (const Input& cotangent : cotangents) add_cotangent(cotangent);
  for (const Output& room : request.outputs) add_gradient(room.name, &room);
  for (const std::string& name : request.keep.value_or(std::vector<std::string>())) {
    if (name != "status") add_gradient(name, nullptr);
  }
  for (const auto& [input, gradient] : gradients_) {
    const std::string share = gradient_names::share(description_.inputs[input].name);
    gradient.is_per_sample() ? place_by_row(*description_.find_result(share), gradient.values())
                             : add_sum(input);
  }
  // A table's task adds to the sums of all its sources, wanted or not.
  for (const InputInfo& info : description_.inputs) {
    if (info.kind == InputInfo::Kind::sum && !sums_.contains(info.source)) add_sum(info.source);
  }
}

RunRequest GradientRun::for_windows(const RunRequest& request) {
  RunRequest own = request;
  own.outputs.clear();
  own.keep = {gradient_names::is_undefined};
  own.fixed_tables = true;
  if (device_ != nullptr) {
    own.device = Device::cuda;
    own.mode = own.mode.value_or(Mode::persistent);
  }
  if (request.progress) {
    own.progress = [this, progress = request.progress](std::int64_t finished, std::int64_t samples) {
      progress(row_ + finished, row_ > 0 || finished > 0 ? binding_.rows.samples() : samples);
    };
  }
  return own;
}

void GradientRun::place_by_row(const ResultInfo& result, const View& all) {
  by_row_.push_back({static_cast<std::size_t>(&result - description_.results.data()), all,
                     RowLayout::column_of(result, description_, binding_.launch())});
}

void GradientRun::add_cotangent(const Input& given) {
  const ResultInfo* info = description_.find_result(gradient_names::cotangent(given.name));
  if (info == nullptr) {
    throw Error(fmt::format(
        "this module has no gradient of `{}`; it has those of its default results that are not from a `diff`",
        given.name));
  }
  std::optional<Array> converted = convert_cotangent(given, info->type, binding_.rows.shape_of(*info));
  if (converted) cotangents_.push_back(std::move(*converted));
  place_by_row(*info, converted ? View(cotangents_.back()) : given.values);
}

void GradientRun::add_result(const std::string& name, const Output* room) {
  const ResultInfo& info = *description_.find_result(name);
  const Shape shape = binding_.rows.shape_of(info);
  if (room != nullptr) {
    require_room(*room, "`" + name + "`", info.type, shape);
  } else {
    result_.results.push_back({name, Array(info.type, shape)});
  }
  place_by_row(info, room != nullptr ? room->values : View(result_.results.back().values));
}

void GradientRun::add_gradient(const std::string& name, const Output* room) {
  if (name.starts_with(gradient_names::result_prefix)) return add_result(name, room);
  const InputInfo& info = *description_.find_input(name);
  const std::size_t input = &info - description_.inputs.data();
  if (!gradients_.try_emplace(input, name, info, binding_.inputs.given(input), room).second)
    throw Error(fmt::format("the gradient by `{}` is asked for twice", name));
}

void GradientRun::add_sum(std::size_t input) {
  const auto gradient = gradients_.find(input);
  double* place =
      gradient != gradients_.end() ? gradient->second.as_sums(binding_.launch().inputs[input].size) : nullptr;
  sums_.try_emplace(input, description_, input, binding_, place, threads_);
}

std::int64_t GradientRun::window_from(std::int64_t row) const {
  // Enough to keep each thread's lanes busy, unless that takes too much memory.
  constexpr std::int64_t least_for_a_thread = 128;
  constexpr std::int64_t cached_for_a_thread = 4 << 20;
  constexpr std::int64_t most_bytes = 256 << 20;
  std::int64_t bytes = 0;
  bool may_grow = false;
  for (const auto& [input, sum] : sums_) {
    bytes += sum.bytes_per_sample();
    may_grow |= sum.may_grow();
  }
  const std::int64_t left = binding_.rows.samples() - row;
  if (bytes == 0) return left;
  const std::int64_t most = std::clamp<std::int64_t>(most_bytes / bytes, 1, left);
  if (windows_.result().device == Device::cuda) return most;
  // A few samples show how much room the others need.
  constexpr std::int64_t few = 8;
  if (may_grow && row == 0) return std::min(most, few);
  const std::int64_t for_a_thread = std::max(least_for_a_thread, cached_for_a_thread / bytes);
  return most <= for_a_thread ? most : std::min(most, threads_.get() * for_a_thread);
}

std::int64_t GradientRun::run_window(std::int64_t row) {
  row_ = row;
  const std::int64_t samples = window_from(row);
  for (const auto& [position, all, column] : by_row_)
    binding_.results.place(position, const_cast<std::byte*>(all.data) + column.offset(row), all.on_device);
  for (auto& [input, sum] : sums_) sum.place(samples, windows_);
  const RunResult& window = windows_.run_window(row, samples);
  result_.add_compile(Seconds(window.compile_seconds), window.cache_use);

  ShareSum::Redo redo = ShareSum::Redo::nothing;
  for (auto& [input, sum] : sums_) redo = std::max(redo, sum.review(samples));
  if (redo == ShareSum::Redo::run) restart();
  if (redo != ShareSum::Redo::nothing) return redo == ShareSum::Redo::run ? 0 : row;
  for (auto& [input, sum] : sums_)
    sum.add(row, window[gradient_names::is_undefined].elements<std::uint8_t>().first(samples));
  count(window, row);
  return row + samples;
}

void GradientRun::restart() {
  for (auto& [input, sum] : sums_) sum.clear();
  result_.status_counts = {};
  result_.steps = result_.turned_stiff = 0;
}

void GradientRun::count(const RunResult& window, std::int64_t row) {
  std::ranges::copy(window["status"].bytes().first(window.samples), statuses_.bytes().begin() + row);
  std::ranges::transform(result_.status_counts, window.status_counts, result_.status_counts.begin(),
                         std::plus());
  result_.steps += window.steps;
  result_.turned_stiff += window.turned_stiff;
  result_.threads = std::max(result_.threads, window.threads);
  result_.rounds = std::max(result_.rounds, window.rounds);
  result_.lane_use = window.lane_use;
  result_.lanes = window.lanes;
}

void GradientRun::pull_back_tables() {
  const std::span inputs = description_.inputs;
  std::vector<std::pair<std::size_t, int>> tasks;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].kind != InputInfo::Kind::sum) continue;
    const std::span sums = sums_.at(inputs[i].source).sums();
    binding_.inputs.bind(i, {.data = sums.data(), .size = std::ssize(sums)});
    tasks.emplace_back(inputs[i].source, static_cast<int>(i));
  }
  // A table comes after all that it reads.
  std::ranges::sort(tasks, std::greater());
  for (const auto& [table, task] : tasks) {
    const InputInfo& info = inputs[table];
    if (info.kind == InputInfo::Kind::table) {
      for (auto& [input, sum] : sums_) sum.fill_if_blank();
      windows_.run_task(task);
    } else if (info.kind == InputInfo::Kind::spline) {
      sums_.at(table).fill_if_blank();
      ShareSum& box = sums_.at(info.source);
      pull_back_spline(sums_.at(table).sums().data(), box.sums().data(), box.take_if_blank(),
                       windows_.extents_of(table), info.order, threads_.if_known());
    }
  }
}

RunResult GradientRun::run() && {
  restart();
  for (std::int64_t row = 0; row < binding_.rows.samples();) row = run_window(row);
  pull_back_tables();
  for (auto& [input, gradient] : gradients_) {
    if (const auto sum = sums_.find(input); !gradient.is_per_sample()) {
      sum->second.finish();
      gradient.take(sum->second.sums(), sum->second.starts(), device_);
    }
    if (gradient.own) result_.results.push_back(std::move(*gradient.own));
  }
  result_.results.push_back({"status", std::move(statuses_)});
  const RunResult& last = windows_.result();
  result_.samples = binding_.rows.samples();
  result_.device = last.device;
  result_.mode = last.mode;
  result_.gpu = last.gpu;
  result_.gpu_passed_over = last.gpu_passed_over;
  return std::move(result_);
}

}  // namespace kernelc
