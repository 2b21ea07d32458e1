#include "compiler/gradient/tangent_sums.hpp"

#include "compiler/gradient/shares.hpp"
#include "compiler/ir/rewriter.hpp"

namespace kernelc::gradient {
namespace {

using namespace ir;

class TangentSummer : private Rewriter {
 public:
  TangentSummer(SampleProgram& marked, const Targets& targets, std::int64_t tangents)
      : Rewriter(marked.function),
        description_(marked.description),
        shares_(build, {}, targets, description_),
        tangents_(tangents),
        sums_(build.add_buffer({Type::f64, tangents})) {}

  Function sum() {
    for (std::int64_t direction = 0; direction < tangents_; ++direction)
      build.store(sums_, build.integer(direction), build.real(Type::f64, 0));
    return run();
  }

 private:
  /// The element that a direction moves, and how fast.
  struct Seed {
    std::int64_t input;
    Value position;
    Value rate;
  };

  Term term(Value value) { return {build, value}; }

  Value rewrite(Value old, const Node& node) override {
    if (node.op == Op::wrt) return node[0];
    if (node.op == Op::objective) return weigh(term(node[0]), term(node[1]));
    // The lowering has put each of these right on its `wrt`.
    if (node.op == Op::vary && node.immediate < tangents_) {
      const Node& mark = source[source[old][0]];
      seeds_.emplace(node.immediate, Seed{mark.immediate, translate(mark[1]), node[1]});
    }
    // That comes with the status, after every objective.
    if (node.op == Op::output && description_.results[node.immediate].name == gradient_names::is_undefined)
      give_shares(term(node[1]));
    return build.add(node);
  }

  // A cotangent of 0 leaves out even a NaN.
  Value weigh(Term value, Term cotangent) {
    for (std::int64_t direction = 0; direction < tangents_; ++direction) {
      const Term slope = term(build.access(Op::derivative, value.type(), direction, value)).with(Op::isolate);
      const Term before = term(build.load(sums_, build.integer(direction)));
      build.store(sums_, build.integer(direction),
                  fma(cotangent.to(Type::f64), select(!cotangent.is(0), slope, 0).to(Type::f64), before));
    }
    return value;
  }

  void give_shares(Term is_undefined) {
    shares_.begin();
    for (const auto& [direction, seed] : seeds_) {
      const Term sum = term(build.load(sums_, build.integer(direction)));
      shares_.add_dense(seed.input, term(seed.position),
                        (sum / term(seed.rate).to(Type::f64)).to(build.type(seed.rate)));
    }
    shares_.end(is_undefined);
  }

  Description& description_;
  Shares shares_;
  std::int64_t tangents_;
  BufferId sums_;  ///< in f64, since a rate may take them beyond f32
  std::map<std::int64_t, Seed> seeds_;
};

}  // namespace

SampleProgram sum_tangents(SampleProgram marked, const Targets& targets, std::int64_t tangents) {
  Function function = TangentSummer(marked, targets, tangents).sum();
  return {std::move(marked.description), std::move(function)};
}

}  // namespace kernelc::gradient
