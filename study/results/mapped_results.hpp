#pragma once

#include <filesystem>
#include <memory>

#include "study/results/held_results.hpp"

namespace kernelc::study {

/// The arrays of a folder that has just been finished. They take memory only where they are read.
class MappedResults final : public HeldResults {
 public:
  MappedResults(const std::filesystem::path& folder, std::span<const Column> columns, std::int64_t samples);

  [[nodiscard]] std::vector<View> views() const override { return views_; }
  [[nodiscard]] bool is_read_only() const override { return true; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* start) const;
  };

  void release_memory() const override;

  std::vector<std::unique_ptr<std::byte, Unmap>> files_;
  std::vector<View> views_;
};

}  // namespace kernelc::study
