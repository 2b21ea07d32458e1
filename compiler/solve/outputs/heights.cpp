#include "compiler/solve/outputs/heights.hpp"

namespace kernelc::solve {

Heights::Frozen::Frozen(Heights& heights, const Point& point) : heights_(heights) {
  Workspace& work = heights.work_;
  const Term t = point.t.with(Op::isolate);
  heights.setting_.reference = {work.tensors.scalar(t), heights.extended(t, work.isolated(point.y))};
  std::ranges::fill(heights.setting_.is_thawed, work.truth(false));
}

Heights::Heights(Workspace& work, const Tensor& y0)
    : work_(work),
      routine_(capture(y0)),
      switches_(routine_, work.lowering.discontinuities, Switches::Policy::groups_all),
      setting_(switches_.all_thawed(work.build)) {}

// The state, followed by its slope if that is read. The switches then know that both move.
Tensor Heights::extended(Value t, const Tensor& y) const {
  if (!work_.ode.peaks_read_slopes()) return y;
  const Tensor slope = path_ != nullptr ? path_->slope(work_.term(t), y)
                                        : work_.ode.corrected(t, y, work_.ode.read(t, y).slope);
  lower::Flow flow(work_.build, work_.lowering.sites);
  lower::Tensors tensors(flow, work_.lowering.spills);
  if (!y.stored) {
    Tensor both{y.type, {2 * y.size()}, y.elements};
    both.elements.insert(both.elements.end(), slope.elements.begin(), slope.elements.end());
    return both;
  }
  const Place both = tensors.allocate_buffer(y.type, {2 * y.size()});
  tensors.assign(slice(both, 0, y.shape), tensors.elements(y));
  tensors.assign(slice(both, y.size(), y.shape), tensors.elements(slope));
  return tensors.freeze(both);
}

std::vector<Tensor> Heights::arguments(Value t, const Tensor& y) const {
  std::vector<Tensor> all = {work_.tensors.scalar(t), extended(t, y)};
  all.insert(all.end(), work_.ode.vars.begin(), work_.ode.vars.end());
  return all;
}

lower::Routine Heights::capture(const Tensor& y0) const {
  const dsl::Model& model = work_.ode.model();
  lower::Discontinuities& marks = work_.lowering.discontinuities;
  marks.event_functions.clear();
  const auto body = [&](const std::vector<Tensor>& given) {
    const Tensor slope = work_.ode.peaks_read_slopes() ? slice(given[1], y0.size(), y0.shape) : Tensor{};
    lower::Environment moment = work_.ode.at(given[0].elements[0], given[1], slope);
    for (std::size_t i = 0; i < model.vars.size(); ++i) moment.values[model.vars[i]] = given[2 + i];
    lower::Evaluator evaluator(work_.lowering, moment);
    marks.equations = work_.build.position();
    Tensor heights{work_.lowering.real};
    for (const dsl::Peak& peak : model.peaks) {
      const Tensor value = evaluator.evaluate(*peak.height->definition);
      for (std::int64_t i = 0; i < value.size(); ++i)
        heights.elements.push_back(evaluator.tensors.read(value, work_.build.integer(i)));
    }
    marks.equations.reset();
    heights.shape = {std::ssize(heights.elements)};
    return std::vector{heights, evaluator.tensors.scalar(evaluator.flow.fault())};
  };
  return {work_.lowering, arguments(work_.t0, y0), body};
}

std::vector<Tensor> Heights::read(Value t, const Tensor& y, SwitchReading& reading) {
  return switches_.call(work_.build, arguments(t, y), setting_, reading);
}

std::vector<Height> Heights::measure(const Point& point, const SlopeField& field, Value* fault) {
  Ode& ode = work_.ode;
  const Term t = point.t.with(Op::isolate);
  const Tensor y = work_.isolated(point.y);
  SwitchReading unused;
  const Ode::Observation of_values = [&](Value time, const Tensor& state) {
    return read(time, state, unused)[0].elements;
  };
  const std::vector<Tensor> here = read(t, y, unused);
  if (fault != nullptr) *fault = here[1].elements[0];
  const Values rates = ode.rates(t, y, point.slope, of_values);
  const Values curvatures = ode.rates(t, y, point.slope, [&](Value time, const Tensor& state) {
    return ode.rates(time, state, field(work_.term(time), state), of_values);
  });
  std::vector<Height> heights;
  // The last bits of the rates do not matter, whatever they are compared with.
  for (std::size_t i = 0; i < rates.size(); ++i) {
    heights.push_back({work_.term(here[0].elements[i]),
                       work_.progress(work_.term(rates[i]).with(Op::isolate)),
                       work_.term(curvatures[i]).with(Op::isolate)});
  }
  return heights;
}

std::vector<Height> Heights::at(const Point& point, Value* fault) {
  return measure(point, [&](Term t, const Tensor& y) { return work_.ode.read(t, y).slope; }, fault);
}

std::vector<Height> Heights::along(const Interpolant& path, Term progress) {
  return measure(
      path.at(path.time_at(progress)), [&](Term t, const Tensor& y) { return path.slope(t, y); }, nullptr);
}

// The bare polynomial will do for bounds.
Enclosure Heights::enclosure(const Tensor& example) {
  const auto function = [&](Term t, const Tensor& y) {
    const Interpolant* const path = path_;
    std::optional<Interpolant> bare;
    if (path != nullptr) path_ = &bare.emplace(path->bare());
    const std::vector<Tensor> given = arguments(t, y);
    path_ = path;
    return switches_.call_with_event_functions(work_.build, given, setting_);
  };
  return {work_, example, function, true};
}

EventValue Heights::event_function(const Point& point) {
  const auto reading_at = [&](Value t, const Tensor& y) {
    SwitchReading reading;
    read(t, y, reading);
    return reading;
  };
  const SwitchReading here = reading_at(point.t, point.y);
  const Values rates = work_.ode.rates(point.t, point.y, point.slope,
                                       [&](Value t, const Tensor& y) { return reading_at(t, y).values; });
  return {work_.term(here.values[0]), work_.progress(work_.term(rates[0])), work_.term(here.are_crossed[0])};
}

}  // namespace kernelc::solve
