#include "compiler/gradient/shares.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "module/abi.hpp"
#include "support/error.hpp"

namespace kernelc::gradient {

using namespace ir;

Shares::Shares(Builder& build, std::map<std::int64_t, Reads> reads, const Targets& targets,
               Description& description)
    : build_(build), description_(description), real_(real_of(description)) {
  for (const std::int64_t input : targets.inputs) {
    // All the programs of a model must lay its shares out alike.
    reads[input].are_in_loop |= !description.is_kernel;
    declare(input, reads[input]);
  }
}

void Shares::declare(std::int64_t input, const Reads& reads) {
  const InputInfo& info = description_.inputs[input];
  const std::string target = gradient_names::target(description_, input);
  const auto add = [&](std::string name, DType type, Shape shape) {
    return add_result(description_, {.name = std::move(name), .type = type, .shape = std::move(shape)});
  };
  const auto share_of = [&](std::int64_t extent) {
    return add(gradient_names::share(target), part_type(info.type), {extent});
  };
  const auto places_of = [&](std::int64_t extent) {
    return add(gradient_names::places(target), DType::i64, {extent});
  };
  const std::optional<std::int64_t> size = fixed_size_of(info);
  const std::int64_t slots = std::ssize(reads.slots);
  if (size && (info.kind != InputInfo::Kind::array ||
               (is_small(info) && (reads.are_in_loop || *size <= 2 * slots)))) {
    dense_[input] = {share_of(*size), build_.add_buffer({real_, std::max<std::int64_t>(*size, 1)})};
  } else if (reads.are_in_loop) {
    const std::size_t room = description_.sizes.size();
    description_.sizes.push_back("room for " + target);
    if (description_.sizes.size() > abi::most_sizes)
      throw Error(fmt::format("a gradient can be by at most {} arrays and tables, less the named sizes",
                              abi::most_sizes));
    sparse_[input] = {share_of(named_extent(room)), places_of(named_extent(room)),
                      add(gradient_names::count(target), DType::i64, {}), build_.add_buffer({Type::i64, 1}),
                      room};
  } else if (slots > 0) {
    slotted_[input] = {share_of(slots), places_of(slots / reads.width), reads};
  }
}

Term Shares::room_of(const Sparse& sparse) const {
  return {build_, build_.access(Op::extent, Type::i64, static_cast<std::int64_t>(sparse.room))};
}

Term Shares::is_listed(const Sparse& sparse) const {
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
  for (const auto& [input, slotted] : slotted_) {
    if (!slotted.reads.are_certain) clear_rest(slotted);
  }
  for (const auto& [input, sparse] : sparse_) {
    build_.store(sparse.entries, build_.integer(0), build_.integer(0));
    only_if(build_, !is_listed(sparse),
            [&] { for_each(build_, room_of(sparse), [&](Term i) { write(sparse.share, i, zero); }); });
  }
}

void Shares::add(Value mark, std::int64_t input, Term position, Term adjoint) {
  const InputInfo& info = description_.inputs[input];
  const Term part = conjugated(adjoint.with(Op::isolate), position, info.type);
  if (info.kind == InputInfo::Kind::sum) {
    build_.access(Op::accumulate, Type::none, input, position, part.to(Type::f64));
  } else if (dense_.contains(input)) {
    add_dense(input, position, adjoint);
  } else {
    const Term own = info.has_rows() ? position - first_own_element(build_, description_, input) : position;
    const auto slotted = slotted_.find(input);
    slotted != slotted_.end() ? add_slotted(slotted->second, slotted->second.reads.slots.at(mark), own, part)
                              : add_sparse(sparse_.at(input), own, part);
  }
}

void Shares::add_dense(std::int64_t input, Term position, Term adjoint) {
  const BufferId sum = dense_.at(input).sum;
  const Term before(build_, build_.load(sum, position));
  build_.store(sum, position, before + conjugated(adjoint, position, description_.inputs[input].type));
}

void Shares::add_slotted(Slotted& slotted, std::int64_t slot, Term position, Term adjoint) {
  const std::int64_t width = slotted.reads.width;
  const auto filled = slotted.filled.lower_bound(slot / width * width);
  if (filled == slotted.filled.end() || *filled / width != slot / width)
    write(slotted.places, build_.integer(slot / width), position - static_cast<double>(slot % width));
  write(slotted.share, build_.integer(slot), adjoint);
  slotted.filled.insert(slot);
}

void Shares::clear_rest(Slotted slotted) {
  for (std::int64_t slot = 0; slot < std::ssize(slotted.reads.slots); ++slot) {
    if (!slotted.filled.contains(slot))
      add_slotted(slotted, slot, {build_, build_.integer(0)}, {build_, build_.real(real_, 0)});
  }
}

// Zeros are left out. Many come from attempts that were dropped, and their positions may mean nothing.
void Shares::add_sparse(const Sparse& sparse, Term position, Term adjoint) {
  const Term counts = !adjoint.is(0);
  const auto list = [&] {
    const Term entries(build_, build_.load(sparse.entries, position.like(0)));
    const Term fits = counts && entries < room_of(sparse);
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
  for (const auto& [input, slotted] : slotted_) clear_rest(slotted);
  for (const auto& [input, sparse] : sparse_)
    write(sparse.count, build_.integer(0), build_.load(sparse.entries, build_.integer(0)));
}

}  // namespace kernelc::gradient
