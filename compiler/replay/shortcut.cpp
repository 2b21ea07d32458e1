#include "compiler/replay/shortcut.hpp"

#include <algorithm>
#include <limits>

#include "compiler/host/module_source.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/toolchain/host_toolchain.hpp"
#include "support/large_stack.hpp"

namespace kernelc::replay {
namespace {

using ir::Op;
using ir::Term;
using ir::Type;
using ir::Value;
using ir::Values;

/// The words of the result. The last two checkpoints take turns.
enum Word : std::uint8_t { checkpoints_written, steps_to_next, first_checkpoint };

std::int64_t checkpoint_size(const Form& form) {
  std::int64_t size = std::ssize(form.parameters);
  for (const Form::Buffer& buffer : form.buffers) size += buffer.size;
  return size;
}

class CheckpointWriter : public ir::Rewriter {
 public:
  CheckpointWriter(const Form& form, Description& description)
      : Rewriter(form.function),
        form_(form),
        input_(std::ssize(description.inputs)),
        result_(std::ssize(description.results)),
        size_(checkpoint_size(form)) {
    for (const char* name : {checkpoint_interval, checkpoint_delay})
      description.inputs.push_back({.name = name, .type = DType::i64, .required = true});
    description.results.push_back(
        {.name = checkpoints_result, .type = DType::i64, .shape = {first_checkpoint + 2 * size_}});
    description.index_names();
  }

 private:
  // A lane that waits takes an iteration more, and the interpreter's never does.
  Value rewrite(Value /*old*/, const ir::Node& node) override {
    if (node.op == Op::note) return node[0];
    return node.op == Op::waits ? build.boolean(false) : build.add(node);
  }

  Values rewrite_loop(Value old) override {
    if (old != form_.steps) return Rewriter::rewrite_loop(old);
    const Term zero(build, build.integer(0));
    const Term interval(build, build.access(Op::input, Type::i64, input_, zero));
    Values initial = initial_values(old);
    initial.insert(initial.end(), {zero, build.access(Op::input, Type::i64, input_ + 1, zero)});
    Values results = repeat_as(old, initial, [&](Value index, const Values& all) {
      const Values carried(all.begin(), all.end() - 2);
      const Term written(build, all.end()[-2]);
      const Term steps_left(build, all.back());
      const Term is_due = steps_left.is(0);
      const auto write_now = [&] {
        write_checkpoint(
            written.with(Op::bit_and, zero.like(1)) * static_cast<double>(size_) + int{first_checkpoint},
            carried);
        return Values{};
      };
      build.branch(rarely(is_due), write_now, [] { return Values{}; });
      Values next = copy_iteration(old, index, carried);
      next.push_back(select(is_due, written + 1, written));
      next.push_back(select(is_due, interval, steps_left) - 1);
      return next;
    });
    write(build.integer(checkpoints_written), results.end()[-2]);
    write(build.integer(steps_to_next), results.back());
    results.resize(results.size() - 2);
    return results;
  }

  void write_checkpoint(Term first, const Values& carried) {
    const ir::Control& loop = source.control(form_.steps);
    Values values(loop.parameters.size(), build.integer(0));
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (uses[loop.parameters[i]] > 0) values[i] = translate(loop.initial[i]);
    }
    auto next = carried.begin();
    for (const std::size_t i : live_positions(form_.steps)) values[i] = *next++;
    std::int64_t offset = 0;
    for (const Value value : values) write(first + static_cast<double>(offset++), value);
    for (const Form::Buffer& buffer : form_.buffers) {
      const Term start = first + static_cast<double>(offset);
      build.loop(build.integer(0), build.integer(buffer.size), {build.boolean(true)},
                 [&](Value i, const Values& go) {
                   write(start + Term(build, i), build.load(translate(*buffer.id), i));
                   return go;
                 });
      offset += buffer.size;
    }
  }

  /// As the bits of an `ir::Scalar`.
  void write(Value word, Value value) {
    if (is_real(build.type(value))) value = build.bitcast(build.convert(value, Type::f64), Type::i64);
    if (build.type(value) == Type::boolean) value = build.select(value, build.integer(1), build.integer(0));
    build.access(Op::output, Type::none, result_, word, value, build.boolean(true));
  }

  const Form& form_;
  std::int64_t input_;
  std::int64_t result_;
  std::int64_t size_;
};

}  // namespace

std::string build_with_checkpoints(const Program& program, const Interruption& interruption) {
  const Isa isa = program.compilation->options().isa;
  std::string source;
  run_on_large_stack([&] {
    SampleProgram compiled{program.description};
    compiled.function = spread_over_lanes(
        drop_copies(passes::prune(CheckpointWriter(program.exact, compiled.description).run())));
    source = host::module_source(compiled, isa, tuning_here(isa));
  });
  return compile_host_source(source, isa, HostOutput::shared_object, {.interruption = interruption});
}

std::optional<Shortcut> find_shortcut(const Program& program, std::int64_t interval,
                                      const RunWithCheckpoints& run) {
  constexpr std::int64_t most_values_for_each_step = 256;
  constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  const std::int64_t size = checkpoint_size(program.exact);
  std::int64_t delay = 0;
  // Large checkpoints could cost far more than the steps between them, so the steps are counted first.
  if (size > most_values_for_each_step * interval) {
    const std::int64_t steps = never - run(never, interval)[steps_to_next];
    delay = std::max<std::int64_t>(steps - 2 * interval, 0);
  }
  const std::vector<std::int64_t> words = run(delay, interval);
  const std::int64_t wanted = words[checkpoints_written] - (interval == 1 ? 1 : 2);
  if (wanted < 0) return std::nullopt;
  Shortcut shortcut{.steps_taken = delay + wanted * interval};
  for (const std::int64_t bits : std::span(words).subspan(first_checkpoint + wanted % 2 * size, size))
    shortcut.checkpoint.emplace_back(ir::Scalar{bits});
  return shortcut;
}

}  // namespace kernelc::replay
