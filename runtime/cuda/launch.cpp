#include "runtime/cuda/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "runtime/cuda/chunk_runner.hpp"

namespace kernelc::cuda {
namespace {

// Copying this much takes about a slice, so it hides behind one.
constexpr std::int64_t most_chunk_bytes = std::int64_t{256} << 20;

/// A sample with no steps takes one turn.
double operations_per_turn(const Work& work) {
  return std::max(1.0, has_steps(work) ? work.per_step : work.start_and_finish);
}

// A launch makes the driver reserve the kernel's frame for every thread that the GPU can hold, however small
// the grid. It keeps the largest so far.
std::size_t local_memory_to_reserve(const DeviceProgram& program, Mode mode) {
  const Driver& driver = program.gpu.driver();
  std::size_t reserved = 0;
  driver.context_limit(&reserved, Limit::stack_bytes);
  std::size_t largest = reserved;
  for (const abi::Duty duty : duties_in(mode)) {
    int frame = 0;
    driver.function_attribute(&frame, FunctionAttribute::local_bytes, program.kernel(duty));
    largest = std::max<std::size_t>(largest, frame);
  }
  const GpuInfo& gpu = program.gpu.info();
  return (largest - reserved) * gpu.threads_per_multiprocessor * gpu.multiprocessors;
}

std::size_t available_memory(const Driver& driver, std::size_t reserve, std::int64_t limit) {
  std::size_t free = 0;
  std::size_t total = 0;
  driver.memory_info(&free, &total);
  // If the reserve seems not to fit, it is for the driver to say so.
  std::size_t available = free > reserve ? free - reserve : free;
  // It needs a little more to launch with.
  available -= available / 16;
  return limit > 0 ? std::min<std::size_t>(available, limit) : available;
}

class Run {
 public:
  Run(DeviceProgram& program, const Description& description, const abi::Launch& launch,
      const Residence& residence, Mode mode)
      : program_(program),
        driver_(program.gpu.driver()),
        launch_(launch),
        mode_(mode),
        listed_(launch.shared->rows, launch.shared->rows != nullptr ? launch.samples : 0),
        layout_(description, launch, &residence),
        work_(description.work),
        operations_per_slice_(program.capacity().operations_per_second(description.precision) *
                              slice_time.count()) {}

  // If the run is abandoned, kernels and copies may still be using its memory.
  ~Run() {
    driver_.wait_for_stream.unchecked(program_.stream.get());
    driver_.wait_for_stream.unchecked(program_.transfers.stream().get());
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  [[nodiscard]] MemoryNeeds needs() const {
    return {layout_,
            program_.code,
            mode_,
            listed_.empty() ? launch_.samples : listed_.back() + 1 - listed_.front(),
            most_rows(),
            program_.resident_blocks(mode_),
            !listed_.empty(),
            listed_.empty() ? 0 : listed_.front()};
  }

  GpuRun execute(const MemoryPlan& plan, const Progress& progress) {
    plan_ = plan;
    memory_.emplace(program_.gpu, plan_.bytes);
    cut_into_chunks();
    GpuRun run{.threads = plan_.blocks * abi::block_threads,
               .chunks = std::ssize(cuts_),
               .bytes = static_cast<std::int64_t>(plan_.bytes)};
    chunks_.emplace(program_, plan_, memory_->get(), mode_, budget());
    upload_shared();
    upload(0);
    for (std::int64_t chunk = 0; chunk < run.chunks; ++chunk) {
      upload_list(chunk);
      chunks_->begin(on_device(chunk));
      if (chunk > 0) download(chunk - 1);
      if (chunk + 1 < run.chunks) upload(chunk + 1);
      abi::Counters counters{};
      do {
        counters = chunks_->next();
        if (progress)
          progress(run.tally.finished + static_cast<std::int64_t>(counters.finished), launch_.samples);
      } while (std::cmp_less(counters.finished, samples_in(chunk)));
      run.tally.finished += samples_in(chunk);
      run.tally.steps += static_cast<abi::Count>(counters.steps);
      run.tally.lane_steps += static_cast<abi::Count>(counters.lane_steps);
      run.tally.rounds += counters.rounds;
    }
    download(run.chunks - 1);
    return run;
  }

 private:
  /// Consecutive rows, which are copied whole even if only some are run.
  struct Chunk {
    std::int64_t first_row;
    std::int64_t rows;
    std::span<const abi::Count> listed;
  };

  void cut_into_chunks() {
    for (std::int64_t first = 0; listed_.empty() && first < launch_.samples; first += plan_.chunk_rows)
      cuts_.push_back({first, std::min<std::int64_t>(plan_.chunk_rows, launch_.samples - first)});
    for (std::span rest = listed_; !rest.empty(); rest = rest.subspan(cuts_.back().listed.size())) {
      const std::span own(rest.begin(), std::ranges::lower_bound(rest, rest.front() + plan_.chunk_rows));
      cuts_.push_back({own.front(), own.back() + 1 - own.front(), own});
    }
  }

  // A round cannot be cut short, so it must fit in a slice, as must the start and the finish of a chunk.
  // Fewer rows than threads would only waste the GPU.
  [[nodiscard]] std::int64_t most_rows() const {
    std::int64_t rows =
        most_chunk_bytes / std::max<std::int64_t>(1, static_cast<std::int64_t>(layout_.bytes_per_row()));
    const double uncut = std::max(operations_per_turn(work_) * abi::steps_per_round, work_.start_and_finish);
    if (mode_ != Mode::persistent)
      rows = std::min(rows, static_cast<std::int64_t>(operations_per_slice_ / uncut));
    return std::max(rows, std::int64_t{program_.resident_blocks(mode_)} * abi::block_threads);
  }

  // A watchdog does not forgive one long launch. The estimate of a step's work may be far too low, so slices
  // start small. Cheap steps may be followed by dear ones, so the clock alone does not let them grow.
  [[nodiscard]] SliceBudget budget() const {
    // A warp counts its turns in 32 bits.
    constexpr abi::Count largest = 1 << 30;
    constexpr double most_slices_in_one = 8;
    const double resident = program_.capacity().resident_threads;
    const double steps_per_unit =
        mode_ == Mode::persistent
            ? resident
            : std::max(resident, static_cast<double>(plan_.chunk_rows)) * abi::steps_per_round;
    const auto filling = [&](double slices) {
      const double units = slices * operations_per_slice_ / (steps_per_unit * operations_per_turn(work_));
      return static_cast<abi::Count>(std::clamp(units, 1.0, double{largest}));
    };
    if (program_.gpu.info().has_watchdog) return {1, filling(most_slices_in_one)};
    return {filling(1), largest};
  }

  [[nodiscard]] const MemoryPlan::Buffers& buffers_of(std::int64_t chunk) const {
    return plan_.buffers[chunk % plan_.buffers.size()];
  }
  [[nodiscard]] std::int64_t first_row(std::int64_t chunk) const { return cuts_[chunk].first_row; }
  [[nodiscard]] std::int64_t rows_in(std::int64_t chunk) const { return cuts_[chunk].rows; }
  [[nodiscard]] std::int64_t samples_in(std::int64_t chunk) const {
    return listed_.empty() ? rows_in(chunk) : std::ssize(cuts_[chunk].listed);
  }
  [[nodiscard]] Address at(std::size_t offset) const { return memory_->get() + offset; }

  [[nodiscard]] abi::Launch on_device(std::int64_t chunk) const {
    return {.inputs = as_pointer<abi::Input>(at(buffers_of(chunk).input_table)),
            .results = as_pointer<void*>(at(buffers_of(chunk).result_table)),
            .samples = samples_in(chunk),
            .first = launch_.first + first_row(chunk),
            .seed = launch_.seed,
            .shared = as_pointer<abi::Shared>(at(plan_.shared))};
  }

  void upload_shared() {
    abi::Shared shared = *launch_.shared;
    if (!listed_.empty()) shared.rows = as_pointer<abi::Count>(at(plan_.listed_rows));
    program_.transfers.upload(at(plan_.shared), &shared, sizeof shared);
    for (std::size_t i = 0; i < layout_.inputs.size(); ++i)
      program_.transfers.upload(at(buffers_of(0).inputs[i]), launch_.inputs[i].data,
                                layout_.inputs[i].shared);
  }

  [[nodiscard]] std::int64_t rows_in(const RowLayout::Column& column, std::int64_t chunk) const {
    return column.rows(first_row(chunk), rows_in(chunk));
  }

  // A chunk with no rows still reads one, which the end of an array does not have.
  [[nodiscard]] const std::byte* input_rows(std::size_t i, std::int64_t chunk) const {
    const RowLayout::Column& column = layout_.inputs[i];
    return static_cast<const std::byte*>(launch_.inputs[i].data) +
           (rows_in(column, chunk) > 0 ? column.offset(first_row(chunk)) : 0);
  }

  [[nodiscard]] std::byte* result_rows(std::size_t i, std::int64_t chunk) const {
    return static_cast<std::byte*>(launch_.results[i]) + layout_.results[i].offset(first_row(chunk));
  }

  [[nodiscard]] std::size_t result_bytes(std::size_t i, std::int64_t chunk) const {
    const RowLayout::Column& column = layout_.results[i];
    return column.is_scratch ? 0 : rows_in(column, chunk) * column.row;
  }

  /// Tells the kernels where the chunk's rows lie: in the caller's own arrays, or packed in its buffers.
  void upload_tables(std::int64_t chunk) {
    const MemoryPlan::Buffers& buffers = buffers_of(chunk);
    std::vector<abi::Input> inputs(launch_.inputs, launch_.inputs + layout_.inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (layout_.inputs[i].is_resident) {
        inputs[i].data = input_rows(i, chunk);
      } else if (inputs[i].data != nullptr) {
        inputs[i].data = as_pointer<void>(at(buffers.inputs[i]));
        if (inputs[i].stride != 0 && layout_.inputs[i].starts == nullptr) inputs[i].stride = inputs[i].size;
      }
    }
    std::vector<void*> results(layout_.results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (launch_.results[i] == nullptr) continue;
      results[i] =
          layout_.results[i].is_resident ? result_rows(i, chunk) : as_pointer<void>(at(buffers.results[i]));
    }
    program_.transfers.upload(at(buffers.input_table), inputs.data(), std::span(inputs).size_bytes());
    program_.transfers.upload(at(buffers.result_table), static_cast<const void*>(results.data()),
                              std::span(results).size_bytes());
  }

  /// On the device, they count from the chunk's first row.
  void upload_starts(Address to, std::span<const abi::Count> starts) {
    std::vector<abi::Count> own;
    for (const abi::Count start : starts) own.push_back(start - starts.front());
    program_.transfers.upload(to, own.data(), starts.size_bytes());
  }

  void upload(std::int64_t chunk) {
    upload_tables(chunk);
    for (std::size_t i = 0; i < layout_.inputs.size(); ++i) {
      const RowLayout::Column& column = layout_.inputs[i];
      const Address to = at(buffers_of(chunk).inputs[i]);
      if (column.holds_starts) {
        upload_starts(to, {reinterpret_cast<const abi::Count*>(input_rows(i, chunk)),
                           static_cast<std::size_t>(rows_in(chunk))});
      } else {
        program_.transfers.upload_rows(to, input_rows(i, chunk), rows_in(column, chunk), column.row,
                                       column.stride);
      }
    }
    // The rows that are not run must come back as they were.
    for (std::size_t i = 0; i < layout_.results.size(); ++i) {
      if (samples_in(chunk) == rows_in(chunk) && !layout_.results[i].is_read_only) continue;
      program_.transfers.upload(at(buffers_of(chunk).results[i]), result_rows(i, chunk),
                                result_bytes(i, chunk));
    }
    program_.transfers.wait();
  }

  /// All chunks share one list, so the one before must have ended.
  void upload_list(std::int64_t chunk) {
    if (listed_.empty()) return;
    std::vector<abi::Count> rows;
    for (const abi::Count row : cuts_[chunk].listed) rows.push_back(row - first_row(chunk));
    program_.transfers.upload(at(plan_.listed_rows), rows.data(), std::span(rows).size_bytes());
    program_.transfers.wait();
  }

  void download(std::int64_t chunk) {
    for (std::size_t i = 0; i < layout_.results.size(); ++i) {
      if (layout_.results[i].is_read_only) continue;
      program_.transfers.download(result_rows(i, chunk), at(buffers_of(chunk).results[i]),
                                  result_bytes(i, chunk));
    }
  }

  DeviceProgram& program_;
  const Driver& driver_;
  const abi::Launch& launch_;
  Mode mode_;
  std::span<const abi::Count> listed_;  ///< empty where every row is run
  RowLayout layout_;
  Work work_;
  double operations_per_slice_;  ///< of all samples together
  MemoryPlan plan_;
  std::vector<Chunk> cuts_;
  std::optional<DeviceMemory> memory_;
  std::optional<ChunkRunner> chunks_;
};

}  // namespace

GpuRun run_on_gpu(DeviceProgram& program, const Description& description, const abi::Launch& launch,
                  const Residence& residence, Mode mode, std::int64_t memory_limit,
                  const Progress& progress) {
  if (launch.samples == 0) return {};
  const Gpu::Current current(program.gpu);
  const std::size_t reserve = local_memory_to_reserve(program, mode);
  const std::size_t available = available_memory(program.gpu.driver(), reserve, memory_limit);
  // What is free may be in pieces, another process may take it, or a launch may need more than was foreseen.
  // No sample writes over its inputs, so the run can start again.
  for (std::int64_t most_rows = std::numeric_limits<std::int64_t>::max();;) {
    Run run(program, description, launch, residence, mode);
    MemoryNeeds needs = run.needs();
    needs.most_rows = std::min(needs.most_rows, std::exchange(most_rows, 0));
    try {
      const MemoryPlan plan = plan_memory(needs, available);
      most_rows = plan.chunk_rows / 2;
      return run.execute(plan, progress);
    } catch (const OutOfDeviceMemory& error) {
      if (most_rows > 0) continue;
      if (reserve == 0) throw;
      throw OutOfDeviceMemory(
          fmt::format("{}; the driver needs {} bytes for the model's local memory", error.what(), reserve));
    }
  }
}

}  // namespace kernelc::cuda
