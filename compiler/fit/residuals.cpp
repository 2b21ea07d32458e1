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
        data_(algebra_.cell(algebra_.real(0))),
        magnitude_(algebra_.cell(algebra_.real(0))) {}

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
    const std::int64_t parts = is_complex(output.type) ? 2 : 1;
    const bool has_rows = !output.is_sized();
    // Where the data decide the first extent, an index stands for all that follows it.
    const std::int64_t width = has_rows ? element_count({output.shape.begin() + 1, output.shape.end()}) : 1;
    const Term count = has_rows ? algebra_.term(output.view->extents[0]) : algebra_.integer(output.size());
    in_blocks(count, width * parts, [&](Term index, ir::BufferId block, Term first_row) {
      flow_.repeat(index.like(0), algebra_.integer(width), width <= 2, [&](Value column) {
        ir::Values indices = {index};
        if (has_rows && output.shape.size() > 1)
          std::ranges::copy(tensors_.unflatten({output.shape.begin() + 1, output.shape.end()}, column),
                            back_inserter(indices));
        const auto read = [&](const Tensor& tensor) {
          return parts_of(tensor.is_sized() ? tensors_.read(tensor, index)
                                            : tensor.view->element(flow_, indices));
        };
        const ir::Values found = read(output);
        const ir::Values wanted = read(data);
        compare(found, wanted, algebra_.term(read(deviation)[0]), block,
                first_row + algebra_.term(column) * algebra_.integer(parts));
      });
    });
  }

  void write(lower::Interface& interface, Term rtol) {
    const DigestLayout layout{triangle_.unknowns()};
    interface.declare(digest_result, ir::Type::f64, {layout.size()});
    const auto put = [&](Term position, Term value) {
      interface.write_element(digest_result, position, value);
    };
    algebra_.each(triangle_.entries().size(), [&](Term index) { put(index, triangle_.entries()[index]); });
    algebra_.each(layout.unknowns, [&](Term column) {
      put(algebra_.integer(layout.square(0)) + column, triangle_.column_square(column));
    });
    // Squares that underflow would pass for an exact fit.
    const Term is_too_small = *magnitude_ > 0 && *magnitude_ < 1e-140;
    put(algebra_.integer(layout.cost()), *cost_);
    put(algebra_.integer(layout.observations()), *observations_);
    put(algebra_.integer(layout.data()), select(is_too_small, algebra_.real(infinity), *data_));
    put(algebra_.integer(layout.terms()), algebra_.real(0));
    put(algebra_.integer(layout.tolerances()), rtol.to(ir::Type::f64) * *observations_);
    interface.write(cost_result, tensors_.scalar(*cost_));
  }

 private:
  // The code for a block of rows grows as the square of this.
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

  /// Has `fill` write `rows` rows for each index, and adds those to the triangle a block at a time.
  void in_blocks(Term count, std::int64_t rows,
                 const std::function<void(Term index, ir::BufferId block, Term first_row)>& fill) {
    constexpr std::int64_t usual_rows = 32;
    const Term length =
        algebra_.integer(std::max<std::int64_t>(1, usual_rows / std::max<std::int64_t>(rows, 1)));
    const ir::BufferId block =
        build_.add_buffer({ir::Type::f64, build_.known(length)->bits * rows * (triangle_.unknowns() + 1)});
    const Term blocks = (count + length - 1) / length;
    flow_.repeat(count.like(0), blocks, blocks == Value(count.like(1)), [&](Value number) {
      const Term first = algebra_.term(number) * length;
      const Term filled = lesser(count - first, length);
      flow_.repeat(count.like(0), filled, false, [&](Value place) {
        fill(first + algebra_.term(place), block, algebra_.term(place) * algebra_.integer(rows));
      });
      triangle_.add_rows(block, filled * algebra_.integer(rows));
    });
  }

  /// Writes a row of the block for each part. That of a missing value is 0.
  void compare(const ir::Values& found, ir::Values wanted, Term deviation, ir::BufferId block, Term row) {
    Term is_given = !abs(deviation).is(infinity);
    for (const Value part : wanted) is_given = is_given && algebra_.term(part).is(algebra_.term(part));
    wanted.resize(found.size(), deviation.like(0));
    const auto weighted = [weight = deviation.like(1) / deviation](Term value) {
      return weight == Value(weight.like(1)) ? value : value * weight;
    };
    const auto widened = [&](Value value) {
      return select(is_given, algebra_.term(value).with(Op::hold).to(ir::Type::f64), 0);
    };
    const std::int64_t unknowns = triangle_.unknowns();
    for (std::size_t part = 0; part < found.size(); ++part, row = row + 1) {
      const Term residual = weighted(algebra_.term(found[part]) - algebra_.term(wanted[part]));
      const Term first = row * algebra_.integer(unknowns + 1);
      for (std::int64_t i = 0; i < unknowns; ++i) {
        const Value slope =
            build_.access(Op::derivative, residual.type(), lowering_.direction_of_unknown.at(i), residual);
        build_.store(block, first + algebra_.integer(i), widened(slope));
      }
      const Term own = widened(residual);
      const Term datum = widened(weighted(algebra_.term(wanted[part])));
      build_.store(block, first + algebra_.integer(unknowns), own);
      cost_.set(multiply_add(own, own, *cost_));
      data_.set(multiply_add(datum, datum, *data_));
      magnitude_.set(*magnitude_ + abs(datum));
      observations_.set(*observations_ + select(is_given, algebra_.real(1), 0));
    }
  }

  lower::Lowering& lowering_;
  ir::Builder& build_;
  lower::Flow flow_;
  lower::Tensors tensors_;
  Algebra algebra_;
  Triangle triangle_;
  Cell cost_;
  Cell observations_;
  Cell data_;       ///< their squared length
  Cell magnitude_;  ///< the sum of their sizes
};

}  // namespace

void write_residuals(const dsl::Fit& fit, lower::Lowering& lowering, lower::Interface& interface,
                     const ValueOf& value_of, Value rtol) {
  Residuals residuals(fit, lowering);
  for (const dsl::Fit::Match& match : fit.matches) residuals.add(match, value_of);
  residuals.write(interface, {lowering.build, rtol});
}

}  // namespace kernelc::fit
