#include "compiler/fit/residuals.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/fit/triangle.hpp"
#include "module/fit.hpp"
#include "support/error.hpp"

namespace kernelc::fit {
namespace {

using lower::Tensor;

class Residuals {
 public:
  Residuals(const dsl::Fit& fit, lower::Lowering& lowering)
      : lowering_(lowering),
        build_(lowering.build),
        flow_(build_, lowering.sites),
        tensors_(flow_, lowering.spills),
        algebra_(flow_, std::ssize(fit.unknowns) <= most_unrolled),
        triangle_(algebra_, std::ssize(fit.unknowns)),
        cost_(algebra_.cell(algebra_.real(0))),
        observations_(algebra_.cell(algebra_.real(0))),
        size_(algebra_.cell(algebra_.real(0))) {}

  void add(const dsl::Fit::Match& match, const ValueOf& value_of) {
    const Tensor output = value_of(*match.output);
    const auto beside_output = [&](const dsl::Variable& variable) {
      Tensor value = value_of(variable);
      if (!value.shape.empty() && extents_of(value) != extents_of(output))
        refuse(*match.output, output, variable, value);
      return value;
    };
    const Tensor data = beside_output(*match.data);
    const Tensor deviation = match.deviation != nullptr ? beside_output(*match.deviation)
                                                        : tensors_.scalar(build_.real(lowering_.real, 1));
    const auto compare = [&](const std::function<Value(const Tensor&)>& element_of) {
      const ir::Values found = parts_of(element_of(output));
      ir::Values wanted = parts_of(element_of(data));
      const Term divisor(build_, parts_of(element_of(deviation))[0]);
      Term is_given = algebra_.truth(true);
      for (const Value part : wanted) is_given = is_given && algebra_.term(part).is(algebra_.term(part));
      wanted.resize(found.size(), divisor.like(0));
      for (std::size_t i = 0; i < found.size(); ++i)
        add_row(algebra_.term(found[i]), algebra_.term(wanted[i]), divisor, is_given);
    };
    if (output.is_sized()) {
      flow_.repeat(build_.integer(0), build_.integer(output.size()), output.size() <= 2, [&](Value position) {
        compare([&](const Tensor& tensor) { return tensors_.read(tensor, position); });
      });
      return;
    }
    tensors_.for_each_index(output.view->extents, [&](const ir::Values& indices) {
      compare([&](const Tensor& tensor) {
        return tensor.shape.empty() ? tensors_.read(tensor) : tensor.view->element(flow_, indices);
      });
    });
  }

  void write(lower::Interface& interface, Term rtol) {
    const Digest digest{triangle_.unknowns()};
    interface.declare(digest_result, ir::Type::f64, {digest.size()});
    const auto put = [&](Term position, Term value) {
      interface.write_element(digest_result, position, value);
    };
    algebra_.each(triangle_.entries().size(), [&](Term index) { put(index, triangle_.entries()[index]); });
    algebra_.each(digest.unknowns, [&](Term column) {
      put(algebra_.integer(digest.square(0)) + column, triangle_.column_square(column));
    });
    // A solver's errors are mostly far below its tolerance, and change smoothly besides.
    const Term accuracy = greater(rtol * 0.01, 2 * rtol.epsilon()).to(ir::Type::f64);
    put(algebra_.integer(digest.cost()), *cost_);
    put(algebra_.integer(digest.observations()), *observations_);
    put(algebra_.integer(digest.noise()), *size_ * square(accuracy));
    interface.write(cost_result, tensors_.scalar(*cost_));
  }

 private:
  static constexpr std::int64_t most_unrolled = 12;

  ir::Values extents_of(const Tensor& value) {
    if (!value.is_sized()) return value.view->extents;
    ir::Values extents;
    for (const std::int64_t extent : value.shape) extents.push_back(build_.integer(extent));
    return extents;
  }

  std::string shape_of(const Tensor& value) {
    std::vector<std::string> names;
    for (const Value extent : extents_of(value)) {
      const auto size = std::ranges::find(lowering_.sizes, extent, &lower::Rows::count);
      names.push_back(build_.known(extent)            ? std::to_string(build_.known(extent)->bits)
                      : size != lowering_.sizes.end() ? lowering_.description.sizes.at(size->size)
                                                      : "?");
    }
    return names.empty() ? "is a scalar" : fmt::format("has the shape [{}]", fmt::join(names, ", "));
  }

  [[noreturn]] void refuse(const dsl::Variable& output, const Tensor& found, const dsl::Variable& other,
                           const Tensor& given) {
    throw Error(
        fmt::format("--match: `{}` {}, but `{}` {}\n  hint: give them one size, as in `param times[n]`, "
                    "`param seen[n]` and `output y = x at times`",
                    output.name, shape_of(found), other.name, shape_of(given)));
  }

  /// One real, or two.
  ir::Values parts_of(Value element) {
    if (build_.type(element) == ir::Type::i64) element = build_.convert(element, lowering_.real);
    return build_.parts({&element, 1});
  }

  void add_row(Term found, Term wanted, Term divisor, Term is_given) {
    const bool divides = divisor != Value(divisor.like(1));
    const Term residual = divides ? (found - wanted) / divisor : found - wanted;
    const auto widened = [&](Value value) {
      return select(is_given, algebra_.term(value).with(Op::hold).to(ir::Type::f64), 0);
    };
    const Vector row(algebra_, triangle_.unknowns() + 1);
    for (std::int64_t i = 0; i < triangle_.unknowns(); ++i) {
      const std::int64_t direction = lowering_.direction_of_unknown.at(i);
      row.set(algebra_.integer(i),
              widened(build_.access(Op::derivative, residual.type(), direction, residual)));
    }
    const Term own = widened(residual);
    const Term size = widened(divides ? found / divisor : found);
    row.set(algebra_.integer(triangle_.unknowns()), own);
    triangle_.add_row(row, algebra_.real(1), algebra_.integer(0));
    cost_.set(multiply_add(own, own, *cost_));
    size_.set(multiply_add(size, size, *size_));
    observations_.set_if(is_given, *observations_ + 1);
  }

  lower::Lowering& lowering_;
  ir::Builder& build_;
  lower::Flow flow_;
  lower::Tensors tensors_;
  Algebra algebra_;
  Triangle triangle_;
  Cell cost_;
  Cell observations_;
  Cell size_;  ///< the squared length of the outputs
};

}  // namespace

void write_residuals(const dsl::Fit& fit, lower::Lowering& lowering, lower::Interface& interface,
                     const ValueOf& value_of, Value rtol) {
  Residuals residuals(fit, lowering);
  for (const dsl::Fit::Match& match : fit.matches) residuals.add(match, value_of);
  residuals.write(interface, {lowering.build, rtol});
}

}  // namespace kernelc::fit
