#include "compiler/fit/host_search.hpp"

#include "compiler/fit/best_fit.hpp"
#include "compiler/ir/interpreter.hpp"

namespace kernelc::fit {
namespace {

/// The headings of the notes through which the program speaks to its host.
enum class Message : std::int64_t { element, trial, converged, iterations };

/// It reads each digest from its only input.
ir::Function lower_search(const HostSearch& wanted, Numerics numerics) {
  ir::Builder build;
  lower::FaultSites sites;
  lower::Flow flow(build, sites);
  Algebra algebra(flow, false);
  const std::int64_t size = std::ssize(wanted.lower);
  const auto vector_of = [&](const std::vector<double>& values) {
    const Vector vector(algebra, std::ssize(values));
    for (std::int64_t i = 0; i < vector.size(); ++i) vector.set(algebra.integer(i), algebra.real(values[i]));
    return vector;
  };
  const auto tell = [&](Message message, Term position, Term value) {
    build.access(Op::note, ir::Type::none, static_cast<std::int64_t>(message), position, value);
  };
  const auto tell_point = [&](const Vector& point) {
    algebra.each(size, [&](Term index) { tell(Message::element, index, point[index]); });
  };
  const Term zero = algebra.integer(0);

  const Search::Rules rules{{vector_of(wanted.lower), vector_of(wanted.upper)},
                            algebra.real(wanted.tolerance),
                            algebra.integer(wanted.max_iterations),
                            numerics};
  std::vector<double> joined;
  for (const std::vector<double>& start : wanted.starts)
    joined.insert(joined.end(), start.begin(), start.end());
  const Vector starts = vector_of(joined);
  const Cell first = algebra.cell(zero);
  const auto start = [&] {
    return Vector(algebra, size, [&](Term index) { return starts[*first + index]; });
  };
  Search search(algebra, rules, start(), size);
  BestFit best(algebra, search);
  const Cell goes_on = algebra.cell(algebra.truth(true));
  flow.steps(goes_on.slot(), [&] {
    tell_point(search.trial());
    tell(Message::trial, zero, zero);
    search.advance([&](Term at) { return algebra.term(build.access(Op::input, ir::Type::f64, 0, at)); },
                   algebra.truth(true));
    flow.branch(search.has_ended(), [&] {
      best.consider(search);
      first.set(*first + algebra.integer(size));
      flow.branch(*first < algebra.integer(starts.size()), [&] { search.restart(start()); });
    });
    goes_on.set(!search.has_ended());
  });
  tell_point(best.estimate().point);
  tell(Message::converged, zero, best.has_converged());
  tell(Message::iterations, zero, search.iterations());
  return build.finish();
}

class Host : public ir::Interpreter {
 public:
  Host(const ir::Function& function, const Description& description, const abi::Launch& launch,
       std::function<void(const std::vector<double>&)> try_point)
      : Interpreter(function, description, launch, ir::MathsFamily::without_fma),
        try_point_(std::move(try_point)) {}

  HostSearch::End end;

 private:
  void see_note(const ir::Node& note) override {
    const ir::Scalar value = get(note[1]);
    switch (static_cast<Message>(note.immediate)) {
      case Message::element: end.point.at(get(note[0]).bits) = value.real(); break;
      case Message::trial: try_point_(end.point); break;
      case Message::converged: end.has_converged = value.bits != 0; break;
      case Message::iterations: end.iterations = value.bits; break;
    }
  }

  std::function<void(const std::vector<double>&)> try_point_;
};

}  // namespace

HostSearch::End HostSearch::run(const Description& model, const Trial& trial) const {
  std::vector<double> digest(DigestLayout{std::ssize(lower)}.size());
  const Description description{.inputs = {{.shape = {std::ssize(digest)}}}};
  const abi::Input input{.data = digest.data(), .stride = 0, .size = std::ssize(digest)};
  const abi::Launch launch{.inputs = &input, .samples = 1};
  const ir::Function function = lower_search(*this, Numerics(model));
  Host host(function, description, launch,
            [&](const std::vector<double>& point) { std::ranges::copy(trial(point), digest.begin()); });
  host.end.point = starts.front();
  host.run(function.body.nodes);
  return host.end;
}

}  // namespace kernelc::fit
