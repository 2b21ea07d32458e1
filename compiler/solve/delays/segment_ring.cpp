#include "compiler/solve/delays/segment_ring.hpp"

#include <set>

namespace kernelc::solve {
namespace {

using ir::Op;
using ir::Term;
using ir::Value;

constexpr std::int64_t hints = 8;

/// The last number from `low` up to `high` that has `begun`, or else `low`. The strides double until they
/// overshoot, so it is soon found if it is near `low`.
Term last_begun(lower::Flow& flow, Term low, Term high, const std::function<Term(Term)>& has_begun) {
  const lower::Flow::Frame frame(flow);
  const lower::Cell found(flow, low);
  const lower::Cell end(flow, high);
  const lower::Cell stride(flow, low.like(1));
  const lower::Cell goes_on(flow, low + 1 < high);
  const auto probe = [&](Value) {
    const Term next = *found + lesser(*stride, (*end - *found).with(Op::shift_right, low.like(1)));
    const Term is_begun = has_begun(next);
    found.set_if(is_begun, next);
    end.set_if(!is_begun, next);
    stride.set(*stride + *stride);
    goes_on.set(*found + 1 < *end);
  };
  flow.repeat(low.like(0), low.like(62), false, probe, goes_on.slot());
  return *found;
}

}  // namespace

/// The builder does not number what reads memory, so this remembers each search and each coefficient itself,
/// until the rings change.
class SegmentRing::Expansion : public ir::Rewriter {
 public:
  Expansion(const ir::Function& function, SegmentRing ring)
      : Rewriter(function), ring_(ring), written_{ring.breakpoints_, ring.epochs_, ring.segments_} {
    ring_.build_ = &build;
    for (ir::BufferId* buffer : {&ring_.newest_epoch_, &ring_.breakpoints_, &ring_.epochs_, &ring_.segments_,
                                 &ring_.counters_, &ring_.front_})
      *buffer = translate(*buffer);
  }

 private:
  [[nodiscard]] bool changes_rings(Value old) const {
    return source[old].op == Op::store && written_.contains(source[old].immediate);
  }

  ir::Values rewrite_loop(Value old) override {
    source.walk(source.control(old).body, [&](Value inner) {
      if (changes_rings(inner)) known_.clear();
    });
    return Rewriter::rewrite_loop(old);
  }

  Value rewrite(Value old, const ir::Node& node) override {
    if (changes_rings(old)) known_.clear();
    if (node.op != Op::epoch && node.op != Op::segment && node.op != Op::past) return build.add(node);
    const Term time(build, node[0]);
    if (node.op == Op::epoch) return epoch_at(time);
    if (node.op == Op::segment) return segment_at(time, {build, node[1]}, node.immediate);
    // A bound on the equations reads them at both ends of a step, with the ints of only one.
    const ir::Node& search = source[source[old][1]];
    const Term segment = search.op == Op::segment
                             ? segment_at(time, {build, translate(search[1])}, search.immediate)
                             : Term(build, node[1]);
    return evaluate(time, segment, {build, node[2]}, node.immediate);
  }

  Term once(Op op, Value a, Value b, const std::function<Value()>& make) {
    const auto found = known_.find({op, a, b});
    if (found != known_.end() && build.is_open(found->second.second)) return {build, found->second.first};
    const Value value = make();
    known_.insert_or_assign({op, a, b}, std::pair(value, build.position()));
    return {build, value};
  }

  Term epoch_at(Term time) {
    lower::Flow code(build, sites_);
    return once(Op::epoch, time, Value::none, [&] { return ring_.find_epoch(code, time); });
  }

  Term segment_at(Term time, Term epoch, std::int64_t site) {
    lower::Flow code(build, sites_);
    return once(Op::segment, time, epoch, [&] { return ring_.find_segment(code, time, epoch, site); });
  }

  Term evaluate(Term time, Term segment, Term channel, std::int64_t order) {
    const auto read = [&](Term place) {
      return once(Op::load, place, Value::none, [&] { return build.load(ring_.segments_, place); });
    };
    const Term per_length = read(ring_.place_of(segment) + 1);
    const Term fraction = (time - read(ring_.place_of(segment))) * per_length;
    Term sum = time.like(0);
    for (std::int64_t power = ring_.degree_; power >= order; --power) {
      Term term = read(ring_.place_of(segment, channel, power));
      for (std::int64_t k = 0; k < order; ++k) term = term * static_cast<double>(power - k);
      sum = power == ring_.degree_ ? term : fma(sum, fraction, term);
    }
    for (std::int64_t k = 0; k < order; ++k) sum = sum * per_length;
    return sum;
  }

  SegmentRing ring_;
  std::set<ir::BufferId> written_;
  lower::FaultSites sites_;
  std::map<std::tuple<Op, Value, Value>, std::pair<Value, ir::Builder::Position>> known_;
};

// The two segments with negative numbers lie after the ring.
SegmentRing::SegmentRing(ir::Builder& build, const lower::Past& past, ir::Type real, std::int64_t degree)
    : build_(&build),
      capacity_(past.capacity()),
      degree_(degree),
      width_(reals_for_each(past.channels(), degree)),
      newest_epoch_(past.newest),
      breakpoints_(past.breakpoints),
      epochs_(build.add_buffer({ir::Type::i64, 2 * capacity_})),
      segments_(build.add_buffer({real, (capacity_ - before_start) * width_})),
      counters_(build.add_buffer({ir::Type::i64, 1 + hints})),
      front_(build.add_buffer({real, 1})) {}

ir::Values SegmentRing::keep_alive() const {
  ir::Values loads;
  for (const ir::BufferId buffer : {newest_epoch_, breakpoints_, epochs_, segments_, counters_, front_})
    loads.push_back(build_->load(buffer, integer(0)));
  return loads;
}

ir::Function SegmentRing::expand(ir::Function function, const ir::Values& kept) const {
  function.body.yields = kept;
  return Expansion(function, *this).run();
}

void SegmentRing::clear() const {
  for (std::int64_t i = 0; i <= hints; ++i) build_->store(counters_, integer(i), integer(0));
}

void SegmentRing::set_hint(std::int64_t site, Value segment) const {
  build_->store(counters_, integer(1 + site % hints), segment);
}

Term SegmentRing::place_of(Term segment) const {
  return select(segment < 0, segment + static_cast<double>(capacity_ - before_start), in_ring(segment)) *
         static_cast<double>(width_);
}

Term SegmentRing::place_of(Term segment, Term channel, std::int64_t power) const {
  return place_of(segment) + channel * static_cast<double>(degree_ + 1) + static_cast<double>(2 + power);
}

Term SegmentRing::read(Term segment, double offset) const {
  return {*build_, build_->load(segments_, place_of(segment) + offset)};
}

void SegmentRing::set_span(Term segment, Term start, Term per_length) const {
  build_->store(segments_, place_of(segment), start);
  build_->store(segments_, place_of(segment) + 1, per_length);
}

void SegmentRing::set_coefficient(Term segment, Term channel, std::int64_t power, Value value) const {
  build_->store(segments_, place_of(segment, channel, power), value);
}

Term SegmentRing::of_epoch(Term epoch, double offset) const {
  return {*build_, build_->load(epochs_, in_ring(epoch) * 2 + offset)};
}

void SegmentRing::set_epoch(Term epoch, Term first_segment, Term order) const {
  build_->store(epochs_, in_ring(epoch) * 2, first_segment);
  build_->store(epochs_, in_ring(epoch) * 2 + 1, order);
}

Term SegmentRing::find_epoch(lower::Flow& flow, Term time) const {
  const Term newest(*build_, build_->load(newest_epoch_, integer(0)));
  const auto has_begun = [&](Term epoch) {
    return Term(*build_, build_->load(breakpoints_, in_ring(epoch))) <= time;
  };
  const Term oldest = greater(newest - static_cast<double>(capacity_), 0);
  return last_begun(flow, select(has_begun(newest), newest, oldest), newest, has_begun);
}

Term SegmentRing::find_segment(lower::Flow& flow, Term time, Term epoch, std::int64_t site) const {
  const Term is_newest = epoch.is(Term(*build_, build_->load(newest_epoch_, integer(0))));
  const Term own = greater(epoch, 1);
  const Term first = greater(first_segment_of(own), count() - static_cast<double>(capacity_));
  const Term end =
      select(is_newest, count(), first_segment_of(select(epoch > 0 && !is_newest, own + 1, own)));
  const Term is_in_ring = epoch > 0 && first < end && !(is_newest && time >= front());
  const auto has_begun = [&](Term segment) { return start_of(segment) <= time; };
  const Term hint =
      select(is_in_ring, greater(lesser(counter(1 + site % hints), end - 1), first), before_start);
  const Term found = last_begun(flow, select(is_in_ring && !has_begun(hint), first, hint),
                                select(is_in_ring, end, hint), has_begun);
  return select(is_in_ring || epoch.is(0), found, lower::Past::forecast);
}

}  // namespace kernelc::solve
