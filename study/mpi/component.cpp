// kernelc-mpi.so. MPI's own handler ends the job on any error in these calls.

#include <mpi.h>

#include <algorithm>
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

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine_);
  }

  [[nodiscard]] Place in_world() const override { return place_in(MPI_COMM_WORLD); }
  [[nodiscard]] Place on_machine() const override { return place_in(machine_); }

  void send(int to, std::span<const std::byte> bytes) override {
    in_parts(bytes, [&](const std::byte* part, int count) {
      MPI_Send(part, count, MPI_BYTE, to, 0, MPI_COMM_WORLD);
    });
  }

  std::optional<int> sender() override {
    int has_message = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_message, &status);
    return has_message != 0 ? std::optional(status.MPI_SOURCE) : std::nullopt;
  }

  void receive(int from, std::span<std::byte> bytes) override {
    in_parts(bytes, [&](std::byte* part, int count) {
      MPI_Recv(part, count, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
  }

  void leave() override { MPI_Finalize(); }
  void abort(int exit_status) override { MPI_Abort(MPI_COMM_WORLD, exit_status); }

 private:
  MPI_Comm machine_ = MPI_COMM_NULL;
};

}  // namespace

extern "C" Ranks* kernelc_join_ranks(const char* release) {
  return std::string_view(release) == KERNELC_RELEASE ? new MpiRanks : nullptr;
}

}  // namespace kernelc::study
