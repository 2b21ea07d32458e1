// The graph, compacted and reordered modes. A thread starts a whole claim of samples, each in a slot of its
// own, and goes over them in rounds. In the graph mode a flight is a run of slots, whether or not they are
// all live. In the other two it is the next live slots in a list, and the reordered mode also moves those to
// the front.

class RoundWorker {
 public:
  /// The vectors of slots, and after them the list, follow the worker in memory.
  static constexpr Count batch_bytes = Flight::least_width / lanes * (sizeof(Carried) + lanes * sizeof(int));

  bool advance(const Launch& launch, Scratch& scratch, Carried* batch, Count budget, Tally& tally) {
    scratch_ = &scratch;
    batch_ = batch;
    list_ = reinterpret_cast<int*>(batch + launch.claim / lanes);
    while (budget > 0) {
      if (position_ < listed_) {
        budget -= visit_next_flight(launch, tally);
      } else if (listed_ > 0) {
        end_round(launch, tally);
      } else {
        finish_batch(launch, tally);
        if (!start_batch(launch)) return false;
        budget -= count_ / lanes;
      }
    }
    return true;
  }

 private:
  static int at_most(int limit, int count) { return count < limit ? count : limit; }
  [[nodiscard]] bool is_live(int slot) const { return lane(batch_[slot / lanes].live, slot % lanes) != 0; }
  void fetch(int into, int slot) { running_.take(into, batch_[slot / lanes], slot % lanes); }
  void put_back(int from, int slot) {
    move_sample(batch_[slot / lanes], slot % lanes, running_.vector_of(from), from % lanes);
  }

  bool start_batch(const Launch& launch) {
    const Count first = __atomic_fetch_add(launch.next_row, launch.claim, __ATOMIC_RELAXED);
    if (first >= launch.samples) return false;
    count_ = int(launch.samples - first < launch.claim ? launch.samples - first : launch.claim);
    for (int slot = 0; slot < count_; slot += lanes) {
      start_rows(launch, batch_[slot / lanes], first + slot, at_most(lanes, count_ - slot), *scratch_);
    }
    for (int slot = 0; slot < count_; ++slot) list_[slot] = slot;
    listed_ = span_ = count_;
    return true;
  }

  // A sample carries its row, so its results land in order whichever slot it ended in.
  void finish_batch(const Launch& launch, Tally& tally) {
    for (int slot = 0; slot < count_; slot += lanes)
      finish_first(launch, batch_[slot / lanes], at_most(lanes, count_ - slot), *scratch_);
    tally.finished += count_;
    count_ = 0;
  }

  Count visit_next_flight(const Launch& launch, Tally& tally) {
    const int* slots = list_ + position_;
    const int count = at_most(Flight::width_for(launch), listed_ - position_);
    position_ += count;
    LaneSet busy = 0;
    for (int i = 0; i < count; ++i) busy |= LaneSet{is_live(slots[i])} << i;

    // The list ascends, so its ends tell whether it names whole vectors, which move faster than their lanes.
    const LaneSet all = first_lanes(Flight::width_for(launch));
    const bool is_whole = busy == all && slots[0] % lanes == 0 && slots[count - 1] == slots[0] + count - 1;
    for (int i = 0; is_whole && i < count; i += lanes) running_.vector_of(i) = batch_[slots[i] / lanes];
    for (LaneSet rest = is_whole ? 0 : busy; rest != 0; rest &= rest - 1)
      fetch(__builtin_ctzll(rest), slots[__builtin_ctzll(rest)]);
    const auto put_all_back = [&](LaneSet some) {
      for (; some != 0; some &= some - 1) put_back(__builtin_ctzll(some), slots[__builtin_ctzll(some)]);
    };

    Count turns = 0;
    while (busy != 0 && turns < kernelc::abi::steps_per_round) {
      turns +=
          running_.step_until_one_ends(launch, busy, *scratch_, kernelc::abi::steps_per_round - turns, tally);
      const LaneSet live = running_.live();
      put_all_back(busy & ~live);
      busy &= live;
    }
    if (is_whole && busy == all) {
      for (int i = 0; i < count; i += lanes) batch_[slots[i] / lanes] = running_.vector_of(i);
    } else {
      put_all_back(busy);
    }
    for (; busy != 0; busy &= busy - 1, ++survivors_) {
      if (launch.mode != graph_mode) list_[survivors_] = slots[__builtin_ctzll(busy)];
    }
    return turns;
  }

  void end_round(const Launch& launch, Tally& tally) {
    ++tally.rounds;
    if (launch.mode != graph_mode || survivors_ == 0) listed_ = survivors_;
    if (launch.mode == reordered_mode && 2 * survivors_ < span_) reorder();
    position_ = survivors_ = 0;
  }

  void reorder() {
    for (int front = 0; front < listed_; ++front) {
      const int slot = list_[front];
      if (slot == front) continue;
      fetch(0, front);
      move_sample(batch_[front / lanes], front % lanes, batch_[slot / lanes], slot % lanes);
      put_back(0, slot);
      list_[front] = front;
    }
    span_ = listed_;
  }

  Flight running_;
  Scratch* scratch_;
  Carried* batch_;
  int* list_;
  int count_;
  int span_;  ///< the live samples lie in the slots below this
  int listed_;
  int position_;
  int survivors_;
};
