// kernelc-mpi.so. MPI's own handler ends the job on any error in these calls.

#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "study/mpi/ranks.hpp"

namespace kernelc::study {
namespace {

Ranks::Place place_in(MPI_Comm group) {
  Ranks::Place place;
  MPI_Comm_rank(group, &place.rank);
  MPI_Comm_size(group, &place.count);
  return place;
}

/// MPI counts in ints.
template <class Byte, class Transfer>
void in_parts(std::span<Byte> bytes, const Transfer& transfer) {
  while (!bytes.empty()) {
    const std::size_t count = std::min<std::size_t>(bytes.size(), 1 << 30);
    transfer(bytes.data(), static_cast<int>(count));
    bytes = bytes.subspan(count);
  }
}

// MPI can start only once in a process, however many studies that runs, and the caller may have started it.
bool has_started_mpi = false;
int unfinished_studies = 0;

void end_mpi(int exit_status, void* /*unused*/) {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended != 0) return;
  if (unfinished_studies > 0) MPI_Abort(MPI_COMM_WORLD, exit_status != 0 ? exit_status : 1);
  if (has_started_mpi) MPI_Finalize();
}

bool start_mpi() {
  int is_running = 0;
  MPI_Initialized(&is_running);
  has_started_mpi = is_running == 0;
  int granted = 0;
  if (has_started_mpi) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  return on_exit(end_mpi, nullptr) == 0;
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    [[maybe_unused]] static const bool is_started = start_mpi();
    ++unfinished_studies;
    MPI_Comm_dup(MPI_COMM_WORLD, &world_);
    MPI_Comm_split_type(world_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine_);
  }

  [[nodiscard]] Place in_world() const override { return place_in(world_); }
  [[nodiscard]] Place on_machine() const override { return place_in(machine_); }

  void unite_on_machine(std::span<std::byte> bits) override {
    MPI_Allreduce(MPI_IN_PLACE, bits.data(), static_cast<int>(bits.size()), MPI_BYTE, MPI_BOR, machine_);
  }

  void send(int to, std::span<const std::byte> bytes) override {
    in_parts(bytes,
             [&](const std::byte* part, int count) { MPI_Send(part, count, MPI_BYTE, to, 0, world_); });
  }

  std::optional<int> sender() override {
    int has_message = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, world_, &has_message, &status);
    return has_message != 0 ? std::optional(status.MPI_SOURCE) : std::nullopt;
  }

  void receive(int from, std::span<std::byte> bytes) override {
    in_parts(bytes, [&](std::byte* part, int count) {
      MPI_Recv(part, count, MPI_BYTE, from, 0, world_, MPI_STATUS_IGNORE);
    });
  }

  void leave() override {
    MPI_Comm_free(&machine_);
    MPI_Comm_free(&world_);
    --unfinished_studies;
  }

 private:
  MPI_Comm world_ = MPI_COMM_NULL;
  MPI_Comm machine_ = MPI_COMM_NULL;
};

}  // namespace

extern "C" Ranks* kernelc_join_ranks(const char* release) {
  return std::string_view(release) == KERNELC_RELEASE ? new MpiRanks : nullptr;
}

}  // namespace kernelc::study
