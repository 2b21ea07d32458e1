#include "compiler/lower/tensor.hpp"

#include <algorithm>

namespace kernelc::lower {

Value read_parts(ir::Builder& build, ir::Type type, Value position, const Elements& read) {
  if (!is_complex(type)) return read(position);
  const Value first = build(Op::multiply, position, build.integer(2));
  const Value re = read(first);
  return build.pair(re, read(build(Op::add, first, build.integer(1))));
}

void write_parts(ir::Builder& build, Value position, Value value,
                 const std::function<void(Value, Value)>& write) {
  if (!is_complex(build.type(value))) return write(position, value);
  const Value first = build(Op::multiply, position, build.integer(2));
  write(first, build[value][0]);
  write(build(Op::add, first, build.integer(1)), build[value][1]);
}

Tensor slice(const Tensor& tensor, std::int64_t offset, Shape shape) {
  Tensor part{tensor.type, std::move(shape), {}, tensor.stored, tensor.may_change};
  if (part.stored) {
    part.stored->offset += offset;
  } else {
    part.elements.assign(tensor.elements.begin() + offset, tensor.elements.begin() + offset + part.size());
  }
  return part;
}

Place slice(Place place, std::int64_t offset, Shape shape) {
  place.shape = std::move(shape);
  place.first_slot += offset;
  if (place.stored) place.stored->offset += offset;
  return place;
}

Value Tensors::read(const Tensor& tensor, Value position) {
  constexpr std::int64_t longest_select_chain = 8;
  if (tensor.size() == 0) return build_.constant(tensor.type, {});
  if (tensor.size() == 1) position = build_.integer(0);
  if (tensor.view) return tensor.view->element(flow_, unflatten(tensor.shape, position));
  if (tensor.stored) return load(tensor.type, tensor.stored->buffer, address(*tensor.stored, position));
  if (const auto known = build_.known(position)) return tensor.elements.at(known->bits);
  if (tensor.size() > longest_select_chain || spills_.rare_depth)
    return load(tensor.type, spill(tensor), position);
  Value value = tensor.elements[0];
  for (std::int64_t i = 1; i < tensor.size(); ++i) {
    value = build_.select(build_(Op::equal, position, build_.integer(i)), tensor.elements[i], value);
  }
  return value;
}

Value Tensors::load(ir::Type type, ir::BufferId buffer, Value position) {
  return read_parts(build_, type, position, [&](Value part) { return build_.load(buffer, part); });
}

Values Tensors::unflatten(const Shape& shape, Value position) {
  Values indices(shape.size(), position);
  for (std::size_t axis = shape.size(); axis-- > 1;) {
    const Value extent = build_.integer(shape[axis]);
    indices[axis - 1] = build_(Op::divide, indices[axis], extent);
    indices[axis] = build_(Op::subtract, indices[axis], build_(Op::multiply, indices[axis - 1], extent));
  }
  return indices;
}

void Tensors::for_each_index(const Values& extents, const std::function<void(const Values&)>& action,
                             Values outer) {
  constexpr std::int64_t longest_row = 4;
  if (outer.size() == extents.size()) return action(outer);
  const Value extent = extents[outer.size()];
  outer.push_back(extent);
  flow_.repeat(build_.integer(0), extent, build_.range(extent).most <= longest_row, [&](Value index) {
    outer.back() = index;
    for_each_index(extents, action, outer);
  });
}

// The copy is made where the elements are, not in each iteration of a loop that indexes them.
ir::BufferId Tensors::spill(const Tensor& tensor) {
  const auto earlier = spills_.copies.find(tensor.elements);
  if (earlier != spills_.copies.end() && build_.is_open(earlier->second.second)) return earlier->second.first;
  const Values parts = build_.parts(tensor.elements);
  ir::Buffer buffer{part_type(tensor.type), std::ssize(parts)};
  const bool is_table =
      std::ranges::all_of(parts, [&](Value value) { return build_.known(value).has_value(); });
  for (std::size_t i = 0; is_table && i < parts.size(); ++i)
    buffer.contents.push_back(*build_.known(parts[i]));
  const ir::BufferId id = build_.add_buffer(std::move(buffer));
  const std::size_t least_depth =
      is_table ? 0 : std::min(spills_.rare_depth.value_or(0), build_.position().depth);
  build_.at_depth(std::max(build_.depth_of(parts), least_depth), [&] {
    for (std::int64_t i = 0; !is_table && i < std::ssize(parts); ++i)
      build_.store(id, build_.integer(i), parts[i]);
    spills_.copies[tensor.elements] = {id, build_.position()};
  });
  return id;
}

Elements Tensors::elements(Tensor tensor) {
  return [this, tensor = std::move(tensor)](Value position) { return read(tensor, position); };
}

Tensor Tensors::generate(ir::Type type, const Shape& shape, const Elements& elements) {
  const Flow::Frame frame(flow_);
  const Place place = allocate(type, shape);
  assign(place, elements);
  return freeze(place);
}

Tensor Tensors::gather(ir::Type type, const Shape& shape, Values values) {
  Tensor listed{type, shape, std::move(values)};
  return listed.size() <= spills_.largest_in_registers ? listed
                                                       : Tensor{type, shape, {}, Stretch{spill(listed)}};
}

void Tensors::for_each(std::int64_t count, const std::function<void(Value)>& action) {
  flow_.repeat(build_.integer(0), build_.integer(count), count <= spills_.largest_in_registers, action);
}

Value Tensors::fold(std::int64_t count, const Elements& elements,
                    const std::function<Value(Value, Value)>& combine) {
  const Flow::Frame frame(flow_);
  const Flow::Slot total = flow_.add_slot(elements(build_.integer(0)));
  flow_.repeat(build_.integer(1), build_.integer(count), count <= spills_.largest_in_registers,
               [&](Value position) {
                 const Value next = elements(position);
                 const Value combined = combine(flow_[total], next);
                 flow_[total] = combined;
               });
  return flow_[total];
}

Place Tensors::allocate(ir::Type type, const Shape& shape, bool is_written_in_a_loop) {
  Place place{type, shape};
  if (place.size() > spills_.largest_in_registers ||
      (is_written_in_a_loop && place.size() > Spills().largest_in_registers))
    return allocate_buffer(type, shape);
  for (std::int64_t i = 0; i < place.size(); ++i) {
    const Flow::Slot slot = flow_.add_slot(build_.constant(type, {}));
    if (i == 0) place.first_slot = slot;
  }
  return place;
}

Place Tensors::allocate_buffer(ir::Type type, const Shape& shape) {
  const std::int64_t parts = element_count(shape) * (is_complex(type) ? 2 : 1);
  return {.type = type, .shape = shape, .stored = Stretch{build_.add_buffer({part_type(type), parts})}};
}

void Tensors::write(const Place& place, Value position, Value value) {
  if (place.size() == 0) return;
  if (place.stored) {
    return write_parts(build_, address(*place.stored, position), value,
                       [&](Value at, Value part) { build_.store(place.stored->buffer, at, part); });
  }
  if (const auto known = build_.known(position)) {
    flow_[place.first_slot + known->bits] = value;
    return;
  }
  for (std::int64_t i = 0; i < place.size(); ++i) {
    Value& slot = flow_[place.first_slot + i];
    slot = build_.select(build_(Op::equal, position, build_.integer(i)), value, slot);
  }
}

void Tensors::assign(const Place& place, const Elements& elements) {
  for_each(place.size(), [&](Value position) { write(place, position, elements(position)); });
}

Tensor Tensors::contents(const Place& place) {
  Tensor tensor{place.type, place.shape, {}, place.stored, place.stored.has_value()};
  for (std::int64_t i = 0; !place.stored && i < place.size(); ++i)
    tensor.elements.push_back(flow_[place.first_slot + i]);
  return tensor;
}

Tensor Tensors::freeze(const Place& place) {
  Tensor tensor = contents(place);
  tensor.may_change = false;
  return tensor;
}

Tensor Tensors::snapshot(const Tensor& tensor) {
  return tensor.may_change ? generate(tensor.type, tensor.shape, elements(tensor)) : tensor;
}

Tensor Tensors::worked_out(const Tensor& tensor) {
  if (!tensor.view) return tensor;
  if (tensor.is_sized()) return generate(tensor.type, tensor.shape, elements(tensor));
  const Flow::Frame frame(flow_);
  // An earlier fault is kept out of the loop, which is then dead if the view cannot fail.
  flow_.inherit(flow_.deferring_fault([&] { for_each_element(tensor, [](Value, Value) {}); }));
  return tensor;
}

void Tensors::for_each_element(const Tensor& tensor, const std::function<void(Value, Value)>& action) {
  if (tensor.is_sized())
    return for_each(tensor.size(), [&](Value position) { action(position, read(tensor, position)); });
  const View& view = *tensor.view;
  for_each_index(view.extents, [&](const Values& indices) {
    Value position = indices[0];
    for (std::size_t axis = 1; axis < indices.size(); ++axis)
      position = build_(Op::add, build_(Op::multiply, position, view.extents[axis]), indices[axis]);
    action(position, view.element(flow_, indices));
  });
}

void Tensors::label(const Tensor& tensor, const ir::Label& label) {
  for (const Value value : build_.parts(tensor.elements)) build_.label(value, label);
}

}  // namespace kernelc::lower
