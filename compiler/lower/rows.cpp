#include "compiler/lower/rows.hpp"

#include "compiler/ir/term.hpp"
#include "compiler/lower/views.hpp"

namespace kernelc::lower {
namespace {

using ir::Term;

std::int64_t row_width(const Shape& shape) { return element_count({shape.begin() + 1, shape.end()}); }

/// A lane that has left a loop over its rows goes on counting, which the builder does not know. So this
/// tests in a way that the builder cannot prove.
Term own_row(ir::Builder& build, const Rows& rows, Value index) {
  const Term row(build, clamped(build, index, rows.count));
  if (!rows.is_ragged) return row;
  const Term first(build, rows.first);
  return select(first + row < first + Term(build, rows.count), row, 0);
}

/// Of an element in its row.
Term column_of(ir::Builder& build, const Shape& shape, const Values& indices) {
  Term column(build, build.integer(0));
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    const Term extent(build, build.integer(shape[axis]));
    column = column * extent + Term(build, clamped(build, indices[axis], extent));
  }
  return column;
}

Values extents_of(ir::Builder& build, const Rows& rows, const Shape& shape) {
  Values extents = {rows.count};
  for (const std::int64_t extent : std::span(shape).subspan(1)) extents.push_back(build.integer(extent));
  return extents;
}

}  // namespace

Tensor view_of_param(ir::Builder& build, const Rows& rows, std::int64_t input, ir::Type type,
                     const Shape& shape, std::string name) {
  const Term is_shared(build, build.access(Op::is_shared, ir::Type::boolean, input));
  const Term first = select(!is_shared, Term(build, rows.first), 0);
  const auto element = [=, &build](Flow& /*reader*/, const Values& indices) {
    const Term row = first + own_row(build, rows, indices[0]);
    const Term position = row * static_cast<double>(row_width(shape)) + column_of(build, shape, indices);
    const Value zero = build.integer(0);
    return read_parts(build, type, position, [&](Value at) {
      return build.access(Op::element, part_type(type), input, at, zero, zero);
    });
  };
  return as_tensor(
      type, shape,
      {.extents = extents_of(build, rows, shape), .element = element, .origin = std::move(name)});
}

Value place_among_rows(ir::Builder& build, const Rows& rows, const Shape& shape, Value position) {
  if (!rows.is_ragged) return position;
  return Term(build, rows.first) * static_cast<double>(row_width(shape)) + Term(build, position);
}

RowBuffer::RowBuffer(ir::Builder& build, const Rows& rows, ir::Type type, Shape shape)
    : build_(&build),
      rows_(rows),
      type_(type),
      shape_(std::move(shape)),
      buffer_(build.add_buffer({.type = part_type(type),
                                .size = row_width(shape_) * (is_complex(type) ? 2 : 1),
                                .rows = rows.size})) {}

void RowBuffer::write(Value position, Value value) const {
  write_parts(*build_, place_among_rows(*build_, rows_, shape_, position), value,
              [&](Value at, Value part) { build_->store(buffer_, at, part); });
}

Tensor RowBuffer::view() const {
  const auto element = [*this](Flow& reader, const Values& indices) {
    ir::Builder& build = reader.build;
    const Term position = own_row(build, rows_, indices[0]) * static_cast<double>(row_width(shape_)) +
                          column_of(build, shape_, indices);
    return read_parts(build, type_, place_among_rows(build, rows_, shape_, position),
                      [&](Value at) { return build.load(buffer_, at); });
  };
  return as_tensor(type_, shape_, {extents_of(*build_, rows_, shape_), element});
}

}  // namespace kernelc::lower
