#pragma once

#include "compiler/ir/rewriter.hpp"
#include "compiler/lower/cell.hpp"
#include "compiler/lower/past.hpp"

namespace kernelc::solve {

/// The memory of a model's past: a ring of its last steps, and one of its epochs. A step's **segment** is a
/// polynomial for each channel, in the fraction of the step. Segments are numbered in the order of their
/// times.
class SegmentRing {
 public:
  using Term = ir::Term;

  /// The segment of epoch 0, which has the values at `t0`.
  static constexpr std::int64_t before_start = -2;

  SegmentRing(ir::Builder& build, const lower::Past& past, ir::Type real, std::int64_t degree);

  /// The reals that each step takes.
  [[nodiscard]] static std::int64_t reals_for_each(std::int64_t channels, std::int64_t degree) {
    return 2 + channels * (degree + 1);
  }

  /// Replaces each `epoch`, `segment` and `past` by the code that reads the rings. Needs: the function
  /// finished just after `keep_alive`, whose values it gets.
  [[nodiscard]] ir::Function expand(ir::Function function, const ir::Values& kept) const;
  /// Until then, nothing seems to read what is written here.
  [[nodiscard]] ir::Values keep_alive() const;

  [[nodiscard]] std::int64_t degree() const { return degree_; }
  void clear() const;
  /// The segments so far, which is also the number of the next.
  [[nodiscard]] Term count() const { return counter(0); }
  void set_count(ir::Value count) const { build_->store(counters_, build_->integer(0), count); }
  /// Says where the search for a segment should start, at one place in the code. No result depends on it.
  void set_hint(std::int64_t site, ir::Value segment) const;

  [[nodiscard]] Term start_of(Term segment) const { return read(segment, 0); }
  [[nodiscard]] Term per_length_of(Term segment) const { return read(segment, 1); }
  void set_span(Term segment, Term start, Term per_length) const;
  void set_coefficient(Term segment, Term channel, std::int64_t power, ir::Value value) const;

  [[nodiscard]] Term first_segment_of(Term epoch) const { return of_epoch(epoch, 0); }
  /// The lowest derivative of the solution that may jump where it begins.
  [[nodiscard]] Term order_of(Term epoch) const { return of_epoch(epoch, 1); }
  void set_epoch(Term epoch, Term first_segment, Term order) const;

  /// Where the last segment ends, and the forecast takes over.
  [[nodiscard]] Term front() const { return {*build_, build_->load(front_, build_->integer(0))}; }
  void set_front(ir::Value t) const { build_->store(front_, build_->integer(0), t); }

 private:
  class Expansion;

  [[nodiscard]] Term integer(std::int64_t number) const { return {*build_, build_->integer(number)}; }
  [[nodiscard]] Term counter(std::int64_t which) const {
    return {*build_, build_->load(counters_, integer(which))};
  }
  [[nodiscard]] Term in_ring(Term number) const {
    return number.with(ir::Op::bit_and, integer(capacity_ - 1));
  }
  [[nodiscard]] Term place_of(Term segment) const;
  [[nodiscard]] Term place_of(Term segment, Term channel, std::int64_t power) const;
  [[nodiscard]] Term read(Term segment, double offset) const;
  [[nodiscard]] Term of_epoch(Term epoch, double offset) const;
  [[nodiscard]] Term find_epoch(lower::Flow& flow, Term time) const;
  [[nodiscard]] Term find_segment(lower::Flow& flow, Term time, Term epoch, std::int64_t site) const;

  ir::Builder* build_;
  std::int64_t capacity_;
  std::int64_t degree_;
  std::int64_t width_;
  ir::BufferId newest_epoch_;
  ir::BufferId breakpoints_;
  ir::BufferId epochs_;
  ir::BufferId segments_;
  ir::BufferId counters_;
  ir::BufferId front_;
};

}  // namespace kernelc::solve
