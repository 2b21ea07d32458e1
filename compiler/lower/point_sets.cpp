#include "compiler/lower/point_sets.hpp"

#include <array>
#include <bit>
#include <sstream>

#include "compiler/lower/random.hpp"

namespace kernelc::lower {

std::string_view embedded_table(std::string_view name);

namespace {

using ir::Term;

/// An int as 64 bits, whose arithmetic wraps.
struct Word {
  Word(ir::Builder& builder, Value value) : build(&builder), term(builder, value) {}

  [[nodiscard]] Word with(Op op, Word other) const { return {*build, term.with(op, other.term)}; }
  [[nodiscard]] Word like(std::uint64_t bits) const {
    return {*build, build->integer(static_cast<std::int64_t>(bits))};
  }
  Word operator+(Word other) const { return with(Op::add, other); }
  Word operator*(Word other) const { return with(Op::multiply, other); }
  Word operator^(Word other) const { return with(Op::bit_xor, other); }
  Word operator|(Word other) const { return with(Op::bit_or, other); }
  Word operator&(Word other) const { return with(Op::bit_and, other); }
  Word operator*(std::uint64_t bits) const { return *this * like(bits); }
  Word operator&(std::uint64_t bits) const { return *this & like(bits); }
  Word operator<<(int places) const { return with(Op::shift_left, like(places)); }
  Word operator>>(int places) const { return with(Op::shift_right, like(places)); }

  ir::Builder* build;
  Term term;
};

Word mixed(Word x) {
  x.term = mixed_bits(*x.build, x.term);
  return x;
}

using Directions = std::array<std::uint64_t, sobol_digits>;

/// Sobol's recurrence, from a line of the table.
Directions directions_from(const std::string& line) {
  std::istringstream numbers(line);
  std::uint64_t polynomial = 1;
  numbers >> polynomial;
  const int degree = static_cast<int>(std::bit_width(polynomial)) - 1;
  Directions odd{};
  odd.fill(1);
  for (int i = 0; i < degree; ++i) numbers >> odd.at(i);
  for (int i = degree; degree > 0 && i < sobol_digits; ++i) {
    odd.at(i) = odd.at(i - degree);
    for (int back = 1; back <= degree; ++back)
      odd.at(i) ^= (polynomial >> (degree - back) & 1) * (odd.at(i - back) << back);
  }
  for (int i = 0; i < sobol_digits; ++i) odd.at(i) <<= sobol_digits - 1 - i;
  return odd;
}

// Owen's scramble flips each digit at random, by the digits before it. One hash of the digits so far has a
// random bit for each node of the next four levels of that tree.
Word owen_scrambled(Flow& flow, Word digits, Word key) {
  constexpr int levels = 4;
  const Flow::Frame frame(flow);
  const Flow::Slot result = flow.add_slot(digits.like(0).term);
  flow.repeat(digits.like(0).term, digits.like(sobol_digits / levels).term, false, [&](Value turn) {
    const Word marked = digits | digits.like(std::uint64_t{1} << sobol_digits);
    const Word rest(flow.build, Term(flow.build, turn) * -levels + (sobol_digits - levels));
    const Word path = marked.with(Op::shift_right, rest);
    const Word flips = mixed(mixed((path >> levels) + key) ^ key);
    Word flipped = path & ((1 << levels) - 1);
    const Word leaf = flipped | digits.like(1 << levels);
    for (int level = 0; level < levels; ++level)
      flipped = flipped ^ ((flips.with(Op::shift_right, leaf >> (level + 1)) & 1) << level);
    flow[result] = ((Word(flow.build, flow[result]) << levels) | flipped).term;
  });
  return {flow.build, flow[result]};
}

// A Feistel network between the even and the odd bits permutes the numbers up to the next power of 2.
// Applying it until the result is in range permutes those below `count`.
Term permuted(Flow& flow, Term index, Term count, Word key) {
  constexpr int rounds = 8;
  Word all(flow.build, count - 1);
  for (int places = 1; places < 64; places *= 2) all = all | (all >> places);
  const Word even = all & 0x5555555555555555;
  const Flow::Frame frame(flow);
  const Flow::Slot place = flow.add_slot(index);
  const Flow::Slot is_outside = flow.add_slot(flow.build.boolean(true));
  const auto pass = [&](Value) {
    Word x(flow.build, flow[place]);
    for (std::uint64_t round = 0; round < rounds; ++round) {
      const Word source = round % 2 == 0 ? even : all ^ even;
      x = x ^ (mixed((x & source) + key + key.like(round * 0x9E3779B97F4A7C15)) & (all ^ source));
    }
    flow[place] = x.term;
    flow[is_outside] = x.term >= count;
  };
  flow.repeat(count.like(0), count, false, pass, is_outside);
  return {flow.build, flow[place]};
}

}  // namespace

ir::BufferId add_sobol_directions(ir::Builder& build, std::int64_t dimensions) {
  std::istringstream table{std::string(embedded_table("sobol_directions.dat"))};
  ir::Buffer buffer{.type = ir::Type::i64, .size = dimensions * sobol_digits};
  for (std::string line; std::ssize(buffer.contents) < buffer.size && std::getline(table, line);) {
    if (line.starts_with('#')) continue;
    for (const std::uint64_t direction : directions_from(line))
      buffer.contents.push_back({static_cast<std::int64_t>(direction)});
  }
  return build.add_buffer(std::move(buffer));
}

Value scrambled_sobol(Flow& flow, ir::BufferId directions, Term dimension, Term point,
                      const RandomBlock& scramble, Term random) {
  ir::Builder& build = flow.build;
  const Flow::Frame frame(flow);
  const Flow::Slot digits = flow.add_slot(build.integer(0));
  const Flow::Slot has_more = flow.add_slot(build.boolean(true));
  const auto add_direction = [&](Value bit) {
    const Word rest(build, point.with(Op::shift_right, bit));
    const Term direction(build, build.load(directions, dimension * sobol_digits + Term(build, bit)));
    flow[digits] = select((rest & 1).term.is(1), direction, 0).with(Op::bit_xor, flow[digits]);
    flow[has_more] = rest.term > 1;
  };
  flow.repeat(build.integer(0), build.integer(sobol_digits), false, add_direction, has_more);
  const Word high = owen_scrambled(flow, {build, flow[digits]}, {build, scramble.half(0)});
  return ((high << (64 - sobol_digits)) | (Word(build, random) >> sobol_digits)).term;
}

Value latin_coordinate(Flow& flow, Term point, Term strata, const RandomBlock& scramble, Term random) {
  ir::Builder& build = flow.build;
  // A rotation makes each stratum equally likely, however few there are.
  const Term turned =
      permuted(flow, point, strata, {build, scramble.half(0)}) + (Word(build, scramble.half(1)) >> 2).term;
  const Term stratum = turned - turned / strata * strata;
  const Term within(build, open_fraction_of(build, random));
  const Term place = (stratum.to(ir::Type::f64) + within) / strata.to(ir::Type::f64);
  return (Word(build, (lesser(place, 1 - 0x1p-53) * 0x1p62).to(ir::Type::i64)) << 2).term;
}

}  // namespace kernelc::lower
