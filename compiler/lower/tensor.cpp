#include "compiler/lower/tensor.hpp"

#include <algorithm>

namespace kernelc::lower {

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
  if (tensor.stored) return build_.load(tensor.stored->buffer, address(*tensor.stored, position));
  if (const auto known = build_.known(position)) return tensor.elements.at(known->bits);
  if (tensor.size() > longest_select_chain) return build_.load(spill(tensor), position);
  Value value = tensor.elements[0];
  for (std::int64_t i = 1; i < tensor.size(); ++i) {
    value = build_.select(build_(Op::equal, position, build_.integer(i)), tensor.elements[i], value);
  }
  return value;
}

// The copy is made where the elements are, not in each turn of a loop that indexes them.
ir::BufferId Tensors::spill(const Tensor& tensor) {
  const auto earlier = spills_.find(tensor.elements);
  if (earlier != spills_.end() && build_.is_open(earlier->second.second)) return earlier->second.first;
  ir::Buffer buffer{tensor.type, tensor.size()};
  const bool is_table =
      std::ranges::all_of(tensor.elements, [&](Value value) { return build_.known(value).has_value(); });
  for (std::size_t i = 0; is_table && i < tensor.elements.size(); ++i)
    buffer.contents.push_back(*build_.known(tensor.elements[i]));
  const ir::BufferId id = build_.add_buffer(std::move(buffer));
  build_.at_depth(build_.depth_of(tensor.elements), [&] {
    for (std::int64_t i = 0; !is_table && i < tensor.size(); ++i)
      build_.store(id, build_.integer(i), tensor.elements[i]);
    spills_[tensor.elements] = {id, build_.position()};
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
  return listed.size() <= largest_in_registers ? listed : Tensor{type, shape, {}, Stretch{spill(listed)}};
}

void Tensors::for_each(std::int64_t count, const std::function<void(Value)>& action) {
  flow_.repeat(build_.integer(0), build_.integer(count), count <= largest_in_registers, action);
}

Value Tensors::fold(std::int64_t count, const Elements& elements,
                    const std::function<Value(Value, Value)>& combine) {
  const Flow::Frame frame(flow_);
  const Flow::Slot total = flow_.add_slot(elements(build_.integer(0)));
  flow_.repeat(build_.integer(1), build_.integer(count), count <= largest_in_registers, [&](Value position) {
    const Value next = elements(position);
    const Value combined = combine(flow_[total], next);
    flow_[total] = combined;
  });
  return flow_[total];
}

Place Tensors::allocate(ir::Type type, const Shape& shape) {
  Place place{type, shape};
  if (place.size() > largest_in_registers) {
    place.stored = {build_.add_buffer({type, place.size()})};
    return place;
  }
  for (std::int64_t i = 0; i < place.size(); ++i) {
    const Flow::Slot slot = flow_.add_slot(build_.constant(type, {}));
    if (i == 0) place.first_slot = slot;
  }
  return place;
}

void Tensors::write(const Place& place, Value position, Value value) {
  if (place.size() == 0) return;
  if (place.stored) return build_.store(place.stored->buffer, address(*place.stored, position), value);
  for (std::int64_t i = 0; i < place.size(); ++i) {
    Value& slot = flow_[place.first_slot + i];
    slot = build_.select(build_(Op::equal, position, build_.integer(i)), value, slot);
  }
}

void Tensors::assign(const Place& place, const Elements& elements) {
  for_each(place.size(), [&](Value position) { write(place, position, elements(position)); });
}

Tensor Tensors::view(const Place& place) {
  Tensor tensor{place.type, place.shape, {}, place.stored, place.stored.has_value()};
  for (std::int64_t i = 0; !place.stored && i < place.size(); ++i)
    tensor.elements.push_back(flow_[place.first_slot + i]);
  return tensor;
}

Tensor Tensors::freeze(const Place& place) {
  Tensor tensor = view(place);
  tensor.may_change = false;
  return tensor;
}

Tensor Tensors::snapshot(const Tensor& tensor) {
  return tensor.may_change ? generate(tensor.type, tensor.shape, elements(tensor)) : tensor;
}

void Tensors::label(const Tensor& tensor, const ir::Label& label) {
  for (const Value value : tensor.elements) build_.label(value, label);
}

}  // namespace kernelc::lower
