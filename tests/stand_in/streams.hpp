#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "tests/stand_in/device.hpp"

namespace kernelc::stand_in {

/// A point in time: how many operations of each stream, by its number, are sure to have ended.
using Clock = std::map<int, long long>;

struct Stream {
  int number = 0;
  bool joins_null_stream = false;
  Clock end;  ///< when all that it has been given is over
};

/// Keeps work back until the host waits for it, and then runs only what that wait is sure to cover.
class Streams {
 public:
  using Work = std::function<void(const Unordered& unordered)>;

  explicit Streams(Device& device) : device_(device) {}

  [[nodiscard]] Stream create(bool joins_null_stream);
  [[nodiscard]] Stream& null_stream() { return null_stream_; }

  void submit(Stream& stream, Work work);
  /// When what the stream has been given so far will be over.
  [[nodiscard]] Clock now(const Stream& stream) const;
  /// Holds the stream's later work back until `moment`.
  static void hold(Stream& stream, const Clock& moment);

  void wait_for(const Clock& moment);
  void wait_for_all() { wait_for(submitted_); }

 private:
  struct Pending {
    Clock start;
    Work work;
  };

  struct Finished {
    int stream;
    long long position;  ///< from 1
    StampRange stamps;
  };

  [[nodiscard]] std::vector<int> ready_streams(const Clock& moment) const;
  void run_next(int stream);
  void forget_settled_work();

  Device& device_;
  Stream null_stream_;
  int last_number_ = 0;
  std::map<int, std::deque<Pending>> queues_;
  std::vector<Finished> unsettled_;  ///< work with which later work could still race
  Clock submitted_;
  Clock submitted_to_blocking_;  ///< what the null stream waits for
  Clock finished_;
  Clock seen_by_host_;
};

}  // namespace kernelc::stand_in
