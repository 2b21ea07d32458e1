#include "compiler/lower/interface.hpp"
#include "compiler/fit/residuals.hpp"

#include <algorithm>

#include "compiler/ir/term.hpp"
#include "compiler/lower/views.hpp"
#include "dsl/limits.hpp"
#include "dsl/words.hpp"
#include "module/abi.hpp"
#include "module/variant.hpp"

namespace kernelc::lower {

static_assert(dsl::limits::array_sizes <= abi::most_sizes);

namespace {

const dsl::Variable* size_in(const dsl::Expr* extent) {
  const auto* name = std::get_if<dsl::Reference>(&extent->node);
  return name != nullptr ? name->variable : nullptr;
}

}  // namespace

Interface::Interface(const dsl::Unit& unit, Lowering& lowering, Flow& flow)
    : unit_(unit), lowering_(lowering), build_(lowering.build), flow_(flow), tensors_(flow, lowering.spills) {
  for (const std::string& name : unit.declared_names) {
    if (whole_of(name) != name) element_inputs_.emplace(whole_of(name), name);
  }
}

void Interface::bind_arrays(Environment& environment) {
  for (const dsl::Variable* size : unit_.sizes) {
    lowering_.sizes.push_back(read_size(*size));
    lowering_.description.sizes.push_back(size->name);
    environment.values[size] =
        tensors_.scalar(build_.label(lowering_.sizes.back().count, {size->name, size->span}));
  }
  for (const dsl::ArrayInput& array : unit_.arrays) {
    environment.values[array.variable] = read_array(array);
    if (array.variable->name == times_input) times_ = environment.values[array.variable];
  }
}

Rows Interface::read_size(const dsl::Variable& size) {
  const auto is_named_by = [&](bool param) {
    return std::ranges::any_of(unit_.arrays, [&](const dsl::ArrayInput& array) {
      return array.is_param == param && std::ranges::count(array.extents, &size, size_in) > 0;
    });
  };
  const int number = static_cast<int>(lowering_.sizes.size());
  const auto read_int = [&](std::string name, InputInfo::Kind kind) {
    const std::int64_t input =
        lowering_.add_input({.name = std::move(name), .kind = kind, .source = number}, ir::Type::i64);
    return ir::Term(build_, data_of(input, ir::Type::i64)(build_.integer(0)));
  };
  Rows rows{.size = lowering_.sizes.size(), .is_ragged = !is_named_by(false)};
  // The mask changes no length, but tells the builder its range.
  rows.count = rows.is_ragged ? read_int(size.name, InputInfo::Kind::length)
                                    .with(Op::bit_and, build_.integer(ir::largest_extent - 1))
                              : build_.access(Op::extent, ir::Type::i64, number);
  // Where there are no rows, the first of all stands in for those that are read outside the array.
  if (is_named_by(true))
    rows.first =
        select(ir::Term(build_, rows.count) > 0, read_int(size.name + ".start", InputInfo::Kind::start), 0);
  return rows;
}

Tensor Interface::read_array(const dsl::ArrayInput& array) {
  const dsl::Variable& variable = *array.variable;
  InputInfo info{.name = variable.name,
                 .kind = array.is_param ? InputInfo::Kind::param : InputInfo::Kind::array,
                 .required = true};
  Values extents;
  for (const dsl::Expr* extent : array.extents) {
    const std::size_t size = std::ranges::find(unit_.sizes, size_in(extent)) - unit_.sizes.begin();
    const bool is_named = size < unit_.sizes.size();
    info.shape.push_back(is_named ? named_extent(size) : *extent->constant_int());
    extents.push_back(is_named ? lowering_.sizes[size].count : build_.integer(info.shape.back()));
  }
  const ir::Type type = lowering_.type_of(variable.type.kind);
  const std::int64_t input = lowering_.add_input(info, type);
  if (!array.is_param) return view_of_input(input, type, variable.type.shape, extents, variable.name);
  return view_of_param(build_, lowering_.sizes[size_named_by(info.shape[0])], input, type,
                       variable.type.shape, variable.name);
}

Elements Interface::data_of(std::int64_t input, ir::Type type) {
  return [this, input, type](Value position) {
    return read_parts(build_, type, position,
                      [&](Value at) { return build_.access(Op::input, part_type(type), input, at); });
  };
}

Tensor Interface::read(InputInfo info, ir::Type type, const Fallback& fallback) {
  const Flow::Frame frame(flow_);
  const Place place = tensors_.allocate(type, info.shape);
  const std::int64_t input = lowering_.add_input(info, type);
  if (info.kind == InputInfo::Kind::solve_key) last_key_ = input;
  flow_.inherit(flow_.deferring_fault([&] {
    flow_.branch(
        info.required ? build_.boolean(true) : build_.access(Op::given, ir::Type::boolean, input),
        [&] { tensors_.assign(place, data_of(input, type)); }, [&] { tensors_.assign(place, fallback()); });
  }));
  if (is_wrt(input)) {
    const Tensor plain = tensors_.contents(place);
    tensors_.assign(place,
                    [&](Value position) { return marked(input, position, tensors_.read(plain, position)); });
  }
  overrule_elements(info, place);
  return tensors_.freeze(place);
}

bool Interface::is_wrt(std::int64_t input) const {
  const InputInfo& info = lowering_.description.inputs[input];
  const auto is_named = [&](const std::string& name) {
    return std::ranges::binary_search(lowering_.gradient->wrt, name);
  };
  return lowering_.gradient && info.type >= DType::f32 && (is_named(info.name) || is_named(info.alias));
}

Value Interface::marked(std::int64_t input, Value position, Value value) {
  Values parts;
  write_parts(build_, position, value, [&](Value at, Value part) {
    const Value mark = build_.access(Op::wrt, build_.type(part), input, part, at);
    parts.push_back(lowering_.gradient_tangents > 0 ? with_own_tangent(mark) : mark);
  });
  return build_.paired(parts, {&value, 1})[0];
}

// At a rate of 1, the derivative by a large input could hide below a given `atol`.
Value Interface::with_own_tangent(Value mark) {
  const ir::Term value = ir::Term(build_, mark).with(Op::hold).with(Op::isolate);
  const ir::Term rate = select(abs(value) > 1 && is_finite(value), abs(value), 1);
  lowering_.varied.at(tangents_seeded_) = value / rate;
  return build_.access(Op::vary, value.type(), tangents_seeded_++, mark, rate);
}

// An element that does not exist is refused once the description is whole.
void Interface::overrule_elements(const InputInfo& whole, const Place& place) {
  const auto [first, end] = element_inputs_.equal_range(whole.name);
  for (auto element = first; element != end; ++element) {
    const std::optional<std::int64_t> position = position_in(whole.shape, element->second);
    if (!position) continue;
    const std::int64_t input = lowering_.add_input({.name = element->second, .kind = whole.kind}, place.type);
    flow_.branch(build_.access(Op::given, ir::Type::boolean, input), [&] {
      const Value value = data_of(input, place.type)(build_.integer(0));
      tensors_.write(place, build_.integer(*position),
                     is_wrt(input) ? marked(input, build_.integer(0), value) : value);
    });
  }
}

Tensor Interface::read_variable(const dsl::Variable& variable, InputInfo::Kind kind,
                                const Fallback& fallback) {
  const std::string name(dsl::input_name(variable.name));
  Tensor value = read({.name = name,
                       .kind = name == variable.name ? kind : InputInfo::Kind::initial_value,
                       .shape = variable.type.shape,
                       .required = variable.definition == nullptr},
                      lowering_.type_of(variable.type.kind), fallback);
  tensors_.label(value, {variable.name, variable.span});
  std::map<std::int64_t, std::int64_t> unknown_at;
  for (std::int64_t i = 0; unit_.fit && i < std::ssize(unit_.fit->unknowns); ++i) {
    if (unit_.fit->unknowns[i].variable == &variable) unknown_at[unit_.fit->unknowns[i].position] = i;
  }
  if (!unknown_at.empty()) write(fit::start_result(variable.name), value);
  const bool is_differentiated = unit_.differentiated.contains(&variable);
  if (!is_differentiated && unknown_at.empty()) return value;

  lowering_.directions[&variable] = lowering_.directions_used;
  std::map<std::int64_t, std::int64_t> direction_at;
  for (std::int64_t i = 0; i < value.size(); ++i) {
    if (unknown_at.contains(i)) lowering_.direction_of_unknown[unknown_at[i]] = lowering_.directions_used;
    if (unknown_at.contains(i) || is_differentiated) direction_at[i] = lowering_.directions_used++;
  }
  return varied(value, direction_at);
}

Tensor Interface::varied(const Tensor& value, const std::map<std::int64_t, std::int64_t>& direction_at) {
  for (const auto& [i, direction] : direction_at)
    lowering_.varied.push_back(tensors_.read(value, build_.integer(i)));
  return tensors_.generate(value.type, value.shape, [&](Value position) {
    Value element = tensors_.read(value, position);
    for (const auto& [i, direction] : direction_at) {
      const ir::Term is_this_one = ir::Term(build_, position).is(static_cast<double>(i));
      if (is_this_one == build_.boolean(false)) continue;
      element = build_.access(Op::vary, value.type, direction, element,
                              select(is_this_one, ir::Term(build_, element).like(1), 0));
    }
    return element;
  });
}

InputInfo Interface::key_info(const std::string& key) const {
  const bool is_taken = std::ranges::find(unit_.declared_names, key) != unit_.declared_names.end();
  return {.name = "solve." + key, .alias = is_taken ? "" : key, .kind = InputInfo::Kind::solve_key};
}

Tensor Interface::read_key(const std::string& key, ir::Type type, const Shape& shape,
                           const Fallback& fallback) {
  InputInfo info = key_info(key);
  info.shape = shape;
  Tensor value = read(std::move(info), type, fallback);
  tensors_.label(value, {key});
  return value;
}

Value Interface::read_end_time(Value t0) {
  InputInfo info = key_info("t1");
  info.required = !times_;
  return tensors_.read(read(std::move(info), lowering_.real,
                            [&] { return tensors_.elements(tensors_.scalar(farthest_time(t0))); }));
}

// Of two that are as far, it is the later. Times that are not finite are never reached.
Value Interface::farthest_time(Value t0) {
  const Flow::Frame frame(flow_);
  const ir::Term start(build_, lowering_.held(t0));
  const Flow::Slot earliest = flow_.add_slot(start);
  const Flow::Slot latest = flow_.add_slot(start);
  flow_.repeat(build_.integer(0), times_->view->extents[0], false, [&](Value index) {
    const ir::Term given(build_, tensors_.read(*times_, index));
    const ir::Term time = select(is_finite(given), given, start);
    flow_[earliest] = lesser(time, ir::Term(build_, flow_[earliest]));
    flow_[latest] = greater(time, ir::Term(build_, flow_[latest]));
  });
  const ir::Term first(build_, flow_[earliest]);
  const ir::Term last(build_, flow_[latest]);
  return select(start - first > last - start, first, last);
}

Elements Interface::unless_failed(Value fault, const Tensor& value) {
  const Value is_sound = build_(Op::equal, fault, build_.integer(0));
  return [this, value, is_sound](Value position) {
    const Value element = tensors_.read(value, position);
    return build_.select(is_sound, element, lowering_.missing(value.type));
  };
}

void Interface::declare(ResultInfo info) {
  if (results_.try_emplace(info.name, std::ssize(lowering_.description.results)).second)
    lowering_.description.results.push_back(std::move(info));
}

void Interface::declare(const std::string& name, ir::Type type, const Shape& shape, ResultInfo::Kind kind) {
  declare({name, kind, storage_of(type), shape});
}

// A NaN's sign and payload depend on the order of operands, which LLVM may choose differently for each lane.
void Interface::write_element(const std::string& name, Value position, Value value) {
  const Shape& shape = lowering_.description.results[results_.at(name)].shape;
  if (!shape.empty() && shape[0] < 0)
    position = place_among_rows(build_, lowering_.sizes[size_named_by(shape[0])], shape, position);
  write_parts(build_, position, value, [&](Value at, Value part) {
    if (is_real(build_.type(part))) {
      const Value is_number = build_(Op::equal, part, part);
      part = build_.select(is_number, part, lowering_.missing(build_.type(part)));
    }
    build_.access(Op::output, ir::Type::none, results_.at(name), at, part, build_.boolean(true));
  });
}

void Interface::write(const std::string& name, ir::Type type, const Shape& shape, const Elements& elements) {
  declare(name, type, shape);
  const Flow::Frame frame(flow_);
  tensors_.for_each(element_count(shape),
                    [&](Value position) { write_element(name, position, elements(position)); });
}

void Interface::write_output(const dsl::Variable& output, const Tensor& value, Value fault) {
  const ir::Type type = lowering_.type_of(output.type.kind);
  if (value.is_sized()) return write(output.name, type, output.type.shape, unless_failed(fault, value));
  declare(output.name, type, output.type.shape);
  lowering_.description.results[results_.at(output.name)].shape[0] =
      named_extent(lowering_.rows_of(value, output.span, "elements").size);
  const Value is_sound = build_(Op::equal, fault, build_.integer(0));
  write_rows({output.name}, [&] {
    tensors_.for_each_element(value, [&](Value position, Value element) {
      write_element(output.name, position, build_.select(is_sound, element, lowering_.missing(type)));
    });
  });
}

void Interface::write_rows(const std::vector<std::string>& names, const Flow::Action& loop) {
  Value is_wanted = build_.boolean(false);
  for (const std::string& name : names) is_wanted = build_(Op::bit_or, is_wanted, is_kept(name));
  const Flow::Frame frame(flow_);
  flow_.deferring_fault([&] { flow_.branch(is_wanted, loop); });
}

void Interface::write_data(const Environment& environment, const std::set<const dsl::Variable*>& by_default) {
  for (const Rows& rows : lowering_.sizes) {
    const dsl::Variable* size = unit_.sizes[rows.size];
    if (rows.is_ragged) write(size->name, tensors_.scalar(rows.count));
    std::vector<std::string> names;
    std::vector<Tensor> values;
    for (const auto& [param, extents, is_param] : unit_.arrays) {
      if (!is_param || size_in(extents[0]) != size) continue;
      Shape shape = param->type.shape;
      shape[0] = named_extent(rows.size);
      declare(names.emplace_back(param->name), values.emplace_back(environment.values.at(param)).type, shape,
              by_default.contains(param) ? ResultInfo::Kind::always : ResultInfo::Kind::other_param);
    }
    // One loop for them all compiles sooner than one for each.
    const auto copy_row = [&](Value row) {
      for (std::size_t i = 0; i < names.size(); ++i) {
        const std::int64_t width = element_count({values[i].shape.begin() + 1, values[i].shape.end()});
        tensors_.for_each(width, [&](Value column) {
          const Value position = build_(Op::add, build_(Op::multiply, row, build_.integer(width)), column);
          write_element(names[i], position, tensors_.read(values[i], position));
        });
      }
    };
    write_rows(names, [&] { flow_.repeat(build_.integer(0), rows.count, false, copy_row); });
  }
}

void Interface::write_param(const dsl::Variable& param, const Tensor& value) {
  const bool is_drawn = param.definition != nullptr && param.definition->uses.draw;
  declare(param.name, value.type, value.shape,
          is_drawn ? ResultInfo::Kind::drawn_param : ResultInfo::Kind::other_param);
  write(param.name, value);
}

void Interface::write_status(Value status) {
  declare({"status", ResultInfo::Kind::always, DType::u8, {}});
  write_element("status", build_.integer(0), status);
}

}  // namespace kernelc::lower
