#include "compiler/gradient/objective.hpp"

#include "compiler/gradient/layout.hpp"
#include "compiler/gradient/linear_splines.hpp"
#include "compiler/gradient/probes.hpp"
#include "compiler/ir/phases.hpp"
#include "compiler/ir/rewriter.hpp"
#include "module/status.hpp"

namespace kernelc::gradient {
namespace {

using namespace ir;

class ObjectiveMarker : private Rewriter {
 public:
  ObjectiveMarker(const SampleProgram& model, const Targets& targets, bool is_reversed)
      : Rewriter(model.function),
        model_(model.description),
        targets_(targets),
        is_reversed_(is_reversed),
        description_(model_) {
    declare_results();
    for (const std::int64_t input : find_linear_splines(model, targets))
      description_.inputs[input].is_unread = true;
    for (const std::int64_t input : targets.inputs) {
      const InputInfo& info = model_.inputs[input];
      if (info.kind != InputInfo::Kind::array && !info.is_fitted()) continue;
      sums_[input] = std::ssize(description_.inputs);
      description_.inputs.push_back({.name = gradient_names::sum(gradient_names::target(model_, input)),
                                     .kind = InputInfo::Kind::sum,
                                     .type = is_complex(info.type) ? DType::c128 : DType::f64,
                                     .source = static_cast<int>(input)});
    }
  }

  SampleProgram mark() {
    if (!model_.is_kernel && is_reversed_) probes_.emplace(build, description_, targets_);
    for (const Phases::Task& task : Phases(source).tasks) {
      if (sums_.contains(task.number) && model_.inputs[task.number].kind == InputInfo::Kind::table)
        add_task(task);
    }
    for (const BufferId flag : {has_cotangent_, has_nan_}) build.store(flag, zero(), build.boolean(false));
    Function function = run();
    return {std::move(description_), std::move(function)};
  }

 private:
  Term term(Value value) { return {build, value}; }
  Term zero() { return term(build.integer(0)); }

  void declare_results() {
    description_.results.clear();
    for (std::int64_t i = 0; i < std::ssize(model_.results); ++i) {
      const ResultInfo& info = model_.results[i];
      if (targets_.results.contains(i)) {
        positions_[i] = add_result(description_, {gradient_names::cotangent(info.name),
                                                  ResultInfo::Kind::cotangent, info.type, info.shape});
        if (targets_.gives_results)
          values_[i] =
              add_result(description_,
                         {.name = gradient_names::result(info.name), .type = info.type, .shape = info.shape});
      } else if (info.name == "status" ||
                 (!model_.is_kernel && (info.name == "accepted" || info.name == "rejected"))) {
        positions_[i] = add_result(description_, info);
      }
    }
    is_undefined_ = add_result(description_, {.name = gradient_names::is_undefined, .type = DType::boolean});
  }

  // It holds what the table's own task reads from outside, so that no adjoint leaves it.
  void add_task(const Phases::Task& task) {
    is_in_task_ = true;
    only_if(build, build.access(Op::task, Type::boolean, sums_.at(task.number)),
            [&] { copy_nodes(task.region); });
    is_in_task_ = false;
  }

  Value rewrite(Value /*old*/, const Node& node) override {
    switch (node.op) {
      case Op::element:
        return targets_.inputs.contains(node.immediate) ? mark_element(node) : build.add(node);
      case Op::wrt: return probed(build.add(node));
      case Op::task: return is_in_task_ ? build.boolean(true) : build.add(node);
      case Op::publish:
      case Op::demand: return is_in_task_ ? node[0] : build.add(node);
      case Op::fill: return is_in_task_ ? weigh_entry(node) : build.add(node);
      case Op::is_kept:
        if (!positions_.contains(node.immediate)) return build.boolean(false);
        return build.access(Op::is_kept, Type::boolean, positions_.at(node.immediate));
      case Op::output: write(node); return node[0];
      case Op::waits: return is_reversed_ ? build.boolean(false) : build.add(node);
      default: return build.add(node);
    }
  }

  Value mark_element(const Node& node) {
    const Term position = term(node[0]) + term(node[1]) + term(node[2]);
    const std::int64_t target = is_in_task_ ? sums_.at(node.immediate) : node.immediate;
    const Value value =
        description_.inputs[node.immediate].is_unread ? build.real(node.type, 0) : build.add(node);
    const Value mark = build.access(Op::wrt, node.type, target, value, position);
    return is_in_task_ ? mark : probed(mark);
  }

  Value probed(Value mark) { return probes_ ? probes_->moving(mark) : mark; }

  Value weigh_entry(const Node& fill) {
    const Term sum =
        term(build.access(Op::element, Type::f64, sums_.at(fill.immediate), fill[0], zero(), zero()));
    const Term cotangent = conjugated(sum, term(fill[0]), model_.inputs[fill.immediate].type);
    return build.access(Op::objective, Type::none, 0, fill[1], cotangent.to(build.type(fill[1])));
  }

  void write(Node output) {
    const ResultInfo& info = model_.results[output.immediate];
    if (!positions_.contains(output.immediate)) return;
    if (const auto value = values_.find(output.immediate); value != values_.end())
      build.add({Op::output, Type::none, output.slots, value->second});
    const bool has_cotangent = targets_.results.contains(output.immediate);
    output.immediate = positions_.at(output.immediate);
    if (has_cotangent) return weigh(output, info.type);
    build.add(output);
    if (info.name != "status") return;
    const Term has_failed = term(output[1]) >= static_cast<double>(Status::max_steps);
    const Term is_undefined =
        (has_failed && term(build.load(has_cotangent_, zero()))) || term(build.load(has_nan_, zero()));
    build.access(Op::output, Type::none, is_undefined_, zero(), is_undefined, build.boolean(true));
  }

  void weigh(const Node& output, DType type) {
    only_if(build, build.access(Op::is_kept, Type::boolean, output.immediate), [&] {
      const Term value = term(output[1]);
      const Value position = build.known(output[0]) ? output[0] : build(Op::stale, output[0]);
      const Term cotangent = term(build.access(Op::recall, value.type(), output.immediate, position));
      build.access(Op::objective, Type::none, 0, value, conjugated(cotangent, term(output[0]), type));
      const Term number = value.with(Op::isolate);
      // The forward sweep seldom needs the cotangent, which is a gather.
      only_if(build, !number.is(number) || !term(build.load(has_cotangent_, zero())), [&] {
        const Term counts = !term(build.access(Op::recall, value.type(), output.immediate, position)).is(0);
        raise(has_cotangent_, counts);
        raise(has_nan_, counts && !number.is(number));
      });
    });
  }

  void raise(BufferId flag, Term condition) {
    build.store(flag, zero(), term(build.load(flag, zero())) || condition);
  }

  const Description& model_;
  const Targets& targets_;
  bool is_reversed_;
  Description description_;
  std::map<std::int64_t, std::int64_t> positions_;  ///< of the results that stay, or of their cotangents
  std::map<std::int64_t, std::int64_t> values_;     ///< of those with cotangents, if they stay too
  std::map<std::int64_t, std::int64_t> sums_;
  std::optional<Probes> probes_;
  std::int64_t is_undefined_ = 0;
  const BufferId has_cotangent_ = build.add_buffer({Type::boolean, 1});
  const BufferId has_nan_ = build.add_buffer({Type::boolean, 1});
  bool is_in_task_ = false;
};

}  // namespace

SampleProgram mark_objective(const SampleProgram& model, const Targets& targets, bool is_reversed) {
  return ObjectiveMarker(model, targets, is_reversed).mark();
}

}  // namespace kernelc::gradient
