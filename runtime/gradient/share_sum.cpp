#include "runtime/gradient/share_sum.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <thread>

#include "module/gradient.hpp"
#include "runtime/cpu/parallel.hpp"

namespace kernelc {
namespace {

int threads_to_add(std::int64_t additions, const ThreadLimit& limit) {
  constexpr std::int64_t worth_a_thread = 1 << 15;
  const std::int64_t useful = additions / worth_a_thread;
  return useful < 2 ? 1 : static_cast<int>(std::min<std::int64_t>(useful, limit.get()));
}

/// Shares out the numbers below `count`, among as many threads as so many additions are worth.
void in_ranges(std::int64_t count, std::int64_t additions, const ThreadLimit& threads, const auto& action) {
  constexpr std::int64_t in_a_line = 8;
  const std::int64_t lines = (count + in_a_line - 1) / in_a_line;
  in_parallel(static_cast<int>(std::clamp<std::int64_t>(lines, 1, threads_to_add(additions, threads))),
              [&](int thread, int team_size) {
                action(lines * thread / team_size * in_a_line,
                       std::min(count, lines * (thread + 1) / team_size * in_a_line));
              });
}

/// Gives each thread of a team its part of the numbers below `count`, one after another.
void in_turn(std::int64_t count, int threads, const auto& action) {
  std::atomic<int> turn = 0;
  in_parallel(threads, [&](int thread, int team_size) {
    while (turn != thread) std::this_thread::yield();
    action(count * thread / team_size, count * (thread + 1) / team_size);
    ++turn;
  });
}

template <class Real>
void add_runs(std::span<double> sums, std::span<const std::int64_t> places, const Real* __restrict share,
              auto width) {
  const std::size_t with_room = sums.size() >= width ? sums.size() - width + 1 : 0;
  for (const std::int64_t place : places) {
    const auto first = static_cast<std::size_t>(place);
    if (first < with_room) [[likely]] {
      for (std::size_t i = 0; i < width; ++i) sums[first + i] += share[i];
    } else {
      // The place of a 0 may mean nothing, and an empty array is read too.
      for (std::size_t i = 0; i < width; ++i) {
        if (first + i < sums.size()) sums[first + i] += share[i];
      }
    }
    share += width;
  }
}

void* reserve(std::optional<Array>& array, DType type, std::int64_t elements) {
  if (!array || std::cmp_less(array->size(), elements)) array.emplace(type, Shape{elements});
  return array->bytes().data();
}

}  // namespace

ShareSum::ShareSum(const Description& description, std::size_t input, const Binding& binding, double* place,
                   const ThreadLimit& threads)
    : threads_(threads), type_(part_type(description.inputs[input].type)) {
  const InputInfo& info = description.inputs[input];
  const std::string target = gradient_names::target(description, input);
  const auto find = [&](const std::string& name) {
    const ResultInfo* result = description.find_result(name);
    return result != nullptr ? std::optional<std::size_t>(result - description.results.data()) : std::nullopt;
  };
  share_ = find(gradient_names::share(target));
  places_ = find(gradient_names::places(target));
  count_ = find(gradient_names::count(target));
  if (share_) room_ = description.results[*share_].shape[0];
  if (places_ && !count_) width_ = room_ / description.results[*places_].shape[0];

  const abi::Input& bound = binding.launch().inputs[input];
  const std::int64_t size = most_own_ = share_ && !places_ ? room_ : bound.size;
  if (place == nullptr) place = own_.emplace(DType::f64, Shape{size}).elements<double>().data();
  sums_ = {place, static_cast<std::size_t>(size)};
  if (info.has_rows() && bound.stride != 0) {
    starts_ = {RowLayout(description, binding.launch()).inputs[input].starts,
               static_cast<std::size_t>(binding.rows.samples() + 1)};
    row_width_ = element_count({info.shape.begin() + 1, info.shape.end()}) * parts_of(info.type);
    most_own_ = binding.launch().shared->sizes[size_named_by(info.shape[0])] * row_width_;
  }

  // A window holds too few of the longer shares to give each thread its own blocks.
  constexpr std::int64_t longest_in_blocks = 1 << 13;
  if (starts_.empty() && 0 < size && size <= longest_in_blocks)
    blocks_.emplace(sums_, binding.rows.samples());

  is_dense_ = !places_;
  if (room_ < 0) {
    constexpr std::int64_t first_room = 512;
    room_size_ = size_named_by(room_);
    is_dense_ = most_own_ <= 2 * first_room;
    room_ = is_dense_ ? std::max<std::int64_t>(most_own_, 1) : first_room;
  }
}

std::int64_t ShareSum::bytes_per_sample() const {
  return static_cast<std::int64_t>(room_ * size_of(type_) +
                                   (is_dense_ ? 0 : room_ / width_ * sizeof(std::int64_t)));
}

void ShareSum::clear() {
  is_spoiled_ = false;
  is_blank_ = true;
  if (share_ || !starts_.empty()) fill_if_blank();
}

void ShareSum::fill_if_blank() {
  if (!take_if_blank()) return;
  in_ranges(std::ssize(sums_), std::ssize(sums_), threads_, [&](std::int64_t first, std::int64_t end) {
    std::fill(sums_.begin() + first, sums_.begin() + end, 0);
  });
}

void ShareSum::place(std::int64_t samples, PreparedRun& run) {
  if (!share_) return;
  if (room_size_) run.resize(*room_size_, room_);
  Binding& binding = run.binding();
  binding.results.place(*share_, reserve(shares_, type_, samples * room_));
  if (!places_) return;
  binding.results.place(*places_,
                        is_dense_ ? nullptr : reserve(listed_, DType::i64, samples * room_ / width_));
  if (count_) binding.results.place(*count_, is_dense_ ? nullptr : reserve(counts_, DType::i64, samples));
}

// A dense share is added up by its sample first, which rounds differently. So all are dense, or none.
ShareSum::Redo ShareSum::review(std::int64_t samples) {
  if (!may_grow() || samples == 0) return Redo::nothing;
  const std::int64_t most = std::ranges::max(counts_->elements<std::int64_t>().first(samples));
  if (2 * most >= most_own_) {
    is_dense_ = true;
    room_ = most_own_;
    return Redo::run;
  }
  if (most <= room_) return Redo::nothing;
  room_ = most + most / 2;
  return Redo::window;
}

std::span<double> ShareSum::own_sums(std::int64_t row) const {
  if (starts_.empty()) return sums_;
  return sums_.subspan(starts_[row] * row_width_, (starts_[row + 1] - starts_[row]) * row_width_);
}

template <class Real>
void ShareSum::add_dense(std::int64_t row, std::int64_t samples) {
  const Real* shares = shares_->elements<Real>().data();
  if (blocks_) {
    return blocks_->add(row, std::span(shares, static_cast<std::size_t>(samples * room_)),
                        threads_to_add(samples * room_, threads_));
  }
  in_ranges(most_own_, starts_.empty() ? most_own_ * samples : 0, threads_,
            [&](std::int64_t first, std::int64_t end) {
              for (std::int64_t sample = 0; sample < samples; ++sample) {
                const std::span sums = own_sums(row + sample);
                const Real* share = shares + sample * room_;
                for (std::int64_t i = first; i < std::min(end, std::ssize(sums)); ++i) sums[i] += share[i];
              }
            });
}

template <class Real>
void ShareSum::add_listed(std::int64_t row, std::int64_t samples) {
  const std::int64_t room = room_ / width_;
  const Real* shares = shares_->elements<Real>().data();
  const std::span places = listed_->elements<std::int64_t>();
  const auto add_all = [&](std::int64_t first, std::int64_t end, auto width) {
    for (std::int64_t sample = first; sample < end; ++sample) {
      const std::int64_t runs = count_ ? counts_->elements<std::int64_t>()[sample] : room;
      add_runs(own_sums(row + sample), places.subspan(sample * room, runs), shares + sample * room_, width);
    }
  };
  // Shares are added by the thread that made them, since fetching them from its cache costs more than adding.
  in_turn(samples, threads_to_add(samples * room_, threads_), [&](std::int64_t first, std::int64_t end) {
    // Single elements and a cubic spline's runs are the usual.
    if (width_ == 1) return add_all(first, end, std::integral_constant<std::size_t, 1>());
    if (width_ == 4) return add_all(first, end, std::integral_constant<std::size_t, 4>());
    add_all(first, end, static_cast<std::size_t>(width_));
  });
}

void ShareSum::add(std::int64_t row, std::span<const std::uint8_t> is_undefined) {
  const std::int64_t samples = std::ssize(is_undefined);
  if (share_ && is_dense_)
    type_ == DType::f32 ? add_dense<float>(row, samples) : add_dense<double>(row, samples);
  if (share_ && !is_dense_)
    type_ == DType::f32 ? add_listed<float>(row, samples) : add_listed<double>(row, samples);
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    if (is_undefined[sample] == 0) continue;
    if (starts_.empty()) {
      is_spoiled_ = true;
    } else {
      std::ranges::fill(own_sums(row + sample), std::numeric_limits<double>::quiet_NaN());
    }
  }
}

void ShareSum::finish() {
  fill_if_blank();
  if (is_spoiled_) std::ranges::fill(sums_, std::numeric_limits<double>::quiet_NaN());
}

}  // namespace kernelc
