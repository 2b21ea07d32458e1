#include "compiler/gradient/shares.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "module/abi.hpp"
#include "support/error.hpp"

namespace kernelc::gradient {

using namespace ir;

Shares::ReadsByInput Shares::reads_in(const AdjointFlow& adjoints) {
  const Function& marked = adjoints.function;
  const Nesting& nesting = adjoints.nesting;
  ReadsByInput reads;
  marked.walk(marked.body, [&](Value value) {
    if (marked[value].op != Op::wrt || !adjoints.is_active(value)) return;
    Reads& own = reads[marked[value].immediate];
    ++own.count;
    for (Value around = nesting.around(value); around != Value::none; around = nesting.around(around)) {
      own.are_in_loop |= marked[around].op != Op::branch;
    }
  });
  return reads;
}

Shares::Shares(Builder& build, ReadsByInput reads, const Targets& targets, Description& description)
    : build_(build), description_(description), real_(real_of(description)) {
  // All the programs of a model must lay its shares out alike.
  for (const std::int64_t input : targets.inputs)
    declare(input, reads[input].count, !description.is_kernel || reads[input].are_in_loop);
}

void Shares::declare(std::int64_t input, std::int64_t reads, bool is_read_in_loop) {
  const InputInfo& info = description_.inputs[input];
  const std::string target = gradient_names::target(description_, input);
  const auto add = [&](std::string name, DType type, Shape shape) {
    return add_result(description_, {.name = std::move(name), .type = type, .shape = std::move(shape)});
  };
  const std::optional<std::int64_t> size = fixed_size_of(info);
  if (size &&
      (info.kind != InputInfo::Kind::array || (is_small(info) && (is_read_in_loop || *size <= 2 * reads)))) {
    dense_[input] = {add(gradient_names::share(target), part_type(info.type), {*size}),
                     build_.add_buffer({real_, std::max<std::int64_t>(*size, 1)})};
    return;
  }
  if (reads == 0 && !is_read_in_loop) return;
  const std::int64_t room = is_read_in_loop ? named_extent(description_.sizes.size()) : reads;
  if (is_read_in_loop) description_.sizes.push_back("room for " + target);
  if (description_.sizes.size() > abi::most_sizes)
    throw Error(fmt::format("a gradient can be by at most {} arrays and tables, less the named sizes",
                            abi::most_sizes));
  sparse_[input] = {add(gradient_names::share(target), part_type(info.type), {room}),
                    add(gradient_names::places(target), DType::i64, {room}),
                    add(gradient_names::count(target), DType::i64, {}), build_.add_buffer({Type::i64, 1}),
                    room};
}

Term Shares::room_of(const Sparse& sparse) const {
  if (sparse.room >= 0) return {build_, build_.integer(sparse.room)};
  return {build_,
          build_.access(Op::extent, Type::i64, static_cast<std::int64_t>(size_named_by(sparse.room)))};
}

Term Shares::is_listed(const Sparse& sparse) const {
  if (sparse.room >= 0) return {build_, build_.boolean(true)};
  const auto is_kept = [&](std::int64_t result) {
    return Term(build_, build_.access(Op::is_kept, Type::boolean, result));
  };
  return is_kept(sparse.places) || !is_kept(sparse.share);
}

void Shares::write(std::int64_t result, Value position, Value value, Value where) {
  build_.access(Op::output, Type::none, result, position, value,
                where != Value::none ? where : build_.boolean(true));
}

void Shares::begin() {
  const Value zero = build_.real(real_, 0);
  for (const auto& [input, dense] : dense_) {
    for_each(build_, build_.integer(build_.function().buffers[dense.sum].size),
             [&](Term i) { build_.store(dense.sum, i, zero); });
  }
  for (const auto& [input, sparse] : sparse_) {
    build_.store(sparse.entries, build_.integer(0), build_.integer(0));
    only_if(build_, !is_listed(sparse),
            [&] { for_each(build_, room_of(sparse), [&](Term i) { write(sparse.share, i, zero); }); });
  }
}

void Shares::add(std::int64_t input, Term position, Term adjoint) {
  const InputInfo& info = description_.inputs[input];
  const Term part = conjugated(adjoint.with(Op::isolate), position, info.type);
  if (info.kind == InputInfo::Kind::sum) {
    build_.access(Op::accumulate, Type::none, input, position, part.to(Type::f64));
  } else if (const auto dense = dense_.find(input); dense != dense_.end()) {
    const Term before(build_, build_.load(dense->second.sum, position));
    build_.store(dense->second.sum, position, before + conjugated(adjoint, position, info.type));
  } else {
    add_sparse(sparse_.at(input),
               info.has_rows() ? position - first_own_element(build_, description_, input) : position, part);
  }
}

// Zeros are left out. Many come from attempts that were dropped, and their positions may mean nothing.
void Shares::add_sparse(const Sparse& sparse, Term position, Term adjoint) {
  const Term counts = !adjoint.is(0);
  const auto list = [&] {
    const Term entries(build_, build_.load(sparse.entries, position.like(0)));
    const Term fits = sparse.room >= 0 ? counts : counts && entries < room_of(sparse);
    write(sparse.places, entries, position, fits);
    write(sparse.share, entries, adjoint, fits);
    build_.store(sparse.entries, position.like(0), select(counts, entries + 1, entries));
    return Values{};
  };
  const auto add_in_place = [&] {
    const Term at = select(counts, position, 0).with(Op::stale);
    write(sparse.share, at, Term(build_, build_.access(Op::recall, real_, sparse.share, at)) + adjoint,
          counts);
    return Values{};
  };
  build_.branch(is_listed(sparse), list, add_in_place);
}

void Shares::end(Term is_undefined) {
  for (const auto& [input, dense] : dense_) {
    for_each(build_, build_.integer(description_.results[dense.share].shape[0]), [&](Term i) {
      const Term sum = Term(build_, build_.load(dense.sum, i)).with(Op::isolate);
      // A NaN's sign and payload may differ between lanes.
      write(dense.share, i,
            select(!is_undefined && sum.is(sum), sum, std::numeric_limits<double>::quiet_NaN()));
    });
  }
  for (const auto& [input, sparse] : sparse_)
    write(sparse.count, build_.integer(0), build_.load(sparse.entries, build_.integer(0)));
}

}  // namespace kernelc::gradient
