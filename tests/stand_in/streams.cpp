#include "tests/stand_in/streams.hpp"

#include <algorithm>

namespace kernelc::stand_in {
namespace {

long long reading(const Clock& clock, int stream) {
  const auto found = clock.find(stream);
  return found == clock.end() ? 0 : found->second;
}

void advance(Clock& clock, const Clock& moment) {
  for (const auto& [stream, count] : moment) clock[stream] = std::max(clock[stream], count);
}

bool has_reached(const Clock& clock, const Clock& moment) {
  return std::ranges::all_of(moment,
                             [&](const auto& part) { return reading(clock, part.first) >= part.second; });
}

class OpenMemory {
 public:
  explicit OpenMemory(const DeviceMemory& memory) : memory_(memory) { memory_.set_open(true); }
  ~OpenMemory() { memory_.set_open(false); }
  OpenMemory(const OpenMemory&) = delete;
  OpenMemory& operator=(const OpenMemory&) = delete;

 private:
  const DeviceMemory& memory_;
};

}  // namespace

Stream Streams::create(bool joins_null_stream) { return {++last_number_, joins_null_stream}; }

Clock Streams::now(const Stream& stream) const {
  Clock moment = stream.end;
  if (stream.joins_null_stream) advance(moment, null_stream_.end);
  if (&stream == &null_stream_) advance(moment, submitted_to_blocking_);
  return moment;
}

void Streams::hold(Stream& stream, const Clock& moment) { advance(stream.end, moment); }

void Streams::submit(Stream& stream, Work work) {
  stream.end = now(stream);
  advance(stream.end, seen_by_host_);
  queues_[stream.number].push_back({stream.end, std::move(work)});
  stream.end[stream.number] = ++submitted_[stream.number];
  if (stream.joins_null_stream) advance(submitted_to_blocking_, stream.end);
}

std::vector<int> Streams::ready_streams(const Clock& moment) const {
  std::vector<int> ready;
  for (const auto& [stream, queue] : queues_) {
    const bool is_awaited = reading(finished_, stream) < reading(moment, stream);
    if (is_awaited && has_reached(finished_, queue.front().start)) ready.push_back(stream);
  }
  return ready;
}

void Streams::run_next(int stream) {
  std::deque<Pending>& queue = queues_[stream];
  const Pending next = std::move(queue.front());
  queue.pop_front();
  if (queue.empty()) queues_.erase(stream);

  Unordered unordered;
  for (const Finished& other : unsettled_) {
    if (other.position > reading(next.start, other.stream)) unordered.push_back(other.stamps);
  }
  const Stamp first = device_.races.next_stamp();
  next.work(unordered);
  unsettled_.push_back({stream, ++finished_[stream], {first, device_.races.next_stamp()}});
}

void Streams::forget_settled_work() {
  std::erase_if(unsettled_, [&](const Finished& work) {
    const auto follows = [&](const Clock& clock) { return reading(clock, work.stream) >= work.position; };
    return follows(seen_by_host_) && std::ranges::all_of(queues_, [&](const auto& queue) {
             return follows(queue.second.front().start);
           });
  });
}

void Streams::wait_for(const Clock& moment) {
  if (std::vector<int> ready = ready_streams(moment); !ready.empty()) {
    device_.shuffler.follow_seed();
    const OpenMemory open(device_.memory);
    for (; !ready.empty(); ready = ready_streams(moment)) run_next(device_.shuffler.take(ready));
  }
  advance(seen_by_host_, moment);
  forget_settled_work();
}

}  // namespace kernelc::stand_in
