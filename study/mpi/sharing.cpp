#include "study/mpi/sharing.hpp"

#include <deque>
#include <future>
#include <map>
#include <thread>

#include "study/running/pace.hpp"

namespace kernelc::study {
namespace {

constexpr int leader = 0;

/// From a rank that is free. The bytes of each column of its last batch follow.
struct Offer {
  std::int64_t first = 0;
  std::int64_t rows = 0;
  Effort effort;
  std::int64_t least_rows = 0;
  std::int64_t wanted_rows = 0;
  std::int64_t gpu = -1;
};

/// No rows means that none are left.
struct Assignment {
  std::int64_t first = 0;
  std::int64_t rows = 0;
};

void send(Ranks& ranks, int to, const auto& message) {
  ranks.send(to, std::as_bytes(std::span(&message, 1)));
}

template <class Message>
Message receive(Ranks& ranks, int from) {
  Message message{};
  ranks.receive(from, std::as_writable_bytes(std::span(&message, 1)));
  return message;
}

// MPI's own waits spin, and would take a core from the samples.
void nap() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

int await_sender(Ranks& ranks) {
  for (;; nap()) {
    if (const std::optional<int> rank = ranks.sender()) return *rank;
  }
}

Offer offer_after(const Batch& batch, const BatchRunner& runner, const Pace& pace) {
  const std::optional<RunResult::Gpu>& gpu = runner.last_run().gpu;
  return {batch.first, batch.rows, batch.effort, runner.least_rows(), pace.rows(), gpu ? gpu->ordinal : -1};
}

class Leader {
 public:
  Leader(Ranks& ranks, BatchRunner& runner, std::int64_t first, std::int64_t end, const TakeBatch& take)
      : ranks_(ranks),
        runner_(runner),
        pace_(runner),
        take_(take),
        assigned_(first),
        taken_(first),
        end_(end),
        shares_(ranks.in_world().count) {}

  std::vector<RankShare> run() && {
    // A rank offers only once it has found its run to be ours, so a mismatch shows before any work is done.
    accept(leader, offer_after({}, runner_, pace_));
    while (free_.size() < shares_.size()) hear_from(await_sender(ranks_));
    while (taken_ < end_) {
      assign();
      if (const std::optional<int> rank = ranks_.sender()) {
        hear_from(*rank);
      } else if (own_.valid() && own_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        collect_own();
      } else if (!take_next()) {
        nap();
      }
    }
    for (int rank = 1; rank < std::ssize(shares_); ++rank) send(ranks_, rank, Assignment{});
    return std::move(shares_);
  }

 private:
  struct Waiting {
    Offer offer;
    BatchMemory memory;
  };

  /// Gives the room for the results that come with the offer.
  std::span<Array> accept(int rank, const Offer& offer) {
    free_.emplace_back(rank, offer);
    shares_[rank] = {shares_[rank].samples + offer.rows, offer.gpu};
    if (offer.rows == 0) return {};
    return waiting_.emplace(offer.first, Waiting{offer, {runner_.columns(), offer.rows, offer.first}})
        .first->second.memory.arrays;
  }

  void hear_from(int rank) {
    for (Array& array : accept(rank, receive<Offer>(ranks_, rank))) ranks_.receive(rank, array.bytes());
  }

  void collect_own() {
    const Batch batch = own_.get();
    pace_.learn(batch);
    const std::span arrays = accept(leader, offer_after(batch, runner_, pace_));
    for (std::size_t i = 0; i < arrays.size(); ++i)
      std::ranges::copy(batch.bytes(i), arrays[i].bytes().begin());
  }

  // Batchs shrink towards the end, so that the ranks finish together. None is handed out while too many
  // wait for an earlier one, which bounds the memory.
  void assign() {
    while (!free_.empty() && assigned_ < end_ && waiting_.size() <= shares_.size()) {
      const auto [rank, offer] = free_.front();
      free_.pop_front();
      const std::int64_t left = end_ - assigned_;
      const std::int64_t fair =
          std::clamp(left / (2 * std::ssize(shares_)), offer.least_rows, offer.wanted_rows);
      const Assignment work{assigned_, std::min(fair, left)};
      assigned_ += work.rows;
      if (rank == leader) {
        own_ = std::async(std::launch::async, [this, work] { return runner_.run(work.first, work.rows); });
      } else {
        send(ranks_, rank, work);
      }
    }
  }

  bool take_next() {
    const auto next = waiting_.extract(taken_);
    if (next.empty()) return false;
    const auto& [offer, memory] = next.mapped();
    take_(memory.batch(offer.first, offer.rows, offer.effort));
    taken_ += offer.rows;
    return true;
  }

  Ranks& ranks_;
  BatchRunner& runner_;
  Pace pace_;
  const TakeBatch& take_;
  std::int64_t assigned_;
  std::int64_t taken_;
  std::int64_t end_;
  std::vector<RankShare> shares_;
  std::deque<std::pair<int, Offer>> free_;
  std::map<std::int64_t, Waiting> waiting_;  ///< by first row
  std::future<Batch> own_;
};

}  // namespace

std::vector<RankShare> lead(Ranks& ranks, const RunRecord& run, BatchRunner& runner, std::int64_t first,
                            const TakeBatch& take) {
  const std::string text = to_text(run);
  for (int rank = 1; rank < ranks.in_world().count; ++rank) {
    send(ranks, rank, text.size());
    ranks.send(rank, std::as_bytes(std::span(text)));
  }
  return Leader(ranks, runner, first, run["samples"], take).run();
}

RunRecord hear_of_run(Ranks& ranks) {
  std::string text(receive<std::size_t>(ranks, await_sender(ranks)), '\0');
  ranks.receive(leader, std::as_writable_bytes(std::span(text)));
  return RunRecord::parse(text);
}

void follow(Ranks& ranks, BatchRunner& runner) {
  Pace pace(runner);
  for (Batch batch;; pace.learn(batch)) {
    send(ranks, leader, offer_after(batch, runner, pace));
    for (std::size_t i = 0; i < batch.arrays.size(); ++i) ranks.send(leader, batch.bytes(i));
    const auto work = receive<Assignment>(ranks, await_sender(ranks));
    if (work.rows == 0) return;
    batch = runner.run(work.first, work.rows);
  }
}

}  // namespace kernelc::study
