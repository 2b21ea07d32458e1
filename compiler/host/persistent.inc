// The persistent mode: each lane takes the next sample as soon as its own ends.
//
// Samples start and finish a full vector at a time, and are moved in and out of the running lanes one by one.

class PersistentWorker {
 public:
  bool advance(const Launch& launch, Scratch& scratch, Count budget, Tally& tally) {
    scratch_ = &scratch;
    while (budget > 0) {
      exchange_ended(launch, tally);
      if (busy_ == 0) {
        flush_ended(launch, tally);
        return rows_.end_run();
      }
      budget -= running_.step_until_one_ends(launch, busy_, scratch, budget, tally);
    }
    return true;
  }

 private:
  void exchange_ended(const Launch& launch, Tally& tally) {
    for (LaneSet free = first_lanes(Flight::width_for(launch)) & ~(busy_ & running_.live()); free != 0;
         free &= free - 1) {
      const int i = __builtin_ctzll(free);
      const LaneSet bit = LaneSet{1} << i;
      if ((busy_ & bit) != 0) retire(launch, running_.vector_of(i), i % lanes, tally);
      busy_ = take_next(launch, i, tally) ? busy_ | bit : busy_ & ~bit;
    }
    if constexpr (vectors > 1) close_gaps();
  }

  // So that the last samples of a run need ever fewer vectors.
  void close_gaps() {
    while ((busy_ & (busy_ + 1)) != 0) {
      const int gap = __builtin_ctzll(~busy_);
      const int last = 63 - __builtin_clzll(busy_);
      running_.move(gap, last);
      busy_ ^= LaneSet{1} << gap | LaneSet{1} << last;
    }
  }

  bool take_next(const Launch& launch, int into, Tally& tally) {
    while (next_started_ < started_count_ || start_more(launch)) {
      const int from = next_started_++;
      if (lane(started_.live, from) != 0) {
        prefetch_saved_values(launch, lane(started_.row, from));
        running_.take(into, started_, from);
        return true;
      }
      retire(launch, started_, from, tally);
    }
    return false;
  }

  bool start_more(const Launch& launch) {
    const auto [first, end] = rows_.take(launch, lanes);
    started_count_ = int(end - first);
    if (started_count_ > 0) start_rows(launch, started_, first, started_count_, *scratch_);
    next_started_ = 0;
    return started_count_ > 0;
  }

  void retire(const Launch& launch, const Carried& samples, int from, Tally& tally) {
    (finish_needs_less ? copy_for_finish : move_sample)(ended_, ended_count_++, samples, from);
    if (ended_count_ == lanes) flush_ended(launch, tally);
  }

  void flush_ended(const Launch& launch, Tally& tally) {
    if (ended_count_ == 0) return;
    finish_first(launch, ended_, ended_count_, *scratch_);
    tally.finished += ended_count_;
    ended_count_ = 0;
  }

  Carried started_;
  Flight running_;
  Carried ended_;
  Scratch* scratch_;
  LaneSet busy_;
  ClaimedRows rows_;
  int next_started_;
  int started_count_;
  int ended_count_;
};
