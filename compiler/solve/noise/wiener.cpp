#include "compiler/solve/noise/wiener.hpp"

#include <cmath>

#include "compiler/solve/noise/normals.hpp"
#include "dsl/limits.hpp"

namespace kernelc::solve {
namespace {

// A path with straight leaves falls short of the extremes of a Wiener path, by 0.58 times the root of a
// leaf's length (Broadie, Glasserman and Kou, Mathematical Finance 7 (1997), 325-349). The last halving is
// this much wilder, which makes up for that on average. The factor comes from simulating both maxima.
constexpr double last_exaggeration = 1.84;

constexpr std::int64_t draws_for_each_point = std::int64_t{1} << 20;
static_assert(draws_for_each_point >= dsl::limits::array_elements);

}  // namespace

WienerCell::WienerCell(Workspace& work, Term number, bool is_integrated) : work_(work), number_(number) {
  const auto [first, second] = draw(number.like(0), is_integrated);
  rise_ = first;
  if (is_integrated) area_ = area_from(second);
}

Tensor WienerCell::area_from(const Tensor& normals) const {
  return each([&](Value i) { return work_.element(normals, i) * std::sqrt(1.0 / 12); });
}

Tensor WienerCell::each(const std::function<Term(Value)>& element) const {
  return work_.tensors.generate(work_.lowering.real, {work_.ode.model().noise_size()},
                                [&](Value i) -> Value { return element(i); });
}

std::pair<Tensor, Tensor> WienerCell::draw(Term point, bool needs_second) const {
  const dsl::Model& model = work_.ode.model();
  lower::Tensors& tensors = work_.tensors;
  const lower::Flow::Frame frame(work_.flow);
  const Place firsts = tensors.allocate(work_.lowering.real, {model.noise_size()});
  const Place seconds = tensors.allocate(work_.lowering.real, {model.noise_size()});
  const Term first_draw = number_ * (draws_for_each_point << levels) + point * draws_for_each_point;
  double offset = 0;
  for (const dsl::Variable* noise : model.noises) {
    const lower::RandomBlock stream = work_.lowering.sampler.block(nullptr, noise->name, point.like(0));
    tensors.for_each(noise->type.size(), [&](Value position) {
      const Term element = work_.term(position);
      const NormalPair pair(work_.build, stream, first_draw + element);
      tensors.write(firsts, element + offset, pair.first().to(firsts.type));
      if (needs_second) tensors.write(seconds, element + offset, pair.second().to(firsts.type));
    });
    offset += static_cast<double>(noise->type.size());
  }
  return {tensors.freeze(firsts), tensors.freeze(seconds)};
}

WienerCell::Values WienerCell::at_start() const {
  const Tensor zeros = each([&](Value) { return work_.t0.like(0); });
  return {zeros, zeros, rise_};
}

WienerCell::Values WienerCell::at_end() const {
  if (!area_) return {rise_, at_start().integral, rise_};
  return {rise_, each([&](Value i) { return fma(work_.element(rise_, i), 0.5, work_.element(*area_, i)); }),
          rise_};
}

WienerCell::Values WienerCell::at(Term fraction) const {
  const lower::Flow::Frame frame(work_.flow);
  Stretch stretch(*this);
  const Cell goes_on(work_.flow, fraction > 0 && fraction < 1);
  work_.repeat_while(goes_on, [&] {
    const auto second = stretch.halve();
    work_.flow.branch(fraction > stretch.end(), [&] {
      stretch.move_on(stretch.width(), work_.tensors.elements(second.first),
                      work_.tensors.elements(second.second));
    });
    goes_on.set(!stretch.is_leaf() && fraction < stretch.end());
  });
  const Tensor height = stretch.height_at(fraction);
  const Term way = fraction - stretch.start();
  const auto integral = [&](Value i) {
    const Term chord = (work_.element(stretch.height_, i) + work_.element(height, i)) * 0.5;
    return fma(chord + work_.element(stretch.area_, i), way, work_.element(stretch.integral_, i));
  };
  return {height, each(integral),
          each([&](Value i) { return work_.element(stretch.rise_, i) / stretch.width(); })};
}

WienerCell::Stretch::Stretch(const WienerCell& cell)
    : cell_(cell),
      work_(cell.work_),
      start_(work_.flow, work_.t0.like(0)),
      width_(work_.flow, work_.t0.like(1)),
      height_(work_.carry(cell.at_start().height)),
      integral_(work_.carry(cell.at_start().integral)),
      rise_(work_.carry(cell.rise_)),
      area_(work_.carry(cell.area_ ? *cell.area_ : cell.area_from(cell.draw(cell.number_.like(0)).second))) {}

Tensor WienerCell::Stretch::height_at(Term fraction) const {
  const Term part = (fraction - start()) / width();
  return cell_.each([&](Value i) { return fma(work_.element(rise_, i), part, work_.element(height_, i)); });
}

// The law of the halves is in Foster, Numerical approximations for stochastic differential equations (Oxford,
// 2020), theorem 6.1.6.
std::pair<Tensor, Tensor> WienerCell::Stretch::halve() {
  const Term half = width() * 0.5;
  const Term spread = sqrt(width());
  const auto [firsts, seconds] = cell_.draw(((start() + half) * (1 << levels)).to(ir::Type::i64));
  const Term exaggeration = select(half <= leaf, half.like(last_exaggeration), 1);
  const auto shift = [&](Value i) { return work_.element(firsts, i) * (spread * 0.25); };
  const auto rise = [&](Value i, double sign) {
    return fma(fma(work_.element(area_, i), 1.5, shift(i)), exaggeration * sign,
               work_.element(rise_, i) * 0.5);
  };
  const auto area = [&](Value i, double sign) {
    const Term common = fma(shift(i), -0.5, work_.element(area_, i) * 0.25);
    return fma(work_.element(seconds, i), spread * (sign * std::sqrt(1.0 / 48)), common);
  };
  std::pair second{cell_.each([&](Value i) { return rise(i, -1); }),
                   cell_.each([&](Value i) { return area(i, -1); })};
  work_.tensors.assign(rise_, [&](Value i) -> Value { return rise(i, 1); });
  work_.tensors.assign(area_, [&](Value i) -> Value { return area(i, 1); });
  width_.set(half);
  return second;
}

void WienerCell::Stretch::move_on(Term width, const Elements& rise, const Elements& area) {
  lower::Tensors& tensors = work_.tensors;
  tensors.for_each(rise_.size(), [&](Value i) {
    const Term mean = fma(work_.element(rise_, i), 0.5, work_.element(height_, i)) + work_.element(area_, i);
    tensors.write(integral_, i, fma(mean, *width_, work_.element(integral_, i)));
    tensors.write(height_, i, work_.element(height_, i) + work_.element(rise_, i));
    tensors.write(rise_, i, rise(i));
    tensors.write(area_, i, area(i));
  });
  start_.set(end());
  width_.set(width);
}

}  // namespace kernelc::solve
