#include "compiler/replay/cause_tracker.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/replay/operands.hpp"

namespace kernelc::replay {

using ir::Op;
using ir::Value;

CauseTracker::CauseTracker(const Sample& sample)
    : Stepwise(sample, sample.program.annotated),
      causes_(function_.map(CausePointer())),
      of_results_(description_.results.size()) {
  for (const ir::Buffer& buffer : function_.buffers) in_buffers_.emplace_back(buffer.size);
}

void CauseTracker::move_to(const Checkpoint& checkpoint) {
  const Checkpoint before = save();
  restore(checkpoint);
  const auto review = [&](CausePointer& cause, ir::Type type, std::size_t i) {
    const bool holds =
        checkpoint[i] && before[i] &&
        (is_real(type) ? !std::isfinite(checkpoint[i]->real()) : checkpoint[i]->bits == before[i]->bits);
    if (!holds) cause.reset();
  };
  std::size_t next = 0;
  for (const Value value : form_.parameters) {
    if (value != Value::none) review(causes_[value], function_[value].type, next);
    ++next;
  }
  for (const auto& [id, size] : form_.buffers) {
    for (std::int64_t i = 0; id && i < size; ++i)
      review(in_buffers_[*id][i], function_.buffers[*id].type, next + i);
    next += size;
  }
}

bool CauseTracker::is_spoiled(Value value) const {
  return is_real(function_[value].type) && values_[value] && !std::isfinite(values_[value]->real());
}

const lower::Site* CauseTracker::site_of(Value value) const {
  const std::optional<std::size_t> number = function_.origins[value].site;
  if (!number) return nullptr;
  const lower::Site& site = sample_.program.map->sites[*number];
  return Quoter(sample_.program.compilation->sources()).is_users(site.span) ? &site : nullptr;
}

void CauseTracker::execute(Value value) {
  Stepwise::execute(value);
  const ir::Node& node = function_[value];
  if (node.op == Op::load) {
    causes_[value] = in_buffers_[node.immediate][get(node[0]).bits];
  } else if (node.op == Op::store) {
    if (get(node[2]).bits != 0) in_buffers_[node.immediate][get(node[0]).bits] = causes_[node[1]];
  } else if (node.op == Op::note && static_cast<lower::Note>(node.immediate) == lower::Note::as_written) {
    as_written_ = causes_[node[1]];
  } else if (node.op == Op::note && static_cast<lower::Note>(node.immediate) == lower::Note::as_stored) {
    const ir::Node& load = function_[node[1]];
    if (as_written_ && is_spoiled(node[1])) in_buffers_[load.immediate][get(load[0]).bits] = as_written_;
  } else if (node.op == Op::recall) {
    causes_[value] = in_scratch_[{node.immediate, get(node[0]).bits}];
  } else if (node.op == Op::output &&
             description_.results[node.immediate].kind == ResultInfo::Kind::scratch) {
    if (get(node[2]).bits != 0) in_scratch_[{node.immediate, get(node[0]).bits}] = causes_[node[1]];
  } else if (node.op == Op::output) {
    if (get(node[2]).bits != 0 && !of_results_[node.immediate])
      of_results_[node.immediate] = causes_[node[1]];
  } else if (node.type == ir::Type::i64) {
    causes_[value] = of_int(value);
  } else {
    causes_[value] = is_spoiled(value) ? of_real(value) : nullptr;
  }
  date(causes_[value]);
}

// Work on inputs alone is done at the start, wherever it is written. It happens when it is first used.
void CauseTracker::date(CausePointer& cause) const {
  if (!cause || cause->moment || !moment_ || cause->kind == Cause::Kind::input) return;
  Cause dated = *cause;
  dated.moment = moment_;
  cause = std::make_shared<Cause>(std::move(dated));
}

void CauseTracker::assign(const ir::Values& to, const ir::Values& from) {
  Stepwise::assign(to, from);
  handed_causes_.clear();
  for (const Value value : from) handed_causes_.push_back(causes_[value]);
  for (std::size_t i = 0; i < to.size(); ++i) {
    const bool is_answer = function_[to[i]].op == Op::result && is_spoiled(to[i]);
    causes_[to[i]] = is_answer ? settle(to[i], std::move(handed_causes_[i])) : std::move(handed_causes_[i]);
    date(causes_[to[i]]);
  }
}

CausePointer CauseTracker::passed_on_by(const ir::Node& node) const {
  if (node.op == Op::select) {
    // A result's NaN is replaced by the one NaN that all results have.
    const ir::Node& test = function_[node[0]];
    const bool is_same_nan = test.op == Op::equal && test[0] == test[1] && get(node[0]).bits == 0;
    return causes_[is_same_nan ? test[0] : node[get(node[0]).bits != 0 ? 1 : 2]];
  }
  // An infinity may be meant, and a NaN beside it is then what spoils the result.
  const auto rank = [&](Value operand) {
    const CausePointer& cause = causes_[operand];
    return cause ? std::tuple(false, !std::isnan(number(operand)), cause->serial)
                 : std::tuple(true, true, std::int64_t{0});
  };
  return node.operands().empty() ? nullptr : causes_[std::ranges::min(node.operands(), {}, rank)];
}

CausePointer CauseTracker::of_real(Value value) {
  const ir::Node& node = function_[value];
  if (node.op == Op::input || node.op == Op::element) {
    SpoiledInput read{node.immediate, 0, number(value)};
    for (const Value operand : node.operands()) read.element += get(operand).bits;
    const bool is_table = description_.inputs[node.immediate].is_fitted();
    if (is_table && !of_tables_.contains(node.immediate))
      of_tables_[node.immediate] = find_spoiled_source(sample_, node.immediate);
    if (const std::optional<SpoiledInput> input = is_table ? of_tables_[node.immediate] : read) {
      return std::make_shared<Cause>(Cause{.kind = Cause::Kind::input,
                                           .value = input->value,
                                           .element = input->element,
                                           .number = input->input,
                                           .serial = ++serial_});
    }
  }
  CausePointer cause = settle(value, passed_on_by(node));
  const bool is_new = can_evaluate(node.op) && std::ranges::none_of(node.operands(), [&](Value operand) {
                        return is_spoiled(operand);
                      });
  return cause || !is_new ? cause
                          : std::make_shared<Cause>(Cause{.value = number(value), .serial = ++serial_});
}

CausePointer CauseTracker::settle(Value value, CausePointer inherited) {
  const lower::Site* site = site_of(value);
  if (site == nullptr) return inherited;
  const ir::Origin& origin = function_.origins[value];
  const bool is_derivative = origin.part == ir::Origin::Part::derivative;
  if (inherited) {
    // One operation of the source may take many nodes, and its value is that of the last.
    const bool goes_on = inherited->site == site &&
                         (inherited->kind == Cause::Kind::derivative) == is_derivative &&
                         std::ranges::none_of(origin.operands, [&](Value operand) {
                           return operand != Value::none && causes_[operand] == inherited;
                         });
    const bool spoils_input =
        inherited->kind == Cause::Kind::input && std::isinf(inherited->value) && std::isnan(number(value));
    if (!goes_on && !spoils_input) return inherited;
  }
  return blame(value, {.kind = is_derivative ? Cause::Kind::derivative : Cause::Kind::operation});
}

CausePointer CauseTracker::of_int(Value value) {
  const ir::Node& node = function_[value];
  if (get(value).bits == 0) return nullptr;
  if (node.op == Op::select) {
    // A status that takes the place of another, as that of a lost past does, has its cause.
    const ir::Node& test = function_[node[0]];
    if (test.op == Op::equal && test[0] == node[2] && get(test[0]).bits != 0) return causes_[node[2]];
    if (function_.origins[value].part != ir::Origin::Part::fault) return passed_on_by(node);
    return blame(value, {.kind = Cause::Kind::fault, .number = get(value).bits});
  }
  const bool takes_status = node.op == Op::bit_and && !function_.origins[value].site &&
                            get(node[1]).bits == lower::FaultSites::status_mask;
  if (!takes_status) return nullptr;
  // A fault that is certain in its branch is a constant, and has only its number.
  return causes_[node[0]] ? causes_[node[0]]
                          : blame(value, {.kind = Cause::Kind::fault, .number = get(node[0]).bits});
}

CausePointer CauseTracker::blame(Value value, Cause cause) {
  cause.site = site_of(value);
  cause.value = number(value);
  cause.moment = moment_;
  cause.serial = ++serial_;
  if (cause.site != nullptr) {
    Operands operands = read_operands(sample_.program, function_.origins[value], values_);
    cause.operands = std::move(operands.shown);
    cause.element = operands.element;
    for (const Value operand : operands.values) {
      const CausePointer& earlier = causes_[operand];
      if (cause.kind == Cause::Kind::fault && !cause.earlier && earlier &&
          earlier->kind != Cause::Kind::solver && is_spoiled(operand)) {
        cause.earlier = earlier;
      }
    }
  }
  return std::make_shared<Cause>(std::move(cause));
}

}  // namespace kernelc::replay
