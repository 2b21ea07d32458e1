#include "compiler/lower/past.hpp"

namespace kernelc::lower {
namespace {

std::int64_t real_parts_of(const dsl::Type& type) {
  return type.size() * (type.kind == dsl::Kind::complex ? 2 : 1);
}

}  // namespace

Past::Past(ir::Builder& build, ir::Type real, const dsl::Model& model, std::int64_t capacity)
    : marks(build.add_buffer({real, static_cast<std::int64_t>(Mark::brief) + 1})),
      newest(build.add_buffer({ir::Type::i64, 1})),
      breakpoints(build.add_buffer({real, capacity})),
      build_(build),
      capacity_(capacity),
      starts_from_guess_(!model.constraints.empty()) {
  for (const dsl::Variable* variable : model.remembered) {
    first_channels_[variable] = channels_;
    channels_ += real_parts_of(variable->type);
  }
}

std::int64_t Past::channels_of(const dsl::Model& model) {
  std::int64_t channels = 0;
  for (const dsl::Variable* variable : model.remembered) channels += real_parts_of(variable->type);
  return channels;
}

ir::Term Past::operator[](Mark mark) const {
  return {build_, build_.load(marks, build_.integer(static_cast<std::int64_t>(mark)))};
}

void Past::set(Mark mark, ir::Value time) const {
  build_.store(marks, build_.integer(static_cast<std::int64_t>(mark)), time);
}

ir::Term Past::is_guess() const {
  return starts_from_guess_ ? (*this)[Mark::is_guess] > 0 : ir::Term(build_, build_.boolean(false));
}

ir::Term Past::newest_epoch() const { return {build_, build_.load(newest, build_.integer(0))}; }

ir::Term Past::breakpoint(ir::Value epoch) const {
  return {build_, build_.load(breakpoints, build_(ir::Op::bit_and, epoch, build_.integer(capacity_ - 1)))};
}

void Past::begin_epoch(ir::Value epoch, ir::Value time) const {
  build_.store(newest, build_.integer(0), epoch);
  build_.store(breakpoints, build_(ir::Op::bit_and, epoch, build_.integer(capacity_ - 1)), time);
}

}  // namespace kernelc::lower
