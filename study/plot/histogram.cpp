#include <fmt/format.h>

#include "study/plot/panel.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

using Bin = Bins::Bin;

std::int64_t count_in(std::span<const Bin> bins) {
  std::int64_t count = 0;
  for (const Bin& bin : bins) count += bin.count;
  return count;
}

long double range_of(std::span<const Bin> bins) {
  return static_cast<long double>(bins.back().high) - bins.front().low;
}

/// Without the outer 0.5% at each end, if those would squeeze the rest into a tenth of the axis.
std::span<const Bin> without_outliers(std::span<const Bin> all) {
  std::span<const Bin> bulk = all;
  const std::int64_t tail = count_in(all) / 200;
  for (std::int64_t left = tail; (left -= bulk.front().count) >= 0;) bulk = bulk.subspan(1);
  for (std::int64_t left = tail; (left -= bulk.back().count) >= 0;) bulk = bulk.first(bulk.size() - 1);
  return range_of(bulk) > 0 && 10 * range_of(bulk) < range_of(all) ? bulk : all;
}

struct Bars {
  explicit Bars(std::span<const Bin> bins) : start(bins.front().low) {
    auto count = static_cast<int>(std::clamp(2 * std::cbrt(count_in(bins)), 5.0, 60.0));
    // Nothing is known of the shape within a bin.
    long double widest = 0;
    for (const Bin& bin : bins) widest = std::max(widest, range_of({&bin, 1}));
    is_coarse = widest * count > range_of(bins);
    if (is_coarse) count = static_cast<int>(range_of(bins) / widest);
    const bool is_whole = std::ranges::all_of(bins, [](const Bin& bin) {
      return bin.low == std::floor(bin.low) && bin.high == std::floor(bin.high) && std::abs(bin.low) < 0x1p52;
    });
    if (is_whole) {
      // Each bar must hold equally many whole numbers.
      width = std::ceil((range_of(bins) + 1) / count);
      start -= 0.5;
      heights.resize(static_cast<std::size_t>(std::ceil((range_of(bins) + 1) / width)));
    } else if (range_of(bins) == 0) {
      width = std::abs(start) / 100;
      start -= width / 2;
      heights.resize(1);
    } else {
      width = range_of(bins) / count;
      heights.resize(count);
    }
    for (const Bin& bin : bins) add(bin);
  }

  /// A bin that lies across several bars is shared out evenly.
  void add(const Bin& bin) {
    const long double low = (bin.low - start) / width;
    const long double high = (bin.high - start) / width;
    const std::size_t last = std::min(static_cast<std::size_t>(high), heights.size() - 1);
    const std::size_t first = std::min(static_cast<std::size_t>(low), last);
    for (std::size_t bar = first; bar <= last; ++bar) {
      const long double overlap = std::min<long double>(high, bar + 1) - std::max<long double>(low, bar);
      heights[bar] += static_cast<double>(bin.count * (first == last ? 1 : overlap / (high - low)));
    }
  }

  [[nodiscard]] double edge(std::size_t bar) const {
    constexpr long double largest = std::numeric_limits<double>::max();
    return static_cast<double>(std::clamp(start + bar * width, -largest, largest));
  }

  bool is_coarse = false;
  long double start;
  long double width = 1;
  std::vector<double> heights;
};

class Histogram final : public Panel {
 public:
  explicit Histogram(Subject subject) : subject_(std::move(subject)) {}

  [[nodiscard]] std::vector<ElementPlace> described() const override { return {subject_.place}; }

  void draw(Canvas& canvas, const Frame& frame, const Summary& summary) const override {
    std::vector<Bin> finite = summary.at(subject_.place).bins();
    std::erase_if(finite, [](const Bin& bin) { return std::isinf(bin.low) || std::isinf(bin.high); });
    const std::span<const Bin> shown = finite.empty() ? std::span<const Bin>() : without_outliers(finite);
    const std::int64_t not_finite = summary.samples - summary.failed() - count_in(finite);
    const std::int64_t outside = count_in(finite) - count_in(shown);
    std::vector<std::string> remarks;
    if (outside > 0) remarks.push_back(with_separators(outside) + " off the axis");
    if (not_finite > 0) remarks.push_back(with_separators(not_finite) + " not finite");
    if (!shown.empty() && Bars(shown).is_coarse) remarks.emplace_back("finer detail is not resolved");
    canvas.note(frame, fmt::to_string(fmt::join(remarks, ", ")));
    if (shown.empty()) return canvas.axes(frame, {subject_.name, 0, 1}, {"samples", 0, 1});

    const Bars bars(shown);
    const bool is_one_value = range_of(shown) == 0;
    const double room = is_one_value ? static_cast<double>(4 * bars.width) : 0;
    const Axis across =
        Axis::around(subject_.name, bars.edge(0) - room, bars.edge(bars.heights.size()) + room);
    const Axis up("samples", 0, std::max(1.05 * std::ranges::max(bars.heights), 4.0));
    std::string outline = fmt::format("M{:.1f} {:.1f}", frame.x(across.share(bars.edge(0))), frame.y(0));
    for (std::size_t bar = 0; bar < bars.heights.size(); ++bar) {
      outline += fmt::format("V{:.1f}H{:.1f}", frame.y(up.share(bars.heights[bar])),
                             frame.x(across.share(bars.edge(bar + 1))));
    }
    canvas.path(outline + fmt::format("V{:.1f}z", frame.y(0)),
                fmt::format(R"(fill="#8fb4de" stroke="{}")", ink));
    canvas.axes(frame, across, up);
  }

 private:
  Subject subject_;
};

}  // namespace

std::unique_ptr<Panel> histogram(Subject subject) { return std::make_unique<Histogram>(std::move(subject)); }

}  // namespace kernelc::study
