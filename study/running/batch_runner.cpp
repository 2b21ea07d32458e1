#include "study/running/batch_runner.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <limits>
#include <numbers>
#include <set>
#include <utility>

#include "runtime/cpu/thread_count.hpp"
#include "runtime/cuda/driver.hpp"
#include "study/inputs/input_names.hpp"

namespace kernelc::study {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

/// The size with this name, which the runtime has yet to check; or its mean.
std::int64_t given_extent(const Description& model, const Ensemble& ensemble, std::int64_t named) {
  if (const auto lengths = ensemble.lengths_for({named}, model))
    return static_cast<std::int64_t>(std::ceil(lengths->mean()));
  for (const VaryingInput& input : ensemble.varying) {
    if (input.info->has_rows() && input.info->shape[0] == named) return input.shape()[0];
  }
  for (const SharedInput& input : ensemble.shared) {
    const std::size_t axis = std::ranges::find(input.info->shape, named) - input.info->shape.begin();
    if (axis < std::min(input.info->shape.size(), input.values.shape().size()))
      return input.values.shape()[axis];
  }
  return 1;
}

/// Roughly, for the inputs and results of one sample.
std::int64_t row_bytes(const Description& model, const Ensemble& ensemble, const RunRequest& request) {
  std::int64_t bytes = 1;
  for (const VaryingInput& input : ensemble.varying) bytes += input.row_bytes();
  for (const Label& label : ensemble.labels) bytes += label.column.row_bytes();
  for (const RaggedColumn& ragged : ensemble.ragged)
    bytes += ragged.stored.row_bytes() * static_cast<std::int64_t>(std::ceil(ragged.column.lengths->mean()));
  std::set<std::string_view> kept;
  if (request.keep) kept.insert(request.keep->begin(), request.keep->end());
  for (const ResultInfo& result : model.results) {
    const bool is_usual =
        result.kind == ResultInfo::Kind::always || result.kind == ResultInfo::Kind::drawn_param;
    const bool is_kept = request.keep ? kept.contains(result.name) : is_usual;
    if (!is_kept && result.kind != ResultInfo::Kind::scratch) continue;
    Shape shape = result.shape;
    for (std::int64_t& extent : shape) extent = extent < 0 ? given_extent(model, ensemble, extent) : extent;
    bytes += bytes_of(result.type, shape);
  }
  return bytes;
}

/// Fewer, if long samples stand together.
std::int64_t rows_with_room_for_entries(const Ensemble& ensemble, std::int64_t wanted) {
  std::int64_t rows = wanted;
  for (const auto& [size, lengths] : ensemble.lengths) {
    const double room =
        2 * (static_cast<double>(wanted) * lengths->mean() + static_cast<double>(lengths->longest()));
    while (static_cast<double>(lengths->most_in(rows)) > room) rows /= 2;
  }
  return rows;
}

// Every batch ends with threads that wait for its last samples, so each thread should have many.
std::int64_t rows_for_cpu(std::int64_t bytes_per_row, std::int64_t threads) {
  const std::int64_t most_bytes = std::min(32 * threads, std::int64_t{1024}) * mebibyte;
  return std::max<std::int64_t>(
      1, std::clamp(1024 * threads, 8 * mebibyte / bytes_per_row, most_bytes / bytes_per_row));
}

/// With stretches from all along the ensemble, so that they can stand for it.
Array spread_rows(const VaryingInput& input, std::int64_t samples, std::int64_t rows) {
  Array values(input.info->type, with_sample_axis(rows, input.shape()));
  const std::int64_t stretches = std::min<std::int64_t>(rows, 32);
  for (std::int64_t i = 0; i < stretches; ++i) {
    const std::int64_t start = rows * i / stretches;
    const std::int64_t count = rows * (i + 1) / stretches - start;
    // Even strides could all land on one point of a sweep.
    const double jitter = std::fmod(static_cast<double>(i) * std::numbers::phi, 1);
    const long double share =
        std::min((static_cast<long double>(i) + jitter) / std::max<long double>(stretches - 1, 1), 1.0L);
    const auto skipped = static_cast<std::int64_t>(share * (samples - rows));
    input.fill(start + skipped, values.bytes().subspan(start * input.row_bytes(), count * input.row_bytes()));
  }
  return values;
}

void add_input(RunRequest& request, Input input) {
  if (std::ranges::count(request.inputs, input.name, &Input::name) == 0)
    request.inputs.push_back(std::move(input));
}

void add_shared_inputs(RunRequest& request, const Ensemble& ensemble) {
  for (const SharedInput& input : ensemble.shared)
    add_input(request, {input.info->name, input.values, input.origin});
}

}  // namespace

BatchRunner::BatchRunner(const Model& model, const Ensemble& ensemble, RunRequest request)
    : ensemble_(ensemble), first_sample_(request.first), kept_(model.description(), ensemble, request.keep) {
  request.keep = kept_.wholes();
  if (request.first > std::numeric_limits<std::int64_t>::max() - ensemble.samples) {
    throw Error(fmt::format("with {} as the first, the samples' indices do not all lie between 0 and 2^63",
                            request.first));
  }
  const std::int64_t threads = request.threads > 0 ? request.threads : default_thread_count();
  const std::int64_t bytes = row_bytes(model.description(), ensemble, request);
  const std::int64_t on_cpu = rows_for_cpu(bytes, threads);
  const bool may_use_gpu = request.device ? request.device == Device::cuda : cuda::Driver::is_installed();
  const std::int64_t capacity = rows_with_room_for_entries(
      ensemble,
      std::min(ensemble.samples, may_use_gpu ? std::max<std::int64_t>(1, 256 * mebibyte / bytes) : on_cpu));
  add_inputs(request, capacity);
  add_labels(capacity);
  add_ragged(request, capacity);
  if (request.progress) {
    request.progress = [this, tell = request.progress](std::int64_t finished, std::int64_t samples) {
      // While device code is compiled, there are none.
      samples == 0 ? tell(0, 0) : tell(first_of_batch_ + finished, ensemble_.samples);
    };
  }

  const auto start = std::chrono::steady_clock::now();
  prepared_ = model.prepare(request);
  const std::optional<RunResult::Gpu>& gpu = last_run().gpu;
  load_seconds_ = gpu ? gpu->load_seconds : 0;
  has_missed_cache_ = gpu && gpu->cache_use == CacheUse::miss;
  unclaimed_seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() -
                       load_seconds_ - last_run().compile_seconds;

  kept_.bind(last_run().results, columns_, arrays_);
  most_rows_ = std::max<std::int64_t>(1, gpu ? capacity : std::min(capacity, on_cpu));
  least_rows_ = std::min(most_rows_, gpu ? 1 << 14 : 32 * threads);
}

// A swept input is a result as it stands, so the runtime need not copy it.
void BatchRunner::add_inputs(RunRequest& request, std::int64_t capacity) {
  request.samples = capacity;
  request.parts = capacity > 0 ? static_cast<double>(ensemble_.samples) / static_cast<double>(capacity) : 1;
  add_shared_inputs(request, ensemble_);
  inputs_.reserve(ensemble_.varying.size());
  for (const VaryingInput& input : ensemble_.varying) {
    const InputInfo& info = *input.info;
    inputs_.push_back(ensemble_.ragged.empty() ? spread_rows(input, ensemble_.samples, capacity)
                                               : input.rows(0, capacity));
    add_input(request, {info.name, inputs_.back(), input.origin});
    if (input.swept() == nullptr) continue;
    columns_.push_back({result_name(info), info.type, info.shape});
    arrays_.push_back(&inputs_.back());
  }
}

void BatchRunner::add_labels(std::int64_t capacity) {
  labels_.reserve(ensemble_.labels.size());
  for (const Label& label : ensemble_.labels) {
    columns_.push_back(label.column);
    arrays_.push_back(
        &labels_.emplace_back(label.column.type, with_sample_axis(capacity, label.column.shape)));
  }
}

void BatchRunner::add_ragged(RunRequest& request, std::int64_t capacity) {
  request.has_spare_rows = true;
  ragged_.reserve(ensemble_.ragged.size());
  std::map<const Lengths*, std::int64_t> room;
  for (const auto& [size, lengths] : ensemble_.lengths) room[lengths.get()] = lengths->most_in(capacity);
  for (const RaggedColumn& ragged : ensemble_.ragged) {
    const Column& column = ragged.column;
    Array& entries =
        ragged_.emplace_back(column.type, with_sample_axis(room[column.lengths.get()], column.unit_shape()));
    ragged.fill(0, capacity, entries.bytes());
    if (ragged.info != nullptr) {
      add_input(request, {column.name, entries, ragged.origin});
    } else {
      columns_.push_back(column);
      arrays_.push_back(&entries);
    }
  }
}

Batch BatchRunner::run(std::int64_t first, std::int64_t rows) {
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    const auto& [column, stored] = ensemble_.labels[i];
    fill_from(stored, ensemble_.repeat, first, labels_[i].bytes().first(rows * column.row_bytes()));
  }
  for (std::size_t i = 0; i < inputs_.size(); ++i)
    ensemble_.varying[i].fill(first, inputs_[i].bytes().first(rows * ensemble_.varying[i].row_bytes()));
  for (std::size_t i = 0; i < ragged_.size(); ++i) ensemble_.ragged[i].fill(first, rows, ragged_[i].bytes());
  first_of_batch_ = first;
  const RunResult& run = prepared_->run_part(first_sample_ + first, rows);
  kept_.gather(rows);
  load_seconds_ += run.compile_seconds;
  has_missed_cache_ |= run.cache_use == CacheUse::miss;
  Effort effort = effort_of(run);
  effort.seconds += std::exchange(unclaimed_seconds_, 0);
  return {first, rows, arrays_, effort, lengths_of(columns_)};
}

Effort effort_of(const RunResult& run) {
  const auto steps = static_cast<double>(run.steps);
  return {.steps = run.steps,
          .stiff_samples = run.stiff_samples,
          .turned_stiff = run.turned_stiff,
          .rounds = run.rounds,
          .busy_lane_steps = steps,
          .lane_steps = run.lane_use > 0 ? steps / run.lane_use : 0,
          .seconds = run.seconds,
          .threads = run.threads,
          .gpu_chunks = run.gpu ? run.gpu->chunks : 0,
          .gpu_bytes = run.gpu ? run.gpu->bytes : 0};
}

RunResult run_a_few(const Model& model, const Ensemble& ensemble, RunRequest request,
                    std::vector<std::string> names) {
  request.samples = std::min<std::int64_t>(ensemble.samples, 32);
  request.keep = std::move(names);
  request.device = Device::cpu;
  add_shared_inputs(request, ensemble);
  std::vector<Array> rows;
  if (!ensemble.ragged.empty()) {
    for (const Input& input : ensemble.inputs_of_rows(0, *request.samples, rows)) add_input(request, input);
  }
  for (const VaryingInput& input : ensemble.varying) {
    add_input(request,
              {input.info->name, rows.emplace_back(spread_rows(input, ensemble.samples, *request.samples)),
               input.origin});
  }
  return model.run(request);
}

OneSample::OneSample(const Ensemble& ensemble, RunRequest whole, std::int64_t row)
    : request(std::move(whole)) {
  request.samples = 1;
  request.first += row;
  request.keep.emplace();
  add_shared_inputs(request, ensemble);
  for (const Input& input : ensemble.inputs_of_rows(row, 1, inputs)) add_input(request, input);
}

}  // namespace kernelc::study
